//! The judging of small histories that exist only in memory.

mod changes;
mod cycles;
mod grouping;
mod plain_links;
mod policy;
mod work;

use super::{Feature, Terms, judge};
use crate::code::Classifier;
use crate::config::{Globs, Policy, Settings};
use crate::mine::imagined::History;
use crate::mine::{Mined, Span};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// The day on which the histories are judged.
const TODAY: i64 = 60 * DAY;

const FEE: &str = "inn/fee.py";
const FEE_TEST: &str = "tests/test_fee.py";
const SOURCE: &str = "def fee(hours):\n    return hours * 2\n";
const TEST: &str = "from inn.fee import *\n\n\ndef test_fee():\n    assert fee(1) == 2\n";
const COMMENTED: (&str, &str) = (FEE, "def fee(hours):\n    # Two an hour.\n    return hours * 2\n");
const CAPPED: (&str, &str) =
    (FEE, "def fee(hours):\n    if hours > 8:\n        return 16\n    return hours * 2\n");
const CAP_TEST: (&str, &str) = (
    FEE_TEST,
    "from inn.fee import *\n\n\ndef test_fee():\n    assert fee(1) == 2\n\n\ndef test_cap():\n    assert fee(9) == 16\n",
);
const ROOM: (&str, &str) = (
    "inn/room.py",
    "def vacant_rooms(floor):\n    if floor.closed:\n        return []\n    return [room for room in floor.rooms if not room.guest]\n",
);
const ROOM_TEST: (&str, &str) = (
    "tests/test_room.py",
    "from inn.room import vacant_rooms\n\n\ndef test_closed_floor(closed):\n    assert vacant_rooms(closed) == []\n",
);

/// Hands `look` a history that begins on day 0 with a tested `fee`, and goes on as `story` has it.
fn with_history<T>(story: impl FnOnce(&mut History), look: impl FnOnce(Mined, Terms) -> T) -> T {
    let settings = Settings::parse(b"").unwrap();
    let classifier = Classifier::new(&settings);
    let mut history = History::new(&classifier);
    history.commit(0, "Add fees", &[(FEE, SOURCE), (FEE_TEST, TEST)]);
    story(&mut history);
    let (paths, span) = (&Globs::default(), Span { start: Some(1), end: None });
    look(history.mined(), Terms { settings: &settings, span, paths, policy: Policy::default(), now: TODAY })
}

/// The features that `story` adds.
fn features(story: impl FnOnce(&mut History)) -> Vec<Feature> {
    with_history(story, |mut mined, terms| judge(&mut mined, terms, None).features)
}

#[track_caller]
fn feature(story: impl FnOnce(&mut History)) -> Feature {
    let mut features = features(story);
    assert_eq!(features.len(), 1, "{features:#?}");
    features.remove(0)
}
