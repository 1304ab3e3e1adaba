#!/usr/bin/env python3
"""Time the release binary beside git on real repositories. See docs/performance.md. Needs Unix."""

from __future__ import annotations

import argparse
import os
import subprocess
import time
from pathlib import Path
from statistics import median

BINARY = os.environ.get("TESTFIRST", "target/release/testfirst")


def timed(command: list[str]) -> tuple[float, float]:
    """Wall seconds and peak MiB. Status 1 is a gate that failed, which is still an answer."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def typical(command: list[str], runs: int) -> tuple[float, float]:
    seconds, memory = zip(*(timed(command) for _ in range(runs)), strict=True)
    return median(seconds), max(memory)


def beside_git(repo: str, runs: int) -> None:
    git = ["git", "-C", repo, "log"]
    month_ago = int(subprocess.check_output([*git, "-1", "--format=%ct"])) - 30 * 86_400
    patches, names = [*git, "-p", "-U0", "-M"], [*git, "--name-only", "--format=%h %ai %s"]
    where, of_a_month = ["--repo", repo, "--no-pr-refs"], [*patches, f"--since=@{month_ago}"]
    timed([BINARY, "audit", "--all", *where])
    for case, flags, rival in [
        ("history", ["audit", "--all", "--no-cache"], patches),
        ("month", ["audit", "--no-cache"], of_a_month),
        ("check", ["check", "--no-cache"], of_a_month),
        ("paths", ["audit", "--all", "--no-cache", "--paths-only"], names),
        ("cached", ["audit", "--all"], names),
    ]:
        (ours, our_memory), (gits, git_memory) = typical([BINARY, *flags, *where], runs), typical(rival, runs)
        print(f"| {case} | {ours:.2f} s | {gits:.2f} s | {gits / ours:.1f}x | {our_memory:.0f} / {git_memory:.0f} |")


def each_command(repo: str, runs: int) -> None:
    scratch = str(Path("target", "bench"))
    for command in [
        ["audit"],
        ["report", "--out", scratch],
        ["trend"],
        ["badge", "--out", f"{scratch}/badge.svg"],
        ["check"],
        ["query", "SELECT verdict, COUNT(*) FROM features GROUP BY verdict"],
        ["explain", "HEAD"],
        ["pairs"],
    ]:
        full = [BINARY, *command, "--repo", repo]
        first, _ = timed(full)
        print(f"| {command[0]} | {1000 * first:.0f} ms | {1000 * typical(full, runs)[0]:.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["git", "commands"])
    parser.add_argument("repos", nargs="+", metavar="PATH")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    for repo in args.repos:
        print(repo)
        (beside_git if args.what == "git" else each_command)(repo, args.runs)


if __name__ == "__main__":
    main()
