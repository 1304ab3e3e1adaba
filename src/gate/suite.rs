//! Findings about the tests themselves: tampering, and requirements without a test.

use super::{GateFinding, Level};
use crate::guard::{ACCEPT_TRAILER, Review, Standing};
use crate::trace::Matrix;

/// Open findings are at `level`; doubtful and settled ones stay listed, as notices.
pub fn of_review(review: &Review, level: Level) -> Vec<GateFinding> {
    let found = review.all().map(|finding| {
        let commit = finding.commit.map(|commit| commit.short()).unwrap_or_default();
        let (level, remedy) = match finding.standing {
            Standing::Open if finding.is_doubtful() => {
                (Level::Notice, format!("This is doubtful, and fails nothing: {}.", finding.doubts_in_words()))
            }
            Standing::Open => (
                level,
                format!(
                    "{} If it is deliberate, say why: `git commit --allow-empty -m \"{ACCEPT_TRAILER}: {commit} REASON\"`",
                    finding.remedy
                ),
            ),
            Standing::Accepted => {
                (Level::Notice, format!("Accepted: {}", finding.reason.as_deref().unwrap_or_default()))
            }
            Standing::Undone => (Level::Notice, "A later commit put it right.".to_owned()),
        };
        let quotes = [("Before", &finding.before), ("After", &finding.after)]
            .into_iter()
            .filter(|(_, code)| !code.is_empty());
        let message = quotes.fold(format!("{}.", finding.summary()), |message, (side, code)| {
            format!("{message} {side}: `{code}`.")
        });
        GateFinding {
            level,
            message,
            remedy: Some(remedy),
            commit: finding.commit,
            ..at(finding.rule.name(), &finding.path, finding.line)
        }
    });
    let unread = review.unread.iter().map(|unread| GateFinding {
        level: Level::Notice,
        rule: "unread",
        message: format!("The guard could not check this: {}.", unread.reason),
        path: Some(unread.path.clone()).filter(|path| !path.is_empty()),
        commit: unread.commit,
        ..GateFinding::default()
    });
    found.chain(unread).collect()
}

pub fn of_matrix(matrix: &Matrix) -> impl Iterator<Item = GateFinding> {
    matrix.gaps().map(|gap| GateFinding { message: gap.message, ..at(gap.rule, gap.path, gap.line) })
}

fn at(rule: &'static str, path: &str, line: usize) -> GateFinding {
    GateFinding { rule, path: Some(path.to_owned()), line: line.try_into().ok(), ..GateFinding::default() }
}
