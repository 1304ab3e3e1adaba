//! The signals of "what is the verdict on this piece of work?"

use super::signal::signals;

signals! {
    /// Whether the work, taken as a whole, changes shipped behaviour.
    Alters in "work_alters" {
        Strongest: "at least one of its edits looks like a change of behaviour",
        Plain: "its diff plainly alters behaviour",
        Typical: "most of its changed code looks like a change of behaviour",
        Several: "several of its changes alter behaviour",
        MostlyExempt: "most of its lines are certainly exempt",
        Large: "it changes many lines",
        ManyFiles: "it changes many files",
        AddsCases: "it adds test cases",
        AddsChecks: "it adds checks to tests",
        AddsAssertions: "it adds assertions",
        QuotedByTests: "a test expects text or a name that it brings in",
        NewCasesFit: "new test cases are about its changes",
        ChangesValues: "it changes what tests expect",
        TestsFollow: "its tests are edited, but check no more than before",
        RemovesTests: "it removes tests",
        Linked: "a test is plainly about one of its changes",
        TestsCameFirst: "it opens with a commit of tests",
        Presentation: "it changes wording or looks",
        SaysRefactor: "its title speaks of restructuring",
        SaysTidy: "its title uses a word that tidy-ups use",
        SaysTools: "its title speaks of a compiler, a linter or the docs",
        SaysFaster: "its title speaks of time or memory",
        SaysFix: "its title says that it fixes something",
        SaysAdd: "its title says that it adds something",
        MarkedFeatureOrFix: "its title is marked as a feature or a fix",
        MarkedChore: "its title is marked as a refactoring or a chore",
    }
}

signals! {
    /// Whether tests for the work came at a given time. Each order weighs these in a table of its own.
    Tested in "work_before", "work_beside", "work_after" {
        BestLink: "a test is about one of its changes",
        Share: "tests are about most of its changed behaviour",
        MainLinked: "a test is about its main change",
        PlainLink: "a test plainly belongs to it",
        EarlierShare: "earlier tests are about its changes",
        BesideShare: "tests in the same commits are about its changes",
        LaterShare: "later tests are about its changes",
        CodeCameFirst: "some of its changes of behaviour came before that test",
        TestsEarlierCode: "that test is also a late one for its earlier code",
        NoCall: "that test neither calls nor quotes anything that changes",
        TestOfOtherWork: "that test came with other work",
        AddsCases: "it adds test cases",
        AddsChecks: "it adds checks to tests",
        AddsAssertions: "it adds assertions",
        OwnValuesChange: "the commit of its main change alters what tests expect",
        OwnSkipLifted: "the commit of its main change switches a test on",
        SameFileBeside: "the commit of its main change edits that test again",
        RewrittenBeside: "its code comes with a change to what its earlier test expected",
        ChangesValues: "it changes what tests expect",
        AddsData: "it adds or changes test data",
        OnlyHelpers: "it edits only helpers of tests",
        TestsEchoSubject: "its tests repeat the words of its title",
        OutOfReach: "its tests cannot reach much of what it changes",
        OtherLanguage: "its tests are in another language",
        OwnCasesBeside: "the commit of its main change adds test cases",
        Large: "it changes many lines",
        ManyCommits: "it has many commits",
        OneRequest: "it is one pull request",
        Presentation: "it changes wording or looks",
        SaysFix: "its title says that it fixes something",
    }
}
