//! Reads git: commits, changed files, contents and pull-request refs. The only user of gix.

mod attributes;
mod commit;
mod edit;
mod forge;
mod git_program;
mod hooks;
mod id;
mod lines;
mod merge;
mod owners;
mod packs;
mod partial;
mod paths;
mod refs;
mod remote;
mod repo;
mod snapshot;
mod tree;
mod walk;
mod worktree;

pub use attributes::Linguist;
pub use commit::{Commit, Mailmap, Person, trailers};
pub use edit::FileEdit;
pub use forge::{Forge, ForgeKind};
pub use git_program::git_shell;
pub use hooks::Move;
pub use id::Id;
pub use lines::{Hunk, changed_lines};
pub use merge::Merge;
pub use owners::Owners;
pub use packs::Bytes;
pub use refs::{PullRef, Revisions};
pub use repo::{Blob, MAX_FILE_BYTES, Repo};
pub use snapshot::{Mode, SnapshotEntry};
pub use tree::{Compared, FileDiff};
pub use worktree::{Content, FileChange, WorkState};
