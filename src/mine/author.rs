//! Who made a commit: a person, a person with an agent, or automation.

use crate::config::{AGENTS, DeclaredAgents};
use crate::history::{Commit, after_each};

/// Trailers that exist to declare help. Their value may be an agent's name, or just yes or no.
const DECLARING: [&str; 3] = ["Assisted-by", "AI-assisted", "AI-assisted-by"];
/// Trailers that also name other tools, so only a known agent counts.
const NAMING_A_TOOL: [&str; 3] = ["Made-with", "Generated-by", "Generated-with"];
const NO: [&str; 9] = ["", "no", "none", "not", "false", "n", "na", "0", "never"];
const YES: [&str; 7] = ["yes", "true", "y", "1", "partly", "partial", "partially"];

#[derive(Clone, Debug, PartialEq)]
pub enum Maker {
    Human,
    Agent(String),
    Automation,
}

impl Maker {
    pub fn of(commit: &Commit, declared: &DeclaredAgents) -> Self {
        let name = commit.author.name.to_lowercase();
        let co_authors = commit.trailers("Co-authored-by").flat_map(|who| who.split(['<', '>']).take(2));
        let signs: Vec<String> = co_authors
            .chain([commit.author.name.as_str(), &commit.author.email])
            .map(|sign| sign.trim().to_lowercase())
            .collect();
        let lines = commit
            .message
            .lines()
            .take_while(|_| !declared.is_empty())
            .map(|line| line.trim().to_lowercase());
        let own = signs.iter().cloned().chain(lines).find_map(|sign| declared.find(&sign));
        let known = own.or_else(|| signs.iter().find_map(|sign| AGENTS.agents.find(sign)));
        match known.or(commit.subject().starts_with("aider: ").then_some("aider")) {
            Some(agent) => Self::Agent(agent.into()),
            None if Self::may_be_automation(commit) => Self::Automation,
            None => name
                .strip_suffix("[bot]")
                .map(Into::into)
                .or_else(|| named_in(commit))
                .map_or(Self::Human, Self::Agent),
        }
    }

    /// A quick look at the author's name, which rules out nearly every commit.
    pub(super) fn may_be_automation(commit: &Commit) -> bool {
        AGENTS.automation.matches(&commit.author.name.to_lowercase())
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

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The agent that the message says helped.
fn named_in(commit: &Commit) -> Option<String> {
    let known = |value: &str| words(value).take(6).find(|word| AGENTS.words.contains(word));
    let declared = |value: &str| match words(value).next().unwrap_or_default() {
        // `Assisted-by: Name <address>` thanks a person.
        first if NO.contains(&first.as_str()) || value.contains('@') => None,
        first if YES.contains(&first.as_str()) => known(value).or(Some("unnamed".into())),
        first => known(value).or(Some(first)),
    };
    let footers = after_each(&commit.message, "Generated with ").filter_map(|rest| rest.lines().next());
    let tools = NAMING_A_TOOL.iter().flat_map(|key| commit.trailers(key)).chain(footers);
    DECLARING
        .iter()
        .flat_map(|key| commit.trailers(key))
        .find_map(declared)
        .or_else(|| tools.filter_map(known).next())
}
