#!/usr/bin/env python3
"""Draw changes to label, and score the binary against labelled ones. See docs/method.md.

Clones are read from CORPUS, each at OWNER+NAME or OWNER+NAME/repo.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import random
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

VERDICTS = ["test-first", "same-commit", "test-after", "untested", "exempt"]
PER_VERDICT = 15
BINARY = os.environ.get("TESTFIRST", "target/release/testfirst")


@cache
def audit(repo: str, head: str) -> tuple[str, dict[tuple[str, str], str]]:
    """The tip, and each change's verdict. Labels see only a squash itself, so refs stay closed."""
    folder = Path(os.environ["CORPUS"], repo.replace("/", "+"))
    folder = folder / "repo" if (folder / "repo").is_dir() else folder
    command = [BINARY, "audit", head, "--all", "--no-pr-refs", "--format", "json", "--repo", str(folder)]
    answer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    changes = answer["changes"]
    return answer["tip"], {(c["commit"], c["path"]): c["verdict"].replace("squashed", "same-commit") for c in changes}


def draw(repos: list[str], seed: int) -> None:
    """Print 15 changes for each verdict, spread over the repositories, without that verdict."""
    lot = random.Random(seed)
    drawn = []
    for verdict in VERDICTS:
        turns = []
        for repo in repos:
            tip, changes = audit(repo, "HEAD")
            matching = sorted(change for change, given in changes.items() if given == verdict)
            chosen = lot.sample(matching, min(PER_VERDICT, len(matching)))
            turns += [(turn, repo, tip, *change) for turn, change in enumerate(chosen)]
        drawn += [row[1:] for row in sorted(turns)[:PER_VERDICT]]
    print("repo", "head", "commit", "source_path", sep="\t")
    for row in sorted(drawn):
        print(*row, sep="\t")


def score(files: list[Path]) -> None:
    """Print how many verdicts of each kind stand. A change that is not listed counts as exempt."""
    given: Counter[str] = Counter()
    standing: Counter[str] = Counter()
    for file in files:
        with file.open(encoding="utf-8", newline="") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                verdict = audit(row["repo"], row["head"])[1].get((row["commit"], row["source_path"]), "exempt")
                given[verdict] += 1
                standing[verdict] += verdict == row["verdict"]
    for verdict in VERDICTS:
        print(f"{verdict:12} {standing[verdict]} of {given[verdict]}")
    print(f"{'all':12} {standing.total()} of {given.total()} ({100 * standing.total() / given.total():.1f}%)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    drawing = commands.add_parser("draw")
    drawing.add_argument("seed", type=int)
    drawing.add_argument("repos", nargs="+", metavar="OWNER/NAME")
    commands.add_parser("score").add_argument("files", nargs="+", type=Path)
    args = parser.parse_args()
    if args.command == "draw":
        draw(args.repos, args.seed)
    else:
        score(args.files)


if __name__ == "__main__":
    main()
