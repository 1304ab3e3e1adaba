//! What later commits of a range say about a finding: they accept it, undo it, or answer its red.

use anyhow::Result;
use bstr::ByteSlice;

use super::finding::{ACCEPT_TRAILER, Finding, Review, Rule, Standing};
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
    let (mut kept, mut rest) = (Vec::new(), commits);
    for mut finding in std::mem::take(&mut review.findings) {
        rest = &rest[rest.iter().position(|commit| Some(commit.id) == finding.commit).unwrap_or(0)..];
        if finding.could_be_red && is_answered(repo, classifier, &finding, rest)? {
            continue;
        }
        for (commit, text) in &acceptances {
            accept(&mut finding, commit, text);
        }
        if let [own, .., tip] = rest
            && finding.is_open()
            && is_undone(repo, &finding, own, tip)?
        {
            finding.standing = Standing::Undone;
        }
        kept.push(finding);
    }
    review.findings = kept;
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
fn is_answered(repo: &Repo, classifier: &Classifier, finding: &Finding, commits: &[Commit]) -> Result<bool> {
    let own = edit_of(repo, classifier, &commits[0])?;
    let Some(test) = own.file(&finding.path).and_then(|file| file.after.as_ref()) else { return Ok(false) };
    for pair in commits.windows(2).take(PATIENCE).take_while(|pair| pair[1].parents == [pair[0].id]) {
        let edit = edit_of(repo, classifier, &pair[1])?;
        let production = Production::of(&edit);
        if !production.sources.is_empty() {
            return Ok(production.subjects_of(test).next().is_some());
        }
    }
    Ok(false)
}

/// Whether, by the tip, the file has regained what the commit took, or lost what it put in.
fn is_undone(repo: &Repo, finding: &Finding, own: &Commit, tip: &Commit) -> Result<bool> {
    let squeezed = |text: &[u8]| text.fields().flatten().copied().collect::<Vec<u8>>();
    let text_at =
        |commit: &Commit| anyhow::Ok(repo.file(commit.tree, &finding.path)?.map(|text| squeezed(&text)));
    let (then, Some(now)) = (text_at(own)?.unwrap_or_default(), text_at(tip)?) else { return Ok(false) };
    let growth = |quote: &str| {
        let quote = squeezed(quote.trim_end_matches('…').as_bytes());
        if quote.is_empty() {
            std::cmp::Ordering::Equal
        } else {
            now.find_iter(&quote).count().cmp(&then.find_iter(&quote).count())
        }
    };
    let took_away = matches!(finding.rule, Rule::Deleted | Rule::Weakened | Rule::ExpectedRewritten);
    Ok(if took_away {
        growth(&finding.before).is_gt()
    } else {
        growth(&finding.after).is_lt() || growth(&finding.before).is_gt()
    })
}
