//! Finds a file's routines (tests, groups, set-up and helpers) and how they nest.

use std::ops::Range;

use super::chain::{Chain, ChainLink};
use super::framework::Tests;
use super::outline::{SyntaxOutline, WordSpan};
use super::pattern::Pattern;
use super::shape::Construct;
use super::word::{Word, WordKind, closing, compact, keyed, last_bracket, spaced, split};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Test,
    /// A class, a module or a `describe` block.
    Group,
    /// Runs before each test of its group.
    Setup,
    Helper,
}

/// An attribute, a comment's tag, a modifier such as `it.skip`, or an option such as `skip: true`.
#[derive(Clone, Debug)]
pub struct Marker {
    /// The form that patterns match.
    pub form: String,
    pub text: String,
    pub line: usize,
    pub words: Range<usize>,
}

impl Marker {
    pub fn of(outline: &SyntaxOutline, words: Range<usize>) -> Self {
        let form = compact(&outline.words[words.clone()]);
        let form = match form.strip_prefix('#') {
            Some(rest) => rest.trim_start_matches(['!', '[']).trim_end_matches(']'),
            None => form.trim_start_matches('@'),
        };
        Self { form: form.to_owned(), text: outline.quote(&words), line: outline.line(words.start), words }
    }
}

#[derive(Debug)]
pub struct TestRoutine {
    pub purpose: Purpose,
    pub name: String,
    /// Its words, attributes included.
    pub all: Range<usize>,
    /// Where its name or title stands.
    pub name_at: usize,
    pub markers: Vec<Marker>,
    pub comment: String,
    /// The routine that it lies in.
    pub parent: Option<usize>,
    /// False for one that a call declares, as `it("adds", ...)` does.
    pub is_definition: bool,
}

/// All routines in the order of the file, so a parent comes before what it holds.
pub fn find(outline: &SyntaxOutline) -> Vec<TestRoutine> {
    let definitions = outline.spans.iter().filter_map(|span| from_definition(outline, span));
    let mut found: Vec<TestRoutine> = definitions.chain(from_calls(outline)).collect();
    found.sort_by_key(|routine| (routine.all.start, std::cmp::Reverse(routine.all.end)));
    let mut routines: Vec<TestRoutine> = Vec::new();
    for mut routine in found {
        let last = routines.len().checked_sub(1);
        routine.parent = lineage(&routines, last).find(|&outer| routines[outer].all.end >= routine.all.end);
        let in_test =
            lineage(&routines, routine.parent).any(|outer| routines[outer].purpose == Purpose::Test);
        if routine.is_definition && in_test {
            continue;
        }
        if routine.is_definition && routine.purpose == Purpose::Helper {
            routine.purpose =
                purpose_of_function(outline, &routine, routine.parent.map(|parent| &routines[parent]));
        }
        routines.push(routine);
    }
    routines
}

/// A routine and those round it, innermost first.
pub fn lineage(routines: &[TestRoutine], start: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(start, |&inner| routines[inner].parent)
}

fn from_definition(outline: &SyntaxOutline, span: &WordSpan) -> Option<TestRoutine> {
    let purpose = match span.shape {
        Construct::Function => Purpose::Helper,
        Construct::Class => Purpose::Group,
        Construct::Assignment if assigns_lambda(outline, span) => Purpose::Helper,
        _ => return None,
    };
    let name_at = span.name.clone().last()?;
    let Tests { call, setup, .. } = &outline.framework.tests;
    let name = outline.words[name_at].text.clone();
    // To the grammar, `TEST(Cart, Adds) { .. }` defines a function called `TEST`.
    if outline.framework.has_macros
        && (call.matches(&name) || setup.matches(&name) && name_at == span.all.start)
    {
        return None;
    }
    let (start, mut markers) = attributes(outline, span.all.start, name_at);
    let comment = comment_above(outline, start, name_at);
    if outline.framework.tests.comment_tags {
        markers.extend(comment_tags(&comment, outline.line(start)));
    }
    Some(TestRoutine {
        purpose,
        name,
        all: start..span.all.end,
        name_at,
        markers,
        comment,
        parent: None,
        is_definition: true,
    })
}

/// Where a declaration starts with the attributes above it, and those up to its name.
fn attributes(outline: &SyntaxOutline, mut start: usize, name_at: usize) -> (usize, Vec<Marker>) {
    while let Some(above) = attribute_ending_at(outline, start) {
        start = above.all.start;
    }
    let own = outline.spans_in(Construct::Attribute, &(start..name_at));
    (start, own.map(|attribute| Marker::of(outline, attribute.all.clone())).collect())
}

fn assigns_lambda(outline: &SyntaxOutline, assignment: &WordSpan) -> bool {
    let lambda = outline.spans_in(Construct::Lambda, &assignment.all).next();
    lambda.is_some_and(|lambda| {
        lambda.all.end == assignment.all.end && outline.words[lambda.all.start - 1].is("=")
    })
}

fn attribute_ending_at<'o>(outline: &'o SyntaxOutline, end: usize) -> Option<&'o WordSpan> {
    let nearest = outline.holding(Construct::Attribute, end.checked_sub(1)?).last()?;
    (nearest.all.end == end && !is_inner_attribute(outline, nearest)).then_some(nearest)
}

/// One that speaks of what it stands in, as `#![cfg(unix)]` does.
pub fn is_inner_attribute(outline: &SyntaxOutline, attribute: &WordSpan) -> bool {
    outline.framework.tests.outer_attribute.matches(&outline.source[outline.bytes(&attribute.all)])
}

fn comment_tags(comment: &str, line: usize) -> impl Iterator<Item = Marker> {
    comment.lines().filter_map(move |text| {
        let text = text.trim_matches([' ', '\t', '/', '*']);
        let form = text.strip_prefix('@')?.to_owned();
        Some(Marker { form, text: text.to_owned(), line, words: 0..0 })
    })
}

/// The comments that touch a declaration from above, and those among its attributes.
fn comment_above(outline: &SyntaxOutline, start: usize, name_at: usize) -> String {
    let previous = start.checked_sub(1).map(|at| &outline.places[at]);
    let end =
        outline.comments.partition_point(|comment| comment.bytes.start < outline.places[name_at].bytes.start);
    let mut top = outline.line(start);
    let mut texts = Vec::new();
    for comment in outline.comments[..end].iter().rev() {
        if comment.last_line + 1 < top || previous.is_some_and(|word| word.last_line >= comment.line) {
            break;
        }
        top = top.min(comment.line);
        texts.push(outline.source[comment.bytes.clone()].trim_end());
    }
    texts.reverse();
    texts.join("\n")
}

fn purpose_of_function(
    outline: &SyntaxOutline,
    function: &TestRoutine,
    parent: Option<&TestRoutine>,
) -> Purpose {
    let tests = &outline.framework.tests;
    let modifiers = &outline.words[function.all.start..function.name_at];
    let class = parent.filter(|parent| parent.is_definition && parent.purpose == Purpose::Group);
    let class_fits =
        class.is_none_or(|class| !tests.class.is_set() || tests.class.matches(&class_header(outline, class)));
    let by_name = tests.name.matches(&function.name) && !tests.not_name.matches(&function.name) && class_fits;
    let by_class = class.is_some_and(|class| is_marked(class, &tests.marks_whole_class))
        && function.markers.iter().all(|marker| marker.form.starts_with("SuppressWarnings"))
        && modifiers.iter().any(|word| word.is("public"));
    let hidden = class.is_some_and(|class| hides(outline, class, function))
        || is_marked(function, &tests.not_attribute)
        || modifiers.iter().any(|word| word.is_name() && tests.hidden.matches(&word.text))
        || parent.is_some_and(|parent| parent.purpose == Purpose::Helper);
    let is_constructor = class.is_some_and(|class| class.name == function.name);
    if (by_name || by_class || is_marked(function, &tests.attribute)) && !hidden {
        Purpose::Test
    } else if is_constructor || tests.setup.matches(&function.name) || is_marked(function, &tests.setup) {
        Purpose::Setup
    } else {
        Purpose::Helper
    }
}

fn is_marked(routine: &TestRoutine, pattern: &Pattern) -> bool {
    routine.markers.iter().any(|marker| pattern.matches(&marker.form))
}

/// Whether a class lacks what the runner needs to look inside it for this test.
fn hides(outline: &SyntaxOutline, class: &TestRoutine, test: &TestRoutine) -> bool {
    let Tests { class_marker, hidden_class, .. } = &outline.framework.tests;
    let modifiers = &outline.words[class.all.start..class.name_at];
    let is_shared = modifiers.iter().any(|word| word.is("abstract") || word.is("partial"));
    let lacks_marker = is_marked(test, &class_marker.test) && !is_marked(class, &class_marker.class);
    let is_hidden = is_marked(test, &hidden_class.test)
        && modifiers.iter().any(|word| hidden_class.class.matches(&word.text));
    !is_shared && (lacks_marker || is_hidden)
}

/// `class Name ( Base )`, with spaces between the words.
fn class_header(outline: &SyntaxOutline, class: &TestRoutine) -> String {
    let words = &outline.words[class.name_at.saturating_sub(1)..class.all.end];
    let end = super::word::find(words, &[":", "{"]).unwrap_or(words.len().min(2));
    spaced(&words[..end])
}

fn from_calls(outline: &SyntaxOutline) -> Vec<TestRoutine> {
    if !outline.framework.tests.call.is_set() {
        return Vec::new();
    }
    Chain::all(&outline.words).filter_map(|chain| from_call(outline, &chain)).collect()
}

fn from_call(outline: &SyntaxOutline, chain: &Chain) -> Option<TestRoutine> {
    if !chain.is_called() {
        return None;
    }
    let tests = &outline.framework.tests;
    let path = chain.path();
    let purposes =
        [(&tests.call, Purpose::Test), (&tests.group, Purpose::Group), (&tests.setup, Purpose::Setup)];
    let purpose = purposes.iter().find(|(pattern, _)| pattern.matches(&path))?.1;
    let mut all = outline.range_of(chain.words);
    let takes_braces =
        outline.framework.has_macros && outline.words.get(all.end).is_some_and(|next| next.is("{"));
    if takes_braces {
        all.end = outline.words.len().min(closing(&outline.words, all.end) + 1);
    }
    let declaring = chain.links.iter().rev().find(|link| takes_braces || has_body(outline, link));
    let link = declaring.or(chain.links.last().filter(|link| awaits_body(outline, &path, link)))?;
    let arguments = link.arguments();
    let has_block = link.block.is_some() || takes_braces;
    let title = match arguments[..] {
        // `TEST(Cart, Adds)`
        [[suite], title, ..] if takes_braces && suite.is_name() => Some(title),
        [title, ..] if has_block || arguments.len() > 1 || declaring.is_none() => Some(title),
        // `"adds" { .. }` and `it should "add" in { .. }`
        [] => chain.words[..link.offset.max(1)].chunks(1).rfind(|word| word[0].kind == WordKind::Text),
        _ => None,
    };
    // Only a string can stand for a test's call.
    if path.is_empty() && chain.words[0].kind != WordKind::Text {
        return None;
    }
    // A subtest named by a variable is its table's loop, not a test of its own.
    if tests.name.is_set() && !has_block && title.is_some_and(|title| title[0].kind != WordKind::Text) {
        return None;
    }
    let name = match title {
        Some([only]) => only.text.clone(),
        Some(words) => outline.quote(&outline.range_of(words)),
        None if purpose == Purpose::Test => {
            outline.quote(&outline.range_of(link.block.unwrap_or(chain.words)))
        }
        None => path.clone(),
    };
    let name_at = title.map_or(all.start, |title| outline.range_of(title).start);
    let opening = all.start..(name_at + 1).min(all.end);
    let mut modifier = Marker { form: path, ..Marker::of(outline, opening) };
    if declaring.is_none() || outline.framework.skips.title.matches(&name) {
        modifier.form = format!("x{}", modifier.form);
    }
    let mut markers = vec![modifier];
    markers.extend(arguments.iter().skip(1).flat_map(|argument| options(outline, argument)));
    let (start, above) = attributes(outline, all.start, all.start);
    markers.extend(above);
    let comment = comment_above(outline, start, all.start);
    Some(TestRoutine { purpose, name, all, name_at, markers, comment, parent: None, is_definition: false })
}

fn has_body(outline: &SyntaxOutline, link: &ChainLink) -> bool {
    let arguments = link.arguments();
    let holds_code = |argument: &&[Word]| {
        outline.spans_in(Construct::Lambda, &outline.range_of(argument)).next().is_some()
    };
    let names_code =
        matches!(arguments[..], [[title], [code, ..]] if title.kind == WordKind::Text && code.is_name());
    link.block.is_some()
        || arguments.last().is_some_and(holds_code)
        || arguments.iter().skip(1).any(holds_code)
        || names_code
}

/// A test that is only a title is pending. A bare `skip "why"` is a statement, not such a test.
fn awaits_body(outline: &SyntaxOutline, path: &str, link: &ChainLink) -> bool {
    let titled = matches!(link.arguments()[..], [[title]] if title.kind == WordKind::Text);
    titled && !outline.framework.has_macros && path != "test" && !outline.framework.skips.call.matches(path)
}

/// `{ skip: true }`, `skip: "why"` and `:focus`, each as a marker.
fn options(outline: &SyntaxOutline, argument: &[Word]) -> Vec<Marker> {
    let entries = match last_bracket(argument) {
        Some(inside) if argument[0].is("{") => split(inside, &[","]),
        _ => vec![argument],
    };
    let option = |entry: &[Word]| {
        let form = match (keyed(entry), entry) {
            ((Some(key), value), _) => format!("{key}:{}", compact(value)),
            (_, [flag]) if flag.kind == WordKind::Text => flag.text.clone(),
            _ => return None,
        };
        Some(Marker { form, ..Marker::of(outline, outline.range_of(entry)) })
    };
    entries.into_iter().filter_map(option).collect()
}
