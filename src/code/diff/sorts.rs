//! What each of a grammar's nodes is, by `sorts.toml`.

use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::node::{Sort, label};
use crate::config::{NamePatterns, embedded};

/// How a grammar's node becomes ours, where its sort alone does not say. The data file explains each.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum NodeShape {
    Ignored,
    Hint,
    Hinted,
    Nullable,
    Spliced,
    Wrapper,
    Argument,
    Declaration,
    Unless,
    Guard,
    Otherwise,
    OtherwiseIf,
    Fragment,
    Escape,
    Prose,
}

#[derive(Clone, Copy)]
pub(super) struct NodeKind {
    pub sort: Sort,
    pub shape: Option<NodeShape>,
    /// A hash of the grammar's name for it.
    pub label: u32,
}

#[derive(Deserialize)]
struct SortsFile {
    shapes: toml::Table,
    sorts: toml::Table,
}

type Lists<T> = Vec<(T, NamePatterns)>;

static LISTS: LazyLock<(Lists<NodeShape>, Lists<Sort>)> = LazyLock::new(|| {
    let file: SortsFile = embedded(include_str!("sorts.toml"));
    (lists(file.shapes), lists(file.sorts))
});

fn lists<T: DeserializeOwned>(table: toml::Table) -> Lists<T> {
    let list = |(key, names): (String, toml::Value)| {
        Some((toml::Value::from(key).try_into().ok()?, names.try_into().ok()?))
    };
    table.into_iter().map(|entry| list(entry).expect("embedded data is valid")).collect()
}

/// A list that has the whole name beats one that matches it with a `*`.
fn listed<T: Copy>(lists: &Lists<T>, name: &str, is_allowed: impl Fn(T) -> bool) -> Option<T> {
    let matching = lists.iter().filter(|(key, _)| is_allowed(*key));
    let closeness = matching.filter_map(|(key, names)| Some((names.starred_part(name)?.len(), *key)));
    closeness.min_by_key(|(starred, _)| *starred).map(|(_, key)| key)
}

impl NodeKind {
    pub fn named(name: &str, types_are_hints: bool) -> Self {
        let (shapes, sorts) = &*LISTS;
        let applies = |shape| types_are_hints || !matches!(shape, NodeShape::Hint | NodeShape::Hinted);
        Self {
            sort: listed(sorts, name, |_| true).unwrap_or(Sort::Other),
            shape: listed(shapes, name, applies),
            label: label(name),
        }
    }
}
