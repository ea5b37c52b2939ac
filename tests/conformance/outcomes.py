"""What the runners share: how a case ends, and whether it was expected to end so.

A case passes, is a miss (a clear refusal or an unknown), or is WRONG (a crash, a wrong answer or a broken file). A run
succeeds only if exactly those cases do not pass that the lists in tests/ name for it:

    expected-misses.txt   the misses; --update writes them
    known-faults.txt      wrong answers that wait for a fix; only a person adds one, and its words must match too
    disputed.txt          recorded cases that are themselves wrong, and so are left out

A line of a list is `RUN | CASE | REASON`, where RUN is the mode with its flags, such as `export --opset 11`.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

Case = dict[str, Any]
SEPARATOR = " | "


class Miss(Exception):
    """mxviz said that it cannot do this."""


class Wrong(Exception):
    """mxviz crashed or gave a wrong answer."""


class Outcome(NamedTuple):
    kind: str  # pass, miss or WRONG
    reason: str = ""


def first_line(text: object) -> str:
    lines = str(text).strip().splitlines() or ["(no message)"]
    return next((line for line in lines if "error" in line.lower()), lines[0])[:240]


def call(command: list[str], seconds: int = 120, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Runs mxviz. A crash, an internal error or a hang is Wrong."""
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise Wrong(f"no answer in {seconds} s") from None
    if done.returncode not in (0, 1, 2, 3) or "Sanitizer" in done.stderr or "error[internal]" in done.stderr:
        raise Wrong(f"exit status {done.returncode}: {first_line(done.stderr)}")
    return done


def attempt(trial: Callable[[], object]) -> Outcome:
    try:
        trial()
    except Miss as miss:
        return Outcome("miss", str(miss))
    except Wrong as wrong:
        return Outcome("WRONG", str(wrong))
    except (ValueError, LookupError, TypeError, SyntaxError) as error:
        return Outcome("WRONG", f"unexpected answer: {error!r}")
    return Outcome("pass")


@contextmanager
def folder_for(name: str, keep: Path | None) -> Iterator[Path]:
    """A folder for the files of one case. It stays only if it is inside `keep`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep.absolute() / re.sub(r"[^\w.-]", "_", name) if keep else Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


class Listing:
    """One of the lists, as the reasons that it gives for the cases of one run."""

    def __init__(self, path: Path, run: str) -> None:
        self.path = path
        self.run = run
        self.reasons = {name: reason for listed_run, name, reason in self.rows() if listed_run == run}

    def lines(self) -> list[str]:
        return self.path.read_text(encoding="utf-8").splitlines() if self.path.exists() else []

    def rows(self) -> list[list[str]]:
        rows = [line.split(SEPARATOR, 2) for line in self.lines() if line and not line.startswith("#")]
        for row in rows:
            if len(row) != 3 or not row[2].strip():
                raise SystemExit(f"{self.path}: '{SEPARATOR.join(row)}' is not RUN | CASE | REASON")
        return rows

    def save(self) -> None:
        rows = [row for row in self.rows() if row[0] != self.run]
        rows += [[self.run, name, reason] for name, reason in self.reasons.items()]
        comments = [line for line in self.lines() if line.startswith("#")]
        lines = comments + [SEPARATOR.join(row) for row in sorted(rows)]
        self.path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", default="", metavar="REGEX", help="run the cases whose id matches")
    parser.add_argument("--update", action="store_true", help="list the misses of this run as the expected ones")
    parser.add_argument("--lists", type=Path, default=Path(__file__).parents[1], metavar="DIR", help="holds the lists")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each case's files in a folder of DIR")
    parser.add_argument("--jobs", type=int, default=2)


def by_name(suites: Mapping[Path, list[Case]]) -> dict[str, Case]:
    """The cases as SUITE:ID, which is what the lists call them."""
    named = {f"{path.name.split('.')[0]}:{case['id']}": case for path, suite in suites.items() for case in suite}
    if len(named) != sum(map(len, suites.values())):
        raise SystemExit("two cases of one suite have the same id")
    return named


def surprise(name: str, outcome: Outcome, misses: Listing, faults: Listing) -> str | None:
    """What to print about a case that did not end as listed."""
    if name in faults.reasons:
        if outcome.kind == "WRONG" and outcome.reason.startswith(faults.reasons[name]):
            return None
        if outcome.kind != "WRONG":
            return f"fixed {name}: it is a {outcome.kind} now; take it off {faults.path.name}"
    if outcome.kind == "pass":
        return f"fixed {name}: it passes now; --update takes it off the list" if name in misses.reasons else None
    if outcome.kind == "miss" and name in misses.reasons:
        return None
    return f"{outcome.kind:5} {name}: {outcome.reason}"


def judge(
    run: str, suites: Mapping[Path, list[Case]], trial: Callable[[Case, Path], object], options: argparse.Namespace
) -> int:
    """Gives each case, with a folder for its files, to `trial`. Prints the surprises, and returns the exit status."""
    misses = Listing(options.lists / "expected-misses.txt", run)
    faults = Listing(options.lists / "known-faults.txt", run)
    disputed = Listing(options.lists / "disputed.txt", run.split()[0])
    named = by_name(suites)
    chosen = [name for name in named if re.search(options.only, named[name]["id"]) and name not in disputed.reasons]

    def outcome_of(name: str) -> Outcome:
        with folder_for(name, options.keep) as folder:
            kind, reason = attempt(lambda: trial(named[name], folder))
        return Outcome(kind, " ".join(reason.replace(f"{folder}/", "").split()))

    tally: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for name, outcome in zip(chosen, pool.map(outcome_of, chosen)):
            tally[outcome.kind] += 1
            if options.update:
                misses.reasons.pop(name, None)
                if outcome.kind == "miss":
                    misses.reasons[name] = outcome.reason[:100].strip()
            if line := surprise(name, outcome, misses, faults):
                tally["surprise"] += 1
                print(line, flush=True)

    suite_prefixes = tuple({name.split(":")[0] + ":" for name in named})
    for listing in (misses, faults):
        for name in [name for name in listing.reasons if name.startswith(suite_prefixes) and name not in named]:
            if options.update and listing is misses:
                del misses.reasons[name]
            else:
                tally["surprise"] += 1
                print(f"stale {name}: {listing.path.name} names it, but there is no such case")
    if options.update:
        misses.save()

    share = tally["pass"] / max(len(chosen), 1)
    print(
        f"{run}: {tally['pass']} of {len(chosen)} right ({share:.1%}), {tally['miss']} missed, "
        f"{tally['WRONG']} wrong; {tally['surprise']} not as listed"
    )
    return 0 if chosen and not tally["surprise"] else 1
