"""Weights files. data/generations/ holds one net as seven versions of MXNet saved it."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from files import LIST_HEADER, row_sparse_record, shape_bytes, write_params

GENERATIONS = Path(__file__).parent / "data/generations"
EXPECTED = json.loads((GENERATIONS / "expected.json").read_text())
NET = GENERATIONS / "mxnet-1.9.1-checkpoint-symbol.json"


def arrays_in(mxviz, path):
    return json.loads(mxviz("summary", path, "--json").stdout)["arrays"]


def net_weights():
    listed = EXPECTED["mxnet-1.9.1-checkpoint-0000.params"]
    return {array["name"]: np.ones(array["shape"], "float32") for array in listed}


def check_net(mxviz, arrays, status):
    done = mxviz("check", NET, "--shape", "1,3,5,5", "--params", write_params("w", arrays), "--json", status=status)
    return json.loads(done.stdout)["findings"]


@pytest.mark.parametrize("name", EXPECTED)
def test_every_generation_of_weights_reads_as_recorded(mxviz, name):
    def facts(arrays):
        return sorted(repr([a["name"], a["shape"], a["dtype"], a["storage"], float(a["sum"])]) for a in arrays)

    assert facts(arrays_in(mxviz, GENERATIONS / name)) == facts(EXPECTED[name])


@pytest.mark.parametrize("symbol", sorted(GENERATIONS.glob("*-symbol.json")), ids=lambda path: path.name)
def test_every_generation_of_checkpoint_fits_its_weights(mxviz, symbol):
    findings = json.loads(mxviz("check", symbol, "--shape", "data=1,3,5,5", "--json").stdout)["findings"]
    assert [finding["code"] for finding in findings] == ["found-weights"]
    summary = json.loads(mxviz("summary", symbol, "--shape", "data=1,3,5,5", "--json").stdout)
    assert (summary["parameters"], summary["auxiliary"], summary["macs"]) == (136, 4, 558)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_from_numpy(mxviz, save):
    dtypes = ["f2", "f4", ">f8", "i1", ">i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
    arrays = {f"层/{i}": np.arange(6).reshape(2, 3).astype(dtype) for i, dtype in enumerate(dtypes)}
    save("arrays.npz", **arrays)
    got = [(a["name"], a["dtype"], a["shape"], a["max"], a["sum"]) for a in arrays_in(mxviz, "arrays.npz")]
    assert got == [(name, a.dtype.name, [2, 3], a.max(), a.sum()) for name, a in arrays.items()]


def test_pickled_npy_is_refused(mxviz):
    np.save("dict.npy", {"a": 1})
    assert "no dtype like NumPy's '|O'" in mxviz("summary", "dict.npy", status=2).stderr


@pytest.mark.parametrize(
    "name", ["mxnet-0.9.5-checkpoint-0000.params", "mxnet-1.9.1-sparse.params", "mxnet-2.0.0b1-sparse.npz"]
)
def test_a_truncated_file_is_refused_wherever_it_ends(mxviz, name):
    whole = (GENERATIONS / name).read_bytes()
    for length in [*range(8, len(whole), len(whole) // 20), len(whole) - 1]:
        Path("cut").write_bytes(whole[:length])
        assert mxviz("summary", "cut", status=2).stderr.startswith(("error[bad-weights]", "error[bad-archive]"))


def claimed(*shape):
    return struct.pack("<QIi", 1, 0xF993FAC9, 0) + shape_bytes(shape) + struct.pack("<iii", 1, 0, 0)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (struct.pack("<Q", 2**60), "arrays, but only 0 bytes follow"),
        (struct.pack("<QI", 1, 2**31), "claims 2147483648 dimensions"),
        (claimed(2**20, 2**20), "4398046511104 bytes are needed"),
        (claimed(2**62, 4), "no array can have the shape"),
        (claimed(-1, 4), "no array can have the shape"),
        (claimed(0) + struct.pack("<QQ", 1, 2**62), "bytes are needed"),
    ],
    ids=["count", "rank", "size", "overflow", "negative", "name"],
)
def test_a_file_that_claims_more_than_it_holds_is_refused(mxviz, body, cause):
    Path("w").write_bytes(LIST_HEADER + body)
    assert cause in mxviz("summary", "w", status=2).stderr


def test_a_sparse_index_out_of_range_is_refused(mxviz):
    write_params("w", {"a": row_sparse_record([4, 2], np.ones((1, 2), "float32"), [4])})
    assert "the row number 4 is not below 4" in mxviz("summary", "w", status=2).stderr


def test_a_huge_sparse_array_is_not_made_dense(mxviz):
    write_params("w", {"a": row_sparse_record([2**40, 2], np.ones((1, 2), "float32"), [7])})
    assert [(a["min"], a["max"], a["sum"]) for a in arrays_in(mxviz, "w")] == [(0, 1, 2)]


def test_values_that_are_not_finite_are_one_finding(mxviz):
    arrays = net_weights()
    arrays["arg:fc_bias"][:] = [np.nan, np.inf, -np.inf, 1]
    arrays["aux:bn_moving_var"][0] = np.inf
    (finding,) = check_net(mxviz, arrays, status=1)
    assert (finding["code"], finding["nodes"]) == ("non-finite-weight", ["bn_moving_var", "fc_bias"])
    assert finding["notes"][1]["message"] == "'fc_bias' has 4 values: 1 NaN, 2 infinite"


def test_every_misshapen_array_is_named_and_nothing_else(mxviz):
    arrays = net_weights() | {"arg:conv_weight": np.ones((5, 3, 3, 3), "float32"), "arg:fc_bias": np.ones(9, "float32")}
    assert [(finding["code"], finding["nodes"][1]) for finding in check_net(mxviz, arrays, status=1)] == [
        ("misshapen-weight", "conv_weight"),
        ("misshapen-weight", "fc_bias"),
    ]


def test_the_example_for_a_missing_shape_fits_the_weights(mxviz):
    arrays = net_weights() | {"arg:fc_weight": np.ones((4, 2 * 26 * 26), "float32")}
    assert "--shape data=1,3,28,28\n" in mxviz("check", NET, "--params", write_params("w", arrays)).stderr
