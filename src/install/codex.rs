//! Whether Codex will run the project's hooks: it does only once the user has approved each.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::file;
use crate::hook::{Agent, is_our_command, resolve};

/// Codex also checks that a hook is unchanged since its approval, which we cannot see.
pub fn approval(root: &Path, settings: &Value) -> Result<()> {
    let home = env::var_os("CODEX_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".codex")));
    let text = home.and_then(|home| file::read_text(home.join("config.toml")).ok()).unwrap_or_default();
    let config: Value = toml::from_str(&text)?;
    ensure!(config["features"]["hooks"] != false, "its config.toml sets `hooks = false` under [features]");

    let ours = resolve(&root.join(Agent::Codex.settings_file()));
    let states = || config["hooks"]["state"].as_object().into_iter().flatten();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        let mut groups = groups.as_array().into_iter().flatten();
        let Some(group) = groups.position(|group| is_our_command(&group.to_string())) else { continue };
        // A key is the file, the event in snake case, the group's place and the handler's.
        let is_ours = |key: &str| match key.rsplitn(4, ':').collect::<Vec<_>>()[..] {
            [_, place, name, file] => {
                place == group.to_string()
                    && name.replace('_', "").eq_ignore_ascii_case(event)
                    && resolve(Path::new(file)) == ours
            }
            _ => false,
        };
        ensure!(
            states().any(|(key, state)| is_ours(key)
                && state["trusted_hash"].is_string()
                && state["enabled"] != false),
            "the hook on {event} is not approved, so it does not run; trust this project in Codex, and type /hooks there"
        );
    }
    Ok(())
}
