//! Findings about the compliance rate of the whole window.

use super::{GateFinding, Level};
use crate::audit::{Audit, Rate};
use crate::config::Percent;

/// Keeps the rounding of floating point from failing a rate that is exactly at its limit.
const SLACK: f64 = 1e-9;

fn exact_percent(rate: Rate) -> Option<f64> {
    Some(100.0 * rate.fraction()?)
}

pub fn below_minimum(audit: &Audit, Percent(minimum): Percent) -> Option<GateFinding> {
    let rate = audit.summary.compliance_rate();
    let percent = exact_percent(rate).filter(|percent| percent + SLACK < minimum)?;
    let shown = (percent * 10.0 + SLACK).floor() / 10.0;
    let message =
        format!("Compliance is {shown}% ({} of {}), below the minimum of {minimum}%.", rate.part, rate.whole);
    Some(GateFinding { rule: "below-minimum", message, ..GateFinding::default() })
}

pub fn dropped(previous: &Audit, audit: &Audit, Percent(most): Percent) -> Option<GateFinding> {
    let (before, now) = (previous.summary.compliance_rate(), audit.summary.compliance_rate());
    let (present, then) = (exact_percent(now)?, &previous.window.label);
    let (level, message) = match exact_percent(before) {
        None => {
            (Level::Notice, format!("Nothing was judged in {then}, so there is nothing to compare with."))
        }
        Some(past) if past - present > most + SLACK => (
            Level::Error,
            format!("Compliance fell from {before} in {then} to {now}, by more than {most} points."),
        ),
        Some(_) => return None,
    };
    Some(GateFinding { level, rule: "drop", message, ..GateFinding::default() })
}
