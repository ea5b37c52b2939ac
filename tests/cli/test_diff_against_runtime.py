"""diff never contradicts ONNX Runtime on seeded pairs of models. $MXVIZ_PAIRS tries more of them."""

import json
import os

import onnx
import pytest
from random_pairs import pair_of

BATCH = 100
SAME, APART = 1e-5, 1e-3


@pytest.mark.parametrize("start", range(0, int(os.environ.get("MXVIZ_PAIRS", 3 * BATCH)), BATCH))
def test_verdicts_agree_with_onnx_runtime(mxviz, scratch, start):
    verdicts, wrong = [], {}
    for seed in range(start, start + BATCH):
        pair = pair_of(seed, scratch)
        if pair is None:
            continue
        first, second, distance = pair
        onnx.save(first, f"{seed}-a.onnx")
        onnx.save(second, f"{seed}-b.onnx")
        verdict = json.loads(mxviz("diff", f"{seed}-a.onnx", f"{seed}-b.onnx", "--json", status=None).stdout)["verdict"]
        verdicts.append(verdict)
        if (verdict == "equivalent" and distance > APART) or (verdict == "different" and distance < SAME):
            wrong[seed] = f"{verdict} at a distance of {distance:.3g}"
    assert not wrong
    assert verdicts.count("undecided") < 0.15 * len(verdicts)
    assert min(verdicts.count("equivalent"), verdicts.count("different")) > 0.15 * len(verdicts)
