"""What must hold of every model, tried on the recorded ones with changes seeded by each case's id.

MXVIZ_SUITES names other suites to try them on, separated as in PATH.
"""

import json
import os
import random
from pathlib import Path

import cases
import conform
import pytest

RECORDED = sorted(Path(__file__).parent.glob("recorded/*.xz"))
SUITES = [Path(path) for path in os.environ.get("MXVIZ_SUITES", "").split(os.pathsep) if path] or RECORDED
VALID = [
    pytest.param(case, suite.parent, id=f"{suite.name.split('.')[0]}-{case['id']}")
    for suite in SUITES
    for case in cases.read_suite(suite)
    if "tensors" in case
]
# An open size is completed as MXNet's inference does it. That gives up on these shapes, which MXNet runs all the same.
PAST_INFERENCE = ("where-column", "where-one-value", "where-row-is-not-broadcast")
INFERRED = [valid for valid in VALID if not valid.values[0]["id"].startswith(PAST_INFERENCE)]
OPTIONS = conform.Options(mxviz=os.environ["MXVIZ"], mode="self")


def visible_tensors(case, corpus, folder):
    trial = conform.Trial(OPTIONS, case, corpus, folder)
    done = trial.mxviz("outputs", trial.model, "--json")
    assert done.returncode == 0, done.stderr
    return [tensor for tensor in json.loads(done.stdout)["tensors"] if not tensor["hidden"]]


def shuffled_and_renamed(case, corpus, chance):
    """Operators get names that repeat and say nothing, and the nodes stand in any order."""
    symbol = json.loads(cases.symbol_text(case, corpus))
    places = list(range(len(symbol["nodes"])))
    chance.shuffle(places)
    nodes = [None] * len(places)
    for place, node in zip(places, symbol["nodes"]):
        name = node["name"] if node["op"] == "null" else f"n{chance.randrange(3)}"
        nodes[place] = dict(node, name=name, inputs=[[places[entry[0]], *entry[1:]] for entry in node["inputs"]])
    heads = [[places[head[0]], *head[1:]] for head in symbol["heads"]]
    arg_nodes = [places[index] for index in symbol["arg_nodes"]]
    other = dict(case, symbol=dict(symbol, nodes=nodes, heads=heads, arg_nodes=arg_nodes))
    other.pop("symbol_file", None)
    return other


@pytest.mark.parametrize(("case", "corpus"), VALID)
def test_order_and_names_of_nodes_change_nothing(case, corpus, tmp_path):
    def facts(of):
        return [(t["op"], t["index"], t["shape"], t["dtype"]) for t in visible_tensors(of, corpus, tmp_path)]

    assert facts(shuffled_and_renamed(case, corpus, random.Random(case["id"]))) == facts(case)


@pytest.mark.parametrize("hide", ["unknown", "named"])
@pytest.mark.parametrize(("case", "corpus"), INFERRED)
def test_less_knowledge_never_contradicts(case, corpus, hide, tmp_path):
    chance, sizes = random.Random(case["id"]), {}

    def hidden(size):
        if chance.random() < 0.5 or (hide == "named" and size < 1):
            return size
        name = f"D{len(sizes)}"
        sizes[name] = size
        return name if hide == "named" else "?"

    vague = dict(case, shapes={name: [hidden(size) for size in shape] for name, shape in case["shapes"].items()})
    for tensor, (name, shape, dtype) in zip(visible_tensors(vague, corpus, tmp_path), case["tensors"], strict=True):
        assert tensor["dtype"] in (None, dtype) or dtype is None, name
        if shape is None or tensor["shape"] is None:
            continue
        claimed = [
            eval(size.replace("/", "//"), {}, sizes) if isinstance(size, str) else size for size in tensor["shape"]
        ]
        agrees = len(claimed) == len(shape) and all(None in pair or pair[0] == pair[1] for pair in zip(claimed, shape))
        assert agrees, f"{name} is {shape}, but {vague['shapes']} with {sizes} gives {tensor['shape']}"


@pytest.mark.parametrize(("case", "corpus"), [valid for valid in VALID if any(valid.values[0].get("values", ()))])
def test_a_model_equals_its_own_export(case, corpus):
    outcome, line = conform.attempt(OPTIONS, case, corpus)
    assert outcome == "pass" or (outcome == "miss" and "export-blocked" in line), line
