//! The production side of a piece of work, and the names that it introduces.

use regex::Regex;

use crate::runner::Missing;

/// Each changed production file's path, with its old text if it had one, and its new text.
#[derive(Default)]
pub struct Production(pub Vec<(String, Option<String>, String)>);

impl Production {
    pub fn paths(&self) -> Vec<String> {
        self.0.iter().map(|(path, ..)| path.clone()).collect()
    }

    pub fn is_new_file(&self, wanted: &str) -> bool {
        self.0.iter().any(|(path, old, _)| path == wanted && old.is_none())
    }

    pub fn introduces(&self, missing: &Missing) -> bool {
        let is_new_module = self.0.iter().any(|(path, old, _)| old.is_none() && missing.is_supplied_by(path));
        let Missing::Name(name) = missing else { return is_new_module || *missing == Missing::Signature };
        // `thing.name` and `"name"` only use a name; anything else may define or export it.
        let name = regex::escape(name);
        let defining = format!(r#"(?m)(?:^|[^\w."'])\b{name}\b|\.{name}\s*(?::[^=\n]+)?=[^=]"#);
        let (Ok(anywhere), Ok(defining)) = (Regex::new(&format!(r"\b{name}\b")), Regex::new(&defining))
        else {
            return false;
        };
        let adds_it = |(_, old, new): &(String, Option<String>, String)| {
            let old = old.as_deref().unwrap_or_default();
            (!anywhere.is_match(old) && anywhere.is_match(new))
                || defining.find_iter(new).count() > defining.find_iter(old).count()
        };
        is_new_module || self.0.iter().any(adds_it)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn introduces(old: &str, new: &str) -> bool {
        Production(vec![("cart.py".into(), Some(old.into()), new.into())]).introduces(&Missing::Name("total"))
    }

    #[test]
    fn a_name_is_introduced_by_defining_it_and_not_by_using_it_more() {
        assert!(introduces("x = a.total", "x = a.total\ndef total(): ..."));
        assert!(introduces("x = a.total", "x = a.total\nself.total = 0"));
        assert!(introduces("", "if name == 'total': return lazy()"));
        assert!(!introduces("x = a.total", "x = a.total if hasattr(a, 'total') else b.total"));
        assert!(!introduces("", "def subtotal(): ..."));
    }
}
