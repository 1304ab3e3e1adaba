//! The production side of a piece of work, and the names that it introduces.

use crate::code::{Classifier, Outline, mentions, routines, words};
use crate::runner::Missing;

/// Each changed production file's path, with its old text if it had one, and its new text.
#[derive(Default)]
pub struct ProductionTexts(pub Vec<(String, Option<String>, String)>);

impl ProductionTexts {
    pub fn paths(&self) -> Vec<String> {
        self.0.iter().map(|(path, ..)| path.clone()).collect()
    }

    pub fn is_new_file(&self, wanted: &str) -> bool {
        self.0.iter().any(|(path, old, _)| path == wanted && old.is_none())
    }

    pub fn introduces(&self, classifier: &Classifier, missing: &Missing) -> bool {
        let is_new_module = self.0.iter().any(|(path, old, _)| old.is_none() && missing.is_supplied_by(path));
        let Missing::Name(name) = missing else { return is_new_module || *missing == Missing::Signature };
        let key = words::name_key(name.as_bytes());
        let adds_it = |(path, old, new): &(String, Option<String>, String)| {
            let old = old.as_deref().unwrap_or_default();
            // A name that a file imports can be imported from it.
            let offers = |text: &str| {
                let outline = Outline::of(classifier.dialect(path), text.as_bytes().to_vec().into());
                outline.definitions.contains_key(&key)
                    || outline.imports.iter().any(|import| import.names.has(key))
            };
            // Another class of the file may have had a method of this name.
            let namesakes =
                |text| routines::find(path, text).iter().flatten().filter(|it| it.name == *name).count();
            let has = |text: &str| mentions(text.as_bytes(), name.as_bytes());
            // In Rust, a type gains a trait that the file may have given to others.
            let implementations = |text: &str| {
                let headings = text.lines().map(str::trim).filter(|it| {
                    it.trim_start_matches("unsafe ").starts_with("impl") || it.starts_with("#[derive")
                });
                headings.filter(|line| has(line)).count()
            };
            has(new)
                && (!has(old)
                    || (offers(new) && !offers(old))
                    || implementations(new) > implementations(old)
                    || namesakes(new) > namesakes(old))
        };
        is_new_module || self.0.iter().any(adds_it)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;

    fn introduces(old: &str, new: &str) -> bool {
        let production = ProductionTexts(vec![("cart.py".into(), Some(old.into()), new.into())]);
        production.introduces(&Classifier::new(&Settings::parse(b"").unwrap()), &Missing::Name("total"))
    }

    #[test]
    fn a_name_is_introduced_by_defining_it_and_not_by_using_it_more() {
        assert!(introduces("x = a.total", "x = a.total\ndef total(): ..."));
        assert!(introduces("x = a.total", "from .sums import total\nx = a.total"));
        assert!(introduces(
            "class A:\n  def total(s): 1",
            "class A:\n  def total(s): 1\nclass B:\n  def total(s): 1"
        ));
        assert!(introduces("", "if name == 'total': return lazy()"));
        assert!(!introduces("x = a.total", "x = a.total if hasattr(a, 'total') else b.total"));
        assert!(introduces(
            "impl total<u8> for A {}",
            "impl total<u8> for A {}\nunsafe impl total<B> for A {}"
        ));
        assert!(!introduces("", "def subtotal(): ..."));
    }
}
