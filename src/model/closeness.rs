//! The signals of "are these two commits one piece of work?"

use super::signal::signals;

signals! {
    /// The fit leaves these weights alone.
    Closeness in "closeness" {
        Apart: "two commits are mostly different work",
        Adjacent: "little lies between them",
        Soon: "one soon follows the other",
        SubjectWords: "their subjects share words",
        CodeWords: "their code shares words",
        Reworks: "the later drops names that the earlier brought",
        SubjectInCode: "one's subject is in the other's code",
        Names: "they bring in the same names",
        FileWords: "their files' names share words",
        Functions: "they edit the same functions",
        SameFiles: "the later edits no other files",
        AddsMore: "the later says that it adds something",
        OneOnABranch: "one is on a topic branch",
        BothInRequests: "both are in pull requests",
        BothCiteTickets: "both cite a ticket",
        Tidies: "the later tidies the same file",
        Continues: "the later speaks of work under way",
        Formats: "the later is a formatter's pass",
        OneCitesATicket: "only one cites a ticket",
        Squash: "one is a squash",
        Release: "one sets a version",
        Complete: "the later brings both its code and its tests",
    }
}
