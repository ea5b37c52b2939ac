"""What a *_cases.py file builds its graphs with."""

import json

import numpy as np
from cases import pack
from record import mx

var = mx.sym.Variable


def case(
    id,
    symbol,
    *,
    dtypes=None,
    ranges=None,
    values=None,
    resized=None,
    numpy_mode=False,
    refused=False,
    runs=True,
    blocked=False,
    partial=False,
    **shapes,
):
    """One graph; each further keyword is an input's shape. Other variables are weights, seeded by their names.

    symbol      a Symbol, a list of them, or the JSON as a dict
    dtypes      by input; float32 otherwise
    ranges      by input: (low, high) for whole numbers; otherwise values lie between -1 and 1
    values      by input: its array, which also gives its shape and dtype
    resized     by input: a second shape, at which an export with named dimensions must be right too
    refused     MXNet refuses the graph, and so must mxviz
    runs        False to record names, shapes and dtypes only
    blocked     mxviz must refuse to export it
    partial     MXNet cannot infer every shape, as after a while_loop
    """
    if isinstance(symbol, list):
        symbol = mx.sym.Group(symbol)
    if not isinstance(symbol, dict):
        with mx.util.np_shape(numpy_mode):
            symbol = json.loads(symbol.tojson(remove_amp_cast=False))
    arrays = {name: np.asarray(value, getattr(value, "dtype", "float32")) for name, value in (values or {}).items()}
    return {
        "id": id,
        "symbol": symbol,
        "numpy_mode": numpy_mode,
        "shapes": {name: list(shape) for name, shape in {**shapes, **{n: a.shape for n, a in arrays.items()}}.items()},
        "dtypes": {**{name: array.dtype.name for name, array in arrays.items()}, **(dtypes or {})},
        "ranges": ranges or {},
        "inputs": {name: pack(array) for name, array in arrays.items()},
        "resized": resized,
        "refused": refused,
        "runs": runs,
        "blocked": blocked,
        "partial": partial,
    }
