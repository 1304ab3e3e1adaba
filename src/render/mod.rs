//! Turns answers into text and pictures. Repository text always stays text.

pub mod audit;
pub mod badge;
pub mod bypasses;
pub mod chart;
pub mod compare;
pub mod destination;
pub mod explain;
pub mod findings;
pub mod gate;
pub mod init;
pub mod pairs;
pub mod rates;
pub mod replays;
pub mod report;
pub mod sheet;
pub mod text;
pub mod trace;
pub mod trend;
