//! The signals of "which source is this whole test file about?"

use super::signal::signals;

signals! {
    /// The fit leaves these weights alone.
    Subject in "subject" {
        NoOneFile: "a test need not be about any one file",
        SimilarName: "the two names are alike",
        PathWords: "the source's path has the words of the test's",
        InItsFolder: "the test's folder is named after the source",
        RareNames: "the two share names that few others have",
        Exercised: "the test uses many of the source's definitions",
        NamedInCases: "the test's cases name the source",
        HoldsSubject: "the source mentions the test's name",
        Headings: "the source defines what the test's headings name",
        Imported: "few other tests import the source",
        NameInText: "the words of the test's name recur in the source",
        Vocabulary: "the two share rare words",
        Titles: "the source has the words of the test's titles",
        Together: "recent commits edited both",
        Nearness: "their folders match",
        HasOwnTest: "another test is named after the source",
        BesideANamesake: "that is so, and this test has a namesake",
        Strays: "the source is not beside the test, though others are",
        OtherPackage: "it is in another package, where tests lie in their own",
        OtherProject: "it is in another project",
        OtherEnding: "it is another kind of file",
        BroadTest: "the test's path says that it is broad",
        OtherFolders: "other sources share more folders with the test",
        Unread: "its contents were not read, so names must do",
        Branches: "it has many branches",
        LittleLogic: "it holds little logic",
    }
}

signals! {
    /// Whether it is about a second source as well. The fit leaves these weights alone too.
    SecondSubject in "second_subject" {
        Chance: "it might be the only subject",
        RunnerUp: "it is among the best candidates",
        RareNames: "it shares rare names with the test",
        Together: "recent commits edited it with the test",
        Headings: "it defines what the test's headings name",
        Imported: "the test imports it",
        InTitles: "its name is in the test's titles",
        ReliedOn: "the first subject uses it",
        OtherHalf: "it is the first subject's header or implementation",
        NamedAfterItsFolder: "the test is named after its folder",
        HasOwnTest: "another test is named after it",
        BesideANamesake: "that is so, and the test is named after the first",
        FirstIsLarge: "the first subject has many branches",
    }
}
