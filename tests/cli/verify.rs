//! `verify`, with real runners. Cargo is the one that every contributor has.

use serde_json::Value;

use crate::support::{DAY, Project, Ran};

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

fn outcomes(answer: &Value) -> Vec<&str> {
    answer["commits"].as_array().unwrap().iter().map(|row| row["outcome"].as_str().unwrap()).collect()
}

/// The outcome of the last commit alone, and the exit status.
#[track_caller]
fn last(project: &Project, flags: &[&str]) -> (String, i32) {
    let ran = project.run(&[&["verify", "HEAD^..HEAD", "--format", "json"], flags].concat());
    eprintln!("{ran:#?}");
    (outcomes(&ran.json()).concat(), ran.status)
}

/// One language's spelling of a module of functions that return numbers, and of tests for them.
struct Dialect {
    setup: &'static [(&'static str, &'static str)],
    source: (&'static str, &'static str, &'static str, &'static str),
    tests: (&'static str, &'static str, &'static str, &'static str),
}

impl Dialect {
    /// `items` pair a function's name with what it returns, or is expected to.
    fn write(project: &Project, (path, head, item, tail): (&str, &str, &str, &str), items: &[(&str, u32)]) {
        let spell =
            |(name, value): &(&str, u32)| item.replace("NAME", name).replace("VALUE", &value.to_string());
        project.write(path, format!("{head}{}{tail}", items.iter().map(spell).collect::<String>()));
    }

    fn commit(&self, project: &mut Project, code: &[(&str, u32)], tests: &[(&str, u32)]) -> String {
        Self::write(project, self.source, code);
        Self::write(project, self.tests, tests);
        project.commit("Change the cart", &[])
    }

    /// Each outcome in turn, all beside a test that has always failed.
    fn tells_the_outcomes_apart(&self, mut project: Project) {
        project.commit("Set up", self.setup);
        let start = self.commit(&mut project, &[("old", 1), ("total", 1), ("fee", 3)], &[("old", 9)]);
        let mut code = vec![("old", 1), ("total", 2), ("fee", 3)];
        let mut tests = vec![("old", 9), ("total", 2)];
        self.commit(&mut project, &code, &tests);
        for (function, test) in [(("tax", 4), ("tax", 4)), (("tip", 5), ("fee", 3))] {
            code.push(function);
            tests.push(test);
            self.commit(&mut project, &code, &tests);
        }
        code[4].1 = 6;
        tests.push(("tip", 7));
        self.commit(&mut project, &code, &tests);

        let ran = project.run(&["verify", &format!("{start}..HEAD"), "--format", "json"]);
        let wanted = ["red-green", "red-by-missing-symbol", "never-red", "never-green"];
        assert_eq!((outcomes(&ran.json()), ran.status), (wanted.to_vec(), 1), "{}", ran.stdout);
    }
}

const PYTEST: Dialect = Dialect {
    setup: &[("src/shop/__init__.py", "")],
    source: ("src/shop/cart.py", "", "def NAME():\n    return VALUE\n\n", ""),
    tests: (
        "tests/test_cart.py",
        "from shop import cart\n\n",
        "def test_NAME():\n    assert cart.NAME() == VALUE\n\n",
        "",
    ),
};

const JEST: Dialect = Dialect {
    setup: &[("package.json", r#"{"devDependencies": {"jest": "*"}}"#)],
    source: ("src/cart.js", "", "exports.NAME = function () {\n  return VALUE;\n};\n", ""),
    tests: (
        "src/cart.test.js",
        "const cart = require('./cart');\n",
        "test('has NAME', () => {\n  expect(cart.NAME()).toBe(VALUE);\n});\n",
        "",
    ),
};

const CARGO: Dialect = Dialect {
    setup: &[("Cargo.toml", MANIFEST)],
    source: ("src/lib.rs", "", "pub fn NAME() -> u32 {\n    VALUE\n}\n", ""),
    tests: ("tests/cart.rs", "", "#[test]\nfn has_NAME() {\n    assert_eq!(shop::NAME(), VALUE);\n}\n", ""),
};

#[test]
fn cargo() {
    CARGO.tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs pytest"]
fn pytest() {
    PYTEST.tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs python"]
fn unittest() {
    let head = "import unittest\nfrom shop import cart\n\nclass Cart(unittest.TestCase):\n";
    let test = "    def test_NAME(self):\n        self.assertEqual(cart.NAME(), VALUE)\n\n";
    Dialect { tests: ("tests/test_cart.py", head, test, ""), ..PYTEST }
        .tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    JEST.tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs vitest"]
fn vitest() {
    let dialect = Dialect {
        setup: &[
            ("package.json", r#"{"type": "module", "scripts": {"test": "vitest --globals"}}"#),
            ("vitest.config.js", "export default { test: { globals: true } };\n"),
        ],
        source: ("src/cart.js", "", "export function NAME() {\n  return VALUE;\n}\n", ""),
        tests: (JEST.tests.0, "import * as cart from './cart.js';\n", JEST.tests.2, ""),
    };
    dialect.tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs node"]
fn node() {
    let head = "const test = require('node:test');\nconst assert = require('node:assert');\nconst cart = require('./cart');\n";
    let test = "test('has NAME', () => {\n  assert.equal(cart.NAME(), VALUE);\n});\n";
    Dialect { setup: &[("package.json", "{}")], tests: (JEST.tests.0, head, test, ""), ..JEST }
        .tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs go"]
fn go() {
    let test = "func Test_NAME(t *testing.T) {\n\tif NAME() != VALUE {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n";
    let dialect = Dialect {
        setup: &[("go.mod", "module shop\n\ngo 1.19\n")],
        source: ("cart/cart.go", "package cart\n", "func NAME() int {\n\treturn VALUE\n}\n", ""),
        tests: ("cart/cart_test.go", "package cart\nimport \"testing\"\n", test, ""),
    };
    dialect.tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs rspec"]
fn rspec() {
    let test = "  it 'has NAME' do\n    expect(Cart.NAME).to eq(VALUE)\n  end\n";
    let dialect = Dialect {
        setup: &[(".rspec", "")],
        source: ("lib/cart.rb", "module Cart\n", "  def self.NAME\n    VALUE\n  end\n", "end\n"),
        tests: ("spec/cart_spec.rb", "require 'cart'\nRSpec.describe Cart do\n", test, "end\n"),
    };
    dialect.tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs mocha"]
fn mocha() {
    let head = "const assert = require('assert');\nconst cart = require('../src/cart');\n";
    let test = "it('has NAME', () => {\n  assert.equal(cart.NAME(), VALUE);\n});\n";
    let setup = &[("package.json", r#"{"scripts": {"test": "mocha --reporter spec test/"}}"#)];
    Dialect { setup, tests: ("test/cart.test.js", head, test, ""), ..JEST }
        .tells_the_outcomes_apart(Project::new());
}

#[test]
#[ignore = "needs mocha"]
fn a_title_that_is_built_at_run_time_is_found_by_its_file() {
    let mut project = Project::new();
    project.commit("Old", &[(".mocharc.json", "{}"), ("cart.js", "exports.total = () => 1;\n")]);
    let test = "for (const n of [2]) {\n  it('totals ' + n, () => require('assert').equal(require('../cart').total(), n));\n}\n";
    let files = [
        ("cart.js", "exports.total = () => 2;\n"),
        ("test/a.test.js", test),
        ("test/b.test.js", "it('is here', () => {});\n"),
    ];
    project.commit("Fix", &files);
    assert_eq!(last(&project, &[]), ("red-green".into(), 0));
}

const PHPUNIT: Dialect = Dialect {
    setup: &[("phpunit.xml", "<phpunit bootstrap=\"vendor/autoload.php\"/>"), (".gitignore", "vendor\n")],
    source: (
        "src/Cart.php",
        "<?php\nclass Cart {\n",
        "  static function NAME() {\n    return VALUE;\n  }\n",
        "}\n",
    ),
    tests: (
        "tests/CartTest.php",
        "<?php\nclass CartTest extends PHPUnit\\Framework\\TestCase {\n",
        "  public function test_NAME() {\n    $this->assertSame(VALUE, Cart::NAME());\n  }\n",
        "}\n",
    ),
};

/// Composer's loader finds the project from its own real path, so a link to it would load the user's code.
#[test]
#[ignore = "needs phpunit"]
fn phpunit() {
    let project = Project::new();
    project.write("vendor/autoload.php", "<?php require __DIR__ . '/composer/real.php';");
    project.write("vendor/composer/real.php", "<?php require_once __DIR__ . '/../../src/Cart.php';");
    PHPUNIT.tells_the_outcomes_apart(project);
}

#[test]
#[ignore = "needs mix"]
fn mix() {
    const PROJECT: &str = "defmodule Shop.MixProject do\n  use Mix.Project\n  def project, do: [app: :shop, version: \"0.1.0\"]\nend\n";
    let head = "defmodule CartTest do\n  use ExUnit.Case\n  describe \"a cart\" do\n";
    let dialect = Dialect {
        setup: &[("mix.exs", PROJECT), ("test/test_helper.exs", "ExUnit.start()\n")],
        source: ("lib/cart.ex", "defmodule Cart do\n", "  def NAME do\n    VALUE\n  end\n", "end\n"),
        tests: (
            "test/cart_test.exs",
            head,
            "  test \"has NAME\" do\n    assert Cart.NAME() == VALUE\n  end\n",
            "  end\nend\n",
        ),
    };
    dialect.tells_the_outcomes_apart(Project::new());
}

/// With the plug-ins that Debian packs, so that nothing is downloaded.
#[test]
#[ignore = "needs maven"]
fn maven_with_junit_5() {
    const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
        <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
        <dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId>
          <version>debian</version><scope>test</scope></dependency></dependencies>
        <build><plugins>
          <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
          <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
          <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
        </plugins></build></project>";
    let head = "import org.junit.jupiter.api.*;\nclass CartTest {\n";
    let test = "  @Test\n  void has_NAME() {\n    Assertions.assertEquals(VALUE, Cart.NAME());\n  }\n";
    let dialect = Dialect {
        setup: &[
            ("pom.xml", POM),
            (".mvn/maven.config", "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n"),
        ],
        source: (
            "src/main/java/Cart.java",
            "class Cart {\n",
            "  static int NAME() {\n    return VALUE;\n  }\n",
            "}\n",
        ),
        tests: ("src/test/java/CartTest.java", head, test, "}\n"),
    };
    dialect.tells_the_outcomes_apart(Project::new());
}

/// A script stands in for `dotnet`, and refuses VSTest's options as the Testing Platform does.
#[cfg(unix)]
#[test]
fn the_testing_platform_is_not_given_vstest_options() {
    let mut project = Project::new();
    let code =
        |total| format!("class Cart {{\n  public static int Total() {{\n    return {total};\n  }}\n}}\n");
    let global = r#"{"test": {"runner": "Microsoft.Testing.Platform"}}"#;
    project.commit("Old", &[("global.json", global), ("Tests/Tests.csproj", ""), ("Shop/Cart.cs", &code(1))]);
    let test =
        "class CartTests {\n  [Fact]\n  public void Totals() {\n    Assert.Equal(2, Cart.Total());\n  }\n}\n";
    project.commit("Fix", &[("Shop/Cart.cs", &code(2)), ("Tests/CartTests.cs", test)]);
    let script = "#!/bin/sh\n[ \"$*\" = 'test --output Detailed' ] || exit 5
        grep -q 'return 2' ../Shop/Cart.cs && exec echo 'passed CartTests.Totals (3ms)'
        printf 'failed CartTests.Totals (1s 2ms)\\n  Values differ\\n'; exit 2\n";
    project.write("../bin/dotnet", script);
    let bin = project.outside().join("bin");
    std::fs::set_permissions(bin.join("dotnet"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let answer = Ran::of(project.testfirst(&["verify", "HEAD", "--format", "json"]).env("PATH", path)).json();
    assert_eq!(answer["commits"][0]["cause"], "Totals failed on the old code: Values differ");
}

fn with_inline_test(total: u32, test: &str) -> String {
    format!(
        "pub fn total() -> u32 {{\n    {total}\n}}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn totals() {{\n        {test};\n    }}\n}}\n"
    )
}

#[test]
fn inline_tests_run_on_the_old_code_of_their_own_file() {
    let mut project = Project::new();
    let start = project.commit("Set up", &[("Cargo.toml", MANIFEST), ("src/lib.rs", "")]);
    let version = |total, test| with_inline_test(total, test);
    project.commit(
        "New",
        &[("src/lib.rs", "pub mod cart;\n"), ("src/cart.rs", &version(1, "assert_eq!(super::total(), 1)"))],
    );
    project.commit("Fix", &[("src/cart.rs", &version(2, "assert_eq!(super::total(), 2)"))]);
    project.commit("Loose", &[("src/cart.rs", &version(3, "assert!(super::total() > 0)"))]);
    let answer = project.json(&["verify", &format!("{start}..HEAD")]);
    assert_eq!(outcomes(&answer), ["red-by-missing-symbol", "red-green", "never-red"]);
}

/// A pytest project whose last commit fixes `total` and brings this test.
fn fix_with_test(test: &str) -> Project {
    let mut project = Project::new();
    project
        .commit("Old", &[("src/shop/__init__.py", ""), ("src/shop/cart.py", "def total():\n    return 1\n")]);
    project.write("tests/test_cart.py", format!("from shop import cart\n{test}"));
    project.commit("Fix the total", &[("src/shop/cart.py", "def total():\n    return 2\n")]);
    project
}

const GOOD_TEST: &str = "def test_total():\n    assert cart.total() == 2\n";

#[test]
fn a_command_that_cannot_start_is_named() {
    let ran = fix_with_test(GOOD_TEST).run(&["verify", "HEAD^..HEAD", "--command", "no-such-runner {files}"]);
    ran.refuses(&["cannot start", "no-such-runner"]);
}

#[test]
fn any_command_can_judge_by_its_exit_status() {
    let project = fix_with_test(GOOD_TEST);
    let grep = |text| format!("git grep --no-index -q '{text}' src");
    assert_eq!(last(&project, &["--command", &grep("return 2")]), ("red-green".into(), 0));
    assert_eq!(last(&project, &["--command", &grep("return")]), ("never-red".into(), 1));
}

#[test]
fn a_result_is_stored_for_its_command_and_nothing_of_the_users_is_touched() {
    let project = fix_with_test(GOOD_TEST);
    project.write("src/shop/cart.py", "uncommitted\n");
    let state = || {
        ["status --porcelain --ignored", "diff", "for-each-ref", "worktree list"]
            .map(|it| project.git(&it.split(' ').collect::<Vec<_>>()))
    };
    let before = state();
    let announces = |command: &str, flags: &[&str]| {
        let ran = project.run(&[&["verify", "HEAD^..HEAD", "--command", command], flags].concat());
        ran.stderr.contains(command)
    };
    assert!(announces("git --version", &[]));
    assert!(!announces("git --version", &[]));
    assert!(announces("git version", &[]));
    assert!(announces("git --version", &["--no-cache"]));
    assert_eq!(state(), before);
}

#[test]
fn a_change_that_alters_no_behaviour_may_be_never_red() {
    let mut project = fix_with_test(GOOD_TEST);
    project.write(
        "tests/test_cart.py",
        format!("from shop import cart\n{GOOD_TEST}def test_more():\n    assert cart.total()\n"),
    );
    project.commit("Explain", &[("src/shop/cart.py", "# In cents.\ndef total():\n    return 2\n")]);
    assert_eq!(last(&project, &["--command", "git --version"]), ("never-red".into(), 0));
}

#[test]
#[ignore = "needs pytest"]
fn a_test_committed_first_is_replayed_with_the_code_that_answers_it() {
    let mut project = Project::new();
    project.commit("Set up", PYTEST.setup);
    let start = PYTEST.commit(&mut project, &[("total", 1), ("fee", 1)], &[]);
    project.wait(30 * DAY);
    let red = PYTEST.commit(&mut project, &[("total", 1), ("fee", 1)], &[("total", 2)]);
    let green = PYTEST.commit(&mut project, &[("total", 2), ("fee", 1)], &[("total", 2)]);
    let answer = project.json(&["verify", &format!("{start}..HEAD")]);
    assert_eq!(outcomes(&answer), ["red-green"]);
    assert_eq!(
        (&answer["commits"][0]["commit"], &answer["commits"][0]["test_commits"][0]),
        (&green.into(), &red.into())
    );
}

#[test]
fn a_squash_is_replayed_whole_and_in_several_jobs() {
    let mut project = fix_with_test(GOOD_TEST);
    project.branch("tax");
    project.red_green("tax");
    let squash = project.squash("tax", "Add tax (#7)", Some("refs/pull/7/head"));
    let answer = project.json(&[
        "verify",
        "HEAD~2..HEAD",
        "--jobs",
        "2",
        "--command",
        "git grep --no-index -q negative src",
    ]);
    assert_eq!(
        (outcomes(&answer), &answer["commits"][1]["commit"]),
        (vec!["never-green", "red-green"], &squash.into())
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_broken_environment_a_hang_or_no_test_is_never_red() {
    let hangs = "def test_total():\n    while cart.total() != 2:\n        pass\n";
    let skipped = "import pytest\n@pytest.mark.skip\ndef test_total():\n    assert cart.total() == 2\n";
    for (test, timeout) in
        [(&*format!("import not_installed\n{GOOD_TEST}"), "600"), (hangs, "3"), (skipped, "600")]
    {
        assert_eq!(last(&fix_with_test(test), &["--timeout", timeout]), ("inconclusive".into(), 0), "{test}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_dependency_that_only_the_old_code_lacks_is_no_new_name() {
    let mut project = fix_with_test(GOOD_TEST);
    project.commit("Break", &[("src/shop/cart.py", "import not_installed\ndef total():\n    return 2\n")]);
    PYTEST.commit(&mut project, &[("total", 3)], &[("total", 3)]);
    assert_eq!(last(&project, &[]).0, "inconclusive");
}

#[test]
#[ignore = "needs pytest"]
fn changed_parameter_data_is_a_changed_test() {
    let test = |total| {
        format!(
            "import pytest\nfrom shop import cart\nTOTALS = [{total}]\n@pytest.mark.parametrize('n', TOTALS)\ndef test_total(n):\n    assert cart.total() == n\n"
        )
    };
    let mut project = fix_with_test(&test(2));
    project.commit(
        "More",
        &[("src/shop/cart.py", "def total():\n    return 3\n"), ("tests/test_cart.py", &test(3))],
    );
    assert_eq!(last(&project, &["--command", "python -m pytest -x {files}"]).0, "red-green");
}

#[test]
#[ignore = "needs pytest"]
fn the_checkout_is_imported_and_not_an_installed_copy() {
    let project = fix_with_test(GOOD_TEST);
    let mut verify = project.testfirst(&["verify", "HEAD^..HEAD"]);
    Ran::of(verify.env("PYTHONPATH", project.path.join("src"))).shows(0, &["red-green"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_tests_with_their_children_and_removes_the_checkout() {
    use std::io::Read;
    use std::process::Command;

    let project = fix_with_test(GOOD_TEST);
    let (pipe, scratch) = (project.outside().join("pipe"), project.outside().join("tmp"));
    std::fs::create_dir(&scratch).unwrap();
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let command = format!("sleep 9999 > {} & wait", pipe.display());
    let mut verify = project.testfirst(&["verify", "HEAD^..HEAD", "--command", &command]);
    let mut verify = verify.env("TMPDIR", &scratch).spawn().unwrap();

    // Opening waits for the grandchild to start, and reading waits for it to end.
    let mut held_by_grandchild = std::fs::File::open(&pipe).unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", verify.id())]).status().unwrap().success()
    );
    held_by_grandchild.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(verify.wait().unwrap().code(), Some(2));
    assert_eq!(std::fs::read_dir(&scratch).unwrap().count(), 0);
}

#[test]
#[ignore = "needs python"]
fn a_script_that_names_only_its_failures_is_still_judged() {
    let class = "class Cart(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(cart.total(), 2)\n";
    let project = fix_with_test(&format!("import unittest\n{class}unittest.main()\n"));
    assert_eq!(last(&project, &["--command", "python {files}"]), ("red-green".into(), 0));
}

#[cfg(unix)]
#[test]
#[ignore = "needs node"]
fn installed_packages_are_borrowed_and_workspace_links_lead_to_the_checkout() {
    let mut project = Project::new();
    project
        .commit("Old", &[("package.json", "{}"), ("packages/cart/index.js", "exports.total = () => 1;\n")]);
    let test = "require('node:test')('totals', () => {\n  require('node:assert').equal(require('@shop/cart').total(), require('two'));\n});\n";
    project.commit(
        "Fix",
        &[("packages/cart/index.js", "exports.total = () => 2;\n"), ("test/cart.test.js", test)],
    );
    project.write("node_modules/two/index.js", "module.exports = 2;\n");
    std::fs::create_dir(project.path.join("node_modules/@shop")).unwrap();
    std::os::unix::fs::symlink("../../packages/cart", project.path.join("node_modules/@shop/cart")).unwrap();

    assert_eq!(last(&project, &[]), ("red-green".into(), 0));
    assert_eq!(project.read("node_modules/two/index.js"), "module.exports = 2;\n");
}

#[test]
#[ignore = "needs node"]
fn a_failure_counts_even_if_it_keeps_node_from_ending() {
    // A failed check skips the line that would let the process end.
    let test = "const { describe, it } = require('node:test');\ndescribe('cart', () => {\n  it('totals', () => {\n    \
        const timer = setInterval(() => {}, 50);\n    require('node:assert').equal(require('../cart').total(), 2);\n    \
        clearInterval(timer);\n  });\n});\n";
    let mut project = Project::new();
    project.commit("Old", &[("package.json", "{}"), ("cart.js", "exports.total = () => 1;\n")]);
    project.commit("Fix", &[("cart.js", "exports.total = () => 2;\n"), ("test/cart.test.js", test)]);
    assert_eq!(last(&project, &["--timeout", "10"]), ("red-green".into(), 0));
}

/// As on Windows, where `sh` comes with git but is not on `PATH`.
#[test]
fn a_command_with_shell_syntax_runs_without_sh_on_the_path() {
    let project = fix_with_test(GOOD_TEST);
    let args = ["verify", "HEAD^..HEAD", "--command", "cd . && exit 0"];
    let mut verify = project.testfirst(&args);
    crate::support::Ran::of(verify.env("PATH", project.outside())).shows(1, &["never-red"]);
}

#[cfg(unix)]
#[test]
fn a_file_name_never_runs_in_any_placeholder_or_quoting() {
    let mut project = fix_with_test(GOOD_TEST);
    let (name, mark) =
        ("tests/$(touch $MARK)/test_';touch $MARK;'\";`touch $MARK`;\".py", project.outside().join("mark"));
    project.commit("More", &[("src/shop/cart.py", "def total():\n    return 3\n"), (name, GOOD_TEST)]);
    let outcome = |command: &str| {
        let mut verify = project.testfirst(&["verify", "HEAD", "--format", "json", "--command", command]);
        outcomes(&Ran::of(verify.env("MARK", &mark)).json()).concat()
    };
    for placeholder in ["{files}", "{folders}", "{class}", "{classes}", "{modules}"] {
        for form in
            ["echo X && true", "echo \"X\" && true", "echo 'X' && true", "sh -c 'echo X'", "echo `echo X`"]
        {
            assert_eq!(outcome(&form.replace('X', placeholder)), "never-red", "{form}");
        }
    }
    for command in ["sh -c \"echo {files}\" && true", "eval echo {class};", "env sh -c 'echo {files}'"] {
        assert_eq!(outcome(command), "inconclusive", "{command}");
    }
    assert_eq!(outcome("test -f \"{files}\" && test -f {files} && test -f './{files}'"), "never-red");
    assert!(!mark.exists());
}

#[test]
fn a_secret_in_the_command_is_neither_stored_nor_shown() {
    let project = fix_with_test(GOOD_TEST);
    let command = "export API_TOKEN=hunter2x; X=opaque9 true {files}; echo $API_TOKEN; grep -q 'return 2' src/shop/cart.py";
    let verify = || project.run(&["verify", "HEAD", "--format", "json", "--command", command]);
    let first = verify();
    assert_eq!(outcomes(&first.json()), ["red-green"]);
    assert!(!format!("{first:?}").contains("hunter2x"), "{first:?}");
    assert_eq!(verify().stdout, first.stdout);
    let files: Vec<_> = std::fs::read_dir(project.path.join(".git/testfirst/replays")).unwrap().collect();
    let stored = std::fs::read_to_string(files[0].as_ref().unwrap().path()).unwrap();
    assert!(!stored.contains("hunter2x") && !stored.contains("opaque9"), "{stored}");
}

#[cfg(unix)]
#[test]
fn the_tests_end_with_a_verify_that_is_killed() {
    use std::io::Read;

    let project = fix_with_test(GOOD_TEST);
    let pipe = project.outside().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let command = format!("(sleep 20; echo survived) > {} & wait", pipe.display());
    let mut verify = project.testfirst(&["verify", "HEAD", "--command", &command]);
    let mut verify = verify.env("TMPDIR", project.outside()).spawn().unwrap();
    let (mut held_by_grandchild, mut said) = (std::fs::File::open(&pipe).unwrap(), String::new());
    verify.kill().unwrap();
    verify.wait().unwrap();
    held_by_grandchild.read_to_string(&mut said).unwrap();
    assert_eq!(said, "");
}
