//! Cuts out of an edited file what the edit cannot bear on, so that only the rest is parsed.

use std::hash::Hash;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{BlockSort, CodeBlock, blocks, without};
use super::pattern::Pattern;
use super::word::terms;
use crate::code::lex::Dialect;

/// A line that may speak of every test of its file.
static FILE_WIDE: LazyLock<Pattern> = LazyLock::new(|| {
    r"\s*(#(if|ifn?def|else|elif|endif)\b|#!\[|// ?(go:|\+)build|@(moduletag|describetag|file:|(Tags|Skip|TestOn)\()).*"
        .to_owned()
        .into()
});
/// A line that, outside any one test, may skip, mark or mock those beside it.
static SWITCH: LazyLock<Pattern> = LazyLock::new(|| {
    "(?i).*(skip|xfail|pending|ignore|disable|assum|abort|fixme|todo|fail\\(|pytestmark|__test__|mock|patch|setattr|stub|spy|fake|receive|replace|\\.fn\\b|when\\(|every).*"
        .to_owned()
        .into()
});
static SET_UP: LazyLock<Pattern> =
    LazyLock::new(|| "(?i).*(set_?up|before|autouse|initiali[sz]e|\\binit\\b|TestMain).*".to_owned().into());

pub struct Excerpts {
    /// The text before and after. Every line keeps its number.
    pub texts: [String; 2],
    /// Whether the edit changes a test, or something that one may use. Adding new ones does not.
    pub touches_tests: bool,
    /// Whether it changes or adds any test code at all.
    pub has_test_code: bool,
}

type Twins<'b, 't> = [&'b CodeBlock<'t>; 2];

/// How two versions of a file differ, block by block.
#[derive(Default)]
struct BlockChanges<'b, 't> {
    is_source: bool,
    /// The blocks that only one side has.
    changed: [Vec<&'b CodeBlock<'t>>; 2],
    /// Those that both have, unless a change beside them may bear on them.
    unchanged: Vec<Twins<'b, 't>>,
    bears_on_others: bool,
    old_lines: FxHashSet<&'t str>,
}

/// `is_source` says that the file is production code, which may have inline tests.
pub fn excerpts(dialect: &Dialect, old: &str, new: &str, is_source: bool) -> Excerpts {
    let (old_blocks, new_blocks) = (blocks(dialect, old), blocks(dialect, new));
    let mut changes = BlockChanges { is_source, ..BlockChanges::default() };
    changes.compare(&old_blocks, &new_blocks, "");
    let changed = || changes.changed.iter().flatten().copied();
    if changed()
        .flat_map(|block| block.text.lines())
        .any(|line| changes.is_new(line) && FILE_WIDE.matches(line))
    {
        changes.bears_on_others |= changed().any(|block| changes.is_test_code(block));
        changes.unchanged.clear();
    }
    let mut cutter = Cutter::new(&changes);
    changes.unchanged.iter().for_each(|&twins| _ = cutter.visit(twins, ""));
    if cutter.sets_up_with_new {
        cutter.cuts.clear();
    }
    let is_test_code = |block: &&CodeBlock| changes.is_test_code(block) && block.sort != BlockSort::Import;
    let texts = [(old, 0), (new, 1)].map(|(text, side)| {
        let mut cuts: Vec<Range<usize>> = cutter.cuts.iter().map(|twins| twins[side].bytes.clone()).collect();
        cuts.sort_by_key(|cut| cut.start);
        without(dialect, text, cuts)
    });
    Excerpts {
        texts,
        touches_tests: changes.bears_on_others
            || cutter.keeps_a_user
            || changes.changed[0].iter().any(is_test_code),
        has_test_code: changes.changed.iter().flatten().any(is_test_code),
    }
}

/// A test file without the cases that are not wanted.
pub fn with_cases(dialect: &Dialect, text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    let (all, mut cuts) = (blocks(dialect, text), Vec::new());
    for block in all.iter().flat_map(descendants) {
        cuts.extend((block.sort == BlockSort::Case && !is_wanted(block.text)).then(|| block.bytes.clone()));
    }
    without(dialect, text, cuts)
}

/// A block and all inside it, in the order of the file.
fn descendants<'b, 't>(block: &'b CodeBlock<'t>) -> impl Iterator<Item = &'b CodeBlock<'t>> {
    let mut waiting = vec![block];
    std::iter::from_fn(move || waiting.pop().inspect(|next| waiting.extend(next.inner.iter().rev())))
}

fn holds(block: &CodeBlock, is_wanted: impl Fn(&CodeBlock) -> bool) -> bool {
    descendants(block).any(is_wanted)
}

/// `group` is the name of the class that it stands in, which its constructor has too.
fn is_set_up(block: &CodeBlock, group: &str) -> bool {
    let is_hook = block.heading.contains(".before");
    match block.sort {
        BlockSort::Case => is_hook,
        BlockSort::Function => block.name == group || SET_UP.matches(block.heading),
        _ => false,
    }
}

impl<'b, 't> BlockChanges<'b, 't> {
    fn is_test_code(&self, block: &CodeBlock) -> bool {
        !self.is_source || holds(block, |it| it.is_inline_test)
    }

    fn is_new(&self, line: &str) -> bool {
        !self.old_lines.contains(line.trim())
    }

    fn compare(&mut self, old: &'b [CodeBlock<'t>], new: &'b [CodeBlock<'t>], group: &str) {
        let (mut old, mut new): (Vec<_>, Vec<_>) = (old.iter().collect(), new.iter().collect());
        let same = take_twins(&mut old, &mut new, |block| Some(block.text));
        let groups = take_twins(&mut old, &mut new, |block| {
            (block.sort == BlockSort::Group).then_some((block.heading, block.ending))
        });
        self.old_lines.extend(old.iter().flat_map(|block| block.text.lines()).map(str::trim));
        let known = self.unchanged.len();
        self.unchanged.extend(same);
        groups.iter().for_each(|[old, new]| self.compare(&old.inner, &new.inner, new.name));
        if new.iter().any(|block| self.bears_on_neighbours(block, group)) {
            self.unchanged.truncate(known);
            self.bears_on_others = true;
        }
        self.changed[0].extend(old);
        self.changed[1].extend(new);
    }

    fn bears_on_neighbours(&self, block: &CodeBlock, group: &str) -> bool {
        let is_shared = match block.sort {
            BlockSort::Import | BlockSort::Group => false,
            BlockSort::Case => !block.has_body || is_set_up(block, group),
            BlockSort::Function => is_set_up(block, group),
            BlockSort::Definition | BlockSort::Statement => true,
        };
        // Such as an `if` round blocks that were not indented under it.
        let is_left_open = block.sort != BlockSort::Import
            && (block.text.ends_with(['{', '(']) || block.text.ends_with(" do"));
        let switches = || block.text.lines().any(|line| self.is_new(line) && SWITCH.matches(line));
        self.is_test_code(block) && (is_left_open || is_shared && switches())
    }
}

/// Takes out the blocks that have the same key on both sides.
fn take_twins<'b, 't, K: Eq + Hash>(
    old: &mut Vec<&'b CodeBlock<'t>>,
    new: &mut Vec<&'b CodeBlock<'t>>,
    key: impl Fn(&CodeBlock<'t>) -> Option<K>,
) -> Vec<Twins<'b, 't>> {
    let mut waiting: FxHashMap<K, Vec<&CodeBlock>> = FxHashMap::default();
    for &block in old.iter().rev() {
        key(block).into_iter().for_each(|key| waiting.entry(key).or_default().push(block));
    }
    let mut twins = Vec::new();
    new.retain(|&block| {
        let twin = key(block).and_then(|key| waiting.get_mut(&key)?.pop());
        twins.extend(twin.map(|twin| [twin, block]));
        twin.is_none()
    });
    let taken: FxHashSet<usize> = twins.iter().map(|[old, _]| old.bytes.start).collect();
    old.retain(|block| !taken.contains(&block.bytes.start));
    twins
}

/// Picks the unchanged blocks that neither use a changed one nor are used by one.
#[derive(Default)]
struct Cutter<'b, 't> {
    /// The words of the changed test code.
    used: FxHashSet<&'t str>,
    /// The names of the changed helpers and constants.
    changed: FxHashSet<&'t str>,
    cuts: Vec<Twins<'b, 't>>,
    keeps_a_user: bool,
    /// The names that are new, and whether set-up, and so any test, may now get one in place of another.
    new: FxHashSet<&'t str>,
    sets_up_with_new: bool,
    is_source: bool,
}

impl<'b, 't> Cutter<'b, 't> {
    fn new(changes: &BlockChanges<'b, 't>) -> Self {
        let mut cutter = Self { is_source: changes.is_source, ..Self::default() };
        for &outer in changes.changed.iter().flatten().filter(|block| block.sort != BlockSort::Import) {
            let is_test_code = changes.is_test_code(outer);
            cutter.used.extend(terms(outer.text).filter(|_| is_test_code));

            let named = if outer.sort == BlockSort::Statement { assigned(outer.text) } else { outer.name };
            let is_followed =
                outer.sort != BlockSort::Case && (is_test_code || outer.sort != BlockSort::Function);
            cutter.changed.extend(Some(named).filter(|name| is_followed && !name.is_empty()));
        }
        cutter.new = cutter.changed.clone();
        changes.changed[0].iter().for_each(|block| _ = cutter.new.remove(block.name));
        cutter
    }

    /// Says whether the block is wanted for its own sake.
    fn visit(&mut self, twins @ [old, new]: Twins<'b, 't>, group: &str) -> bool {
        let is_used = self.used.contains(old.name);
        if old.sort == BlockSort::Group {
            let known = self.cuts.len();
            let inner = old.inner.iter().zip(&new.inner);
            let wanted = inner.filter(|&(one, other)| self.visit([one, other], old.name)).count();
            if wanted == 0 && !is_used {
                self.cuts.truncate(known);
                self.cuts.push(twins);
            }
            return wanted > 0 || is_used;
        }
        let is_user = !self.changed.is_empty()
            && old.sort != BlockSort::Import
            && terms(old.text).any(|term| self.changed.contains(term));
        self.sets_up_with_new |=
            is_user && is_set_up(old, group) && terms(old.text).any(|term| self.new.contains(term));
        // A second definition of a test hides the first.
        self.keeps_a_user |=
            (is_user || is_used && old.sort == BlockSort::Case) && (old.is_inline_test || !self.is_source);
        let is_shared = matches!(old.sort, BlockSort::Import | BlockSort::Statement)
            || old.name == "pytestmark"
            || old.name == "__test__"
            || is_set_up(old, group)
            || (old.sort == BlockSort::Case && !old.has_body && SWITCH.matches(old.text));
        self.cuts.extend((!is_user && !is_used && !is_shared).then_some(twins));
        is_user || is_used
    }
}

/// The name that a statement first assigns to, if any.
fn assigned(statement: &str) -> &str {
    let target = statement.lines().find_map(|line| line.split_once(" = ")).map(|(target, _)| target);
    target.and_then(|target| terms(target.split(':').next()?).last()).unwrap_or("")
}
