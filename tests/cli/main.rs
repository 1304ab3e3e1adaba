//! Every test of the real binary, linked once.

mod accuracy;
mod action;
mod architecture;
mod cache;
mod check;
mod configuration;
mod corrections;
mod coverage;
mod each;
mod exemptions;
mod features;
mod files;
mod forks;
mod gates;
mod groups;
mod guard;
mod headline;
mod help;
mod hooks;
mod init;
mod judging;
mod languages;
mod limits;
mod manual;
mod order;
mod output;
mod page;
mod pairs;
mod proof;
mod properties;
mod query;
mod report;
mod requests;
mod rework;
mod roles;
mod shapes;
mod sql;
mod stored;
mod support;
mod syntax;
mod trace;
mod trend;
mod unjudged;
mod verify;
mod windows;

#[test]
fn no_test_file_is_left_out() {
    let listed = include_str!("main.rs");
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(name == "main" || listed.contains(&format!("mod {name};")), "{name} is not in main.rs");
    }
}
