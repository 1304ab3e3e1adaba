//! What is left of an edited file to parse, and how its words are read.

use super::{Excerpts, Word, excerpts};
use crate::code::Classifier;
use crate::config::Settings;

fn edited(path: &str, old: &str, from: &str, to: &str) -> Excerpts {
    let settings = Settings::parse(b"").unwrap();
    excerpts(Classifier::new(&settings).dialect(path), old, &old.replacen(from, to, 1), false)
}

const PYTHON: &str = "LIMIT = 5\n\n@mark.parametrize('a', [\n    (first, 2),\n])\ndef test_a(a):\n    assert first\n\n\
                      def test_b():\n    assert second == LIMIT\n";
const FILES: [(&str, &str); 7] = [
    ("test_a.py", PYTHON),
    (
        "a.test.js",
        "describe('g', () => {\n  it('a', () => {\n    expect(first);\n  });\n\n  it('b', () => {\n    expect(second);\n  });\n});\n",
    ),
    (
        "ATest.java",
        "class A {\n  @Test\n  void a() {\n    first();\n  }\n\n  @Test\n  void b() {\n    second();\n  }\n}\n",
    ),
    (
        "ATests.cs",
        "class A\n{\n  [Fact]\n  void One()\n  {\n    first();\n  }\n\n  [Fact]\n  void B()\n  {\n    second();\n  }\n}\n",
    ),
    ("a_test.go", "func TestA(t *T) {\n\tfirst()\n}\n\nfunc TestB(t *T) {\n\tsecond()\n}\n"),
    ("a_spec.rb", "it 'a' do\n  first\nend\n\nit 'b' do\n  second\nend\n"),
    ("tests/a.rs", "#[test]\nfn a() {\n    first();\n}\n\n#[test]\nfn b() {\n    second();\n}\n"),
];

#[test]
fn only_the_changed_case_is_kept_and_every_line_keeps_its_number() {
    for (path, old) in FILES {
        let Excerpts { texts: [_, new], touches_tests, .. } = edited(path, old, "second", "third");
        assert!(touches_tests && !new.contains("first") && new.contains("third"), "{new}");
        assert_eq!(new.lines().count(), old.lines().count(), "{new}");
    }
}

#[test]
fn a_new_case_touches_no_test_unless_it_hides_one() {
    let with = |name: &str| {
        edited("test_a.py", PYTHON, "def test_b", &format!("def {name}():\n    assert 1\n\ndef test_b"))
    };
    assert!(!with("test_c").touches_tests);
    assert!(with("test_a").touches_tests);
}

#[test]
fn a_changed_constant_keeps_the_cases_that_use_it() {
    let Excerpts { texts: [_, new], touches_tests, .. } = edited("test_a.py", PYTHON, "5", "6");
    assert!(touches_tests && new.contains("second") && !new.contains("first"), "{new}");
}

#[test]
fn a_switch_outside_the_cases_keeps_them_all() {
    let switches = [
        (0, "LIMIT", "pytestmark = mark.skip\nLIMIT"),
        (1, "  it('a'", "  before(function () {\n    this.skip();\n  });\n  it('a'"),
        (3, "  [Fact]", "#if NEVER\n  [Fact]"),
        (4, "func TestA", "//go:build never\nfunc TestA"),
    ];
    for (at, from, to) in switches {
        let Excerpts { texts: [_, new], touches_tests, .. } = edited(FILES[at].0, FILES[at].1, from, to);
        assert!(touches_tests && new.contains("first") && new.contains("second"), "{new}");
    }
}

#[test]
fn a_block_of_text_reads_the_same_wherever_its_quotes_stand() {
    assert_eq!(
        Word::from_string("@\"Cart\n  of two\""),
        Word::from_string("\"\"\"\n    Cart\n    of two\n    \"\"\"")
    );
}
