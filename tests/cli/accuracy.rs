//! A floor under the verdicts, from the signals of labelled work that `tests/accuracy/fit.py` measured.

use std::collections::BTreeMap;

use testfirst::audit::{Verdict, Weighing, confidence};
use testfirst::model::{
    self, Alters, Behaviour, Closeness, Clue, Link, SecondSubject, Signal, Subject, Tested,
};

struct Row<'a> {
    table: &'a str,
    /// The set of labels, the repository and the commit.
    key: [&'a str; 3],
    label: Verdict,
    signals: &'a str,
}

/// Those whose labeller was sure.
fn rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    text.lines().filter_map(|line| {
        let [table, set, repo, commit, label, sure, signals] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        (sure == "yes").then(|| Row {
            table,
            key: [set, repo, commit],
            // Some labels say only that behaviour changes.
            label: label.replace("alters", "untested").parse().unwrap(),
            signals,
        })
    })
}

fn named<S: Signal>(name: &str) -> S {
    *S::ALL
        .iter()
        .find(|signal| signal.name() == name)
        .unwrap_or_else(|| panic!("measure the signals again: {name} is gone"))
}

impl Row<'_> {
    fn measured<S: Signal>(&self) -> Vec<(S, f32)> {
        let pairs = self.signals.split(' ').filter_map(|pair| pair.split_once('='));
        let signals = pairs.filter(|(name, _)| name.starts_with(char::is_uppercase));
        signals.map(|(name, value)| (named(name), value.parse().unwrap())).collect()
    }
}

fn percent(cases: impl Iterator<Item = bool>) -> usize {
    let cases: Vec<bool> = cases.collect();
    100 * cases.iter().filter(|holds| **holds).count() / cases.len()
}

#[test]
fn labelled_work_gets_its_verdict() {
    let mut work: BTreeMap<[&str; 3], (Verdict, Weighing)> = BTreeMap::new();
    for row in rows(include_str!("../accuracy/signals/work.tsv")).filter(|row| row.key[0] == "by-lot") {
        let (_, weighing) = work.entry(row.key).or_insert((row.label, Weighing::default()));
        match Tested::TABLES.iter().position(|table| *table == row.table) {
            Some(order) => weighing.tested[order] = row.measured(),
            None => weighing.alters = row.measured(),
        }
    }
    let given = |weighing: &Weighing| {
        if weighing.alters.is_empty() { (Verdict::Exempt, 1.0) } else { weighing.verdict() }
    };
    let judged: Vec<_> = work.values().map(|(label, weighing)| (*label, given(weighing))).collect();
    let accuses = |verdict| matches!(verdict, Verdict::TestAfter | Verdict::Untested);
    let is_firm = |(verdict, chance): (Verdict, f32)| accuses(verdict) && !confidence(chance).1;
    assert!(percent(judged.iter().map(|(label, (verdict, _))| label == verdict)) >= 91);
    assert!(percent(judged.iter().filter(|it| is_firm(it.1)).map(|it| accuses(it.0))) >= 92);
    assert!(percent(judged.iter().filter(|it| accuses(it.0)).map(|it| is_firm(it.1))) >= 70);
}

#[test]
fn labelled_diffs_show_whether_behaviour_changes_without_their_wording() {
    let mut work: BTreeMap<[&str; 3], (Verdict, bool)> = BTreeMap::new();
    for row in rows(include_str!("../accuracy/signals/behaviour.tsv")) {
        work.entry(row.key).or_insert((row.label, false)).1 |=
            model::odds::<Behaviour>(0, &row.measured()) > 0.0;
    }
    assert!(percent(work.values().map(|(label, alters)| *alters != (*label == Verdict::Exempt))) >= 86);
}

#[test]
fn the_weights_name_only_signals_that_exist() {
    fn check<S: Signal>(weights: &mut toml::Table) {
        for table in S::TABLES {
            let table = weights.remove(*table).unwrap_or_else(|| panic!("no [{table}]"));
            table
                .as_table()
                .unwrap()
                .keys()
                .filter(|name| *name != "base")
                .for_each(|name| _ = named::<S>(name));
        }
    }
    let mut weights: toml::Table = toml::from_str(include_str!("../../src/model/weights.toml")).unwrap();
    let checks = [check::<Behaviour>, check::<Clue>, check::<Link>, check::<Alters>, check::<Tested>];
    checks
        .into_iter()
        .chain([check::<Closeness>, check::<Subject>, check::<SecondSubject>])
        .for_each(|check| check(&mut weights));
    assert_eq!(weights.keys().collect::<Vec<_>>(), [model::WORDS]);
}
