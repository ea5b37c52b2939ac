"""At the oldest opset, an export gives MXNet's numbers too, or is refused."""

import os

import pytest
from test_operators import HERE, RECORDED, conform

EXPORTED = [(suite, case) for suite, case in RECORDED if conform.MODES["export"][1](case) and not case["blocked"]]


@pytest.mark.parametrize("case", [pytest.param(case, id=f"{suite}-{case['id']}") for suite, case in EXPORTED])
def test_is_right_or_names_the_opset(case):
    options = conform.Options(mode="export", mxviz=os.environ["MXVIZ"], opset="11")
    outcome, line = conform.attempt(options, case, HERE)
    refused = "opset 11" in line or "NOT_IMPLEMENTED" in line  # the latter is ONNX Runtime's own gap
    assert outcome == "pass" or (outcome == "miss" and refused), line
