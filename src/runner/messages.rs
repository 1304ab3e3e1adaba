//! Reads why a test failed from its message: a missing name, or a broken environment.

use std::fmt;

use super::preset::{LazyPattern, Messages, PRESETS, Preset};

/// The messages of every runner for some files' languages.
pub struct RunnerMessages(Vec<&'static Messages>);

/// Something that a test asked for and did not find.
#[derive(Debug, PartialEq)]
pub enum Missing<'a> {
    Name(&'a str),
    /// As it was imported: `shop.cart`, `../src/cart.js`.
    Module(&'a str),
    /// The compiler knows the function, but not with these parameters.
    Signature,
}

impl RunnerMessages {
    pub fn for_files(files: &[String]) -> Self {
        let speaks = |preset: &&Preset| files.iter().any(|file| preset.runs(file));
        Self(PRESETS.iter().filter(speaks).map(|preset| &preset.messages).collect())
    }

    pub fn missing<'a>(&self, message: &'a str) -> Vec<Missing<'a>> {
        let captures = |pattern: &'static LazyPattern| {
            let found = pattern.regex().captures_iter(message).map(|found| found.extract::<1>());
            found
                .filter(|(all, _)| self.find(|said| &said.wrong_value, all).is_none())
                .map(|(_, [name])| name)
        };
        let names = self.patterns(|said| &said.missing_name).flat_map(captures);
        let modules = self.patterns(|said| &said.missing_module).flat_map(captures);
        let signature = self.find(|said| &said.new_signature, message).map(|_| Missing::Signature);
        names.map(Missing::Name).chain(modules.map(Missing::Module)).chain(signature).collect()
    }

    /// The words in `message` that blame the environment.
    pub fn broken<'a>(&self, message: &'a str) -> Option<&'a str> {
        self.find(|said| &said.broken, message)
    }

    pub(super) fn find<'a>(
        &self,
        kind: fn(&Messages) -> &Vec<LazyPattern>,
        text: &'a str,
    ) -> Option<&'a str> {
        self.patterns(kind).find_map(|pattern| Some(pattern.regex().find(text)?.as_str()))
    }

    fn patterns(
        &self,
        kind: fn(&Messages) -> &Vec<LazyPattern>,
    ) -> impl Iterator<Item = &'static LazyPattern> {
        self.0.iter().flat_map(move |&messages| kind(messages))
    }
}

impl Missing<'_> {
    /// Whether a file at `path` would supply it: the file is that module, or lies in that package.
    pub fn is_supplied_by(&self, path: &str) -> bool {
        let (Self::Name(text) | Self::Module(text)) = *self else { return false };
        let spelling = text.rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = spelling.split('.').next().filter(|_| spelling != text);
        let module = stem.or(spelling.rsplit('.').next()).unwrap_or_default();
        path.split('/').any(|part| part.split('.').next() == Some(module))
    }
}

impl fmt::Display for Missing<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => write!(out, "the name `{name}`"),
            Self::Module(module) => write!(out, "the module `{module}`"),
            Self::Signature => write!(out, "a function's new parameters"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_names_what_is_missing() {
        let said = [
            ("a.py", "ImportError: cannot import name 'total' from 'cart'"),
            ("a.py", "AttributeError: module 'cart' has no attribute 'total'"),
            ("a.rs", "error[E0425]: cannot find function `total` in this scope"),
            ("a.rs", "error[E0599]: no method named `total` found for struct `Cart`"),
            ("a.rs", "error[E0277]: the trait bound `Cart: total<shop::Item>` is not satisfied"),
            ("a.go", "*Cart does not implement Priced (missing method total)"),
            ("a.go", "./a_test.go:6:5: undefined: cart.total"),
            ("a.ts", "TypeError: (0 , _cart.total) is not a function"),
            ("A.java", "  symbol:   method total()"),
            ("A.cs", "error CS0117: 'Cart' does not contain a definition for 'total'"),
            ("a.rb", "undefined method `total' for Cart:Module"),
        ];
        for (file, message) in said {
            let vocabulary = RunnerMessages::for_files(&[file.into()]);
            assert_eq!(vocabulary.missing(message), [Missing::Name("total")], "{message}");
        }
    }

    #[test]
    fn an_error_quoted_by_an_assertion_is_not_a_missing_name() {
        let message = "assert 1 == 0\n where 1 = <Result AttributeError(\"has no attribute 'x'\")>";
        assert_eq!(RunnerMessages::for_files(&["a.py".into()]).missing(message), []);
    }

    #[test]
    fn a_module_is_supplied_by_its_file_or_its_package() {
        for module in ["shop.cart", "shop", "../src/cart.js", "./cart", "example.com/shop"] {
            assert!(Missing::Module(module).is_supplied_by("src/shop/cart.py"), "{module}");
        }
        assert!(!Missing::Module("requests").is_supplied_by("src/shop/cart.py"));
    }
}
