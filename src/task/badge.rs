//! Measures a badge's rate, and the earlier ones for its sparkline.

use std::iter::successors;

use anyhow::Result;

use super::{Dates, Fleet};
use crate::audit::{Measure, Window};
use crate::render::badge::Badge;

/// How many windows the sparkline shows, the badge's own included.
const POINTS: usize = 6;

pub fn measure(fleet: &Fleet, dates: Dates, rate: Option<Measure>) -> Result<Badge> {
    let window = fleet.window(dates)?;
    let mut windows: Vec<Window> =
        successors(Some(window.clone()), |later| fleet.previous(later)).take(POINTS).collect();
    windows.reverse();
    let reaches: Vec<Window> = windows.iter().map(|earlier| window.reaching_back_to(earlier.start)).collect();
    Ok(Badge::of(&fleet.audit_longest(&reaches)?, &windows, rate))
}
