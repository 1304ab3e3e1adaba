//! Whether the findings let the work pass.

use serde::Serialize;

use super::{GateFinding, Level};
use crate::audit::{Audit, SCHEMA, Summary, Window};
use crate::config::Policy;

#[derive(Debug, Serialize)]
pub struct GateOutcome {
    pub schema: u32,
    pub passed: bool,
    /// How many findings are warnings only because the gate was told to warn.
    pub would_fail: usize,
    pub revision: String,
    pub window: Window,
    pub policy: Policy,
    pub paths_only: bool,
    pub summary: Summary,
    /// Errors first.
    pub findings: Vec<GateFinding>,
}

impl GateOutcome {
    /// A finding in a file that is not `ours` is another job's, and only a notice here.
    pub fn new(
        audit: Audit,
        mut findings: Vec<GateFinding>,
        is_ours: impl Fn(&str) -> bool,
        only_warns: bool,
    ) -> Self {
        for finding in findings.iter_mut().filter(|it| it.path.as_deref().is_some_and(|path| !is_ours(path)))
        {
            finding.level = Level::Notice;
        }
        findings.sort_by_key(|finding| finding.level);
        let errors = findings.partition_point(|finding| finding.level == Level::Error);
        let would_fail = if only_warns { errors } else { 0 };
        findings[..would_fail].iter_mut().for_each(|finding| finding.level = Level::Warning);
        let Audit { revision, window, policy, paths_only, summary, .. } = audit;
        let passed = errors == would_fail;
        Self { schema: SCHEMA, passed, would_fail, revision, window, policy, paths_only, summary, findings }
    }
}
