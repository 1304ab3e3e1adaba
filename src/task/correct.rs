//! Writes a person's verdict on a feature into the settings.

use anyhow::{Context, Result};

use super::{Method, Target, settings};
use crate::config::{self, CommitName, Corrected, Correction, CorrectionReason, FILE_NAME, Verdict};
use crate::file;
use crate::history::Repo;

/// The feature that was corrected, with our own verdict.
pub struct Overruled {
    pub title: String,
    pub verdict: Verdict,
}

/// `subject` is a feature's id, or one of its commits.
pub fn record(repo: Repo, subject: &str, verdict: Corrected, reason: &CorrectionReason) -> Result<Overruled> {
    let target = Target::new(repo, None, Method::default())?;
    let repo = &target.repo;
    let root = repo
        .workdir()
        .with_context(|| format!("a bare repository has no {FILE_NAME} to write; run this in a clone"))?;
    let named = repo.resolve(subject)?;
    let audit = target.audit_holding(named)?;
    let (feature, row) = audit.findings.holding(named).with_context(|| {
        format!("`{subject}` is part of no feature; `testfirst audit` lists the features with their ids")
    })?;
    // Other clones have a squash, but may lack the commits behind it.
    let commit = target.as_landed([row].into_iter())?[0].id;
    let correction = Correction { commit: CommitName(commit.to_string()), verdict, reason: reason.clone() };
    let path = config::path_in(root)?;
    let text = settings::current_text(repo, Some(target.revisions.tip))?;
    let written = correction
        .written_into(&text, feature.correction_number)
        .and_then(|text| Ok(file::write(&path, text)?));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Overruled {
        title: feature.title.clone(),
        verdict: feature.original_verdict.unwrap_or(feature.verdict),
    })
}
