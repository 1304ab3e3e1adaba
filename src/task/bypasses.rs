//! Gathers the bypasses of a window from history and from the hooks' journal.

use anyhow::Result;

use super::{Dates, Method, Target, settings};
use crate::audit::{Window, instant};
use crate::history::Repo;
use crate::hook::bypasses::Bypasses;
use crate::mine::Focus;

const DEFAULT_SECONDS: i64 = 12 * 7 * 86_400;

pub fn gather(repo: Repo, revision: Option<&str>, dates: Dates) -> Result<Bypasses> {
    if revision.is_none() && repo.head()?.is_none() {
        return Bypasses::gather(
            &repo,
            &settings::current(&repo, None)?,
            &[],
            &Window::all(Default::default()),
        );
    }
    let target = Target::new(repo, revision, Method::default())?;
    let window = match dates.is_given() || target.is_range() {
        true => dates.window(&target)?,
        // Open at the end, since the journal goes on after the last commit.
        false => Window::between(
            Some(instant(target.tip_time - DEFAULT_SECONDS)),
            None,
            target.settings.timezone.0,
        ),
    };
    let steps = target.steps(&Focus::Landed(window.span()))?;
    Bypasses::gather(&target.repo, &target.settings, &steps, &window)
}
