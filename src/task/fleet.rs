//! One or more repositories, audited over one window and through one filter.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Dates, Method, Target, settings};
use crate::audit::{Audit, Filter, GroupKey, Verdict, Window};
use crate::config::Settings;
use crate::history::{Owners, Repo};
use crate::mine::Focus;

/// The repositories to open, and how to read them.
pub struct FleetSpec<'a> {
    /// If it is empty, the one that we are in.
    pub repos: &'a [PathBuf],
    pub revision: Option<&'a str>,
    pub method: Method,
    pub filter: Filter,
}

pub struct Fleet {
    /// Never empty. Audits come in this order.
    pub targets: Vec<Target>,
    names: Vec<String>,
    owners: Vec<Option<Owners>>,
    filter: Filter,
    /// Whether to find out which features a bug fix followed, which reads their files again.
    pub traces_rework: bool,
    pub method: Method,
}

impl FleetSpec<'_> {
    /// Of the first repository; outside one, the defaults.
    pub fn settings(&self) -> Result<Settings> {
        match self.repos.first().map(|path| Repo::open(path)).transpose()?.or_else(|| Repo::here().ok()) {
            Some(repo) => settings::current(&repo, repo.head()?),
            None => Settings::parse(b""),
        }
    }

    pub fn open(&self) -> Result<Fleet> {
        let open = |path: &PathBuf| {
            let target = Target::new(Repo::open(path)?, self.revision, self.method);
            if self.repos.len() > 1 { target.with_context(|| path.display().to_string()) } else { target }
        };
        let targets = match self.repos {
            [] => vec![Target::new(Repo::here()?, self.revision, self.method)?],
            _ => self.repos.iter().map(open).collect::<Result<_>>()?,
        };
        let owners = |target: &Target| match self.method.paths_only {
            // A rough estimate must work offline in a clone that lacks contents.
            true => Ok(target.repo.owners(target.revisions.tip).unwrap_or_default()),
            false => target.repo.owners(target.revisions.tip),
        };
        let fleet = Fleet {
            names: distinct_names(&targets)?,
            owners: targets.iter().map(owners).collect::<Result<_>>()?,
            targets,
            filter: self.filter.clone(),
            traces_rework: false,
            method: self.method,
        };
        fleet.for_groups((!self.filter.teams.is_empty()).then_some(GroupKey::Team))
    }
}

/// Each repository's name, behind as many of its parent folders as it takes to tell it from the others.
fn distinct_names(targets: &[Target]) -> Result<Vec<String>> {
    let folders = |target: &Target| -> Vec<String> {
        let root = target.repo.workdir().unwrap_or(target.repo.git_dir());
        let parents = root.ancestors().skip(1).filter_map(Path::file_name);
        [target.repo.name()].into_iter().chain(parents.map(|name| name.to_string_lossy().into())).collect()
    };
    let all: Vec<Vec<String>> = targets.iter().map(folders).collect();
    let name = |own: &Vec<String>| {
        let is_unique =
            |&depth: &usize| all.iter().filter(|other| other.starts_with(&own[..depth])).count() == 1;
        let copies = all.iter().filter(|other| *other == own).count();
        ensure!(copies == 1, "the repository {} is given twice; leave one --repo out", own[0]);
        let depth = (1..own.len()).find(is_unique).unwrap_or(own.len());
        Ok(own[..depth].iter().rev().cloned().collect::<Vec<_>>().join("/"))
    };
    all.iter().map(name).collect()
}

impl Fleet {
    pub fn with_verdicts(mut self, verdicts: &[Verdict]) -> Self {
        self.filter.verdicts = verdicts.to_vec();
        self
    }

    /// Refuses a grouping that the repositories cannot give.
    pub fn for_groups(self, key: Option<GroupKey>) -> Result<Self> {
        ensure!(
            key != Some(GroupKey::Team) || self.owners.iter().any(Option::is_some),
            "teams come from a committed CODEOWNERS file, at the root or in .github, .gitlab or docs, and there is none; \
             add one, or use areas"
        );
        Ok(self)
    }

    /// When the newest of the tips was committed.
    pub fn tip_time(&self) -> i64 {
        self.targets.iter().map(|target| target.tip_time).max().unwrap_or_default()
    }

    /// Whether neither dates nor a range were given.
    pub fn is_default(&self, dates: Dates) -> bool {
        !dates.is_given() && !self.targets[0].is_range()
    }

    /// In the first repository's time zone.
    pub fn window(&self, dates: Dates) -> Result<Window> {
        let window = dates.window(&self.targets[0])?;
        Ok(if self.is_default(dates) { Window::ending_at(self.tip_time(), window.timezone) } else { window })
    }

    /// The window to compare with. A range has no past of its own.
    pub fn previous(&self, window: &Window) -> Option<Window> {
        window.previous().filter(|_| !self.targets[0].is_range())
    }

    pub fn audit(&self, window: &Window) -> Result<Vec<Audit>> {
        let audit = |((target, name), owners): ((&Target, &String), &Option<Owners>)| {
            let audit = self.audit_one(target, window);
            let mut audit = if self.targets.len() > 1 { audit.with_context(|| name.clone()) } else { audit }?;
            if let Some(owners) = owners {
                audit.assign_teams(owners);
            }
            Ok(self.filter.apply(Audit { repository: name.clone(), ..audit }))
        };
        self.targets.iter().zip(&self.names).zip(&self.owners).map(audit).collect()
    }

    fn audit_one(&self, target: &Target, window: &Window) -> Result<Audit> {
        let judge = |window: &Window| match self.targets.len() {
            1 => target.audit(window.clone()),
            // Unlike `Target::audit`, this frees each repository's facts before the next is read.
            _ => Ok(target.judge(&mut target.mine(&Focus::Landed(window.span()))?, window.clone())),
        };
        let mut audit = judge(window)?;
        if self.traces_rework && !self.method.paths_only {
            let later = audit.aftermath().map(|after| judge(&after)).transpose()?;
            audit.trace_rework(later.as_ref().map_or(&[], |later| &later.findings.features), &target.repo)?;
        }
        Ok(audit)
    }

    /// Audits the first of `windows` that the clones hold: a shallow one may lack the longer ones.
    pub fn audit_longest(&self, windows: &[Window]) -> Result<Vec<Audit>> {
        let is_shallow = self.targets.iter().any(|target| target.repo.is_shallow());
        match self.audit(&windows[0]) {
            Err(_) if is_shallow && windows.len() > 1 => self.audit_longest(&windows[1..]),
            audits => audits,
        }
    }
}
