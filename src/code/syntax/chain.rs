//! Call chains such as `expect(total).to.equal(5)`, read from words.

use super::word::{Word, WordKind, closing, split};

/// One name in a chain, with the brackets that follow it.
pub struct ChainLink<'w> {
    /// Empty when the chain starts with a literal or a bracket.
    pub name: &'w str,
    /// How many words of the chain come before it.
    pub offset: usize,
    pub types: &'w [Word],
    /// The contents of each pair of parentheses: `each(rows)(title)` has two.
    pub calls: Vec<&'w [Word]>,
    pub block: Option<&'w [Word]>,
}

impl<'w> ChainLink<'w> {
    pub fn is_called(&self) -> bool {
        !self.calls.is_empty() || self.block.is_some()
    }

    pub fn arguments(&self) -> Vec<&'w [Word]> {
        self.calls.last().map(|call| split(call, &[","])).unwrap_or_default()
    }
}

pub struct Chain<'w> {
    pub words: &'w [Word],
    pub links: Vec<ChainLink<'w>>,
}

impl<'w> Chain<'w> {
    /// The chain that begins at a word, if one can.
    pub fn at(words: &'w [Word], start: usize) -> Option<Self> {
        let first = words.get(start)?;
        let previous = start.checked_sub(1).map(|at| &words[at]);
        // One dot may open a path, as in `\Foo\bar` or `::foo`.
        let continues = previous.is_some_and(|word| word.is("."))
            && start > 1
            && !matches!(words[start - 2].kind, WordKind::Open)
            && !words[start - 2].is(";");
        let is_group = first.is("(") || first.is("[");
        let is_argument_list =
            is_group && previous.is_some_and(|word| word.is_name() || word.kind == WordKind::Close);
        if continues || is_argument_list || (first.is_punctuation() && !is_group) {
            return None;
        }
        let words = &words[start..];
        let mut links = Vec::new();
        let mut at = 0;
        loop {
            let (link, end) = read_link(words, at);
            links.push(link);
            let dot = end + usize::from(words.get(end).is_some_and(|word| word.is("?")));
            match words.get(dot..dot + 2) {
                Some([dot_word, name]) if dot_word.is(".") && name.kind != WordKind::Symbol => at = dot + 1,
                _ => return Some(Self { words: &words[..end.min(words.len())], links }),
            }
        }
    }

    /// Every chain among the words, those inside other chains' brackets included.
    pub fn all(words: &'w [Word]) -> impl Iterator<Item = Self> {
        (0..words.len()).filter_map(|start| Self::at(words, start))
    }

    /// The chain that an expression consists of, after any `await`, `new` or `&`.
    pub fn whole(mut words: &'w [Word]) -> Option<Self> {
        while let [first, rest @ ..] = words
            && ["await", "new", "&", "*", "mut", "."].iter().any(|prefix| first.is(prefix))
        {
            words = rest;
        }
        Self::at(words, 0).filter(|chain| chain.words.len() == words.len())
    }

    /// The names joined by dots: the form that patterns match.
    pub fn path(&self) -> String {
        let names: Vec<&str> = self.links.iter().map(|link| link.name).collect();
        names.join(".")
    }

    pub fn is_called(&self) -> bool {
        self.links.iter().any(ChainLink::is_called)
    }

    /// The words before a link, without the dot.
    pub fn receiver(&self, link: usize) -> &'w [Word] {
        &self.words[..self.links[link].offset.saturating_sub(1)]
    }
}

fn read_link(words: &[Word], offset: usize) -> (ChainLink<'_>, usize) {
    let head = &words[offset];
    let name = if head.is_name() || head.kind == WordKind::Constant { head.text.as_str() } else { "" };
    let mut link = ChainLink { name, offset, types: &[], calls: Vec::new(), block: None };
    let mut at = if head.kind == WordKind::Open { closing(words, offset) + 1 } else { offset + 1 };
    while let Some(word) = words.get(at) {
        if word.is(".") && words.get(at + 1).is_some_and(|next| next.is("<")) {
            at += 1;
        } else if word.kind == WordKind::Text && name == "each" && link.calls.is_empty() {
            link.calls.push(&words[at..=at]);
            at += 1;
        } else if word.kind == WordKind::Open && !word.is("{") && !word.is("#[") {
            let end = closing(words, at);
            let inside = &words[at + 1..end];
            match word.text.as_str() {
                "(" => link.calls.push(inside),
                "<" => link.types = inside,
                "do" => link.block = Some(inside),
                _ => {}
            }
            at = end + 1;
        } else {
            break;
        }
    }
    (link, at)
}
