//! Finds the tests that were made to check less, against their commit and against their kept copies.

use anyhow::Result;

use super::assess::FileTexts;
use super::journal::Test;
use super::kept::{Kept, State};
use super::workspace::Workspace;
use crate::guard::{self, Finding, GuardRule};
use crate::history::{Content, FileChange};

const NAMED_FINDINGS: usize = 10;
const HOW_TO_MEND: &str = "Put it back, and make the code pass it. If the test itself is mistaken, first run \
                           `echo \"tdd-mend: REASON\"` as a command; the user is told.";

impl Workspace<'_> {
    /// Why a test file may not become `file.after`, if a test in it is waiting for its code.
    pub(super) fn objection_to_test_edit(&self, file: &FileTexts) -> Result<Option<String>> {
        if !self.journal.recent()?.iter().flat_map(|entry| &entry.cases).any(|test| test.file == file.path) {
            return Ok(None);
        }
        let changed = || -> Result<Option<Kept>> {
            let mut waiting =
                self.kept_tests()?.into_iter().filter(|it| it.is_waiting() && it.test.file == file.path);
            Ok(waiting
                .find(|kept| self.still_holds(kept, file.before) && !self.still_holds(kept, file.after)))
        };
        if changed()?.is_none() {
            return Ok(None);
        }
        // It may be passing by now, and then it can be tidied like any other test.
        self.note_passes(&self.run_tests(&[file.path.into()], &[])?)?;
        Ok(changed()?.map(|kept| format!("this edit changes {}. {HOW_TO_MEND}", waiting(&kept.test))))
    }

    /// What is wrong with the tests. `findings` are the guard's, and `text` gives each file that is to be judged.
    pub(super) fn tampered_tests(
        &self,
        mut findings: Vec<Finding>,
        text: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<String>> {
        let (all, mut problems) = (self.kept_tests()?, Vec::new());
        let is_latest =
            |at: usize| !all[at + 1..].iter().any(|later| later.test.is_version_of(&all[at].test));
        for (at, kept) in all.iter().enumerate().filter(|(_, kept)| kept.state != State::Mended) {
            let Some(now) = text(&kept.test.file).filter(|now| *now != kept.text) else { continue };
            if kept.is_waiting() && !self.still_holds(kept, &now) {
                problems.push(format!("The work changed {}. {HOW_TO_MEND}", waiting(&kept.test)));
            } else if is_latest(at) && !self.is_untouched(kept, &now) {
                findings.extend(self.findings_against(kept, &now)?);
            }
        }
        problems.dedup();
        let mut standing: Vec<Finding> = Vec::new();
        for finding in findings {
            let is_repeat = standing.iter().any(|it| (&it.path, &it.test) == (&finding.path, &finding.test));
            if !is_repeat && !self.is_a_new_red(&finding, &all) {
                standing.push(finding);
            }
        }
        problems.extend(describe(&standing));
        Ok(problems)
    }

    /// Then the guard need not read the file again.
    fn is_untouched(&self, kept: &Kept, now: &str) -> bool {
        let code = |text: &str| {
            let parsed = self.cases.parse(&kept.test.file, text)?;
            parsed.cases.iter().find(|case| case.full_name() == kept.test.name).map(|case| case.words.clone())
        };
        let changed = self.cases.changed(&self.classifier, &kept.test.file, [&kept.text, now]);
        changed.is_none_or(|[old, new]| {
            !kept.test.name.is_empty()
                && code(&new).is_some_and(|it| Some(it) == code(&old))
                && self.still_holds(kept, now)
        })
    }

    fn findings_against(&self, kept: &Kept, now: &str) -> Result<Vec<Finding>> {
        let change = |path: &str, old: &str, new: &str| FileChange {
            path: path.into(),
            old: Some(Content::Bytes(old.into())),
            new: Some(Content::Bytes(new.into())),
            linguist: Default::default(),
        };
        let mut changes = vec![change(&kept.test.file, &kept.text, now)];
        // The test may have moved to another file. What the sources did excuses nothing here.
        let is_test = |it: &&FileChange| self.classifier.place(&it.path, it.linguist).likely.is_test_side();
        changes
            .extend(self.changes()?.iter().filter(|it| it.path != kept.test.file).filter(is_test).cloned());
        let review = guard::review_changes(self.repo, self.classifier.settings, changes)?;
        Ok(review
            .open()
            .filter(|it| it.path == kept.test.file && names(it, &kept.test.name))
            .cloned()
            .collect())
    }

    /// Changing what a test expects is the first step of a change, if the test then fails.
    fn is_a_new_red(&self, finding: &Finding, kept: &[Kept]) -> bool {
        if finding.rule != GuardRule::ExpectedRewritten {
            return false;
        }
        let text = self.text(&finding.path);
        let has_allowed_an_edit = kept.iter().any(|it| {
            it.test.file == finding.path && names(finding, &it.test.name) && self.still_holds(it, &text)
        });
        let fails = || {
            let parsed = self.cases.parse(&finding.path, &text);
            let cases = parsed.iter().flat_map(|file| &file.cases);
            let name =
                cases.map(|case| case.full_name()).find(|name| names(finding, name)).unwrap_or_default();
            let outcome = self.run_tests(std::slice::from_ref(&finding.path), &[]);
            outcome.is_ok_and(|outcome| {
                outcome.fails(&Test { file: finding.path.clone(), name, copy: String::new() })
            })
        };
        has_allowed_an_edit || fails()
    }
}

/// Whether a finding is about the test with this full name. It may name further tests after the first.
fn names(finding: &Finding, name: &str) -> bool {
    let rest = finding.test.strip_prefix(name);
    name.is_empty()
        || finding.test.is_empty()
        || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

fn waiting(test: &Test) -> String {
    let name = if test.name.is_empty() { "a test".into() } else { format!("the test `{}`", test.name) };
    format!("{name} in {}, which code was written for and which has not passed yet", test.file)
}

/// None if there are no findings.
fn describe(findings: &[Finding]) -> Option<String> {
    let line = |it: &Finding| {
        let summary = it.summary();
        format!(
            "- {}:{} {}: {}. {}",
            it.path,
            it.line,
            it.rule.name(),
            summary.trim_end_matches('.'),
            it.remedy
        )
    };
    let lines: Vec<String> = findings.iter().take(NAMED_FINDINGS).map(line).collect();
    (!lines.is_empty()).then(|| format!("Tests check less than before.\n{}", lines.join("\n")))
}
