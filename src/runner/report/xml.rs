//! JUnit XML, and the TRX files of `dotnet test`.

use anyhow::Result;
use junit_parser::{TestStatus, TestSuite};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::runner::{Case, Status};

pub fn junit(xml: &str) -> Result<Vec<Case>> {
    // Node.js puts tests that are in no group directly under the root, where they would be lost.
    let xml = xml.replace("<testsuites>", "<testsuites><testsuite>");
    let xml = match xml.contains("<testsuites><testsuite>") {
        true => xml.replace("</testsuites>", "</testsuite></testsuites>"),
        false => xml,
    };
    Ok(junit_parser::from_reader(xml.as_bytes())?.suites.iter().flat_map(suite_cases).collect())
}

fn suite_cases(suite: &TestSuite) -> Vec<Case> {
    let own = suite.cases.iter().map(|case| {
        let (status, kind, message, trace) = match &case.status {
            TestStatus::Success => (Status::Passed, "", "", ""),
            TestStatus::Skipped(_) => (Status::Skipped, "", "", ""),
            TestStatus::Failure(it) => (Status::Failed, &*it.failure_type, &*it.message, &*it.text),
            TestStatus::Error(it) => (Status::Failed, &*it.error_type, &*it.message, &*it.text),
        };
        let scope = [Some(&*suite.name), case.classname.as_deref(), case.file.as_deref()]
            .map(Option::unwrap_or_default)
            .join(" ");
        let message = format!("{message}\n{kind}\n{trace}");
        Case::new(scope.trim(), &case.original_name, status, message.trim())
    });
    own.chain(suite.suites.iter().flat_map(suite_cases)).collect()
}

pub fn trx(xml: &str) -> Result<Vec<Case>> {
    let mut reader = Reader::from_str(xml);
    let mut cases: Vec<Case> = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == "UnitTestResult" => {
                cases.push(trx_case(&tag)?);
            }
            Event::Start(tag) if tag.name().as_ref() == "Message" => {
                let text = reader.read_text(tag.name())?;
                if let Some(case) = cases.last_mut() {
                    case.message = quick_xml::escape::unescape(&text)?.into_owned();
                }
            }
            Event::Eof => return Ok(cases),
            _ => {}
        }
    }
}

fn trx_case(tag: &BytesStart) -> Result<Case> {
    let attribute = |name: &str| -> Result<String> {
        let value = tag.try_get_attribute(name)?.map(|it| it.normalized_value(XmlVersion::Implicit1_0));
        Ok(value.transpose()?.unwrap_or_default().into_owned())
    };
    let status = match attribute("outcome")?.as_str() {
        "Passed" => Status::Passed,
        "Failed" | "Error" | "Timeout" | "Aborted" => Status::Failed,
        _ => Status::Skipped,
    };
    Ok(Case::dotted(&attribute("testName")?, status, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(cases: &[Case]) -> Vec<(&str, Status)> {
        cases.iter().map(|case| (case.name.as_str(), case.status)).collect()
    }

    #[test]
    fn junit_cases_are_found_under_any_root() {
        let cases = r#"<testcase name="a"/><testcase name="b"><error message="boom"/></testcase>
            <testcase name="c"><skipped/></testcase>"#;
        let wanted = [("a", Status::Passed), ("b", Status::Failed), ("c", Status::Skipped)];
        for xml in [
            format!("<testsuite>{cases}</testsuite>"),
            format!("<testsuites>{cases}</testsuites>"),
            format!("<testsuites name=\"all\"><testsuite>{cases}</testsuite></testsuites>"),
        ] {
            assert_eq!(summary(&junit(&xml).unwrap()), wanted, "{xml}");
        }
    }

    #[test]
    fn trx_names_lose_their_class_and_keep_their_parameters() {
        let xml = r#"<TestRun><Results>
            <UnitTestResult testName="Shop.CartTests.Adds(price: 1.5)" outcome="Passed"/>
            <UnitTestResult testName="Shop.CartTests.Totals" outcome="Failed">
              <Output><ErrorInfo><Message>1 &lt; 2</Message></ErrorInfo></Output>
            </UnitTestResult></Results></TestRun>"#;
        let cases = trx(xml).unwrap();
        assert_eq!(summary(&cases), [("Adds(price: 1.5)", Status::Passed), ("Totals", Status::Failed)]);
        assert_eq!(cases[1].message, "1 < 2");
    }
}
