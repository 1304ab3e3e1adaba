//! What `init` finds in a working tree, and the settings that it starts from.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::code::Role;
use crate::hook::Workspace;
use crate::runner::Invocation;
use crate::{link, mine};

pub struct Survey {
    /// How many source files and test files each language has.
    pub languages: BTreeMap<String, (usize, usize)>,
    /// Committed tests, each with its main source.
    pub pairs: Vec<(String, String)>,
    pub suite: Vec<Invocation>,
}

impl Survey {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let mut languages: BTreeMap<String, (usize, usize)> = BTreeMap::new();
        for (path, role) in
            workspace.files()?.into_iter().filter(|(_, role)| matches!(role, Role::Source | Role::Test))
        {
            let name = workspace.classifier.language(&path).map_or("other", |language| &language.name);
            let (sources, tests) = languages.entry(name.into()).or_default();
            *if role == Role::Source { sources } else { tests } += 1;
        }
        Ok(Self { languages, pairs: pairs(workspace)?, suite: workspace.suite()? })
    }

    /// What was detected is written as comments, so that detection goes on as the project changes.
    pub fn starter_settings(&self) -> String {
        let preset = self.suite.iter().find_map(|invocation| invocation.preset);
        let (command, suite) =
            preset.map_or(("./run-tests {files}", "./run-tests"), |it| (&it.command, &it.suite));
        format!(
            "# Settings for testfirst. Languages, pairs and the runner are detected unless set here.\n\
             policy = \"with-tests\" # or \"same-commit\", \"test-first\"\n\
             # ignore = [\"scripts/**\"]\n\n\
             # [run]\n# command = \"{command}\"\n# suite = \"{suite}\"\n"
        )
    }
}

fn pairs(workspace: &Workspace) -> Result<Vec<(String, String)>> {
    let Some(head) = workspace.repo.head()? else { return Ok(Vec::new()) };
    let files = mine::listing(workspace.repo, &workspace.classifier, head, false)?;
    let paired = files.iter().zip(link::pair_files(&files, workspace.classifier.settings));
    Ok(paired
        .filter_map(|(test, pairs)| Some((test.path.clone(), files[pairs.first()?.source].path.clone())))
        .collect())
}
