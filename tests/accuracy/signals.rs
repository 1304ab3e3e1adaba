//! Measures the signals of labelled work, for `fit.py`. `tests/accuracy/README.md` describes both.
//!
//! Usage: signals subjects|behaviour|links|work WEIGHTS CORPUS LABELS...

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use testfirst::audit::{self, Feature, Terms};
use testfirst::code::words;
use testfirst::config::{Globs, Policy, Settings};
use testfirst::history::{Id, Repo};
use testfirst::link::{self, At};
use testfirst::mine::{self, Mined, Options, Span, Step};
use testfirst::model::{self, Alters, Behaviour, Link, Signal, Tested, Wording};

/// A labelled piece of work, with its `commits`, or a labelled change, with its `source_path`.
#[derive(Deserialize)]
struct Label {
    repo: String,
    head: String,
    commit: String,
    #[serde(default)]
    commits: String,
    #[serde(default)]
    source_path: String,
    verdict: String,
    #[serde(default)]
    sure: String,
    #[serde(skip)]
    set: String,
}

impl Label {
    fn ids(&self) -> Vec<Id> {
        self.commits.split(';').chain([&*self.commit]).filter_map(|id| id.parse().ok()).collect()
    }

    /// The changes that it speaks of, and that a test could decide.
    fn changes(&self, steps: &[Step]) -> Vec<At> {
        let ids = self.ids();
        let own = steps.iter().enumerate().filter(|(_, step)| ids.contains(&step.commit.id));
        let files = own.flat_map(|(step, it)| {
            it.facts.sources.iter().enumerate().map(move |(file, it)| (At { step, file }, it))
        });
        let is_meant = |path: &str| self.source_path.is_empty() || path == self.source_path;
        files.filter(|(_, source)| source.is_open() && is_meant(&source.path)).map(|(at, _)| at).collect()
    }

    fn print<S: Signal>(&self, table: &str, signals: &[(S, f32)]) {
        self.print_with(table, signals, &[]);
    }

    fn print_with<S: Signal>(&self, table: &str, signals: &[(S, f32)], words: &[(String, f32)]) {
        let present = signals.iter().filter(|(_, value)| value.abs() >= 0.005);
        let named = present.map(|(it, value)| (it.name().to_owned(), *value));
        let words = spaced(named.chain(words.iter().cloned()));
        let Self { repo, commit, source_path, set, verdict, sure, .. } = self;
        let file = source_path.rsplit('/').next().unwrap_or_default();
        println!("{table}\t{set}\t{repo}\t{}:{file}\t{verdict}\t{sure}\t{words}", &commit[..10]);
    }
}

fn spaced(signals: impl Iterator<Item = (String, f32)>) -> String {
    let pairs = signals.map(|(name, value)| format!("{name}={}", (value * 100.0).round() / 100.0));
    pairs.collect::<Vec<_>>().join(" ")
}

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [stage, weights, corpus, files @ ..] = &args[..] else {
        bail!("see the top of signals.rs for its usage")
    };
    let weights = fs::read_to_string(weights)?;
    model::use_weights(&weights)?;
    // Facts depend on the weights of behaviour, so these stand in the cache's key.
    let tables: toml::Table = toml::from_str(&weights)?;
    let settings = Settings::parse(
        format!("# {:?}", [Behaviour::TABLES[0], model::WORDS].map(|it| tables.get(it))).as_bytes(),
    )?;
    if stage == "subjects" {
        return print_subjects(corpus, files);
    }
    let margin = env::var("MARGIN").map_or(Ok(96), |margin| margin.parse())?;
    for ((name, head), labels) in read_labels(files)? {
        let repo = open(corpus, &name)?;
        let ids: Vec<Id> = labels.iter().flat_map(Label::ids).collect();
        let cache = stage != "behaviour";
        let options =
            Options { pull_refs: false, paths_only: false, cache, is_request: false, progress: &|_, _| {} };
        let mut mined = mine::around(
            &repo,
            &settings,
            repo.resolve(&head)?,
            &ids,
            usize::from(cache) * margin,
            &options,
        )?;
        match stage.as_str() {
            "behaviour" => print_behaviour(&labels, &mined.steps),
            "links" => print_links(&labels, &mined.steps, &settings),
            _ => print_work(&labels, &mut mined, &settings),
        }
    }
    Ok(())
}

fn open(corpus: &str, name: &str) -> Result<Repo> {
    let folder = Path::new(corpus).join(name.replace('/', "+"));
    let repo = Repo::open(&Some(folder.join("repo")).filter(|it| it.is_dir()).unwrap_or(folder));
    repo.with_context(|| format!("clone {name} into {corpus}"))
}

/// The words of conventional subjects, whose authors have labelled them with `fix:`, `refactor:` and the like.
fn print_subjects(corpus: &str, files: &[String]) -> Result<()> {
    let heads: BTreeMap<String, String> = read_labels(files)?.into_keys().collect();
    for (name, head) in heads {
        let repo = open(corpus, &name)?;
        for commit in repo.newest(repo.resolve(&head)?, 4000)? {
            let Some((mark, rest)) = commit.subject().split_once(": ") else { continue };
            let verdict = match mark.split(['(', '!']).next() {
                _ if ["deps", "bump", "release"].iter().any(|word| commit.subject().contains(word)) => {
                    continue;
                }
                Some("fix" | "feat") => "untested",
                Some("refactor" | "perf" | "style" | "chore") => "exempt",
                _ => continue,
            };
            let words = spaced(Wording::of_message(rest).spelled());
            println!("subjects\tmarked\t{name}\t{}\t{verdict}\tyes\t{words}", commit.id);
        }
    }
    Ok(())
}

/// By repository and the commit that its history is read from.
fn read_labels(files: &[String]) -> Result<BTreeMap<(String, String), Vec<Label>>> {
    let mut labels: BTreeMap<_, Vec<Label>> = BTreeMap::new();
    for file in files {
        let set = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        for label in csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(file)?.deserialize()
        {
            let label = Label { set: set.to_string(), ..label? };
            labels.entry((label.repo.clone(), label.head.clone())).or_default().push(label);
        }
    }
    Ok(labels)
}

fn print_behaviour(labels: &[Label], steps: &[Step]) {
    for label in labels {
        let (mut changes, edit) =
            (label.changes(steps), |at: &At| &steps[at.step].facts.sources[at.file].edit);
        // The largest changes speak for a sweep.
        changes.sort_by_key(|at| std::cmp::Reverse(edit(at).lines));
        for at in changes.iter().take(3) {
            let mut signals =
                edit(at).about.iter().flat_map(|about| about.signals.clone()).collect::<Vec<_>>();
            signals.retain(|(signal, _)| !Behaviour::OF_WORDS.contains(signal));
            let (step, path) = (&steps[at.step], &steps[at.step].facts.sources[at.file].path);
            let (message, path) = (Wording::of_message(&step.commit.message), words::of_path(path));
            let words: Vec<_> = message.spelled().chain(path.spelled()).collect();
            label.print_with(Behaviour::TABLES[0], &signals, &words);
        }
    }
}

fn print_links(labels: &[Label], steps: &[Step], settings: &Settings) {
    let mut wanted: Vec<At> = labels.iter().flat_map(|label| label.changes(steps)).collect();
    wanted.sort_unstable();
    let mut links = link::measure(steps, settings, |at| wanted.binary_search(&at).is_ok());
    links.sort_by(|one, other| other.0.evidence.total().total_cmp(&one.0.evidence.total()));
    for label in labels {
        let changes = label.changes(steps);
        for order in link::Order::ALL {
            let own = links.iter().filter(|(link, _)| link.order == order && changes.contains(&link.change));
            own.take(5).for_each(|(_, signals)| label.print(Link::TABLES[order as usize], signals));
        }
    }
}

fn print_work(labels: &[Label], mined: &mut Mined, settings: &Settings) {
    let terms = Terms {
        settings,
        span: Span::default(),
        paths: &Globs::default(),
        policy: Policy::default(),
        now: 0,
    };
    let features = audit::judge(mined, terms, None).features;
    for label in labels {
        let feature =
            features.iter().find(|feature| feature.commits.iter().any(|id| id.to_string() == label.commit));
        // A change's label is its feature's too, if the feature has no other change to weigh.
        let speaks_for = |feature: &Feature| {
            let mut weighed = feature.changes.iter().filter(|change| !change.signals.is_empty());
            weighed.next().is_some_and(|change| *change.path == label.source_path) && weighed.next().is_none()
        };
        if label.source_path.is_empty() || feature.is_some_and(speaks_for) {
            let weighing = feature.map(|feature| feature.weighing.clone()).unwrap_or_default();
            label.print(Alters::TABLES[0], &weighing.alters);
            let tested =
                Tested::TABLES.iter().zip(&weighing.tested).filter(|(_, signals)| !signals.is_empty());
            tested.for_each(|(table, signals)| label.print(table, signals));
        }
    }
}
