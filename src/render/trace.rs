//! The requirement matrix, as rows and as a sentence.

use std::io::Write;

use anyhow::Result;

use super::sheet::{Cell, Sheet, Tone};
use super::text::{count, markdown, plain};
use crate::trace::{Matrix, Requirement, RequirementState, TracedTest};

pub fn write_table(matrix: &Matrix, out: &mut dyn Write) -> Result<()> {
    matrix_sheet(matrix).write_table(out)?;
    gaps(matrix).try_for_each(|gap| writeln!(out, "{}", plain(&gap)))?;
    Ok(writeln!(out, "{}", matrix_conclusion(matrix))?)
}

pub fn write_markdown(matrix: &Matrix, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{}\n", matrix_conclusion(matrix))?;
    matrix_sheet(matrix).write_markdown(out)?;
    gaps(matrix).try_for_each(|gap| write!(out, "\n- {}", markdown(&gap)))?;
    Ok(writeln!(out)?)
}

fn gaps(matrix: &Matrix) -> impl Iterator<Item = String> {
    matrix.gaps().map(|gap| format!("{}:{}: {}", gap.path, gap.line, gap.message))
}

/// A row for each test of each requirement, and one for a requirement that has none.
fn pairs(matrix: &Matrix) -> impl Iterator<Item = (&Requirement, Option<&TracedTest>)> {
    matrix.rows().flat_map(|requirement| {
        let tests = requirement.tests.iter().map(Some).chain(requirement.tests.is_empty().then_some(None));
        tests.map(move |test| (requirement, test))
    })
}

/// For reading: a requirement is written out once.
pub fn matrix_sheet(matrix: &Matrix) -> Sheet {
    let mut sheet = Sheet::new(["requirement", "status", "test", "where"]);
    for (requirement, test) in pairs(matrix) {
        let is_first = test.is_none_or(|test| std::ptr::eq(test, &requirement.tests[0]));
        let tone = match requirement.status {
            RequirementState::Tested => Tone::Good,
            status if status.is_excused() => Tone::Quiet,
            _ => Tone::Bad,
        };
        let stated = [
            format!("{} {}", requirement.id, requirement.text).trim_end().into(),
            Cell::toned(requirement.status.name(), tone),
        ];
        let (name, place) = match test {
            Some(test) => (test.label(), format!("{}:{}", test.path, test.line)),
            None => (String::new(), format!("{}:{}", requirement.path, requirement.line)),
        };
        sheet.row(
            if is_first { stated } else { Default::default() }.into_iter().chain([name.into(), place.into()]),
        );
    }
    sheet
}

/// For a spreadsheet: every row is complete.
pub fn matrix_rows(matrix: &Matrix) -> Sheet {
    let mut sheet = Sheet::new(["id", "status", "text", "test", "path", "line", "skipped"]);
    for (requirement, test) in pairs(matrix) {
        let stated = [&requirement.id, requirement.status.name(), &requirement.text].map(Cell::from);
        let tested = test.map(|test| {
            [
                Cell::from(&test.name),
                Cell::from(&test.path),
                Cell::number(test.line),
                test.skipped.to_string().into(),
            ]
        });
        sheet.row(stated.into_iter().chain(tested.unwrap_or_default()));
    }
    sheet
}

pub fn matrix_conclusion(matrix: &Matrix) -> String {
    let with = |status| matrix.requirements.iter().filter(|requirement| requirement.status == status).count();
    let due = matrix.requirements.iter().filter(|requirement| !requirement.status.is_excused());
    let mut parts = vec![format!(
        "{} of {} with a running test",
        with(RequirementState::Tested),
        count(due.clone().count(), "requirement")
    )];
    for status in [RequirementState::Planned, RequirementState::Withdrawn]
        .into_iter()
        .filter(|status| with(*status) > 0)
    {
        parts.push(format!("{} {}", with(status), status.name()));
    }
    let (unknown, missing) = (matrix.unknown.len(), due.map(|it| it.missing_tests.len()).sum());
    parts.extend((unknown > 0).then(|| format!("tests name {} that no document has", count(unknown, "id"))));
    parts.extend((missing > 0).then(|| format!("{} cannot be found", count(missing, "listed test"))));
    parts.join("; ") + "."
}
