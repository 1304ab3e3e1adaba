use crate::support::{Project, Ran};

fn pairs_with(settings: &str) -> Ran {
    let mut project = Project::new();
    project.add_code("cart");
    project.write("testfirst.toml", settings);
    project.run(&["pairs", "--format", "json"])
}

#[test]
fn a_mistake_is_reported_with_its_line_and_the_fix() {
    pairs_with("\npolcy = 'test-first'\n").refuses(&["testfirst.toml", "line 2", "did you mean `policy`"]);
    pairs_with("policy = 'strict'\n").refuses(&["line 1", "same-commit", "test-first"]);
    pairs_with("\n\nticket = '('\n").refuses(&["line 3", "regular expression"]);
    pairs_with("timezone = 'Mars'\n").refuses(&["line 1", "Europe/Berlin"]);
    pairs_with("ignore = ['a[']\n").refuses(&["line 1", "a["]);
    pairs_with("disable = ['pyton']\n").refuses(&["line 1", "python"]);
    pairs_with("[[pair]]\nsource = 'a/{nam}.x'\ntest = []\n").refuses(&["line 2", "{name}"]);
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let clean = pairs_with("policy = 'test-first'\n[roles]\nsupport = ['src/**']\n");
    clean.shows(0, &["support"]);
    let saved = "\u{feff}Policy = 'Test-First'\r\n\r\n[Roles]\r\nSupport = './src/'\r\n";
    assert_eq!(pairs_with(saved).stdout, clean.stdout);
}

#[test]
fn an_oversized_pattern_is_refused() {
    pairs_with(&format!("ignore = ['{}']\n", "a".repeat(5000))).refuses(&["1000 bytes"]);
}
