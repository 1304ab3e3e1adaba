//! Before a shell command: takes a declared step, and notes how the tests stand.

use std::path::Path;

use anyhow::Result;

use super::reply::Decision;
use super::shell;
use super::workspace::Workspace;
use crate::code::Role;

pub fn decide(workspace: &Workspace, command: &str, cwd: &Path) -> Result<Decision> {
    workspace.begin()?;
    if let Some((step, reason)) = shell::declared(command)
        && let Some(objection) = workspace.declare(step, &reason)?
    {
        return Ok(Decision::Block(format!("testfirst: {objection}")));
    }
    let mut sources = Vec::new();
    for path in shell::written_files(command, cwd).iter().filter_map(|path| workspace.relative(path)) {
        sources.extend((workspace.role(&path, &workspace.text(&path))? == Role::Source).then_some(path));
    }
    workspace.watch(&sources)?;
    Ok(Decision::NoObjection)
}
