//! In each language, a test calls `quote`, which calls `bill`, which calls `nightly`. Nothing calls `wash`.

use super::{Answer, Budget, Project, Reach};
use crate::code::{Bag, Classifier, FileName, words};
use crate::config::Settings;
use crate::history::Linguist;

/// The test, then `quote`, `bill`, `nightly` and `wash`.
type Files = [(&'static str, &'static str); 5];

const PYTHON: Files = [
    ("tests/test_summer.py", "from inn.api import quote\n"),
    ("inn/api.py", "from . import service\n\ndef quote(a):\n    return service.bill(a)\n"),
    ("inn/service.py", "from inn.rates import nightly\n\ndef bill(a):\n    return nightly(a)\n"),
    ("inn/rates.py", "def nightly(a):\n    return 30\n\ndef weekly(a):\n    return 200\n"),
    ("inn/laundry.py", "def wash(a):\n    return 3\n"),
];
const TYPESCRIPT: Files = [
    ("test/summer.test.ts", "import { quote } from '../src/api';\n"),
    (
        "src/api/index.ts",
        "import {\n  bill,\n} from '../service.js';\n\nexport const quote = (a) => bill(a);\n",
    ),
    (
        "src/service.ts",
        "import { nightly } from './rates';\n\nexport function bill(a) {\n  return nightly(a);\n}\n",
    ),
    ("src/rates.ts", "export function nightly(a) {\n  return 30;\n}\n"),
    ("src/laundry.ts", "export function wash(a) {\n  return 3;\n}\n"),
];
const GO: Files = [
    ("api/summer_test.go", "package api\n"),
    (
        "api/api.go",
        "package api\n\nimport (\n\t\"inn/service\"\n)\n\nfunc Quote() int {\n\treturn service.Bill()\n}\n",
    ),
    (
        "service/service.go",
        "package service\n\nimport \"inn/rates\"\n\nfunc Bill() int {\n\treturn rates.Nightly()\n}\n",
    ),
    ("rates/rates.go", "package rates\n\nfunc Nightly() int {\n\treturn 30\n}\n"),
    ("laundry/laundry.go", "package laundry\n\nfunc Wash() int {\n\treturn 3\n}\n"),
];
const JAVA: Files = [
    ("src/test/java/SummerTest.java", "class SummerTest {\n  Api api;\n}\n"),
    (
        "src/main/java/Api.java",
        "class Api {\n  Service service;\n  int quote() {\n    return service.bill();\n  }\n}\n",
    ),
    ("src/main/java/Service.java", "class Service {\n  int bill() {\n    return Rates.nightly();\n  }\n}\n"),
    ("src/main/java/Rates.java", "class Rates {\n  static int nightly() {\n    return 30;\n  }\n}\n"),
    ("src/main/java/Laundry.java", "class Laundry {\n  int wash() {\n    return 3;\n  }\n}\n"),
];

/// What a case that uses `names` has to do with the function `wanted` of the file at `place`.
fn answer(files: Files, names: &[&str], budget: Budget, place: usize, wanted: &str) -> Answer {
    answer_of(|project, names| project.reach(files[0].0, &names, budget), files, names, place, wanted)
}

fn answer_of(
    search: impl Fn(&Project, Bag) -> Reach,
    files: Files,
    names: &[&str],
    place: usize,
    wanted: &str,
) -> Answer {
    let settings = Settings::parse(b"").unwrap();
    let classifier = Classifier::new(&settings);
    let read =
        move |path: &str, _| files.iter().find(|file| file.0 == path).map(|file| Vec::from(file.1).into());
    let mut project = Project::new(&classifier, Box::new(read));
    files.iter().for_each(|(path, _)| project.insert(path, None, Linguist::default()));
    let key = |name: &str| words::name_key(name.as_bytes());
    let reach = search(&project, names.iter().copied().map(key).collect());
    reach.to(&FileName::new(files[place].0, classifier.language(files[place].0), false), [key(wanted)])
}

const AMPLE: Budget = Budget::files(10);

#[test]
fn calls_are_followed_through_imports_packages_and_class_names() {
    for files in [PYTHON, TYPESCRIPT, GO, JAVA] {
        assert_eq!(answer(files, &["quote"], AMPLE, 3, "nightly"), Answer::Reaches, "{}", files[0].0);
        assert_eq!(answer(files, &["quote"], AMPLE, 4, "wash"), Answer::CannotReach, "{}", files[0].0);
    }
}

#[test]
fn an_uncalled_function_of_a_reached_file_is_not_reached() {
    assert_eq!(answer(PYTHON, &["quote"], AMPLE, 3, "weekly"), Answer::Unresolved);
}

#[test]
fn a_search_that_is_cut_short_rules_nothing_out() {
    assert_eq!(answer(PYTHON, &["quote"], Budget::files(2), 4, "wash"), Answer::Unresolved);
    assert_eq!(answer(PYTHON, &["quote"], Budget { files: 10, bytes: 100 }, 4, "wash"), Answer::Unresolved);
}

#[test]
fn a_test_that_drives_the_program_from_outside_may_reach_anything() {
    assert_eq!(answer(PYTHON, &["quote", "client"], AMPLE, 4, "wash"), Answer::Unresolved);
    assert_eq!(answer(PYTHON, &["checkout"], AMPLE, 4, "wash"), Answer::Unresolved);
}

#[test]
fn the_calls_of_a_test_leave_out_what_is_merely_declared_on_the_way() {
    let api = "from inn.rates import nightly as rate, weekly\n\nPLANS = {\n    'week': weekly,\n}\n\n\
               def quote(a):\n    return rate(a)\n\ndef plan(a):\n    return PLANS[a]()\n\n\
               class Stay:\n    def __len__(self):\n        return weekly(1)\n";
    let files = [
        ("tests/test_summer.py", "import inn\n"),
        ("inn/__init__.py", "from .api import quote, plan, Stay\n"),
        ("inn/api.py", api),
        PYTHON[3],
        PYTHON[4],
    ];
    for (call, reached) in [("quote", [true, false]), ("plan", [false, true]), ("Stay", [false, true])] {
        let reaches = |wanted| {
            let search = |project: &Project, names| project.calls(files[0].0, &names, AMPLE);
            answer_of(search, files, &["inn", call], 3, wanted) == Answer::Reaches
        };
        assert_eq!(["nightly", "weekly"].map(reaches), reached, "{call}");
    }
}
