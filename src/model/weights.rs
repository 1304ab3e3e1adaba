//! Reads `weights.toml`.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use crate::config::embedded;

type Tables = BTreeMap<String, BTreeMap<String, f32>>;

static TABLES: OnceLock<Tables> = OnceLock::new();

fn tables() -> &'static Tables {
    TABLES.get_or_init(|| embedded(include_str!("weights.toml")))
}

/// Replaces the built-in weights, so that the fit can try new ones without a build. Call it first.
pub fn use_weights(text: &str) -> Result<()> {
    TABLES.set(toml::from_str(text)?).map_err(|_| anyhow!("the built-in weights are already in use"))
}

/// The weights of one kind of signal, in the order of its declaration.
pub struct WeightTable {
    /// The log-odds when no signal is present.
    pub(super) base: f32,
    pub(super) weights: Vec<f32>,
}

impl WeightTable {
    pub(super) fn read(table: &str, signals: &[&str]) -> Self {
        Self {
            base: weight(table, "base"),
            weights: signals.iter().map(|name| weight(table, name)).collect(),
        }
    }
}

pub(super) fn entries(table: &str) -> impl Iterator<Item = (&'static str, f32)> {
    tables().get(table).into_iter().flatten().map(|(name, weight)| (name.as_str(), *weight))
}

/// What has not been fitted weighs nothing.
fn weight(table: &str, name: &str) -> f32 {
    tables().get(table).and_then(|table| table.get(name)).copied().unwrap_or(0.0)
}
