//! The `[trace]` table: where requirements are stated.

use serde::Deserialize;

use super::{Globs, UserPattern};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trace {
    /// The documents that state requirements.
    pub requirements: Option<Globs>,
    /// What a requirement's id looks like.
    pub pattern: Option<UserPattern>,
}
