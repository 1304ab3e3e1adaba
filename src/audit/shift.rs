//! Whether a rate really moved, or chance could explain the difference.

use serde::Serialize;

use super::Rate;

/// The normal quantile for 95% confidence.
const Z: f64 = 1.96;
/// With fewer features than this a rate says little, and no difference is a trend.
pub const FEWEST: usize = 5;
/// Below this, one feature moves a rate by more than five points.
const SMALL: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Up,
    Down,
    WithinNoise,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shift {
    /// The difference between the two percentages as they are shown.
    pub points: i64,
    pub direction: Direction,
}

impl Shift {
    /// By Newcombe's interval for a difference of proportions. None if either side has nothing judged.
    pub fn between(before: Rate, after: Rate) -> Option<Self> {
        let clearly_above = |high: Rate, low: Rate| {
            let (top, bottom) = (high.fraction()?, low.fraction()?);
            let noise = (top - high.interval()?.0).hypot(low.interval()?.1 - bottom);
            Some(high.whole.min(low.whole) >= FEWEST && top - bottom > noise)
        };
        let direction = match (clearly_above(after, before)?, clearly_above(before, after)?) {
            (true, _) => Direction::Up,
            (_, true) => Direction::Down,
            _ => Direction::WithinNoise,
        };
        Some(Self { points: after.percent()? as i64 - before.percent()? as i64, direction })
    }
}

impl Rate {
    pub fn is_small_sample(self) -> bool {
        (1..SMALL).contains(&self.whole)
    }

    /// Wilson's 95% interval.
    fn interval(self) -> Option<(f64, f64)> {
        let (rate, size) = (self.fraction()?, self.whole as f64);
        let centre = rate + Z * Z / (2.0 * size);
        let spread = Z * (rate * (1.0 - rate) / size + Z * Z / (4.0 * size * size)).sqrt();
        let scale = 1.0 + Z * Z / size;
        Some(((centre - spread) / scale, (centre + spread) / scale))
    }
}
