//! The columns of `findings`.

use super::{Builder, Table};
use crate::audit::Audit;
use crate::guard::Review;

/// `reviews` has one for each audit.
#[rustfmt::skip]
pub fn findings(audits: &[Audit], reviews: &[Review]) -> Table {
    let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let rows = audits.iter().zip(reviews).flat_map(|(audit, review)| review.findings.iter().map(move |row| (audit, row)));
    Builder::new(rows)
        .column("repository", "The repository's name", |(audit, _)| audit.repository.as_str())
        .optional("commit", "The commit that did it", |(_, it)| it.commit)
        .column("rule", "deleted, skipped, weakened, expected-rewritten, mocked, hard-coded or silenced", |(_, it)| it.rule.name())
        .column("path", "The file", |(_, it)| it.path.as_str())
        .column("line", "The line; for a deleted test, in the file as it was", |(_, it)| it.line)
        .optional("test", "The test's groups and name", |(_, it)| given(&it.test))
        .column("message", "What happened to it", |(_, it)| it.message.as_str())
        .optional("before", "The code as it was", |(_, it)| given(&it.before))
        .optional("after", "The code as it is", |(_, it)| given(&it.after))
        .column("standing", "open, accepted, or undone by a later commit", |(_, it)| it.standing.name())
        .optional("reason", "Why it was accepted", |(_, it)| it.reason.as_deref())
        .build()
}
