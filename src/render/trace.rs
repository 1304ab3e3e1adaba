//! The requirement matrix and the coverage floors, as rows and as sentences.

use super::sheet::{Cell, Sheet, Tone};
use super::text::count;
use crate::coverage::Area;
use crate::trace::{Matrix, Requirement, Standing, Test};

/// A row for each test of each requirement, and one for a requirement that has none.
fn pairs(matrix: &Matrix) -> impl Iterator<Item = (&Requirement, Option<&Test>)> {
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
        let tone = if requirement.status == Standing::Tested { Tone::Good } else { Tone::Bad };
        let stated = [
            format!("{} {}", requirement.id, requirement.text).trim_end().into(),
            Cell::toned(requirement.status.name(), tone),
        ];
        let (name, place) = match test {
            Some(test) => (
                format!("{}{}", test.name, if test.skipped { " (skipped)" } else { "" }),
                format!("{}:{}", test.path, test.line),
            ),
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
    let tested =
        matrix.requirements.iter().filter(|requirement| requirement.status == Standing::Tested).count();
    let headline =
        format!("{tested} of {} with a running test", count(matrix.requirements.len(), "requirement"));
    match matrix.unknown.len() {
        0 => format!("{headline}."),
        unknown => format!("{headline}; tests name {} that no document has.", count(unknown, "id")),
    }
}

/// What is wrong with a requirement, and what to do.
pub fn gap(requirement: &Requirement) -> String {
    let id = &requirement.id;
    match requirement.status {
        Standing::Unknown => format!(
            "{} names {id}, which no document has; correct the id, or write the requirement down",
            requirement.tests[0].name
        ),
        Standing::Skipped => format!("every test of {id} is skipped; let one run"),
        Standing::Untested | Standing::Tested => {
            format!("no test names {id}; put the id in a test's name or in the comment above it")
        }
    }
}

/// Rounded down, so that a figure under its floor never looks equal to it.
fn percent(area: &Area) -> String {
    format!("{:.1}%", (area.percent * 10.0 + 1e-9).floor() / 10.0)
}

pub fn floors_sheet(areas: &[Area]) -> Sheet {
    let mut sheet = Sheet::new([
        "area",
        "coverage",
        "floor",
        "status",
        "lines run",
        "lines",
        "files",
        "not in the reports",
    ]);
    for area in areas {
        let status =
            if area.passed { Cell::toned("met", Tone::Good) } else { Cell::toned("below", Tone::Bad) };
        let figures = [area.covered, area.lines, area.files, area.unreported.len()].map(Cell::number);
        sheet.row(
            [Cell::from(&area.name), percent(area).into(), format!("{}%", area.min).into(), status]
                .into_iter()
                .chain(figures),
        );
    }
    sheet
}

/// How far an area is under its floor, and where most is to be gained.
pub fn shortfall(area: &Area) -> String {
    let needed = (area.min * area.lines as f64 / 100.0 - 1e-9).ceil() as usize - area.covered;
    let (name, worst) = (&area.name, &area.least_covered);
    format!(
        "{name} is {} covered, under its floor of {}%; run {} more, starting in {worst}",
        percent(area),
        area.min,
        count(needed, "line")
    )
}
