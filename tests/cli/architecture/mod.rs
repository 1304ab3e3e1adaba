//! Imports go one way, each heavy dependency stays in its home, and a type's name means one thing.

mod imports;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;

use self::imports::Imports;

/// A module may use only those in the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["file"],
    &["config", "history"],
    &["model"],
    &["code"],
    &["project"],
    &["mine"],
    &["link"],
    &["audit"],
    &["coverage", "guard", "runner", "trace"],
    &["gate", "hook", "replay"],
    &["install", "table"],
    &["render"],
    &["task"],
    &["cli"],
];

/// A home also holds the crate's family, such as `clap_complete`.
const HOMES: &[(&str, &str)] = &[
    ("encoding_rs", "file"),
    ("gix", "history"),
    ("tree_sitter", "code"),
    ("polars", "table"),
    ("sqlparser", "table"),
    ("plotters", "render"),
    ("comfy_table", "render"),
    ("clap", "cli"),
];

struct Source {
    module: String,
    path: String,
    /// Such as `crate::audit::model`.
    module_path: String,
    /// Without its comment lines.
    code: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let top = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap());
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let module = top.file_stem().unwrap().to_str().unwrap().to_owned();
            let within = path.strip_prefix(&root).unwrap().with_extension("");
            let names = within
                .iter()
                .map(|name| name.to_str().unwrap())
                .filter(|name| !["mod", "lib"].contains(name));
            let module_path = ["crate"].into_iter().chain(names).collect::<Vec<_>>().join("::");
            found.push(Source {
                module,
                module_path,
                path: path.display().to_string(),
                code: code.join("\n"),
            });
        }
    }
    found
}

impl Source {
    fn without_tests(&self) -> &str {
        self.code.split("#[cfg(test)]\nmod tests {").next().unwrap()
    }
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

#[test]
fn imports_go_one_way() {
    let import = Regex::new(r"\b(?:crate|super(?:::super)+)::(\w+|\{[^;]*)").unwrap();
    for Source { module, path, code, .. } in
        sources().iter().filter(|it| !["lib", "main"].contains(&&*it.module))
    {
        let own = layer(module).unwrap_or_else(|| panic!("give {module} a place in LAYERS"));
        for found in import.captures_iter(code) {
            let names = found[1].split(|c: char| !c.is_alphanumeric() && c != '_');
            for used in names.filter(|name| name != module) {
                assert!(layer(used).is_none_or(|layer| layer < own), "{path} must not use {used}");
            }
        }
    }
}

#[test]
fn each_heavy_dependency_stays_in_its_home() {
    let sources = sources();
    for (name, home) in HOMES {
        let mention = Regex::new(&format!(r"\b{name}(_\w+)?::|\buse {name}\b")).unwrap();
        let users: Vec<&Source> = sources.iter().filter(|source| mention.is_match(&source.code)).collect();
        assert!(!users.is_empty(), "nothing uses {name}");
        for user in users {
            assert_eq!(user.module, *home, "{} must not use {name}", user.path);
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let sources = sources();
    let circular =
        Imports::new(sources.iter().map(|it| (it.module_path.as_str(), it.without_tests()))).circular();
    assert!(
        circular.is_empty(),
        "move what both sides need into a file of its own:\n{}",
        circular.join("\n")
    );
}

#[test]
fn no_two_types_share_a_name() {
    let definition = Regex::new(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut homes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for source in sources() {
        for found in definition.captures_iter(source.without_tests()) {
            homes.entry(found[1].into()).or_default().push(source.module_path.clone());
        }
    }
    // Each command has its `Args`, which is only ever named with the command.
    homes.retain(|name, homes| homes.len() > 1 && name != "Args");
    assert!(homes.is_empty(), "give each of these a name of its own: {homes:?}");
}
