"""The runtimes that an export is tried in. Each takes a file and its output names, and gives a function of its inputs.

Importing this switches their telemetry off, so import a runtime through it and in no other way.
"""

import os
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Run = Callable[[Arrays], list[NDArray[Any]]]
REFERENCE = "onnxruntime"  # where this one fails the file is at fault; another may just lack an operator
IMPORTING_OPENCV = threading.Lock()  # it swaps its own module while it loads, so another thread would see half of it

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # makes its import fail, which OpenVINO allows


def onnxruntime(path: str, outputs: list[str] | None = None) -> Run:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.log_severity_level = 4
    settings.intra_op_num_threads = 1
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, settings, providers=["CPUExecutionProvider"])
    return lambda inputs: session.run(None, inputs)


def openvino(path: str, outputs: list[str] | None = None) -> Run:
    import openvino

    model = openvino.Core().compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1})
    return lambda inputs: [np.array(result) for result in model(inputs).to_tuple()]


def opencv(path: str, outputs: list[str]) -> Run:
    with IMPORTING_OPENCV:
        import cv2

    cv2.setNumThreads(1)
    net = cv2.dnn.readNetFromONNX(path)

    def run(inputs: Arrays) -> list[NDArray[Any]]:
        for name, value in inputs.items():
            net.setInput(cv2.Mat(value, wrap_channels=False), name)
        return [np.array(result) for result in net.forward(outputs)]

    return run


RUNTIMES: dict[str, Callable[[str, list[str]], Run]] = {
    "onnxruntime": onnxruntime,
    "openvino": openvino,
    "opencv": opencv,
}


def flags_of(runtime: str) -> list[str]:
    """How the name of a run says which runtime it uses."""
    return [] if runtime == REFERENCE else ["--runtime", runtime]
