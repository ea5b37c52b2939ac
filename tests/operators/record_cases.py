#!/usr/bin/env python3
"""Records real MXNet's answers for the graphs of NAME_cases.py in recorded/NAME.jsonl.xz.

    python record_cases.py NAME...      # in an environment with mxnet==1.9.1 and numpy<1.24

NAME_cases.py has a function `cases()` that yields what `case()` makes:

    from graphs import case, mx, var

    def cases():
        yield case("relu", mx.sym.relu(var("x")), x=(2, 3), resized={"x": (5, 3)})

A suite whose name ends in 2 is recorded with MXNet 2.0.0b1. test_operators.py compares mxviz with the recordings.
"""

import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "conformance"))

import cases  # noqa: E402
import record  # noqa: E402


def answer(case):
    other_shapes, runs = case.pop("resized"), case.pop("runs")
    if case.pop("refused"):
        try:
            record.run(record.describe(dict(case)))  # some checks come only with the first run
        except record.mx.MXNetError as error:
            return dict(case, error=str(error).strip().splitlines()[-1].split(": ", 1)[-1][-200:])
        raise AssertionError("MXNet accepts it")
    record.describe(case)
    if runs:
        record.run(case)
    if other_shapes:
        shapes = {name: list(other_shapes.get(name, shape)) for name, shape in case["shapes"].items()}
        case["resized"] = {"shapes": shapes, "values": record.run(cases.resized(case, shapes))["values"]}
    return case


if __name__ == "__main__":
    for name in sys.argv[1:]:
        suite = []
        for case in importlib.import_module(f"{name}_cases").cases():
            print(case["id"], end=" ", file=sys.stderr, flush=True)
            suite.append(answer(case))
        assert len({case["id"] for case in suite}) == len(suite), "two cases share an id"
        cases.write_suite(HERE / "recorded" / f"{name}.jsonl.xz", suite)
        print(f"\n{name}: {len(suite)} cases", file=sys.stderr)
