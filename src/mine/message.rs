//! What a commit message says about pull requests, tickets and reverts.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::history::{Commit, Id, after_each};

fn pattern(expression: &str) -> Regex {
    Regex::new(expression).expect("the pattern is valid")
}

static TICKET_IN_SUBJECT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u:\b)(?:[A-Z][A-Z0-9]{1,9}|gh)-[0-9]+(?-u:\b)|#[0-9]+"));
static TICKET_IN_BODY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?:[Ff]ix(?:es)?|[Cc]loses?|[Rr]esolves?|See|Refs?|Issue):? ((?:[A-Z][A-Z0-9]{1,9}|gh)-[0-9]+|#[0-9]+)",
    )
});
/// Standards and the like, which look like ticket ids.
const NOT_TICKETS: [&str; 14] =
    ["UTF", "SHA", "ISO", "RFC", "PEP", "PSR", "CVE", "JSR", "JDK", "AES", "HTTP", "TLS", "ES", "UCS"];

#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub enum Ticket {
    Issue(String),
    /// An agent's `feat(03-02):`. Such numbers are reused, so they join only neighbours.
    Plan {
        phase: String,
        task: String,
    },
}

impl Ticket {
    /// Whether both can be part of one piece of work.
    pub fn goes_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plan { phase, .. }, Self::Plan { phase: other, .. }) => phase == other,
            _ => self == other,
        }
    }
}

pub(super) fn ticket(commit: &Commit, settings: &Settings) -> Option<Ticket> {
    if let Some(pattern) = &settings.ticket {
        return pattern.0.find(&commit.message).map(|found| Ticket::Issue(found.as_str().into()));
    }
    let subject = commit.subject();
    let scope = subject.split_once("):").and_then(|(head, _)| head.split_once('(')?.1.split_once('-'));
    if let Some((phase, plan)) =
        scope.filter(|(phase, plan)| plan.split('-').chain([*phase]).all(|part| part.parse::<f32>().is_ok()))
    {
        return Some(Ticket::Plan {
            phase: phase.trim_start_matches('0').into(),
            task: plan.split('-').take(1).collect(),
        });
    }
    let title = number_in_brackets(subject)
        .and_then(|_| subject.rsplit_once('('))
        .map_or(subject, |(title, _)| title);
    let is_ticket =
        |id: &&str| !id.split_once('-').is_some_and(|(project, _)| NOT_TICKETS.contains(&project));
    let in_subject = TICKET_IN_SUBJECT.find_iter(title).map(|found| found.as_str()).find(is_ticket);
    let in_body = || Some(TICKET_IN_BODY.captures(&commit.message)?.get(1)?.as_str());
    in_subject.or_else(in_body).map(|id| Ticket::Issue(id.replace("gh-", "#")))
}

fn leading_number(text: &str) -> Option<u64> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

/// The 7 of `Title (#7)`, `Title (!7)` or `Merged in topic (pull request #7)`.
fn number_in_brackets(subject: &str) -> Option<u64> {
    let inside = subject.trim_end_matches('.').strip_suffix(')')?.rsplit_once('(')?.1;
    inside.trim_start_matches("pull request ").strip_prefix(['#', '!'])?.parse().ok()
}

/// Whether a forge, or `git merge --squash`, says that it stands for other commits.
pub(super) fn is_squash(commit: &Commit) -> bool {
    pull_request(commit).is_some() || commit.message.contains("Squashed commit of the following")
}

/// The number of the pull request that a forge says this commit landed.
pub(super) fn pull_request(commit: &Commit) -> Option<u64> {
    let subject = commit.subject();
    let opening = || {
        ["Merge pull request #", "Merged PR ", "Pull request #"]
            .iter()
            .find_map(|start| leading_number(subject.strip_prefix(start)?))
    };
    let gitlab =
        || leading_number(after_each(&commit.message, "See merge request ").last()?.split_once('!')?.1);
    let gitea = || leading_number(commit.trailers("Reviewed-on").next()?.rsplit_once("/pulls/")?.1);
    number_in_brackets(subject).or_else(opening).or_else(gitlab).or_else(gitea)
}

/// The full commit ids that follow `phrase`.
fn commits_after<'a>(message: &'a str, phrase: &'a str) -> impl Iterator<Item = Id> {
    let id = |after: &str| after[..after.bytes().take_while(u8::is_ascii_hexdigit).count()].parse().ok();
    after_each(message, phrase).filter_map(id)
}

/// The commits that a message claims to undo.
pub(super) fn reverted(message: &str) -> impl Iterator<Item = Id> {
    commits_after(message, "This reverts commit ")
}

/// The commits that `git cherry-pick -x` says it copied.
pub(super) fn picked_from(message: &str) -> impl Iterator<Item = Id> {
    commits_after(message, "(cherry picked from commit ")
}

pub(super) fn announces_revert(message: &str) -> bool {
    let subject = message.trim_start().lines().next().unwrap_or_default().to_lowercase();
    subject.contains("revert") || subject.starts_with("reapply")
}

/// Whether it is worth asking the diff about a revert.
pub(super) fn claims_revert(message: &str) -> bool {
    announces_revert(message) || reverted(message).next().is_some()
}
