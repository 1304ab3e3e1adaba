//! What later commits of a range say about a finding: they accept it, undo it, or answer its red.

use anyhow::Result;
use bstr::ByteSlice;

use super::finding::{ACCEPT_TRAILER, Finding, GuardRule, Review, Standing};
use super::production::Production;
use super::surroundings::edit_of;
use crate::code::Classifier;
use crate::history::{Commit, Repo};

/// How many commits may lie between a red and the code that answers it.
const PATIENCE: usize = 5;

pub fn settle(repo: &Repo, classifier: &Classifier, commits: &[Commit], review: &mut Review) -> Result<()> {
    let acceptances: Vec<(&Commit, &str)> = commits
        .iter()
        .flat_map(|commit| commit.trailers(ACCEPT_TRAILER).map(move |text| (commit, text)))
        .collect();
    for findings in [&mut review.findings, &mut review.doubtful] {
        let (mut kept, mut rest) = (Vec::new(), commits);
        for group in findings.chunk_by(|a, b| (a.commit, &a.path) == (b.commit, &b.path)) {
            rest = &rest[rest.iter().position(|commit| Some(commit.id) == group[0].commit).unwrap_or(0)..];
            let is_red = rest.len() > 1
                && group.iter().any(|finding| finding.could_be_red)
                && is_answered(repo, classifier, &group[0].path, rest)?;
            let texts = Texts::read(repo, &group[0].path, rest)?;
            for mut finding in group.iter().filter(|finding| !(is_red && finding.could_be_red)).cloned() {
                acceptances.iter().for_each(|(commit, text)| accept(&mut finding, commit, text));
                if finding.is_open() && texts.as_ref().is_some_and(|texts| texts.undo(&finding)) {
                    finding.standing = Standing::Undone;
                }
                kept.push(finding);
            }
        }
        *findings = kept;
    }
    Ok(())
}

pub(super) fn accept(finding: &mut Finding, by: &Commit, text: &str) {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let first = first.trim_end_matches([':', ',']).to_lowercase();
    let names_commit = first.len() >= 7 && first.chars().all(|c| c.is_ascii_hexdigit());
    match finding.commit {
        Some(commit) if names_commit && commit.to_string().starts_with(&first) => finding.accept(rest),
        Some(commit) if !names_commit && commit == by.id => finding.accept(text),
        _ => {}
    }
}

/// Changing what a test expects is a red when the next change of code is to the test's subject.
fn is_answered(repo: &Repo, classifier: &Classifier, path: &str, commits: &[Commit]) -> Result<bool> {
    let own = edit_of(repo, classifier, &commits[0])?;
    let Some(test) = own.file(path).and_then(|file| file.after.as_ref()) else { return Ok(false) };
    for pair in commits.windows(2).take(PATIENCE).take_while(|pair| pair[1].parents == [pair[0].id]) {
        let edit = edit_of(repo, classifier, &pair[1])?;
        let production = Production::of(&edit, classifier);
        if !production.sources.is_empty() {
            return Ok(production.bearing_on(test).is_changed);
        }
    }
    Ok(false)
}

/// A file without its white space: before a commit, after it, and at the tip, where it is different again.
struct Texts {
    first: Vec<u8>,
    then: Vec<u8>,
    now: Vec<u8>,
}

fn squeezed(text: &[u8]) -> Vec<u8> {
    text.fields().flatten().copied().collect()
}

impl Texts {
    fn read(repo: &Repo, path: &str, commits: &[Commit]) -> Result<Option<Self>> {
        let [own, .., tip] = commits else { return Ok(None) };
        let text_in = |tree| anyhow::Ok(repo.file(tree, path)?.map(|text| squeezed(&text)));
        let then = text_in(own.tree)?.unwrap_or_default();
        let Some(now) = text_in(tip.tree)?.filter(|now| *now != then) else { return Ok(None) };
        let first = repo.parent_tree(own)?.map(text_in).transpose()?.flatten().unwrap_or_default();
        Ok(Some(Self { first, then, now }))
    }

    /// Whether the file has regained what the commit took, or lost what it put in.
    fn undo(&self, finding: &Finding) -> bool {
        let growth = |quote: &str| {
            let quote = squeezed(quote.trim_matches('…').as_bytes());
            let count = |text: &[u8]| if quote.is_empty() { 0 } else { text.find_iter(&quote).count() };
            count(&self.now).cmp(&count(&self.then))
        };
        let took_away =
            matches!(finding.rule, GuardRule::Deleted | GuardRule::Weakened | GuardRule::ExpectedRewritten);
        self.now == self.first
            || growth(&finding.before).is_gt()
            || (!took_away && growth(&finding.after).is_lt())
    }
}
