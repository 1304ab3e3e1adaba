//! Findings about coverage: floors, and changed lines that no test ran.

use super::{GateFinding, Level};
use crate::config::Percent;
use crate::coverage::{Area, ChangeCoverage, ChangedFile};

/// A longer list of lines ends with a count.
const NAMED_STRETCHES: usize = 12;

fn about_coverage(level: Level, message: String) -> GateFinding {
    GateFinding { level, rule: "coverage", message, ..GateFinding::default() }
}

pub fn floors_unchecked() -> GateFinding {
    about_coverage(
        Level::Warning,
        "The coverage floors were not checked; give a report with --coverage FILE.".into(),
    )
}

/// Every floor is listed, so that a log shows that it was checked.
pub fn of_floor(area: &Area) -> GateFinding {
    GateFinding {
        remedy: area.remedy(),
        ..about_coverage(if area.passed { Level::Notice } else { Level::Error }, area.summary())
    }
}

/// For a floor that the request itself brings.
pub fn of_proposed_floor(area: &Area) -> GateFinding {
    let message = format!("{} This floor holds once this request has landed.", area.summary());
    GateFinding {
        remedy: area.remedy(),
        ..about_coverage(if area.passed { Level::Notice } else { Level::Warning }, message)
    }
}

pub fn of_changed_lines(changed: &ChangeCoverage, min: Option<Percent>) -> Vec<GateFinding> {
    let min = min.map(|min| min.0);
    let passed = min.is_none_or(|min| changed.meets(min));
    let whole = GateFinding {
        rule: "changed-coverage",
        remedy: (!passed).then(|| "Test the changed lines that are listed as uncovered.".into()),
        ..about_coverage(if passed { Level::Notice } else { Level::Error }, changed.summary(min))
    };
    [whole].into_iter().chain(changed.files.iter().flat_map(of_file)).collect()
}

fn of_file(file: &ChangedFile) -> impl Iterator<Item = GateFinding> {
    let finding = |level, rule, lines: &[u64], message: &dyn Fn(String) -> String| {
        let line = u32::try_from(*lines.first()?).ok();
        Some(GateFinding {
            level,
            rule,
            message: message(listed(lines)),
            path: Some(file.path.clone()),
            line,
            ..GateFinding::default()
        })
    };
    let cause = if file.is_reported { "" } else { " The file is in no report, so no test seems to load it." };
    let not_run = finding(Level::Warning, "uncovered", &file.not_run, &|lines| {
        format!("No test ran the changed {lines}.{cause}")
    });
    let partly = finding(Level::Notice, "uncovered-branch", &file.partly_run, &|lines| {
        format!("No test took some branch of the changed {lines}.")
    });
    not_run.into_iter().chain(partly)
}

/// As in `lines 2-3, 7`.
fn listed(lines: &[u64]) -> String {
    let stretch = |run: &[u64]| {
        if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
    };
    let mut runs = lines.chunk_by(|one, next| one + 1 == *next);
    let named: Vec<String> = runs.by_ref().take(NAMED_STRETCHES).map(stretch).collect();
    let rest = match runs.map(<[u64]>::len).sum() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!("{} {}{rest}", if lines.len() == 1 { "line" } else { "lines" }, named.join(", "))
}
