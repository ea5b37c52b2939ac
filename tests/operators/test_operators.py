"""Compares mxviz with the answers that record_cases.py took from real MXNet."""

import os
from pathlib import Path

import cases
import conform
import pytest

HERE = Path(__file__).resolve().parent

RECORDED = [
    (path.name.split(".")[0], case) for path in sorted(HERE.glob("recorded/*.xz")) for case in cases.read_suite(path)
]
TRIALS = [
    pytest.param(mode, case, id=f"{suite}-{mode}-{case['id']}")
    for mode in ("infer", "export", "dynamic")
    for suite, case in RECORDED
    if conform.MODES[mode][1](case)
]


@pytest.mark.parametrize(("mode", "case"), TRIALS)
def test_agrees_with_mxnet(mode, case):
    options = conform.Options(mode=mode, mxviz=os.environ["MXVIZ"])
    outcome, line = conform.attempt(options, case, HERE)
    if case["blocked"] and mode != "infer":
        assert outcome == "miss" and "export-blocked" in line, line
    else:
        assert outcome == "pass", line
