//! Named signals, and the weights that turn them into odds.
//!
//! Each file here lists the signals of one question. Other modules measure them; `weights.toml` says
//! what each is worth, and `tests/accuracy/fit.py` writes that file.

mod behaviour;
mod closeness;
mod link;
mod signal;
mod subject;
mod weights;
mod wording;
mod work;

pub use behaviour::Behaviour;
pub use closeness::Closeness;
pub use link::{Clue, Link};
pub use signal::{Reason, Signal, chance, flag, odds, reasons};
pub use subject::{SecondSubject, Subject};
pub use weights::use_weights;
pub use wording::{WORDS, Wording};
pub use work::{Alters, Tested};
