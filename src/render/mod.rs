//! Turns answers into text and pictures. Repository text always stays text.

pub mod findings;
pub mod replays;
pub mod sheet;
pub mod text;
