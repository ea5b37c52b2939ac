"""Every operator that exports has numbers from real MXNet, with which test_operators.py compares its export."""

import json
import os
import subprocess

from test_operators import RECORDED

CANNOT_BE_RECORDED = {
    "CuDNNBatchNorm",  # only MXNet's builds for a GPU have it
    "_CachedOpThreadSafe",  # MXNet cannot run it from a symbol file
}


def operators_behind(symbol, heads):
    """The operators that have a part in `heads`, with those of their subgraphs."""
    needed = {head[0] for head in heads}
    operators = set()
    for index, node in reversed(list(enumerate(symbol["nodes"]))):
        if index not in needed:
            continue
        needed.update(source[0] for source in node["inputs"])
        operators.add(node["op"])
        for subgraph in node.get("subgraphs", []):
            operators |= operators_behind(subgraph, subgraph["heads"])
    return operators


def compared_operators(case):
    """An output without numbers, such as a random one, shows nothing."""
    if case["blocked"] or "values" not in case:
        return set()
    heads = [head for head, numbers in zip(case["symbol"]["heads"], case["values"], strict=True) if numbers]
    return operators_behind(case["symbol"], heads)


def test_every_operator_that_exports_has_recorded_numbers():
    listed = subprocess.run([os.environ["MXVIZ"], "ops", "--json"], capture_output=True, check=True).stdout
    exporting = [operator for operator in json.loads(listed)["operators"] if operator["exports"]]
    compared = set().union(*(compared_operators(case) for _, case in RECORDED))

    lacking = {each["name"] for each in exporting if compared.isdisjoint([each["name"], *each["aliases"]])}

    assert lacking == CANNOT_BE_RECORDED, "docs/adding-an-operator.md says how to record a case"
