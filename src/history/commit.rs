//! A commit's header and message.

use serde::{Deserialize, Serialize};

use super::Id;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    /// The commit has parents that this shallow clone lacks; `parents` is then empty.
    pub cut_off: bool,
    pub author: Person,
    /// Seconds since 1970.
    pub authored: i64,
    pub committed: i64,
    pub message: String,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Person {
    pub name: String,
    pub email: String,
}

pub(super) type Recall = std::sync::Arc<dyn Fn(Id) -> Option<Commit> + Send + Sync>;

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.trim_start().lines().next().unwrap_or_default().trim_end()
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    /// The values of `Key: value` lines, in any letter case. They count anywhere, since one may be all
    /// that an empty commit says, and a squash leaves them in the middle of its message or in a list.
    pub fn trailers<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        trailers(&self.message, key)
    }
}

/// [`Commit::trailers`], for a message that is not committed yet.
pub fn trailers<'a>(message: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let line_starts =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', message.as_bytes()).map(|end| end + 1));
    line_starts.filter_map(move |line_start| {
        let (start, rest) =
            message[line_start..].trim_start_matches([' ', '\t', '*']).split_at_checked(key.len())?;
        let value = rest.strip_prefix(':').filter(|_| start.eq_ignore_ascii_case(key))?;
        Some(value.lines().next().unwrap_or_default().trim())
    })
}
