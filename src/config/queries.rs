//! Queries that have a name: ours, and those of the `[queries]` table.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::builtin::embedded;

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a query in quotes, or a table with `sql` and `about`"
)]
pub enum NamedQuery {
    Bare(String),
    Described {
        sql: String,
        #[serde(default)]
        about: String,
    },
}

impl NamedQuery {
    pub fn sql(&self) -> &str {
        let (Self::Bare(sql) | Self::Described { sql, .. }) = self;
        sql
    }

    /// What it answers, or else its text.
    pub fn about(&self) -> &str {
        match self {
            Self::Described { about, .. } if !about.is_empty() => about,
            _ => self.sql().trim(),
        }
    }

    /// A team's own query replaces ours of the same name.
    pub fn all(own: &BTreeMap<String, Self>) -> BTreeMap<String, Self> {
        let mut all: BTreeMap<String, Self> = embedded(include_str!("queries.toml"));
        all.extend(own.clone());
        all
    }

    /// The SQL that was typed, or that a single word names.
    pub fn resolve(typed: &str, own: &BTreeMap<String, Self>) -> Result<String> {
        let (all, name) = (Self::all(own), typed.trim().to_lowercase());
        let is_name = name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        match all.get(&name) {
            Some(query) => Ok(query.sql().into()),
            None if is_name => bail!(
                "there is no query `{typed}`; the names are {}",
                Vec::from_iter(all.into_keys()).join(", ")
            ),
            None => Ok(typed.into()),
        }
    }
}
