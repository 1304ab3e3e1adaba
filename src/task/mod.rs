//! What each command does, apart from reading its arguments and printing: it runs the stages in turn.

pub mod badge;
pub mod bypasses;
pub mod check;
pub mod compare;
pub mod correct;
mod dates;
pub mod explain;
mod fleet;
pub mod guard;
pub mod hook;
pub mod init;
pub mod query;
pub mod report;
pub mod settings;
mod suite;
mod target;
pub mod verify;

pub use dates::Dates;
pub use fleet::{Fleet, FleetSpec};
pub use target::{Method, Target};
