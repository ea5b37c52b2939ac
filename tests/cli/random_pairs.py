"""Seeded pairs of ONNX models that are one change apart, and what ONNX Runtime makes of them."""

import copy
import random

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

CHANNELS = 4


class Net:
    """Every step keeps rank 4 and the channels, so that any step can follow any other."""

    def __init__(self):
        self.nodes, self.constants = [], []

    def __call__(self, op, *inputs, **attributes):
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(op, names, [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value):
        array = np.asarray(value)
        array = array.astype("float32" if array.dtype.kind == "f" else "int64")
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name


def weights(dice, *shape, low=-1.0):
    return np.random.default_rng(dice.randrange(3)).uniform(low, 1, shape)


def convolution(n, x, _, dice):
    size, group = dice.choice([1, 3]), dice.choice([1, 1, 2])
    pads = dice.choice([[size // 2] * 4, [size // 2] * 4, [0, 0, size - 1, size - 1]])
    bias = [weights(dice, CHANNELS)] * dice.randrange(2)
    kernel = weights(dice, CHANNELS, CHANNELS // group, size, size)
    return n(dice.choice(["Conv", "Conv", "ConvTranspose"]), x, kernel, *bias, pads=pads, group=group)


def pooling(n, x, _, dice):
    op = dice.choice(["MaxPool", "AveragePool"])
    more = {"count_include_pad": dice.randrange(2)} if op == "AveragePool" else {}
    size, stride, pad = dice.choice([(3, 1, 1), (3, 1, 1), (2, 2, 0), (3, 2, 1)])
    return n(op, x, kernel_shape=[size] * 2, strides=[stride] * 2, pads=[pad] * 4, ceil_mode=dice.randrange(2), **more)


def batch_norm(n, x, _, dice):
    statistics = [weights(dice, CHANNELS) for _ in range(3)] + [weights(dice, CHANNELS, low=0.1)]
    return n("BatchNormalization", x, *statistics, epsilon=dice.choice([1e-5, 1e-5, 1e-2]))


def arithmetic(n, x, _, dice):
    constant = dice.choice([2.0, 0.5, 3.0, -1.0, 1 / 3, weights(dice, CHANNELS, 1, 1, low=0.2)])
    op = dice.choice(["Add", "Sub", "Mul", "Div", "Max", "Min"])
    return n(op, constant, x) if op != "Div" and dice.random() < 0.3 else n(op, x, constant)


def activation(n, x, _, dice):
    if dice.random() < 0.2:
        return n("Clip", x, dice.choice([-1.0, 0.0]), dice.choice([1.0, 6.0]))
    if dice.random() < 0.2:
        return n("LeakyRelu", x, alpha=dice.choice([0.0, 0.1, 1.0]))
    return n(dice.choice(["Relu", "Relu", "Sigmoid", "Tanh", "Abs", "Neg", "Softplus", "Floor", "Sign", "Cos"]), x)


def join(n, x, earlier, dice):
    operands = [x, dice.choice(earlier[-3:])]
    dice.shuffle(operands)
    if dice.random() < 0.2:
        return n("Where", n("Greater", *operands), *dice.sample(operands, 2))
    return n(dice.choice(["Add", "Add", "Sub", "Mul", "Max"]), *operands)


def normalisation(n, x, _, dice):
    axis = dice.choice([1, 2, 3, -1])
    if dice.random() < 0.5:
        return n(dice.choice(["Softmax", "LogSoftmax"]), x, axis=axis)
    return n("Sub", x, n(dice.choice(["ReduceMean", "ReduceMax"]), x, axes=[axis]))


def movement(n, x, _, dice):
    kind = dice.randrange(6)
    if kind == 0:
        return n("Transpose", x, perm=[0, 1, 3, 2])
    if kind == 1:
        return n("Gather", x, dice.choice([[3, 2, 1, 0], [0, 2, 1, 3], [0, 1, 2, 3], [1, 1, 2, 2]]), axis=1)
    if kind == 2:
        return n("Slice", x, [dice.choice([0, 1, -5])], [dice.choice([-1, 6, 2**62])], [dice.choice([2, 3])])
    if kind == 3:
        return n("Pad", x, [0, 0, 1, 0, 0, 0, dice.randrange(2), 1], mode=dice.choice(["constant", "edge"]))
    if kind == 4:
        return n("Reshape", n("Reshape", x, dice.choice([[0, -1], [2, -1], [-1, 8], [1, -1]])), n("Shape", x))
    return n("Resize", x, "", [1.0, 1.0, dice.choice([1.0, 2.0]), 2.0], mode=dice.choice(["nearest", "linear"]))


STEPS = [convolution, convolution, pooling, batch_norm, arithmetic, arithmetic, activation, activation, join]
STEPS += [normalisation, movement, movement]


def model_of(plan, shape):
    n, tensors = Net(), ["x"]
    for step, seed in plan:
        tensors.append(step(n, tensors[-1], tensors, random.Random(seed)))
    source = helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)
    result = helper.make_tensor_value_info(n("Identity", tensors[-1]), TensorProto.FLOAT, [None] * 4)
    graph = helper.make_graph(n.nodes, "net", [source], [result], n.constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def changed(plan, dice):
    plan, at = copy.copy(plan), dice.randrange(len(plan))
    kind = dice.choice(["settings", "settings", "drop", "insert", "swap"])
    if kind == "settings":
        plan[at] = (plan[at][0], dice.random())
    elif kind == "drop":
        del plan[at]
    elif kind == "insert":
        plan.insert(at, (dice.choice(STEPS), dice.random()))
    else:
        plan[at - 1], plan[at] = plan[at], plan[at - 1]
    return plan


def session_of(model, optimised_path=None):
    settings = onnxruntime.SessionOptions()
    settings.log_severity_level, settings.intra_op_num_threads = 4, 1
    levels = onnxruntime.GraphOptimizationLevel
    settings.graph_optimization_level = levels.ORT_ENABLE_BASIC if optimised_path else levels.ORT_DISABLE_ALL
    settings.optimized_model_filepath = str(optimised_path or "")
    return onnxruntime.InferenceSession(model.SerializeToString(), settings, providers=["CPUExecutionProvider"])


def result_of(model, inputs):
    """None for each input that ONNX Runtime refuses."""

    def attempt(action, *arguments):
        try:
            return action(*arguments)
        except Exception:  # its errors share no base class
            return None

    session = attempt(session_of, model)
    return [session and attempt(lambda x: session.run(None, {"x": x})[0], x) for x in inputs]


def distance(first, second):
    if first is None or second is None:
        return 0 if first is second else np.inf
    if first.shape != second.shape:
        return np.inf
    return np.abs(first - second).max(initial=0) / max(np.abs(first).max(initial=0), 1e-2)


def pair_of(seed, scratch):
    """Two models and the largest distance between their results; None if the first never runs."""
    onnxruntime.disable_telemetry_events()
    dice = random.Random(seed)
    plan = [(dice.choice(STEPS), dice.random()) for _ in range(dice.randint(2, 7))]
    is_named = dice.random() < 0.3
    shape = ["N", CHANNELS, "H", "W"] if is_named else [2, CHANNELS, 6, 6]
    named_shapes = [(1, 4, 6, 6), (2, 4, 7, 9), (3, 4, 4, 3), (2, 4, 8, 8), (2, 4, 2, 5), (1, 4, 1, 1), (4, 4, 13, 1)]
    numbers = np.random.default_rng(seed)
    inputs = [
        (numbers.normal(size=size) * spread).astype("float32")
        for size in (named_shapes if is_named else [shape] * 2)
        for spread in (0.02, 1, 8)
    ]
    first = model_of(plan, shape)
    results = result_of(first, inputs)
    if results[0] is None:
        return None
    second = model_of(changed(plan, dice) if dice.random() < 0.8 else plan, shape)
    others = result_of(second, inputs)
    if others[0] is not None and dice.random() < 0.4:
        session_of(second, scratch / "optimised.onnx")
        second = onnx.load(scratch / "optimised.onnx")
        others = result_of(second, inputs)
    return first, second, max(map(distance, results, others))
