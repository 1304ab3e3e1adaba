//! Who made a commit: a person, a person with an agent, or automation.

use crate::config::AGENTS;
use crate::history::Commit;

#[derive(Clone, Debug, PartialEq)]
pub enum Maker {
    Human,
    Agent(String),
    Automation,
}

impl Maker {
    pub fn of(commit: &Commit) -> Self {
        let name = commit.author.name.to_lowercase();
        let co_authors =
            commit.trailers("Co-authored-by").filter_map(|who| who.rsplit_once('<')?.1.strip_suffix('>'));
        let known = co_authors
            .chain([commit.author.email.as_str()])
            .find_map(|address| AGENTS.addresses.get(&address.to_lowercase()));
        let is_aider = name.ends_with(" (aider)") || commit.subject().starts_with("aider: ");
        let declared = || {
            ["Assisted-by", "AI-assisted"]
                .iter()
                .find_map(|key| commit.trailers(key).next()?.split([' ', ':']).next())
        };
        match known.map(String::as_str).or(is_aider.then_some("aider")) {
            Some(agent) => Self::Agent(agent.into()),
            None if AGENTS.automation.matches(&name) => Self::Automation,
            None => name
                .strip_suffix("[bot]")
                .or_else(declared)
                .map_or(Self::Human, |agent| Self::Agent(agent.to_lowercase())),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Agent(_) => "agent",
            Self::Automation => "bot",
        }
    }

    pub fn agent(self) -> Option<String> {
        match self {
            Self::Agent(agent) => Some(agent),
            Self::Human | Self::Automation => None,
        }
    }
}
