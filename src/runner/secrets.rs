//! Keeps the secrets of a user's test command out of what is shown and stored.

use std::sync::LazyLock;

use regex::Regex;

/// Shorter values, such as the `1` of `NO_AUTH=1`, would be hidden all over a message.
const SHORTEST: usize = 4;

/// The values of variables and options that are named like a secret, and passwords in addresses.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(command: &str) -> Self {
        static SECRET: LazyLock<Regex> = LazyLock::new(|| {
            let name = r"(?i:token|secret|passw(?:or)?d|_pass|_pat|pwd|key|auth|credentials?|dsn)";
            Regex::new(&format!(
                r#"(?:{name}\w*=|--[\w-]*{name} +)(?:"([^"]*)"|'([^']*)'|([^\s;&|'"]+))|://[^\s:/@]*:(\S+)@"#
            ))
            .expect("the pattern is valid")
        });
        let values = SECRET.captures_iter(command).filter_map(|found| found.iter().skip(1).flatten().next());
        let is_literal = |value: &&str| value.len() >= SHORTEST && !value.starts_with(['$', '{']);
        Self(values.map(|value| value.as_str()).filter(is_literal).map(String::from).collect())
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_other_values_stay() {
        let command =
            "PYTHONPATH=src/app TOKEN='a b c' DB=pg://me:s3cr3t@db KEY=$KEY run --api-key k-123 {files}";
        let hidden = "PYTHONPATH=src/app TOKEN='***' DB=pg://me:***@db KEY=$KEY run --api-key *** {files}";
        assert_eq!(Secrets::of(command).hide(command), hidden);
    }
}
