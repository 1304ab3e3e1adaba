//! What all signals share: a name, a meaning in words, and a weight in each of their tables.

use serde::Serialize;

use super::weights::WeightTable;

/// One thing that can be measured, and that speaks for or against an answer.
pub trait Signal: Copy + 'static {
    /// The tables of `weights.toml` that weigh it, one for each question that it bears on.
    const TABLES: &'static [&'static str];
    const ALL: &'static [Self];

    /// Its place in `ALL`.
    fn index(self) -> usize;
    /// Its key in those tables.
    fn name(self) -> &'static str;
    fn meaning(self) -> &'static str;
    fn tables() -> &'static [WeightTable];

    /// Its weight in its first table, times `value`.
    fn times(self, value: f32) -> f32 {
        Self::tables()[0].weights[self.index()] * value
    }

    fn when(self, holds: bool) -> f32 {
        self.times(flag(holds))
    }

    fn weight(self) -> f32 {
        self.times(1.0)
    }
}

/// Declares a list of signals, each with its meaning, and names the tables that weigh them.
macro_rules! signals {
    ($(#[$doc:meta])* $name:ident in $($table:literal),+ { $($signal:ident: $meaning:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, serde::Deserialize, Eq, Ord, PartialEq, PartialOrd, serde::Serialize)]
        pub enum $name {
            $(#[doc = $meaning] $signal,)*
        }

        impl super::signal::Signal for $name {
            const TABLES: &'static [&'static str] = &[$($table),+];
            const ALL: &'static [Self] = &[$(Self::$signal,)*];

            fn index(self) -> usize {
                self as usize
            }

            fn name(self) -> &'static str {
                [$(stringify!($signal),)*][self as usize]
            }

            fn meaning(self) -> &'static str {
                [$($meaning,)*][self as usize]
            }

            fn tables() -> &'static [super::weights::WeightTable] {
                static TABLES: std::sync::LazyLock<Vec<super::weights::WeightTable>> = std::sync::LazyLock::new(|| {
                    [$($table),+].map(|table| super::weights::WeightTable::read(table, &[$(stringify!($signal),)*])).into()
                });
                &TABLES
            }
        }
    };
}
pub(super) use signals;

/// The value of a signal that either holds or does not.
pub fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

/// The log-odds that the measured signals add up to, for one of their `question`s.
pub fn odds<S: Signal>(question: usize, measured: &[(S, f32)]) -> f32 {
    let WeightTable { base, weights } = &S::tables()[question];
    base + measured.iter().map(|(signal, value)| weights[signal.index()] * value).sum::<f32>()
}

/// Log-odds as a probability.
pub fn chance(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}

/// A signal in words, with the log-odds that it added.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub text: &'static str,
    pub weight: f32,
}

/// The signals that are present, the most telling first.
pub fn reasons<S: Signal>(question: usize, measured: &[(S, f32)]) -> Vec<Reason> {
    let weights = &S::tables()[question].weights;
    let reason = |(signal, value): &(S, f32)| Reason {
        text: signal.meaning(),
        weight: weights[signal.index()] * value,
    };
    let mut reasons: Vec<Reason> = measured.iter().filter(|(_, value)| *value > 0.0).map(reason).collect();
    reasons.sort_by(|one, other| other.weight.abs().total_cmp(&one.weight.abs()));
    reasons
}
