//! The part of the project that a file belongs to.

use super::{LAYOUT, Settings};

/// Folders that only hold packages.
const CONTAINERS: [&str; 10] =
    ["packages", "pkgs", "crates", "modules", "module", "apps", "libs", "services", "plugins", "projects"];

impl Settings {
    /// The first configured area that matches, by name; otherwise the top-level package.
    pub fn area(&self, path: &str) -> String {
        if let Some((name, _)) = self.areas.iter().find(|(_, globs)| globs.matches(path)) {
            return name.clone();
        }
        let Some((folders, _)) = path.rsplit_once('/') else { return "(root)".into() };
        let is_container = |name: &&str| {
            CONTAINERS.contains(name) || LAYOUT.source_roots.matches(&name.to_ascii_lowercase())
        };
        let containers = folders.split('/').take_while(is_container).count();
        folders.split('/').take(containers + 1).collect::<Vec<_>>().join("/")
    }
}
