"""Array operators where MXNet's inference has no answer to record, or one that it then fails to run."""

import json
import os
from pathlib import Path

import cases
import conform
import numpy as np
import pytest

HERE = Path(__file__).resolve().parent
X = np.array([[2, 0, 2, 1], [0, 0, 3, 1], [2, 0, 2, 1]], "float32")
MASK, ROWS = np.array([True, False, True]), np.array([2, 0, 2], "int64")


def trial(folder, op, attrs, inputs, outputs=1):
    values = {f"x{i}": array for i, array in enumerate(inputs)}
    node = {
        "op": op,
        "name": "y",
        "attrs": {key: str(value) for key, value in attrs.items()},
        "inputs": [[i, 0, 0] for i in range(len(inputs))],
    }
    symbol = {
        "nodes": [*({"op": "null", "name": name, "inputs": []} for name in values), node],
        "arg_nodes": list(range(len(inputs))),
        "heads": [[len(inputs), i, 0] for i in range(outputs)],
        "attrs": {"mxnet_version": ["int", 10901], "is_np_shape": ["int", 1]},
    }
    case = {
        "symbol": symbol,
        "shapes": {name: array.shape for name, array in values.items()},
        "dtypes": {name: array.dtype.name for name, array in values.items()},
    }
    return conform.Trial(conform.Options(mxviz=os.environ["MXVIZ"]), case, HERE, folder), values


@pytest.mark.parametrize(
    ("op", "attrs", "inputs", "wanted"),
    [
        ("_contrib_boolean_mask", {}, [X, MASK.astype("float32")], [X[MASK]]),
        ("_npi_advanced_indexing", {}, [X, X > 1], [X[X > 1]]),
        ("_npi_advanced_indexing", {}, [X, ROWS - 1], [X[ROWS - 1]]),
        ("_npx_nonzero", {}, [X], [np.argwhere(X)]),
        ("_npi_unique", {"return_counts": True}, [X], np.unique(X, return_counts=True)),
        ("_npi_unique", {"axis": 0, "return_index": True}, [X], np.unique(X, axis=0, return_index=True)),
        ("_npi_unique", {"return_inverse": True}, [ROWS], np.unique(ROWS, return_inverse=True)),
        ("_npi_delete", {"axis": 1, "int_ind": -2}, [X], [np.delete(X, -2, 1)]),
        ("_npi_delete", {"start": 9, "stop": 1, "step": -3}, [X], [np.delete(X, slice(9, 1, -3))]),
        ("_npi_delete", {"axis": 1}, [X, ROWS], [np.delete(X, ROWS, 1)]),
        ("_npi_concatenate", {"axis": None, "num_args": 2}, [X, X.T], [np.concatenate([X, X.T], None)]),
        ("_npi_hstack", {"num_args": 2}, [X, X[:, :1]], [np.hstack([X, X[:, :1]])]),
        ("_npi_dstack", {"num_args": 2}, [X[0], X[1]], [np.dstack([X[0], X[1]])]),
        ("_npi_fill_diagonal", {"val": (7,)}, [X], [np.where(np.eye(3, 4), np.float32(7), X)]),
        ("_sparse_retain", {}, [X, ROWS], [X * MASK[:, None]]),
        ("_npi_insert_slice", {"axis": 1, "val": 7, "step": 2}, [X], [np.insert(X, slice(None, None, 2), 7, 1)]),
        ("_npi_boolean_mask_assign_scalar", {"value": 7}, [X, MASK], [np.where(MASK[:, None], np.float32(7), X)]),
        ("_npi_boolean_mask_assign_tensor", {}, [X, MASK, X[1]], [np.where(MASK[:, None], X[1], X)]),
    ],
)
def test_export_gives_what_numpy_does(tmp_path, op, attrs, inputs, wanted):
    run, values = trial(tmp_path, op, attrs, inputs, len(wanted))
    conform.compare(run, run.exported(), values, [(op, cases.pack(array, sampled=True)) for array in wanted])


@pytest.mark.parametrize(
    ("op", "attrs", "shapes", "message"),
    [
        ("Reshape", {"shape": (5, 5)}, [(4, 6)], "cannot reshape 4×6 (24 elements) to (5, 5)"),
        ("Reshape", {"shape": (5, -1)}, [(4, 6)], "cannot reshape 4×6 (24 elements) to (5, -1)"),
        ("Reshape", {"shape": (-4, 2, 2, -1)}, [(4, 6)], "it misplaces a -1 that follows -2 or -4"),
        ("stack", {"num_args": 2}, [(2, 3), (2, 4)], "is 2×4, but has to be 2×3"),
        ("where", {}, [(1, 5), (2, 3), (2, 3)], "the condition is 1×5, but has to be 2×3"),
        ("_npi_insert_scalar", {"axis": 1, "int_ind": 1}, [(2, 4), (3,)], "cannot broadcast 3×1 to 2×1"),
        ("_contrib_MultiBoxDetection", {}, [(2, 3, 5), (1, 20), (1, 5, 4)], "classes for 2 images, but boxes for 1"),
        ("reverse", {"axis": 2}, [(2, 3)], "axis 2"),
        ("Crop", {"num_args": 2}, [(1, 1, 4, 4), (1, 1, 5, 4)], "cannot crop 5×4 out of 4×4"),
        ("_unravel_index", {"shape": (3, 4)}, [(2, 3)], "2 axes against 1"),
    ],
)
def test_refuses_what_mxnet_cannot_run(tmp_path, op, attrs, shapes, message):
    run, _ = trial(tmp_path, op, attrs, [np.zeros(shape, "float32") for shape in shapes])
    done = run.mxviz("check", run.model, "--json")
    assert done.returncode == 1
    assert message in conform.errors_in(json.loads(done.stdout))[0]["message"]
