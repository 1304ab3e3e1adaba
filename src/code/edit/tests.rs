//! Reads the edits of `examples.toml`, and some that need more than a frame.

use serde::Deserialize;

use super::{ChangeKind, Draft, Elsewhere, Exemption, Shape, SourceEdit};
use crate::code::{Classifier, Intent};
use crate::config::Settings;
use crate::model::{Behaviour, Signal};

#[derive(Deserialize)]
struct EditExamples {
    language: Vec<LanguageExamples>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LanguageExamples {
    path: String,
    frame: String,
    certain: Vec<[String; 2]>,
    restructured: Vec<[String; 2]>,
    changed: Vec<[String; 3]>,
}

fn languages() -> Vec<LanguageExamples> {
    toml::from_str::<EditExamples>(include_str!("examples.toml")).unwrap().language
}

fn read(path: &str, before: &str, after: &str) -> SourceEdit {
    let settings = Settings::parse(b"").unwrap();
    let classifier = Classifier::new(&settings);
    let draft = Draft::new(classifier.dialect(path), Vec::from(before), Vec::from(after), false);
    let mut commit = Elsewhere::default();
    commit.note(&draft);
    draft.source_edit(path, &commit, Intent::default()).unwrap()
}

fn signals(edit: &SourceEdit) -> Vec<&'static str> {
    edit.about.iter().flat_map(|about| &about.signals).map(|(signal, _)| signal.name()).collect()
}

/// Fails with every example for which `is_right` does not hold.
fn check<const N: usize>(
    list: fn(&LanguageExamples) -> &[[String; N]],
    is_right: fn(&SourceEdit, &[String; N]) -> bool,
) {
    let mut wrong = String::new();
    for language in languages() {
        for example in list(&language) {
            let [before, after] = [0, 1].map(|at| language.frame.replace("{}", &example[at]));
            let edit = read(&language.path, &before, &after);
            if !is_right(&edit, example) {
                wrong += &format!("{} {example:?}: {:?} {:?}\n", language.path, edit.shape, signals(&edit));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn equal_trees_are_certainly_exempt() {
    check(|language| &language.certain, |edit, _| matches!(edit.shape, Shape::Exempt(_)));
}

#[test]
fn restructurings_are_seen_through() {
    check(
        |language| &language.restructured,
        |edit, _| signals(edit).contains(&Behaviour::OnlyHarmlessEdits.name()),
    );
}

#[test]
fn each_edit_of_behaviour_has_its_kind() {
    check(|language| &language.changed, |edit, [.., kind]| signals(edit).contains(&kind.as_str()));
}

#[test]
fn every_preset_has_examples() {
    let settings = Settings::parse(b"").unwrap();
    let classifier = Classifier::new(&settings);
    let covered: Vec<&str> =
        languages().iter().map(|it| classifier.language(&it.path).unwrap().name.as_str()).collect();
    assert_eq!(settings.language.keys().find(|name| !covered.contains(&name.as_str())), None);
}

#[test]
fn an_edit_deep_in_a_long_file_reads_as_it_does_alone() {
    let file = |check: &str| {
        let others =
            "    void other() {\n        if (a) {\n            b();\n        }\n    }\n\n".repeat(400);
        let steps = "        step();\n".repeat(400);
        format!(
            "class Desk {{\n{others}    int rule(int n) {{\n{steps}        return {check};\n    }}\n{others}}}\n"
        )
    };
    assert!(signals(&read("Desk.java", &file("n < 2"), &file("n <= 2"))).contains(&"OperatorChanged"));
}

#[test]
fn what_stands_round_an_edit_moves_none_of_its_signals() {
    let others = |name: &str| {
        format!("@cached\ndef {name}(a):\n    return \"\"\"\nx\n\"\"\"\n\n\nLIMIT = 3\n\n\n").repeat(3)
    };
    for example in &languages()[0].changed {
        let [before, after] = [0, 1].map(|at| languages()[0].frame.replace("{}", &example[at]));
        let among_others = |text: &str| format!("{}{text}\n\n{}", others("early"), others("late"));
        let (alone, among) =
            (read("a.py", &before, &after), read("a.py", &among_others(&before), &among_others(&after)));
        assert_eq!(signals(&alone), signals(&among), "{example:?}");
    }
}

#[test]
fn an_import_counts_only_if_a_name_comes_from_somewhere_else() {
    let edit = |after: &str| {
        let file = |imports: &str| format!("{imports}\n\n\ndef f(text):\n    return loads(text)\n");
        read("a.py", &file("from json import loads"), &file(after))
    };
    assert_eq!(edit("from json import loads\nimport os").shape, Shape::Exempt(Exemption::Imports));
    assert_eq!(edit("").shape, Shape::Exempt(Exemption::Imports));
    assert!(signals(&edit("from pickle import loads")).contains(&"ImportRedirected"));
    assert!(signals(&edit("from yaml import safe_load as loads")).contains(&"ImportRebound"));
}

#[test]
fn a_file_of_declarations_holds_no_behaviour() {
    let edit = read("a.d.ts", "export const LIMIT = 1;\n", "export const LIMIT = 2;\n");
    assert_eq!((edit.shape, edit.odds < 0.0), (Shape::Exempt(Exemption::Declarations), true));
}

#[test]
fn a_harmless_edit_is_named_for_what_it_does() {
    let shape = |before: &str, after: &str| {
        let settings = Settings::parse(b"").unwrap();
        let classifier = Classifier::new(&settings);
        let file = |body: &str| Vec::from(format!("class Desk {{\n    int size;\n{body}}}\n"));
        let draft = Draft::new(classifier.dialect("Desk.java"), file(before), file(after), false);
        let intent = Intent::of("refactor: tidy up, with no change of behaviour");
        draft.source_edit("Desk.java", &Elsewhere::default(), intent).unwrap().shape
    };
    let method = |body: &str| format!("    private int twice() {{\n        {body}\n    }}\n");
    assert_eq!(shape(&method("return size * 2;"), ""), Shape::Likely(Exemption::Removal));
    assert_eq!(shape("", "    private Lamp lamp;\n"), Shape::Likely(Exemption::Fields));
    let named = method("int both = size * 2;\n        return both;");
    assert_eq!(shape(&method("return size * 2;"), &named), Shape::Likely(Exemption::Refactor));
}

#[test]
fn wording_and_tables_are_not_logic() {
    let kind = |path, before, after| read(path, before, after).kind;
    assert_eq!(
        kind("a.py", "def f():\n    return 'Good day'\n", "def f():\n    return 'Good night'\n"),
        ChangeKind::Presentation
    );
    assert_eq!(
        kind("a.py", "RATES = {\n    'a': 1,\n}\n", "RATES = {\n    'a': 1,\n    'b': 2,\n}\n"),
        ChangeKind::Data
    );
    assert_eq!(
        kind("locales/de.ts", "", "export const f = (n) => (n ? 'ein' : 'kein');\n"),
        ChangeKind::Presentation
    );
    assert_eq!(
        kind("a.vue", "<template>\n  <p>Hi</p>\n</template>\n", "<template>\n  <b>Hi</b>\n</template>\n"),
        ChangeKind::Presentation
    );
    assert_eq!(
        kind(
            "a.vue",
            "<template>\n  <p>Hi</p>\n</template>\n",
            "<template>\n  <p v-if=\"a\">Hi</p>\n</template>\n"
        ),
        ChangeKind::Logic
    );
    assert_eq!(kind("a.py", "def f(n):\n    return n\n", "def f(n):\n    return n + 1\n"), ChangeKind::Logic);
}

/// Whatever the grammars make of broken code, it is read without a panic.
#[test]
fn damaged_code_is_read_to_the_end() {
    let mut random = fastrand::Rng::with_seed(15);
    for language in languages() {
        for [before, after] in language.certain.iter().chain(&language.restructured) {
            let (before, whole) = (language.frame.replace("{}", before), language.frame.replace("{}", after));
            for _ in 0..8 {
                let start = random.usize(..whole.len());
                let after = [&whole[..start], &whole[whole.len().min(start + random.usize(1..9))..]].concat();
                assert_ne!(read(&language.path, &before, &after).shape, Shape::Unknown);
            }
        }
    }
}

fn is_certain(path: &str, frame: &str, [before, after]: [&str; 2]) -> bool {
    let edit = read(path, &frame.replace("{}", before), &frame.replace("{}", after));
    matches!(edit.shape, Shape::Exempt(_))
}

#[test]
fn another_value_is_never_certainly_harmless() {
    let values = [["true", "false"], ["1", "2"], ["null", "0"], ["\"a\"", "\"b\""], ["`a`", "`b`"]];
    for language in languages().iter().filter(|it| !it.path.ends_with(".vue")) {
        for pair in values {
            let [before, after] = pair.map(|value| format!("int size = book({value});"));
            let typed = [".java", ".cs", ".cpp", ".dart"].iter().any(|it| language.path.ends_with(it));
            let pair = [&before, &after].map(|it| if typed { it } else { &it["int size = ".len()..] });
            assert!(!is_certain(&language.path, &language.frame, pair), "{} {pair:?}", language.path);
        }
    }
}

#[test]
fn an_interface_can_hold_behaviour() {
    let java = "public interface Desk {\n    {}\n}\n";
    let members = [
        ("Desk.java", java, "default int size() {\n        return 1;\n    }"),
        ("Desk.java", java, "default int size(int rooms,\n            int beds) {\n        log(1);\n    }"),
        ("Desk.java", java, "static Desk of(String... names) {\n        log(1);\n    }"),
        ("Desk.java", java, "int LIMIT = 1;"),
        ("Desk.java", java, "List<Integer> LIMITS = List.of(\n        1\n    );"),
        ("Desk.kt", java, "val size: Int get() = 1"),
        ("Desk.cs", "public interface IDesk\n{\n    {}\n}\n", "int Size => 1;"),
        ("Desk.php", "<?php\n\ninterface Desk\n{\n    {}\n}\n", "public const LIMIT = 1;"),
    ];
    for (path, frame, member) in members {
        assert!(!is_certain(path, frame, [member, &member.replace('1', "2")]), "{path} {member}");
    }
    assert!(is_certain(
        "a.go",
        "package a\n\ntype Desk interface {\n\t{}\n}\n",
        ["Size() int", "Size() uint"]
    ));
}

#[test]
fn a_number_near_the_word_version_need_not_be_one() {
    let is_version = |frame, line: &str| is_certain("a.py", frame, [line, &line.replace('7', "8")]);
    let (top, inside) = ("{}\n", "def f(version):\n    {}\n");
    for line in
        ["__version__ = '1.7'", "version_info = (6, 7, 0)", "MAJOR_VERSION = 7", "AGENT = 'inn/1.7.0'"]
    {
        assert!(is_version(top, line), "{line}");
    }
    assert!(is_version(inside, "return Client(version='1.7')"));
    for line in ["VERSIONS_PER_PAGE = 7", "GONE = 417  # section 6.5.15", "PIN = pin('1.2.3', retries=7)"] {
        assert!(!is_version(top, line), "{line}");
    }
    assert!(!is_certain("a.py", inside, ["warn('Needs inn 1.2.3')", "warn('Refuses inn 1.2.3')"]));
    assert!(is_certain("a.h", "#define INN_VERSION_MINOR {}\n", ["7", "8"]));
    assert!(!is_version(inside, "return version.split('.')[:7]"));
}
