//! Works out which source files use which, by following paths and re-exports as the compiler would.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ *(pub\S* )?use ([^;]+);").unwrap());
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(::\w+)*").unwrap());
static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^pub\S* (?:const fn|struct|enum|trait|type|fn|const|static) (\w+)").unwrap()
});

struct Module {
    /// The paths that it imports, each with whether it passes the name on.
    uses: Vec<(String, bool)>,
    /// The names and paths in the rest of its code.
    mentions: BTreeSet<String>,
    items: BTreeSet<String>,
}

/// Each file, by a module path such as `crate::audit::model`.
pub struct Imports(BTreeMap<String, Module>);

/// `a::{b, c::{self, d}}` gives `a::b`, `a::c` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let (mut prefixes, mut paths, mut word) = (Vec::new(), Vec::new(), String::new());
    for next in tree.chars().chain([',']) {
        if !"{},".contains(next) {
            word.push(next);
            continue;
        }
        let own = std::mem::take(&mut word).split_whitespace().next().map(str::to_owned);
        if next == '{' {
            prefixes.push(own.unwrap_or_default());
            continue;
        }
        paths.extend(own.map(|own| (prefixes.concat() + &own).trim_end_matches("::self").to_owned()));
        prefixes.truncate(prefixes.len() - usize::from(next == '}'));
    }
    paths
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap()
}

impl Imports {
    /// Takes each module's path and code.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let read = |code: &str| Module {
            uses: USE
                .captures_iter(code)
                .flat_map(|found| {
                    expand(&found[2]).into_iter().map(move |path| (path, found.get(1).is_some()))
                })
                .collect(),
            mentions: PATH.find_iter(&USE.replace_all(code, "")).map(|found| found.as_str().into()).collect(),
            items: ITEM.captures_iter(code).map(|found| found[1].into()).collect(),
        };
        Self(files.into_iter().map(|(path, code)| (path.to_owned(), read(code))).collect())
    }

    /// The module in which a path ends, and whether it ends at an item of it. None if it leaves the crate.
    fn follow(&self, from: &str, path: &str) -> Option<(String, bool)> {
        let mut here = from.to_owned();
        for name in path.split("::") {
            let (next, is_item) = match name {
                "crate" => ("crate".into(), false),
                "super" => (here.rsplit_once("::")?.0.into(), false),
                "self" | "*" => (here, false),
                _ => self.look_up(&here, name)?,
            };
            if is_item {
                return Some((next, true));
            }
            here = next;
        }
        Some((here, false))
    }

    fn look_up(&self, module: &str, name: &str) -> Option<(String, bool)> {
        let (child, own) = (format!("{module}::{name}"), &self.0[module]);
        if self.0.contains_key(&child) {
            return Some((child, false));
        }
        let paths =
            || own.uses.iter().map(|(path, _)| path).filter(|path| path.split("::").next() != Some(name));
        if let Some(path) = paths().find(|path| last_name(path) == name) {
            return self.follow(module, path);
        }
        if own.items.contains(name) {
            return Some((module.into(), true));
        }
        let mut inner = paths().filter_map(|path| Some(format!("{module}::{}", path.strip_suffix("::*")?)));
        let offers = |it: &Module| {
            it.items.contains(name)
                || it.uses.iter().any(|(path, passes_on)| *passes_on && last_name(path) == name)
        };
        self.look_up(&inner.find(|it| self.0.get(it).is_some_and(offers))?, name)
    }

    /// Passing a name on is no use of it, or every `mod.rs` would use all its files. A name in lower case
    /// may be a local variable's, so only a type or a constant is looked for in the code.
    fn used_by(&self, module: &str) -> BTreeSet<String> {
        let Module { uses, mentions, .. } = &self.0[module];
        let is_mentioned = |name: &str| {
            name.starts_with(char::is_uppercase)
                && mentions.iter().any(|path| path.split("::").next() == Some(name))
        };
        let imported = uses.iter().filter(|(path, passes_on)| !passes_on || is_mentioned(last_name(path)));
        let paths = imported.map(|(path, _)| path).chain(mentions.iter().filter(|path| path.contains("::")));
        let ends = paths.filter_map(|path| self.follow(module, path));
        ends.filter(|(end, is_item)| *is_item && end != module).map(|(end, _)| end).collect()
    }

    /// Each import that lies on a circle, as `user -> used`.
    pub fn circular(&self) -> Vec<String> {
        let used: BTreeMap<&String, BTreeSet<String>> =
            self.0.keys().map(|it| (it, self.used_by(it))).collect();
        let reaches = |start: &String, goal: &String| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(next) = pending.pop() {
                pending.extend(used[next].iter().filter(|it| seen.insert(*it)));
            }
            seen.contains(goal)
        };
        let imports = used.iter().flat_map(|(user, all)| all.iter().map(move |used| (*user, used)));
        imports
            .filter(|(user, used)| reaches(used, user))
            .map(|(user, used)| format!("{user} -> {used}"))
            .collect()
    }
}

#[test]
fn a_circle_is_found_through_a_re_export_and_through_a_path_in_code() {
    let with = |second: &'static str| {
        let root = "mod one;\nmod two;\npub use one::One;\npub use two::*;";
        Imports::new([
            ("crate", root),
            ("crate::one", "use super::{Two};\npub struct One(Two);"),
            ("crate::two", second),
        ])
    };
    assert_eq!(with("pub struct Two;").circular(), [""; 0]);
    let circle = ["crate::one -> crate::two", "crate::two -> crate::one"];
    assert_eq!(with("use super::One;\npub struct Two(Box<One>);").circular(), circle);
    assert_eq!(with("use crate::one::{self};\npub struct Two(Box<one::One>);").circular(), circle);
}
