//! Every language preset, tried on its row of `languages.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{DAY, Project, change};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    source_path: String,
    source: String,
    body: String,
    stubs: Vec<String>,
    comment: String,
    imports: Vec<String>,
    #[serde(default)]
    look_alikes: Vec<String>,
    test_path: String,
    test: String,
}

impl Row {
    fn source(&self, import: &str, body: &str) -> String {
        self.source.replace("$IMPORT\n", import).replace("$BODY\n", body)
    }

    fn commit_source(&self, project: &mut Project, import: &str, body: &str) -> String {
        project.commit("Work on the source", &[(&self.source_path, &self.source(import, body))])
    }

    fn commit_code(&self, project: &mut Project) -> String {
        self.commit_source(project, "", &self.body)
    }

    fn commit_test(&self, project: &mut Project) {
        project.commit("Work on the test", &[(&self.test_path, &self.test)]);
    }

    /// The verdict, exemption and test of each commit's change to the source.
    fn judged(&self, project: &Project, commits: &[String]) -> Value {
        let audit = project.json(&["audit", "--all"]);
        let changes = commits.iter().map(|commit| change(&audit, commit, &self.source_path));
        changes.map(|it| json!([it["verdict"], it["exemption"], it["test_path"]])).collect()
    }

    fn tested(&self, verdict: &str) -> Value {
        json!([verdict, null, self.test_path])
    }
}

fn exempt(reason: &str) -> Value {
    json!(["exempt", reason, null])
}

fn untested() -> Value {
    json!(["untested", null, null])
}

fn rows() -> BTreeMap<String, Row> {
    toml::from_str(include_str!("languages.toml")).unwrap()
}

/// Plays `story`, which gives the actual and the wanted answer, and names every language that differs.
#[track_caller]
fn in_every_language(story: impl Fn(&Row, &mut Project) -> (Value, Value)) {
    let fault = |(name, row): (String, Row)| {
        let (actual, wanted) = story(&row, &mut Project::new());
        (actual != wanted).then(|| format!("{name}: {actual} instead of {wanted}\n"))
    };
    let faults: String = rows().into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn every_preset_has_a_row() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/config/languages");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut presets: Vec<_> = files.map(|file| file.file_stem().unwrap().display().to_string()).collect();
    presets.sort();
    assert_eq!(rows().into_keys().collect::<Vec<_>>(), presets, "rows of languages.toml, and presets");
}

#[test]
fn the_usual_layout_gives_roles_and_a_pair() {
    in_every_language(|row, project| {
        row.commit_test(project);
        row.commit_code(project);
        let listing = project.json(&["pairs"]);
        let described = |path: &str| {
            let file = listing["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
            file.map(|file| json!([file["role"], file["sources"]]))
        };
        let actual = json!([described(&row.source_path), described(&row.test_path)]);
        (actual, json!([["source", []], ["test", [row.source_path]]]))
    });
}

#[test]
fn red_then_green_is_test_first() {
    in_every_language(|row, project| {
        row.commit_test(project);
        let green = row.commit_code(project);
        (row.judged(project, &[green]), json!([row.tested("test-first")]))
    });
}

#[test]
fn code_then_test_is_test_after() {
    in_every_language(|row, project| {
        let code = row.commit_code(project);
        row.commit_test(project);
        (row.judged(project, &[code]), json!([row.tested("test-after")]))
    });
}

#[test]
fn a_comment_is_exempt_and_a_new_rate_is_not() {
    in_every_language(|row, project| {
        row.commit_code(project);
        project.wait(10 * DAY);
        let commented = format!("{}\n{}", row.comment, row.body);
        let edits = [
            row.commit_source(project, "", &commented),
            row.commit_source(project, "", &commented.replace("/ 10", "/ 20")),
        ];
        (row.judged(project, &edits), json!([exempt("comments"), untested()]))
    });
}

#[test]
fn an_import_is_exempt_and_its_look_alikes_are_not() {
    in_every_language(|row, project| {
        row.commit_code(project);
        let (mut imports, mut body) = (String::new(), row.body.clone());
        let (mut edits, mut wanted) = (Vec::new(), Vec::new());
        for import in &row.imports {
            imports += &format!("{import}\n");
            edits.push(row.commit_source(project, &imports, &body));
            wanted.push(exempt("imports"));
        }
        for statement in &row.look_alikes {
            body = format!("{statement}\n{body}");
            edits.push(row.commit_source(project, &imports, &body));
            wanted.push(untested());
        }
        (row.judged(project, &edits), wanted.into())
    });
}

#[test]
fn a_stub_that_comes_with_the_red_is_exempt() {
    in_every_language(|row, project| {
        let start = project.git(&["rev-parse", "HEAD"]);
        let cycle = |stub: &String| {
            project.git(&["reset", "--hard", &start]);
            project.write(&row.test_path, &row.test);
            let red = row.commit_source(project, "", &format!("{stub}\n"));
            let green = row.commit_code(project);
            row.judged(project, &[red, green])
        };
        let wanted = json!([exempt("stub"), row.tested("test-first")]);
        (row.stubs.iter().map(cycle).collect(), vec![wanted; row.stubs.len()].into())
    });
}
