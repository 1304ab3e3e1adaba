//! The facts about an edit to production code.

use serde::{Deserialize, Serialize};

use super::behaviour::Signals;
use super::callers::callers;
use super::content::EditContent;
use super::draft::{Draft, Side};
use super::elsewhere::Elsewhere;
use super::kind::ChangeKind;
use super::plain;
use super::shape::{self, Reading, Shape};
use crate::code::lex::{Class, Defines, Line, Token, TokenKind};
use crate::code::{Bag, Intent, words};

const MAX_NAMED: usize = 8;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct SourceEdit {
    pub shape: Shape,
    pub kind: ChangeKind,
    /// The log-odds that it changes behaviour, from the commit alone.
    pub odds: f32,
    /// Lines of code added and removed.
    pub lines: u32,
    /// The first changed line of code, counted from 1.
    pub line: u32,
    /// Hashes of what was removed and what was added, which a cherry-pick keeps and a revert swaps.
    pub patch: (u32, u32),
    /// None for an edit that is certainly exempt.
    pub about: Option<Box<SourceTopic>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct SourceTopic {
    pub content: EditContent,
    /// Functions, types and constants that did not exist, or only as stubs.
    pub defined: Bag,
    /// Functions whose lines change.
    pub functions: Bag,
    /// Other functions of the file that lead to them.
    pub callers: Bag,
    /// The words of the changed functions' names.
    pub function_words: Bag,
    /// Nothing changes but the wording of messages.
    pub only_rewords: bool,
    /// The names of the first few changed definitions.
    pub definitions: Vec<Box<str>>,
    /// What `odds` come from.
    pub signals: Signals,
}

impl SourceEdit {
    /// The least log-odds that it changes behaviour, where the diff plainly shows that it does.
    pub fn floor(&self) -> Option<f32> {
        match &self.about {
            Some(about) => plain::floor(&about.signals),
            None => (self.shape == Shape::Behaviour).then_some(self.odds),
        }
    }

    /// An edit whose contents were not read.
    pub fn unread(shape: Shape) -> Self {
        Self {
            shape,
            kind: ChangeKind::Logic,
            odds: plain::PLAIN,
            lines: 1,
            line: 1,
            patch: (0, 0),
            about: None,
        }
    }
}

impl Draft<'_> {
    /// None if the edit touches only inline tests.
    pub fn source_edit(&self, path: &str, elsewhere: &Elsewhere, intent: Intent) -> Option<SourceEdit> {
        let (removed, added) = self.sides(false);
        let has_test_lines =
            removed.lines.len() + added.lines.len() < self.removed.lines.len() + self.added.lines.len();
        let (removed, added) = (removed.code(), added.code());
        if has_test_lines && removed.lines.is_empty() && added.lines.is_empty() {
            return None;
        }
        let Reading { shape, kind, odds, signals } = shape::read(self, path, elsewhere, intent);
        let start = added.lines.first().map_or(self.start, |line| line.bytes.start as usize);
        let patch = |side: &Side| side.lines.iter().fold(0, |sum: u32, line| sum.wrapping_add(line.hash));
        Some(SourceEdit {
            shape,
            kind,
            odds,
            lines: (removed.lines.len() + added.lines.len()).max(1) as u32,
            line: memchr::memchr_iter(b'\n', &self.new[..start]).count() as u32 + 1,
            patch: (patch(&removed), patch(&added)),
            about: (!matches!(shape, Shape::Exempt(_)))
                .then(|| Box::new(SourceTopic { signals, ..self.topic(&removed, &added, elsewhere) })),
        })
    }

    fn topic(&self, removed: &Side, added: &Side, elsewhere: &Elsewhere) -> SourceTopic {
        let (gone, came) = (removed.minus(added), added.minus(removed));
        let (gone, came) = if gone.lines.is_empty() && came.lines.is_empty() {
            (removed.clone(), added.clone())
        } else {
            (gone, came)
        };
        let content = EditContent::of(self.dialect, &gone, &came);
        let key = |token: Token, side: &Side| words::name_key(token.text(side.text));
        let definitions = came.lines.iter().filter_map(|line| line.defines);
        let new = definitions
            .filter(|(_, name)| !elsewhere.undefined.contains(&name.hash))
            .filter(|(kind, name)| *kind != Defines::Value || name.text(came.text).len() > 5);
        let filled_stubs = gone.lines.iter().filter(|line| {
            line.class == Class::Stub && !gone.text_of(line).trim_ascii().starts_with(b"return")
        });
        let defined = new
            .map(|(_, name)| key(name, &came))
            .filter(|&key| content.fresh.has(key) || self.old.is_empty())
            .chain(filled_stubs.filter_map(|line| Some(key(line.scope.function?, &gone))));
        let mut functions: Vec<&[u8]> = [&gone, &came]
            .into_iter()
            .flat_map(|side| {
                side.lines.iter().filter_map(|line| Some(line.scope.called_as(side.text)?.text(side.text)))
            })
            .collect();
        functions.dedup();
        let mut edited: Vec<Token> = came.lines.iter().filter_map(|line| line.scope.function).collect();
        edited.dedup();
        SourceTopic {
            defined: defined.collect(),
            functions: functions.iter().map(|name| words::name_key(name)).collect(),
            function_words: functions.iter().flat_map(|name| words::telling(name)).collect(),
            callers: if self.old.is_empty() {
                Bag::default()
            } else {
                callers(self.dialect, &self.new, &edited)
            },
            only_rewords: only_rewords(&gone, &came),
            definitions: definition_names(&gone, &came),
            signals: Vec::new(),
            content,
        }
    }
}

fn definition_names(gone: &Side, came: &Side) -> Vec<Box<str>> {
    let mut names: Vec<&[u8]> = Vec::new();
    for side in [came, gone] {
        for name in side.lines.iter().filter_map(|line| line.scope.function.or(line.defines.map(|it| it.1))) {
            let name = name.text(side.text);
            names.extend((names.len() < MAX_NAMED && !names.contains(&name)).then_some(name));
        }
    }
    names.into_iter().map(|name| String::from_utf8_lossy(name).into()).collect()
}

fn only_rewords(gone: &Side, came: &Side) -> bool {
    let logic = |side: &Side| {
        side.tokens()
            .filter(|token| {
                matches!(
                    token.kind,
                    TokenKind::Branch | TokenKind::Number | TokenKind::Constant | TokenKind::Keyword
                )
            })
            .count()
    };
    let is_message = |line: &&Line| {
        came.all
            .tokens(line)
            .iter()
            .any(|token| token.kind == TokenKind::Text && token.text(came.text).trim_ascii().contains(&b' '))
    };
    !gone.lines.is_empty()
        && !came.lines.is_empty()
        && came.lines.iter().all(is_message)
        && logic(gone) == logic(came)
}
