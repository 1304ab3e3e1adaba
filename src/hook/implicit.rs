//! Whether a function can run although no code is seen to call it by its name.

use crate::code::mentions;
use crate::code::routines::Routine;

/// What a language or its standard library calls by itself, in lower case.
const CALLED_FOR_US: &str = "main init close compareto dispose each equals error flush format getenumerator gethashcode \
    hashcode header inspect is iterator len less method_missing next read roundtrip scan servehttp string swap to_s \
    to_json tojson tostring unwrap value valueof write writeheader";
/// Decorators that change how a function is called, and hand it to no framework.
const PLAIN_DECORATORS: [&str; 5] =
    ["@staticmethod", "@classmethod", "@property", "@overload", "@typing.overload"];
/// Signs that a file picks its own functions by names that it builds.
const REFLECTION: [&str; 7] =
    ["getattr(self", "globals(", " send(", "MethodByName(", "getMethod(", "this[", "$this->$"];

/// Whether a method runs when its class is used, as a constructor or an operator does.
pub fn is_special(method: &Routine) -> bool {
    let is_constructor = ["constructor", "initialize", "__construct"].contains(&method.name.as_str());
    !method.owner.is_empty() && (is_constructor || method.name.ends_with("__"))
}

/// The innermost class round a function.
pub fn class_of(function: &Routine) -> &str {
    function.owner.rsplit('.').next().unwrap_or_default()
}

/// A source file with its functions.
pub struct Functions<'a> {
    pub text: &'a str,
    pub all: Vec<Routine>,
}

impl Functions<'_> {
    /// `test` is the text of the test file. A method that it calls by name is no framework's.
    pub fn may_run_unnamed(&self, function: &Routine, test: &str) -> bool {
        let mut callers = vec![function];
        let mut next = 0;
        while let Some(&called) = callers.get(next) {
            if self.is_entry_point(called, test) {
                return true;
            }
            let calls = |it: &&Routine| {
                it.name != called.name && mentions(self.code(it).as_bytes(), called.name.as_bytes())
            };
            for caller in self.all.iter().filter(calls) {
                callers.extend(callers.iter().all(|it| it.bytes != caller.bytes).then_some(caller));
            }
            next += 1;
        }
        !is_special(function)
            && REFLECTION.iter().any(|sign| self.text.contains(sign))
            && self.is_never_named(function)
    }

    pub fn code(&self, function: &Routine) -> &str {
        &self.text[function.bytes.clone()]
    }

    fn is_entry_point(&self, function: &Routine, test: &str) -> bool {
        let (name, code) = (function.name.to_lowercase(), self.code(function));
        let is_decorated = code.starts_with('@') && !PLAIN_DECORATORS.iter().any(|it| code.starts_with(it));
        let may_override = !is_special(function)
            && self.has_base(class_of(function))
            && !test.contains(&format!(".{}(", function.name))
            && self.is_never_named(function);
        function.body.is_some()
            && (is_decorated
                || may_override
                || (name.ends_with("__") && function.owner.is_empty())
                || name.contains("marshal")
                || CALLED_FOR_US.split_whitespace().any(|it| it == name))
    }

    fn is_never_named(&self, function: &Routine) -> bool {
        let rest = [&self.text[..function.bytes.start], &self.text[function.bytes.end..]];
        !["self", "this"]
            .iter()
            .map(|it| format!("{it}.{}(", function.name))
            .chain(function.owner.is_empty().then(|| format!("{}(", function.name)))
            .any(|call| rest.iter().any(|text| text.contains(&call)))
    }

    /// False only for a class that is seen to stand alone, and for what is in no class.
    fn has_base(&self, class: &str) -> bool {
        let after_name = |line: &str| {
            let rest = line.split_once(&format!("class {class}"))?.1;
            (!rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
                .then(|| rest.contains(char::is_alphabetic))
        };
        let is_receiver = self.text.contains("\nfunc (");
        !class.is_empty() && !is_receiver && self.text.lines().find_map(after_name).unwrap_or(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::routines;

    #[test]
    fn what_a_framework_may_call_runs_unnamed_and_so_does_what_that_calls() {
        for (path, text, wanted) in [
            ("a.py", "def fee(): 1\n", false),
            ("a.py", "def fee(): 1\n@app.get('/')\ndef home(): fee()\n", true),
            ("a.py", "class A:\n  def fee(self): 1\n", false),
            ("a.py", "class A:\n  def fee(self): 1\n  def __init__(self): self.fee()\n", false),
            ("a.py", "def fee(): 1\ndef pick(it, name): getattr(it, name)\n", false),
            ("a.py", "class A:\n  def fee(self): 1\nclass B:\n  @hook\n  def fee(self): 2\n", false),
            ("a.py", "class A(Handler):\n  def fee(self): 1\n", true),
            ("a.py", "class A:\n  def fee(self): 1\n  def run(self, it): getattr(self, it)()\n", true),
            ("a.ts", "class A {\n  fee() { 1 }\n  toString() { this.fee() }\n}\n", true),
            ("a.go", "package a\nfunc (a A) fee() {}\nfunc (a A) Total() { a.fee() }\n", false),
            ("a.go", "package a\nfunc (a A) fee() {}\nfunc (a A) ServeHTTP() { a.fee() }\n", true),
            ("a.rs", "impl Add for A { fn fee() {} }", true),
        ] {
            let functions = Functions { text, all: routines::find(path, text).unwrap() };
            let fee = functions.all.iter().find(|it| it.name == "fee").unwrap();
            assert_eq!(functions.may_run_unnamed(fee, ""), wanted, "{text}");
        }
    }
}
