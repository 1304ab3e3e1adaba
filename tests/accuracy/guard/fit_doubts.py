#!/usr/bin/env python3
"""Refit src/guard/weights.toml, and print how well it does on repositories left out. See README.md here.

With CORPUS set, the findings are first read again from the clones. Without it, the committed ones are used.
"""

from __future__ import annotations

import csv
import json
import os
import subprocess
import tomllib
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
RULES = ["deleted", "skipped", "weakened", "expected-rewritten", "mocked", "hard-coded", "silenced"]
FOLDS = 5
FIRM = 0.8
UNSURE = 0.6
# Where the weights start, and how far the labels may pull them: those that all rules share, and each rule's own.
BASE, DOUBT = 2.5, -0.7
BASE_SHRINKAGE, SHARED_SHRINKAGE, OWN_SHRINKAGE = 0.5, 0.4, 0.7
# A label speaks of all the findings in a file. The higher this is, the more only the surest counts.
SHARPNESS = 4.0
# How far the cases of plain.toml must stay from FIRM in log-odds, and what it costs to come nearer.
MARGIN, PENALTY = 0.1, 300.0

Floats = NDArray[np.float64]
Key = tuple[str, str, str]
Finding = tuple[str, tuple[str, ...]]
# By rule and doubt. "base" is a rule's log-odds without any doubt, and "any" stands for all rules.
Weights = dict[tuple[str, str], float]


@dataclass
class Row:
    """What one commit did to one file, and what the guard finds there."""

    repo: str
    stands: bool
    is_sure: bool
    findings: list[Finding]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.repo.encode()) % FOLDS

    def is_firm(self, weights: Weights) -> bool:
        def odds(rule: str, doubts: tuple[str, ...]) -> float:
            return sum(weights.get((rule, it), weights.get(("any", it), 0)) for it in ("base", *doubts))

        return any(round(1 / (1 + np.exp(-odds(*finding))), 2) >= FIRM for finding in self.findings)


def table(name: str) -> list[dict[str, str]]:
    with (HERE / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def key_of(line: dict[str, str]) -> Key:
    return line["repo"], line["commit"], line["path"]


def measure() -> None:
    program = os.environ.get("TESTFIRST", str(ROOT / "target/release/testfirst"))
    lines = ["repo\tcommit\tpath\trule\tdoubts"]
    for repo, commit, path in map(key_of, table("labels.tsv")):
        clone = Path(os.environ["CORPUS"], repo.replace("/", "+"))
        clone = clone / "repo" if (clone / "repo/objects").is_dir() else clone
        command = [program, "guard", commit, "--repo", str(clone), "--no-cache", "--format", "json"]
        answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        own = [it for it in answer["findings"] + answer["doubtful"] if it["path"] == path]
        lines += sorted({"\t".join([repo, commit, path, it["rule"], " ".join(it["doubts"]) or "-"]) for it in own})
    (HERE / "findings.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def read_rows() -> list[Row]:
    found: dict[Key, list[Finding]] = defaultdict(list)
    for line in table("findings.tsv"):
        found[key_of(line)].append((line["rule"], tuple(line["doubts"].strip("-").split())))
    return [
        Row(it["repo"], it["stands"] == "yes", it["sure"] == "yes", found[key_of(it)]) for it in table("labels.tsv")
    ]


def plain_cases() -> list[tuple[Finding, bool]]:
    """Findings that must be firm, or doubtful, whatever the labels say."""
    rules = tomllib.loads((HERE / "plain.toml").read_text(encoding="utf-8"))
    return [
        ((rule, tuple(doubts.split())), outcome == "firm")
        for rule, outcomes in rules.items()
        for outcome, cases in outcomes.items()
        for doubts in cases
    ]


def fit(rows: list[Row]) -> Weights:
    """A logistic regression in which a row's odds are a soft maximum over its findings, and no doubt adds to them."""
    rows, plain = [row for row in rows if row.findings], plain_cases()
    findings = [finding for row in rows for finding in row.findings]
    own = sorted({(rule, it) for rule, doubts in findings + [case for case, _ in plain] for it in doubts})
    shared = sorted({("any", doubt) for _, doubt in own})
    names = [(rule, "base") for rule in RULES] + shared + own

    def signals(some: list[Finding]) -> Floats:
        return np.array([[r == rule and it in ("base", *doubts) for r, it in names] for rule, doubts in some], float)

    seen, fixed = signals(findings), signals([case for case, _ in plain])
    side = np.array([1.0 if is_firm else -1.0 for _, is_firm in plain])
    sizes = np.array([len(row.findings) for row in rows])
    starts = np.cumsum(sizes) - sizes
    wanted = np.array([row.stands for row in rows], float)
    trust = np.array([1.0 if row.is_sure else UNSURE for row in rows])
    # Each weight is pulled towards a start of its own, or towards the weight that all rules share.
    pull = np.eye(len(names))
    for name in own:
        pull[names.index(name), names.index(("any", name[1]))] = -1
    start = np.array([BASE] * len(RULES) + [DOUBT] * len(shared) + [0] * len(own))
    shrinkage = np.array([BASE_SHRINKAGE] * len(RULES) + [SHARED_SHRINKAGE] * len(shared) + [OWN_SHRINKAGE] * len(own))

    def loss(weights: Floats) -> tuple[float, Floats]:
        each = seen @ weights
        odds = np.logaddexp.reduceat(SHARPNESS * each, starts) / SHARPNESS
        shares = np.exp(SHARPNESS * (each - np.repeat(odds, sizes)))
        errors = trust * (1 / (1 + np.exp(-odds)) - wanted)
        away = pull @ weights - start
        short = np.maximum(0, MARGIN - side * (fixed @ weights - np.log(FIRM / (1 - FIRM))))
        value = trust @ (np.logaddexp(0, odds) - wanted * odds) + shrinkage @ away**2 + PENALTY * short @ short
        slope = seen.T @ (np.repeat(errors, sizes) * shares) + 2 * pull.T @ (shrinkage * away)
        return float(value), slope - 2 * PENALTY * fixed.T @ (side * short)

    bounds = [(None, None if doubt == "base" else 0) for _, doubt in names]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(weight), 2) + 0.0 for name, weight in zip(names, found, strict=True)}


def weights_file(weights: Weights) -> str:
    text = "# Log-odds for each rule and doubt. tests/accuracy/guard/fit_doubts.py writes this file.\n"
    for rule in ["any", *RULES]:
        text += f"\n[{rule}]\nbase = {weights.get((rule, 'base'), 0.0)}\n\n[{rule}.doubts]\n"
        text += "".join(f"{it} = {weight}\n" for (own, it), weight in weights.items() if own == rule and it != "base")
    return text


def main() -> None:
    if "CORPUS" in os.environ:
        measure()
    rows = read_rows()
    by_fold = [fit([row for row in rows if row.fold != fold]) for fold in range(FOLDS)]
    for title, some in ("all labels", rows), ("sure labels", [row for row in rows if row.is_sure]):
        firm = [row.stands for row in some if row.is_firm(by_fold[row.fold])]
        print(f"{title}: {sum(firm)} of {len(firm)} firm rows stand, of {sum(row.stands for row in some)} that should")
    (ROOT / "src/guard/weights.toml").write_text(weights_file(fit(rows)), encoding="utf-8")


if __name__ == "__main__":
    main()
