//! Turns answers into text and pictures. Repository text always stays text.

pub mod audit;
pub mod explain;
pub mod findings;
pub mod pairs;
pub mod replays;
pub mod sheet;
pub mod text;
pub mod trace;
