//! The signals of "does this change alter behaviour?"

use super::signal::signals;

signals! {
    /// The first group are the kinds of edit that the syntax diff finds.
    Behaviour in "behaviour" {
        Restructured: "the same logic is written another way",
        Misread: "the grammar could not read all of it",
        Renamed: "a name follows its renamed definition",
        TypeChanged: "a type or modifier changes",
        NameReplaced: "a name gives way to one that replaces it",
        QualifierChanged: "something is reached through another owner",
        ValueNamed: "a value gives way to a name",
        FieldChanged: "a field is declared",
        ParameterAdded: "a parameter is added",
        ParameterRemoved: "a parameter is removed",
        ArgumentFollows: "a call follows its function's new heading",
        DefinitionRemoved: "a definition is removed",
        UseOfRemovedGoes: "code that used a removed definition goes",
        StatementMoved: "a statement moves to another block",
        ItemsReordered: "items change their order",
        ImportRedirected: "a name is imported from another place",
        ImportRebound: "an imported name now stands for something else",
        AnnotationChanged: "an annotation changes",
        BaseChanged: "a class changes what it extends",
        PlainDefinitionAdded: "a definition without branches is added",
        LogicDefined: "a definition with branches is added",
        ConstantAdded: "a constant is added",
        ConstantChanged: "a constant's value changes",
        TableChanged: "a table gains an item",
        ItemAdded: "a list or record gains an item",
        ItemRemoved: "a list or record loses an item",
        WordingChanged: "text that people read changes",
        ErrorWordingChanged: "an error's message changes",
        LoggingChanged: "what is logged or printed changes",
        MarkupChanged: "markup changes",
        StyleChanged: "the look of a page changes",
        BranchAdded: "a branch is added",
        BranchRemoved: "a branch is removed",
        CaseAdded: "a case is added",
        ConditionAdded: "a condition gains a part",
        ConditionRemoved: "a condition loses a part",
        ConditionChanged: "a condition is rewritten",
        OperatorChanged: "an operator changes",
        ValueChanged: "a number or truth value changes",
        KeyChanged: "a key, path or pattern changes",
        DefaultChanged: "a parameter's default changes",
        FormChanged: "a value becomes a call, or another kind of collection",
        SharingChanged: "a variable starts or stops being shared",
        KeywordChanged: "a keyword is added or removed",
        CalleeChanged: "another function is called",
        ErrorChanged: "another error is raised",
        MemberChanged: "another member is used",
        NameSwapped: "another variable is used",
        NameChanged: "another name is used",
        ArgumentAdded: "a call gains an argument",
        ArgumentRemoved: "a call loses an argument",
        CallAdded: "a new call is made",
        CallRemoved: "a call is no longer made",
        StateSet: "a field is now set",
        ExitChanged: "a way out of a function or loop changes",
        StatementAdded: "a statement with new values or calls is added",
        KnownStatementAdded: "a statement is added that uses only what was there",
        StatementRemoved: "a statement is removed",
        StatementsReordered: "statements run in another order",
        ComputationAdded: "a value is computed further",
        Wrapped: "a value is passed through something new",
        Unwrapped: "a value is no longer passed through something",
        PartAdded: "an expression gains a part",
        PartRemoved: "an expression loses a part",
        RewrittenWithValues: "an expression is rewritten with new values",
        Rewritten: "an expression is rewritten without new values",

        ManyEdits: "it makes many edits",
        OnlyHarmlessEdits: "its syntax shows the same logic before and after",
        LoneEdit: "it makes one edit, which is more than a rename",
        OneTellingEdit: "its few edits all alter what the code computes",
        NotParsed: "it is too large to compare as syntax",
        SameWords: "only punctuation and modifiers differ",

        TokensGained: "it adds code",
        TokensLost: "it takes code away",
        DenseInNewValues: "it is rich in new values",
        NewSentence: "it adds a sentence",
        MoreBranches: "it has more branches than before",
        FewerBranches: "it has fewer branches than before",
        LoneStatementAdded: "a function gains lines and loses none there",
        LoneStatementRemoved: "a function loses lines and gains none there",
        OnlyTypesGained: "all that it gains is types and keywords",
        NothingNamedGained: "it gains no name or value",
        HelperAdded: "it adds a helper while rewriting code",
        EntryAdded: "it adds a function that the file does not call",
        LinesShuffled: "lines move within the file",
        MovedIn: "its lines come from elsewhere in the commit",
        MovedOut: "its lines go elsewhere in the commit",
        WordsFromElsewhere: "the commit takes its new words from other places",
        RepeatedEdit: "the commit makes the same edit many times",
        OnlyRemoves: "it only removes lines",
        ValuesLost: "it drops values",
        OutsideFunctions: "it lies outside any function",
        OnlyHeadings: "only headings and fields change",
        ForTheCompiler: "only directions to the compiler change",
        BuiltConditionally: "it adds code for one compiler, platform or version",
        Minified: "its lines are as long as a bundler writes them",
        HoldsCases: "the new lines declare test cases",
        NewFile: "the file is new",
        OnlyAdds: "the commit adds logic and takes none away",
        FilesWithNewCode: "the commit edits many files",
        FilesWithoutNewCode: "most files of the commit gain no code",
        LooksLikeAScript: "the file is a script, or lies at the top of the project",
        PathOfTooling: "its path has a word that tests, demos and tooling have",

        PathOfChange: "edits to files with such a path mostly change behaviour",
        PathOfUpkeep: "edits to files with such a path often change no behaviour",
        WordsOfChange: "the message is worded like one that changes behaviour",
        WordsOfUpkeep: "the message is worded like one that changes no behaviour",
        SaysRefactor: "the subject speaks of restructuring",
        SaysTidy: "the subject uses a word that tidy-ups use",
        SaysSwap: "the subject names the code that it puts in or takes out as it tidies",
        SaysTools: "the subject speaks of a compiler, a linter or the docs",
        SaysFix: "the subject says that it fixes something",
        SaysFaster: "the subject speaks of time or memory",
        SaysAdd: "the subject says that it adds something",
        SaysWhen: "the subject describes a case",
        SaysSymptom: "the message describes what users see",
        SaysLittle: "the message has only a few words",
        SaysNoChange: "the message says that behaviour stays the same",
        MarkedFeatureOrFix: "the subject is marked as a feature or a fix",
        MarkedChore: "the subject is marked as a refactoring or a chore",
        CitesTicket: "the commit cites a ticket",
        EditsChangelog: "the commit edits a changelog",
        EditsDependencies: "the commit edits the build or its dependencies",
        EditsPages: "the commit edits templates, styles or translations",
    }
}

impl Behaviour {
    /// The sums of the weights of words, which the fit weighs one by one.
    pub const OF_WORDS: [Self; 4] =
        [Self::WordsOfChange, Self::WordsOfUpkeep, Self::PathOfChange, Self::PathOfUpkeep];

    /// An edit that leaves behaviour as it was.
    pub fn is_harmless(self) -> bool {
        matches!(self, Self::Restructured | Self::Renamed | Self::Misread)
    }

    /// An edit that by itself alters what the code computes.
    pub fn is_telling(self) -> bool {
        use Behaviour::*;
        matches!(
            self,
            BranchAdded
                | BranchRemoved
                | CaseAdded
                | ConditionAdded
                | ConditionRemoved
                | OperatorChanged
                | ValueChanged
                | KeyChanged
                | DefaultChanged
                | ConstantChanged
                | FormChanged
                | SharingChanged
                | ErrorChanged
                | NameSwapped
                | CallAdded
                | StateSet
                | ExitChanged
                | StatementAdded
                | StatementsReordered
                | ComputationAdded
                | ImportRebound
                | ArgumentAdded
                | ItemAdded
                | MemberChanged
                | Wrapped
                | StatementMoved
        )
    }

    /// An edit to how things look or read.
    pub fn is_presentation(self) -> bool {
        use Behaviour::*;
        matches!(self, WordingChanged | ErrorWordingChanged | LoggingChanged | MarkupChanged | StyleChanged)
    }

    /// An edit to a constant or a table.
    pub fn is_data(self) -> bool {
        use Behaviour::*;
        matches!(self, ConstantAdded | ConstantChanged | TableChanged | ItemRemoved | ItemsReordered)
    }

    /// An edit that goes along with others, and says nothing about the kind of work.
    pub fn is_incidental(self) -> bool {
        use Behaviour::*;
        self.is_harmless()
            || matches!(
                self,
                TypeChanged
                    | NameReplaced
                    | QualifierChanged
                    | DefinitionRemoved
                    | StatementMoved
                    | ValueNamed
            )
    }
}
