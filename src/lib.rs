//! Reads git history and answers, with evidence: did the tests come first?
//!
//! Data flows one way through the modules; `docs/architecture.md` has the map.

pub mod audit;
pub mod cli;
pub mod code;
pub mod config;
pub mod coverage;
pub mod file;
pub mod gate;
pub mod guard;
pub mod history;
pub mod hook;
pub mod install;
pub mod link;
pub mod mine;
pub mod model;
pub mod project;
pub mod render;
pub mod replay;
pub mod runner;
pub mod table;
pub mod task;
pub mod trace;
