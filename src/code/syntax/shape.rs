//! The constructs that all languages share.

use serde::Deserialize;

/// The part that a grammar's node plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Construct {
    Function,
    Lambda,
    Class,
    Attribute,
    Branch,
    Arm,
    Try,
    Catch,
    With,
    Return,
    Assignment,
    Import,
    /// One word, whatever the grammar finds inside.
    Text,
    /// Its angle brackets are brackets, not comparisons.
    Generics,
    /// `assert x` is read as `assert(x)`.
    KeywordCall,
    /// `eq 5` is read as `eq(5)`.
    BareArguments,
    /// Code passed to a call, between `do` and `end` or braces.
    Block,
    /// `x shouldBe 5` is read as `x.shouldBe(5)`.
    Infix,
    /// Only its first name or its operator says what it is, as with Elixir's `def`.
    Form,
    /// Unparsed tokens, which may hold tests.
    Macro,
    /// `#if`, which the grammar does not join to its end. With one, and no `#else`, it is a branch.
    Directive,
    DirectiveElse,
    DirectiveEnd,
}
