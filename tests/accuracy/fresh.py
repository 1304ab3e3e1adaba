#!/usr/bin/env python3
"""Draw pieces of work to label, and score the binary against labelled ones. See README.md here.

Clones are read from CORPUS, each at OWNER+NAME or OWNER+NAME/repo.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import random
import subprocess
from pathlib import Path
from typing import Any

ACCUSING = {"test-after", "untested"}
BINARY = os.environ.get("TESTFIRST", "target/release/testfirst")
# Only this many of a repository's newest commits are drawn from.
RECENT = 3000

Feature = dict[str, Any]


def audit(repo: str, head: str) -> tuple[str, list[Feature]]:
    """The tip, and its recent features. Labellers see only a squash itself, so pull-request refs are not read."""
    folder = Path(os.environ["CORPUS"], repo.replace("/", "+"))
    folder = folder / "repo" if (folder / "repo").is_dir() else folder
    dates = subprocess.check_output(["git", "-C", folder, "log", f"-{RECENT}", "--format=%cs", head], text=True).split()
    options = ["--since", min(dates), "--no-pr-refs", "--format", "json", "--repo", str(folder)]
    answer = json.loads(subprocess.check_output([BINARY, "audit", head, *options]))
    return answer["tip"], answer["features"]


def verdict(feature: Feature) -> str:
    return str(feature["verdict"]).replace("squashed", "same-commit")


def draw(repos: list[str], seed: int, count: int, only: str | None) -> None:
    """Print up to `count` features of each repository, without their verdicts."""
    lot = random.Random(seed)
    print("repo", "head", "commit", "commits", sep="\t")
    for repo in repos:
        tip, features = audit(repo, "HEAD")
        settled = [feature for feature in features if not feature["provisional"]]
        pool = [feature for feature in settled if verdict(feature) == only] if only else settled[-300:]
        for feature in lot.sample(pool, min(count, len(pool))):
            print(repo, tip, feature["source_commit"], ";".join(feature["commits"]), sep="\t")


def score(file: Path) -> None:
    """Score the rows whose labeller was sure. Work that is not listed counts as exempt."""
    with file.open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["sure"] == "yes"]
    judged = []
    for repo, head in sorted({(row["repo"], row["head"]) for row in rows}):
        homes = {commit: feature for feature in audit(repo, head)[1] for commit in feature["commits"]}
        for row in (row for row in rows if row["repo"] == repo):
            feature = homes.get(row["commit"], {"verdict": "exempt", "doubtful": False})
            judged.append((row["verdict"], verdict(feature), not feature["doubtful"]))

    def line(what: str, cases: list[bool]) -> None:
        print(f"{what:28} {sum(cases)} of {len(cases)}")

    line("verdicts right", [want == got for want, got, _ in judged])
    line("firm verdicts right", [want == got for want, got, is_firm in judged if is_firm])
    line(
        "firm accusations that stand",
        [want in ACCUSING for want, got, is_firm in judged if is_firm and got in ACCUSING],
    )
    line("lapses firmly named", [is_firm and got in ACCUSING for want, got, is_firm in judged if want in ACCUSING])
    for given in sorted({got for _, got, _ in judged}):
        line(f"{given} that stand", [want == got for want, got, _ in judged if got == given])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    drawing = commands.add_parser("draw")
    drawing.add_argument("seed", type=int)
    drawing.add_argument("count", type=int)
    drawing.add_argument("repos", nargs="+", metavar="OWNER/NAME")
    drawing.add_argument("--verdict", help="draw only from the features that have this one")
    commands.add_parser("score").add_argument("file", type=Path)
    args = parser.parse_args()
    if args.command == "draw":
        draw(args.repos, args.seed, args.count, args.verdict)
    else:
        score(args.file)


if __name__ == "__main__":
    main()
