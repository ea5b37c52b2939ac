"""The runners of recorded suites fail on every change against their lists, and --update hides no wrong answer."""

import argparse
from pathlib import Path

import outcomes
import pytest


def trial(case, folder):
    if case["ends"]:
        raise case["ends"](f"{folder}/file is refused")


def judge(lists, ends, *flags, run="export"):
    parser = argparse.ArgumentParser()
    outcomes.add_flags(parser)
    suites = {Path("zoo.jsonl.xz"): [{"id": name, "ends": end} for name, end in ends.items()]}
    return outcomes.judge(run, suites, trial, parser.parse_args(["--lists", str(lists), *flags]))


@pytest.mark.parametrize(
    ("file", "line", "ends", "status"),
    [
        ("expected-misses.txt", "", None, 0),
        ("expected-misses.txt", "", outcomes.Miss, 1),
        ("expected-misses.txt", "export | zoo:net | why", outcomes.Miss, 0),
        ("expected-misses.txt", "export --opset 11 | zoo:net | why", outcomes.Miss, 1),
        ("expected-misses.txt", "export | zoo:net | why", None, 1),
        ("expected-misses.txt", "export | zoo:net | why", outcomes.Wrong, 1),
        ("expected-misses.txt", "export | zoo:gone | why", None, 1),
        ("expected-misses.txt", "export | random:net | why", None, 0),
        ("known-faults.txt", "export | zoo:net | file is", outcomes.Wrong, 0),
        ("known-faults.txt", "export | zoo:net | other words", outcomes.Wrong, 1),
        ("known-faults.txt", "export | zoo:net | file is", outcomes.Miss, 1),
        ("known-faults.txt", "export | zoo:net | file is", None, 1),
        ("disputed.txt", "export | zoo:net | evidence", outcomes.Wrong, 0),
    ],
)
def test_succeeds_only_as_listed(tmp_path, file, line, ends, status):
    (tmp_path / file).write_text(line + "\n")
    assert judge(tmp_path, {"net": ends, "other": None}) == status


def test_update_rewrites_only_the_misses_of_what_ran(tmp_path):
    listed = tmp_path / "expected-misses.txt"
    listed.write_text("# head\nexport | zoo:fixed | a\nexport | zoo:skipped | b\nself | zoo:fixed | c\n")
    ends = {"fixed": None, "new": outcomes.Miss, "bad": outcomes.Wrong, "skipped": None}
    assert judge(tmp_path, ends, "--update", "--only", "fixed|new|bad") == 1
    assert listed.read_text().splitlines() == [
        "# head",
        "export | zoo:new | file is refused",
        "export | zoo:skipped | b",
        "self | zoo:fixed | c",
    ]
