"""The files in faults/ that mxviz once got wrong. test_diff_claims.py has those about the verdict of diff."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

FAULTS = Path(__file__).parent / "faults"


@pytest.fixture
def answer(mxviz, scratch, monkeypatch):
    """The JSON that a command gives in a copy of one folder."""

    def run(folder, command, status=0):
        monkeypatch.chdir(shutil.copytree(FAULTS / folder, scratch / folder, dirs_exist_ok=True))
        return json.loads(mxviz(*shlex.split(command), "--json", status=status).stdout)

    return run


def blamed(document):
    """The code and the first node of each error and warning."""
    return [(each["code"], each["nodes"][0]) for each in document["findings"] if each["severity"] != "note"]


def test_a_label_that_stays_an_input_is_announced(answer):
    exported = answer("arcface-train", "export . --shape data=N,3,8,8")
    assert blamed(exported) == [("label-input", "softmax_label")]


def test_a_column_of_conditions_picks_rows(answer):
    assert blamed(answer("where-column", "check . --shape cond=2,1 --shape x=2,3 --shape y=2,3")) == []


def test_proposal_refuses_two_images(answer):
    checked = answer("proposal", "check . --shape cls=2,24,4,4 --shape box=2,48,4,4 --shape im_info=2,3", status=1)
    assert blamed(checked) == [("shape", "rois")]


@pytest.mark.parametrize(
    ("folder", "model", "count"),
    [
        ("totals", "sparse-initializer.onnx", None),
        ("totals", "weights-int4.onnx", None),
        ("totals", "weights-in-branches.onnx", 40),
        ("namesakes", ". --shape 1,10", 100),
    ],
)
def test_a_count_of_parameters_is_true_or_open(answer, folder, model, count):
    assert answer(folder, f"summary {model}")["parameters"] == count


def test_a_folded_epsilon_is_blamed_on_the_batch_norm(answer):
    assert blamed(answer("epsilon", "diff lenet-symbol.json port.onnx", status=1)) == [("attribute", "bn1")]


def test_each_fault_of_an_old_export_is_found(answer):
    compared = answer("old-export", "diff net-symbol.json net-2019.onnx", status=1)
    assert {node for _, node in blamed(compared)} == {"bn_data", "bn1", "lrn1", "pool1"}


def test_hundreds_of_faults_are_listed_in_order(answer):
    compared = answer("many-faults", "diff net-symbol.json other.onnx --shape data=1,8", status=1)
    assert blamed(compared)[:498] == [("operator", f"n{index}") for index in range(2, 998, 2)]


def test_a_slice_like_with_named_sizes_equals_its_export(answer):
    answer("slice-like", "export . --shape N,3,H,W -o any.onnx")
    assert answer("slice-like", "diff slicelike-symbol.json any.onnx")["verdict"] == "equivalent"
