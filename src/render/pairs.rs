//! Files with their roles, and tests with their sources.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::sheet::Sheet;
use super::text;
use crate::code::Role;
use crate::link::Pair;
use crate::mine::ListedFile;

#[derive(Serialize)]
pub struct PairListing<'a> {
    files: Vec<PairRow<'a>>,
}

#[derive(Serialize)]
struct PairRow<'a> {
    path: &'a str,
    role: Role,
    sources: Vec<&'a str>,
    /// For each source, the rule that weighed most.
    rules: Vec<&'static str>,
    /// For a source, whether some test is about it.
    has_test: Option<bool>,
}

impl<'a> PairListing<'a> {
    pub fn new(files: &'a [ListedFile], pairs: &[Vec<Pair>]) -> Self {
        let mut tested: Vec<bool> = files.iter().map(|file| file.summary.has_inline_tests).collect();
        pairs.iter().flatten().for_each(|pair| tested[pair.source] = true);
        let row = |((file, pairs), has_test): ((&'a ListedFile, &Vec<Pair>), bool)| PairRow {
            path: &file.path,
            role: file.role,
            sources: pairs.iter().map(|pair| files[pair.source].path.as_str()).collect(),
            rules: pairs.iter().map(|pair| pair.reason.name()).collect(),
            has_test: (file.role == Role::Source && file.summary.logic_lines != Some(0)).then_some(has_test),
        };
        Self { files: files.iter().zip(pairs).zip(tested).map(row).collect() }
    }

    pub fn sheet(&self) -> Sheet {
        let mut sheet = Sheet::new(["path", "role", "sources", "rules", "has_test"]);
        for row in &self.files {
            let has_test = row.has_test.map(|has| has.to_string()).unwrap_or_default();
            sheet.row([
                row.path.into(),
                row.role.name().into(),
                row.sources.join(";").into(),
                row.rules.join(";").into(),
                has_test.into(),
            ]);
        }
        sheet
    }

    pub fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut counts: BTreeMap<Role, usize> = BTreeMap::new();
        self.files.iter().for_each(|row| *counts.entry(row.role).or_default() += 1);
        let counts: Vec<String> =
            counts.iter().map(|(role, count)| format!("{count} {}", role.name())).collect();
        writeln!(
            out,
            "{}: {}. --format csv lists every file's role.",
            text::count(self.files.len(), "file"),
            counts.join(", ")
        )?;
        let mut sheet = Sheet::new(["Test", "Source", "Rule"]).unbroken(&[2]);
        for row in self.files.iter().filter(|row| row.role == Role::Test) {
            if row.sources.is_empty() {
                sheet.row([row.path.into(), "(no one file)".into(), "".into()]);
            }
            row.sources
                .iter()
                .zip(&row.rules)
                .for_each(|(source, rule)| sheet.row([row.path.into(), (*source).into(), (*rule).into()]));
        }
        if !sheet.rows.is_empty() {
            sheet.write_table(out)?;
        }
        let untested: Vec<&PairRow> = self.files.iter().filter(|row| row.has_test == Some(false)).collect();
        if !untested.is_empty() {
            writeln!(out, "{} with no test of its own:", text::count(untested.len(), "source file"))?;
        }
        untested.iter().try_for_each(|row| writeln!(out, "  {}", text::plain(row.path)))
    }
}
