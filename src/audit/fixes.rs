//! Whether a piece of work is a bug fix.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::{Regex, RegexBuilder};

use crate::config::{UserPattern, embedded};
use crate::mine::{REACH, Step};

/// Each is compiled on first use: a title with a label needs only one.
static SIGNS: LazyLock<BTreeMap<String, (String, OnceLock<Regex>)>> = LazyLock::new(|| {
    let patterns: BTreeMap<String, String> = embedded(include_str!("../config/fixes.toml"));
    patterns.into_iter().map(|(name, pattern)| (name, (pattern, OnceLock::new()))).collect()
});

fn shows(sign: &str, text: &str) -> bool {
    let (pattern, compiled) = &SIGNS[sign];
    // Classes of ASCII alone compile many times faster.
    let pattern = || pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9a-z_]").replace(r"\d", "[0-9]");
    let compile =
        || RegexBuilder::new(&pattern()).case_insensitive(true).build().expect("the pattern is valid");
    compiled.get_or_init(compile).is_match(text)
}

/// What people wrote about a piece of work.
#[derive(Default)]
pub(super) struct Account<'a> {
    title: &'a str,
    /// Of its main commit, and of the merge or squash that brought it in.
    messages: Vec<&'a str>,
    /// The subjects of the merges that landed with it.
    merges: Vec<&'a str>,
}

impl<'a> Account<'a> {
    /// `main` is the place of the work's main commit.
    pub fn of(title: &'a str, steps: &'a [Step], main: usize) -> Self {
        let own = &steps[main];
        let commits = [&own.commit].into_iter().chain(own.topic.as_deref());
        let later = steps[main + 1..].iter().take(REACH).take_while(|step| step.landed == own.landed);
        let merges = later.filter(|step| step.commit.is_merge()).map(|step| step.commit.subject());
        Self {
            title,
            messages: commits.map(|commit| commit.message.as_str()).collect(),
            merges: merges.collect(),
        }
    }

    /// A team's own pattern replaces all our signs.
    pub fn is_fix(&self, own_pattern: Option<&UserPattern>) -> bool {
        if let Some(UserPattern(pattern)) = own_pattern {
            return [self.title].iter().chain(&self.messages).any(|text| pattern.is_match(text));
        }
        let in_titles = [
            ("fix_label", true),
            ("other_label", false),
            ("chore", false),
            ("fault", true),
            ("addition", false),
            ("correction", true),
        ];
        let told = in_titles.into_iter().find(|(sign, _)| shows(sign, self.title));
        told.map(|(_, is_fix)| is_fix).unwrap_or_else(|| {
            self.messages.iter().any(|message| shows("fix_branch", message) || shows("symptom", message))
                || self.merges.iter().any(|subject| shows("maintenance_branch", subject))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_tells_with_or_without_a_label() {
        let is_fix = |title: &&str| Account { title, ..Account::default() }.is_fix(None);
        let fixes = [
            "fix: add the missing locale",
            "[BUGFIX] Totals",
            "SHOP-12 fix(cart)!: totals",
            "Fixed the rounding of refunds",
            "Honor the health setting",
            "cart: don't charge for an empty basket",
            "Round refunds correctly",
            "Fix test discovery on Windows",
        ];
        let others = [
            "feat: avoid a second lookup",
            "perf(core): fix the slow path",
            "Fix typo in the greeting",
            "Add support for prefixes",
            "Charge for parking",
            "Use a fixture for the clock",
        ];
        assert_eq!(fixes.iter().find(|title| !is_fix(title)), None);
        assert_eq!(others.iter().find(|title| is_fix(title)), None);
    }

    #[test]
    fn a_plain_title_leaves_it_to_the_messages_and_branches() {
        let is_fix = |title, message, merge| {
            Account { title, messages: vec![message], merges: vec![merge] }.is_fix(None)
        };
        assert!(is_fix("Round refunds", "Round refunds\n\nFixes #12", ""));
        assert!(is_fix("Round refunds", "Merge pull request #4 from ann/fix-refunds", ""));
        assert!(is_fix("Round refunds", "", "Merge branch '4.0.x' into 4.1.x"));
        assert!(!is_fix("Add refunds", "Add refunds\n\nFixes #12", "Merge branch '4.0.x'"));
        assert!(!is_fix("Round refunds", "Round refunds\n\nCloses #12", "Merge branch 'refunds'"));
    }
}
