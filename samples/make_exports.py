#!/usr/bin/env python3
"""Writes the faulty sample export of the MXNet that runs it, with that version's own exporter.

Run it with mxnet==1.3.1 and with mxnet==1.5.1 (each with onnx==1.3.0, on Python 3.6), and with mxnet==1.9.1.
"""

from pathlib import Path

import mxnet as mx
import numpy as np
import onnx

HERE = Path(__file__).resolve().parent
SAMPLES = {"1.3.1": ("scalars", (1, 3, 8, 8)), "1.5.1": ("split", (1, 8, 4)), "1.9.1": ("lrn", (1, 3, 16, 16))}

if __name__ == "__main__":
    name, shape = SAMPLES[mx.__version__]
    exporter = mx.onnx if mx.__version__ == "1.9.1" else mx.contrib.onnx
    weights = HERE / f"{name}-0000.params"
    stored = mx.nd.load(str(weights)) if weights.exists() else {}
    arrays = {key.partition(":")[2]: array for key, array in stored.items()}
    onnx.checker.check_graph = lambda *_: None  # two of the files are invalid, and would not be written
    opset = min(onnx.defs.onnx_opset_version(), 12)
    onnx.defs.onnx_opset_version = lambda: opset
    symbol = mx.sym.load(str(HERE / f"{name}-symbol.json"))
    exporter.export_model(symbol, arrays, [shape], np.float32, str(HERE / f"{name}-mxnet-{mx.__version__}.onnx"))
