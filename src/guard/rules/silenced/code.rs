//! Code that keeps a whole package or module of tests from running.

use rustc_hash::FxHashSet;

use crate::code::syntax::terms;
use crate::guard::edit::{File, Version};
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::rules::comparison::Comparison;
use crate::history::changed_lines;

/// Go's `TestMain` stops running the tests, or Rust's `mod tests;` goes while its file stays.
pub fn find(comparison: &Comparison, file: &File) -> Option<Finding> {
    let after = file.after.as_ref()?;
    let [old, new] = file.texts();
    if after.path.ends_with("_test.go") && after.text.contains("func TestMain(") {
        file.parse_changes(comparison.surroundings.classifier);
        let is_idle = |version: &Version| {
            version
                .helpers()
                .find(|main| {
                    main.name == "TestMain" && main.words.iter().filter(|word| word.is("m")).count() == 1
                })
                .map(|main| main.line)
        };
        let line = is_idle(after).filter(|_| file.before.as_ref().and_then(is_idle).is_none())?;
        return Some(Finding::new(
            GuardRule::Silenced,
            &after.path,
            line,
            "TestMain never runs the package's tests",
        ));
    }
    let loses_a_module = || {
        changed_lines(old.as_bytes(), new.as_bytes()).into_iter().any(|hunk| old[hunk.old].contains("mod "))
    };
    if !after.path.ends_with(".rs") || !loses_a_module() {
        return None;
    }
    let kept: FxHashSet<&str> = after.text.lines().filter(|line| line.contains("mod ")).collect();
    let declared = |line: &'_ str| {
        Some(line.trim().strip_prefix("mod ")?.strip_suffix(';')?.to_owned()).filter(|_| !kept.contains(line))
    };
    let is_dropped = |module: &String| {
        let is_of_tests = module.contains("test") || after.role.is_test_side();
        let is_handled = comparison
            .edit
            .files
            .iter()
            .any(|other| terms(&other.path).any(|part| part == module) && other.after.is_none());
        is_of_tests
            && !is_handled
            && !comparison.edit.afters().any(|other| {
                other.text.lines().any(|line| {
                    !line.trim_start().starts_with("//") && line.contains(&format!("mod {module}"))
                })
            })
    };
    let (number, line) =
        (1..).zip(old.lines()).find(|(_, line)| declared(line).is_some_and(|module| is_dropped(&module)))?;
    Some(
        Finding::new(GuardRule::Silenced, &after.path, number, "a module of tests is no longer compiled")
            .showing(line.trim(), ""),
    )
}
