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
    memchr::memchr_iter(b':', message.as_bytes()).filter_map(move |colon| {
        let (before, word) = message[..colon].split_at_checked(colon.checked_sub(key.len())?)?;
        let starts_line =
            || before.bytes().rfind(|byte| !b" \t*".contains(byte)).is_none_or(|byte| byte == b'\n');
        (word.eq_ignore_ascii_case(key) && starts_line())
            .then(|| message[colon + 1..].lines().next().unwrap_or_default().trim())
    })
}

/// What follows each `phrase` in `message`, up to the next one.
pub fn after_each<'a>(message: &'a str, phrase: &'a str) -> impl Iterator<Item = &'a str> {
    // `contains` is much faster than a search for the places, and few messages have the phrase.
    message.contains(phrase).then(|| message.split(phrase).skip(1)).into_iter().flatten()
}
