#!/usr/bin/env python3
"""Refit src/model/weights.toml, and print how well it does on repositories left out. See README.md here.

With CORPUS set, the signals are first measured again from the clones. Without it, the committed rows are used.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import tomllib
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

HERE = Path(__file__).resolve().parent
WEIGHTS = HERE.parents[1] / "src/model/weights.toml"
MARKED = HERE / "signals/marked-subjects.tsv"
FOLDS = 5
FIRM = 0.7
VERDICTS = ["exempt", "test-first", "same-commit", "test-after", "untested"]
EXEMPT, FIRST, SAME, AFTER, UNTESTED = VERDICTS
# For each stage, its tables. For each table, the labels that say yes and those that say no.
ALTERS = ({FIRST, SAME, AFTER, UNTESTED, "alters"}, {EXEMPT})
STAGES = {
    "behaviour": {"behaviour": ALTERS},
    "links": {
        "test_before": ({FIRST}, {SAME, AFTER, UNTESTED, EXEMPT}),
        "test_beside": ({SAME}, {AFTER, UNTESTED, EXEMPT}),
        "test_after": ({AFTER}, {UNTESTED, EXEMPT}),
    },
    "work": {
        "work_alters": ALTERS,
        "work_before": ({FIRST}, {SAME, AFTER, UNTESTED}),
        "work_beside": ({SAME}, {AFTER, UNTESTED}),
        "work_after": ({AFTER}, {UNTESTED}),
    },
}
# These labels say only whether behaviour changes, so the later stages leave them out.
BEHAVIOUR_ONLY = "commits.tsv"
# How much a label counts, by whether its labeller was sure. Labels of single changes do not say.
TRUST = {"yes": 1.0, "no": 0.25, "": 0.5}
SHRINKAGE = 1.0
# Signals that overlap can get weights of opposite signs, which `explain` would then give as reasons. These may not.
FOR = """BestLink Share MainLinked PlainLink Plain Strongest Typical Several Linked AddsCases AddsChecks AddsAssertions
    QuotedByTests NewCasesFit TestsEchoSubject OnlyAdds OneTellingEdit LoneEdit ValueChanged FormChanged KeyChanged
    ConstantChanged StatementAdded ExitChanged OperatorChanged ImportRebound Wrapped SaysFix Reaches
    TestsCameFirst"""
AGAINST = """Restructured Renamed ArgumentFollows NameReplaced OnlyHarmlessEdits MarkedChore OutOfReach Doubts NoCall
    CodeCameFirst TestsEarlierCode TestOfOtherWork"""
# A word starts from this share of its weight among conventional subjects, and needs this many of them or of labels.
WORD_SHRINKAGE, WORD_PRIOR, LEAST_MARKED, LEAST_LABELLED = 2.0, 0.45, 40, 8
# Nor may a word owe its weight to fewer repositories than this.
LEAST_REPOSITORIES = 6
# A label says that one of several changes or tests is it. The higher this is, the more only the likeliest counts.
SHARPNESS = 2.0

Floats = NDArray[np.float64]
Weights = dict[str, float]
Key = tuple[str, str, str]


def fold_of(repo: str) -> int:
    return zlib.crc32(repo.encode()) % FOLDS


def is_word(name: str) -> bool:
    """Signals are written with capitals, and words after a mark that says where they stand."""
    return not name[0].isalpha()


@dataclass
class Sample:
    """One label, with the signals of each change or test that could account for it."""

    key: Key
    verdict: str
    sure: str
    candidates: list[Weights] = field(default_factory=list)

    @property
    def fold(self) -> int:
        return fold_of(self.key[1])

    def odds(self, weights: Weights) -> float:
        return weights["base"] + max(sum(weights.get(k, 0) * v for k, v in it.items()) for it in self.candidates)


def read_rows(text: str) -> dict[str, list[Sample]]:
    tables: dict[str, dict[Key, Sample]] = defaultdict(dict)
    for line in text.splitlines():
        table, group, repo, place, verdict, sure, signals = line.split("\t")
        sample = tables[table].setdefault((group, repo, place), Sample((group, repo, place), verdict, sure))
        pairs = (signal.split("=") for signal in signals.split() if signal != "base=1")
        sample.candidates.append({name: float(value) for name, value in pairs})
    return {table: list(samples.values()) for table, samples in tables.items()}


def fit(samples: list[Sample], yes: set[str], prior: Weights, least: int = LEAST_LABELLED) -> Weights:
    """A logistic regression in which each sample's odds are a soft maximum over its candidates."""
    uses = Counter(name for sample in samples for name in sample.candidates[0])
    homes = Counter(name for name, _ in {(name, it.key[1]) for it in samples for name in it.candidates[0]})
    words = {name for sample in samples for it in sample.candidates for name in it if is_word(name)}
    rare = {word for word in words if uses[word] < least or homes[word] < LEAST_REPOSITORIES}
    rare -= prior.keys()
    rows = [
        {"base": 1.0, **{k: v for k, v in it.items() if k not in rare}}
        for sample in samples
        for it in sample.candidates
    ]
    names = {name: at for at, name in enumerate(sorted({name for row in rows for name in row}))}
    cells = [(at, names[name], value) for at, row in enumerate(rows) for name, value in row.items()]
    places = np.array([cell[:2] for cell in cells]).T
    signals = csr_array((np.array([cell[2] for cell in cells]), (places[0], places[1])))
    sizes = np.array([len(sample.candidates) for sample in samples])
    starts = np.cumsum(sizes) - sizes
    wanted = np.array([sample.verdict in yes for sample in samples], dtype=float)
    trust = np.array([TRUST[sample.sure] for sample in samples])
    shrinkage = np.array([0.01 if name == "base" else WORD_SHRINKAGE if is_word(name) else SHRINKAGE for name in names])
    start = np.array([prior.get(name, 0.0) for name in names])

    def loss(weights: Floats) -> tuple[float, Floats]:
        each = np.asarray(signals @ weights)
        odds = np.logaddexp.reduceat(SHARPNESS * each, starts) / SHARPNESS
        shares = np.exp(SHARPNESS * (each - np.repeat(odds, sizes)))
        errors = trust * (chance(odds) - wanted)
        value = trust @ (np.logaddexp(0, odds) - wanted * odds) + shrinkage @ (weights - start) ** 2
        return float(value), signals.T @ (np.repeat(errors, sizes) * shares) + 2 * shrinkage * (weights - start)

    bounds = [(0 if name in FOR.split() else None, 0 if name in AGAINST.split() else None) for name in names]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return prior | {name: round(float(found[at]), 2) for name, at in names.items()}


def chance(odds: Floats | float) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds)))


@dataclass
class Fit:
    """A table's weights from all repositories, and then without each fold; and each sample's chance by the latter."""

    weights: list[Weights]
    chances: dict[Key, float]


def fit_table(table: str, samples: list[Sample], yes: set[str], no: set[str], prior: Weights) -> Fit:
    weighed = [sample for sample in samples if sample.candidates != [{}]]
    known = [sample for sample in weighed if sample.verdict in yes | no]
    by_fold = [fit([sample for sample in known if sample.fold != fold], yes, prior) for fold in range(FOLDS)]
    chances = {sample.key: float(chance(sample.odds(by_fold[sample.fold]))) for sample in weighed}
    sure = [(chances[sample.key], sample.verdict in yes) for sample in known if sample.sure == "yes"]
    right = sum((given > 0.5) == wanted for given, wanted in sure)
    surprise = -np.mean([np.log(given if wanted else 1 - given) for given, wanted in sure])
    print(f"{table:12} {len(known):5} labels; of the sure ones, {right} of {len(sure)} right, log loss {surprise:.3f}")
    return Fit([fit(known, yes, prior), *by_fold], chances)


def verdict_of(key: Key, chances: dict[str, dict[Key, float]]) -> tuple[str, float]:
    """As src/audit/weighing.rs does it, but for its floors."""
    left = chances["work_alters"].get(key, 0)
    shares = {EXEMPT: 1 - left}
    for verdict, table in ((FIRST, "work_before"), (SAME, "work_beside"), (AFTER, "work_after")):
        shares[verdict] = left * chances[table].get(key, 0)
        left -= shares[verdict]
    verdict, share = max({**shares, UNTESTED: left}.items(), key=lambda share: share[1])
    return verdict, shares[AFTER] + left if verdict in (AFTER, UNTESTED) else share


def report(samples: list[Sample], chances: dict[str, dict[Key, float]]) -> None:
    for group in sorted({sample.key[0] for sample in samples if sample.sure == "yes"}):
        own = [sample for sample in samples if sample.key[0] == group and sample.sure == "yes"]
        judged = [(sample.verdict, *verdict_of(sample.key, chances)) for sample in own]
        firm = [want for want, got, sureness in judged if got in (AFTER, UNTESTED) and sureness >= FIRM]
        standing = sum(want in (AFTER, UNTESTED) for want in firm)
        lapses = sum(want in (AFTER, UNTESTED) for want, *_ in judged)
        right = sum(want == got for want, got, _ in judged)
        print(f"{group:12} {right} of {len(judged)} right; {standing} of {len(firm)} accusations stand; {lapses} due")


def weights_file(fits: dict[str, Fit], which: int) -> str:
    """The present file, with the tables of `fits` replaced."""
    tables = tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))
    for table, found in fits.items():
        weights = found.weights[which]
        tables[table] = {name: weight for name, weight in weights.items() if not is_word(name)}
        if table == "behaviour":
            tables[table] |= {"WordsOfChange": 1.0, "WordsOfUpkeep": -1.0, "PathOfChange": 1.0, "PathOfUpkeep": -1.0}
            tables["words"] = {k: v for k, v in sorted(weights.items()) if is_word(k) and abs(v) >= 0.1}
    text = "# Log-odds for each signal. tests/accuracy/fit.py writes this file; see the README there.\n"
    for table, weights in sorted(tables.items(), key=lambda table: table[0] == "words"):
        keys = {name: name if name.isalpha() else f'"{name}"' for name in weights}
        text += f"\n[{table}]\n" + "".join(f"{keys[name]} = {weight + 0.0}\n" for name, weight in weights.items())
    return text


def measure(stage: str, fits: dict[str, Fit]) -> str:
    """Each fold is measured with weights that were fitted without it, so that later stages learn honest odds."""
    program = os.environ.get("SIGNALS", "cargo run --quiet --release --example signals --").split()
    rows = ""
    for fold in range(FOLDS):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "weights.toml").write_text(weights_file(fits, fold + 1), encoding="utf-8")
            for labels in (HERE / "labels").glob("*.tsv"):
                if labels.name == BEHAVIOUR_ONLY and stage in ("links", "work"):
                    continue
                header, *lines = labels.read_text(encoding="utf-8").splitlines(keepends=True)
                own = [line for line in lines if fold_of(line.split("\t")[0]) == fold]
                (folder / labels.name).write_text("".join([header, *own]), encoding="utf-8")
            files = [folder / "weights.toml", os.environ["CORPUS"], *sorted(folder.glob("*.tsv"))]
            rows += subprocess.check_output([*program, stage, *map(str, files)], cwd=HERE.parents[1], encoding="utf-8")
    return rows


def fit_marked_subjects() -> None:
    """There are too many of these rows to keep, so their weights are kept."""
    weights = fit(read_rows(measure("subjects", {}))["subjects"], ALTERS[0], {}, LEAST_MARKED)
    MARKED.write_text(
        "".join(f"{word}\t{weight}\n" for word, weight in weights.items() if is_word(word)), encoding="utf-8"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", nargs="*", choices=["subjects", *STAGES], help="measure only these again")
    chosen = parser.parse_args().measure
    measured = chosen if chosen is not None else ["subjects", *STAGES] if "CORPUS" in os.environ else []
    if "subjects" in measured:
        fit_marked_subjects()
    marked = (line.split("\t") for line in MARKED.read_text(encoding="utf-8").splitlines())
    priors = {"behaviour": {word: round(WORD_PRIOR * float(weight), 2) for word, weight in marked}}
    fits: dict[str, Fit] = {}
    for stage, tables in STAGES.items():
        rows = HERE / f"signals/{stage}.tsv"
        if stage in measured:
            rows.write_text(measure(stage, fits), encoding="utf-8")
        samples = read_rows(rows.read_text(encoding="utf-8"))
        for table, (yes, no) in tables.items():
            fits[table] = fit_table(table, samples[table], yes, no, priors.get(table, {}))
        WEIGHTS.write_text(weights_file(fits, 0), encoding="utf-8")
    report(samples["work_alters"], {table: found.chances for table, found in fits.items()})


if __name__ == "__main__":
    main()
