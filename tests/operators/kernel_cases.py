"""For each ONNX operator, a function that draws a model of one such node with constant inputs."""

import random

import numpy as np
from onnx import helper, numpy_helper
from onnx.parser import parse_graph

CASES = {}
FLOATS = ["float32"] * 4 + ["float16"]
NUMBERS = ["float32", "float32", "float64", "int32", "int64"]
ANY = ["float32", "float16", "int64", "uint8", "bool"]


class Draw(random.Random):
    """With `extremes`, the data has NaN, infinities and the ends of the integers in it."""

    def __init__(self, op, seed, extremes):
        super().__init__(f"{op} {seed} {extremes}")
        self.op = op
        self.extremes = extremes
        self.arrays = np.random.default_rng(self.getrandbits(32))

    def flag(self):
        return self.randint(0, 1)

    def maybe(self, value):
        return value if self.flag() else None

    def ints(self, count, low, high):
        return [self.randint(low, high) for _ in range(count)]

    def shape(self, lowest_rank=1, highest_rank=4):
        return self.ints(self.randint(lowest_rank, highest_rank), 1, 5)

    def axis(self, shape):
        return self.randrange(-len(shape), len(shape))

    def axes(self, shape):
        chosen = self.sample(range(len(shape)), self.randint(1, len(shape)))
        return [axis - len(shape) * self.flag() for axis in chosen]

    def stretching_to(self, shape):
        return [self.choice([1, size, size]) for size in shape[self.randint(0, len(shape)) :]]

    def plain(self, shape, dtype="float32"):
        if np.dtype(dtype).kind == "f":
            return np.asarray(self.arrays.normal(size=shape), dtype)
        return self.indices(shape, -9 if np.dtype(dtype).kind == "i" else 0, 2 if dtype == "bool" else 10, dtype)

    def positive(self, shape):
        return np.asarray(self.arrays.uniform(0.1, 2, shape), "float32")

    def indices(self, shape, low, end, dtype="int64"):
        return np.asarray(self.arrays.integers(low, end, shape)).astype(dtype)

    def data(self, shape, dtype="float32"):
        array = self.plain(shape, dtype)
        if self.extremes and array.size and dtype != "bool":
            if array.dtype.kind == "f":
                extremes = [np.nan, np.inf, -np.inf, 0, 0.5, -2.5]
            else:
                extremes = [np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max // 3]
            for _ in range(self.randint(1, 2)):
                array.flat[self.randrange(array.size)] = self.choice(extremes)
        return array

    def model(self, *inputs, outputs=1, opset=17, **attributes):
        names = ["" if value is None else f"in{index}" for index, value in enumerate(inputs)]
        while names and not names[-1]:
            names.pop()
        results = [f"out{index}" for index in range(outputs)]
        graph = helper.make_graph(
            [helper.make_node(self.op, names, results, **attributes)],
            self.op,
            [],
            [helper.make_empty_tensor_value_info(name) for name in results],
            [
                numpy_helper.from_array(np.asarray(value), name)
                for name, value in zip(names, inputs, strict=False)
                if name
            ],
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def draws(ops):
    def register(function):
        CASES.update(dict.fromkeys(ops.split(), function))
        return function

    return register


def with_constants(model, **values):
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in values.items())
    return model


def type_code(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


@draws("Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor Log Reciprocal Round Sin Sinh Sqrt Tan IsNaN")
@draws("Relu Sigmoid Softsign Tanh HardSwish Mish Softplus")
def float_function(d):
    return d.model(d.data(d.shape(0), d.choice(FLOATS)), opset=18)


@draws("Abs Neg Sign")
def number_function(d):
    return d.model(d.data(d.shape(0), d.choice([*NUMBERS, "int8"])))


@draws("Celu Elu HardSigmoid LeakyRelu Selu Shrink Swish ThresholdedRelu")
def activation(d):
    names = {"HardSigmoid": "alpha beta", "Selu": "alpha gamma", "Shrink": "bias lambd"}.get(d.op, "alpha")
    attributes = {name: d.maybe(d.choice([-0.5, 0.1, 0.7, 1.5, 2.0])) for name in names.split()}
    return d.model(d.data(d.shape()), opset=24 if d.op == "Swish" else 17, **attributes)


@draws("Gelu")
def gelu(d):
    return d.model(d.data(d.shape()), opset=20, approximate=d.choice(["none", "tanh"]))


@draws("IsInf")
def is_inf(d):
    return d.model(d.data(d.shape()), detect_negative=d.flag(), detect_positive=d.flag())


@draws("PRelu")
def prelu(d):
    shape = d.shape()
    return d.model(d.data(shape), d.data(d.stretching_to(shape)))


@draws("Dropout")
def dropout(d):
    return d.model(d.data(d.shape()), d.maybe(np.float32(0.3)), d.maybe(False), outputs=d.randint(1, 2))


@draws("Clip")
def clip(d):
    dtype = d.choice(NUMBERS)
    return d.model(d.data(d.shape(), dtype), d.maybe(d.data([], dtype)), d.maybe(d.data([], dtype)))


@draws("Add Sub Mul Max Min Equal Less Greater LessOrEqual GreaterOrEqual Pow")
def binary(d):
    shape, dtype = d.shape(), d.choice(NUMBERS)
    return d.model(d.data(d.stretching_to(shape), dtype), d.data(d.stretching_to(shape), dtype))


@draws("Div Mod")
def division(d):
    shape, dtype = d.shape(), d.choice(NUMBERS)
    divisor = d.data(d.stretching_to(shape), dtype)
    divisor[np.isin(divisor, [0, -1])] = 3  # these can end the process
    fmod = (d.flag() or int("float" in dtype)) if d.op == "Mod" else None
    return d.model(d.data(shape, dtype), divisor, fmod=fmod)


@draws("Sum Mean")
def variadic(d):
    shape = d.shape()
    return d.model(*[d.data(d.stretching_to(shape)) for _ in range(d.randint(1, 4))])


@draws("BitwiseAnd BitwiseOr BitwiseXor BitwiseNot")
def bitwise(d):
    shape, dtype = d.shape(), d.choice(["int8", "uint8", "int32", "uint32", "int64"])
    return d.model(*[d.data(shape, dtype) for _ in range(1 if d.op == "BitwiseNot" else 2)], opset=18)


@draws("BitShift")
def shift(d):
    shape, dtype = d.shape(), d.choice(["uint8", "uint32", "uint64"])
    return d.model(d.data(shape, dtype), d.data(d.stretching_to(shape), dtype), direction=d.choice(["LEFT", "RIGHT"]))


@draws("Cast")
def cast(d):
    dtypes = [*ANY, "float64", "int8", "int32", "uint64"]
    return d.model(d.data(d.shape(), d.choice(dtypes)), to=type_code(d.choice(dtypes)))


@draws("ReduceSum ReduceMean ReduceProd ReduceMax ReduceMin ReduceL1 ReduceL2 ReduceSumSquare")
@draws("ReduceLogSum ReduceLogSumExp")
def reduction(d):
    shape = d.shape(1, 3)
    data = d.data(shape, "float32" if "Log" in d.op else d.choice(NUMBERS))
    return d.model(data, d.maybe(d.axes(shape)), opset=18, keepdims=d.flag(), noop_with_empty_axes=d.choice([0, 0, 1]))


@draws("ArgMax ArgMin")
def arg_extreme(d):
    shape = d.shape()
    data = d.data(shape, d.choice(["float32", "int32"]))
    return d.model(data, axis=d.axis(shape), keepdims=d.flag(), select_last_index=d.flag())


@draws("CumSum")
def cumulative_sum(d):
    shape = d.shape()
    return d.model(d.data(shape, d.choice(NUMBERS)), d.axis(shape), exclusive=d.flag(), reverse=d.flag())


@draws("TopK")
def top_k(d):
    shape = d.shape()
    axis = d.axis(shape)
    data = d.data(shape, d.choice(NUMBERS))
    return d.model(
        data, [d.randint(1, shape[axis])], outputs=2, axis=axis, largest=d.flag(), sorted=d.choice([0, 1, 1, 1])
    )


@draws("Softmax LogSoftmax Hardmax LpNormalization")
def along_axis(d):
    shape = d.shape()
    power = d.randint(1, 2) if d.op == "LpNormalization" else None
    return d.model(d.data(shape).round(d.randint(0, 3)), axis=d.axis(shape), p=power, opset=d.choice([11, 17]))


@draws("BatchNormalization")
def batch_normalisation(d):
    shape = d.shape(2)
    scale, bias, mean = (d.plain(shape[1:2]) for _ in range(3))
    return d.model(d.data(shape), scale, bias, mean, d.positive(shape[1:2]), epsilon=d.maybe(0.1))


@draws("InstanceNormalization GroupNormalization")
def group_normalisation(d):
    shape = d.shape(3)
    groups = d.randint(1, 3) if d.op == "GroupNormalization" else None
    shape[1] *= groups or 1
    return d.model(d.data(shape), d.plain(shape[1:2]), d.plain(shape[1:2]), opset=21, epsilon=0.01, num_groups=groups)


@draws("LayerNormalization RMSNormalization")
def layer_normalisation(d):
    shape = d.shape()
    axis = d.axis(shape)
    inputs = [d.data(shape), d.plain(d.choice([shape[axis:], d.stretching_to(shape)]))]
    if d.op == "RMSNormalization":
        return d.model(*inputs, opset=23, axis=axis, epsilon=0.01)
    return d.model(*inputs, d.maybe(d.plain(shape[axis:])), outputs=d.randint(1, 3), axis=axis, epsilon=0.01)


@draws("MeanVarianceNormalization")
def mean_variance_normalisation(d):
    shape = d.ints(4, 3, 5)
    return d.model(d.data(shape), axes=d.maybe(d.axes(shape)))


@draws("LRN")
def local_response_normalisation(d):
    return d.model(
        d.data(d.shape(4)), size=d.choice([1, 3, 4, 5, 7]), alpha=d.random(), beta=d.random(), bias=d.maybe(2.0)
    )


def window(d, rank):
    kernel = d.ints(rank, 1, 3)
    padding = d.choice(["NOTSET"] * 4 + ["SAME_UPPER", "SAME_LOWER", "VALID"])
    return {
        "kernel_shape": kernel,
        "strides": d.maybe(d.ints(rank, 1, 3)),
        "dilations": d.maybe(d.ints(rank, 1, 2)),
        "auto_pad": padding,
        "pads": [d.randrange(size) for size in kernel * 2] if padding == "NOTSET" else None,
    }


def convolution_shapes(d):
    rank, groups = d.randint(1, 3), d.randint(1, 3)
    attributes = window(d, rank) | {"group": groups}
    channels, filters = d.ints(2, 1, 5)
    data = [d.randint(1, 2), groups * channels, *d.ints(rank, 4, 6)]
    return data, [groups * filters, channels, *attributes["kernel_shape"]], attributes


@draws("Conv")
def convolution(d):
    data, weights, attributes = convolution_shapes(d)
    return d.model(d.data(data), d.plain(weights), d.maybe(d.plain(weights[:1])), **attributes)


@draws("ConvTranspose")
def transposed_convolution(d):
    data, weights, attributes = convolution_shapes(d)
    bias = d.maybe(d.plain(data[1:2]))
    data[1] = weights[0]
    strides = attributes["strides"] or [1] * len(data[2:])
    attributes["output_padding"] = d.maybe([d.randrange(stride) for stride in strides])
    if d.random() < 0.2:
        attributes["output_shape"] = [
            size * stride - d.randint(0, 3) for size, stride in zip(data[2:], strides, strict=True)
        ]
    return d.model(d.data(data), d.plain(weights), bias, **attributes)


@draws("MaxPool AveragePool LpPool")
def pooling(d):
    rank, opset = d.randint(1, 3), d.choice([17, 19])
    attributes = window(d, rank) | {"ceil_mode": d.flag()}
    data = d.data(d.ints(2, 1, 3) + d.ints(rank, 2, 7))
    if d.op == "MaxPool":
        return d.model(data.round(1), outputs=d.randint(1, 2), storage_order=d.flag(), **attributes)
    if d.op == "LpPool":
        return d.model(data, opset=18, p=d.randint(1, 3), **attributes)
    if opset < 19:
        del attributes["dilations"]
    return d.model(data, opset=opset, count_include_pad=d.flag(), **attributes)


@draws("GlobalAveragePool GlobalMaxPool GlobalLpPool")
def global_pooling(d):
    return d.model(d.data(d.shape(3, 5)), p=d.randint(1, 3) if d.op == "GlobalLpPool" else None)


def matmul_shapes(d):
    batch = d.shape(0, 2)
    rows, inner, columns = d.ints(3, 1, 9)
    left = d.choice([[inner], [rows, inner], [*d.stretching_to(batch), rows, inner], [*batch, rows, inner]])
    return left, d.choice([[inner], [inner, columns], [*d.stretching_to(batch), inner, columns]])


@draws("MatMul")
def matmul(d):
    dtype = d.choice(NUMBERS)
    return d.model(*[d.data(shape, dtype) for shape in matmul_shapes(d)])


@draws("Gemm")
def gemm(d):
    rows, inner, columns = d.randint(1, 5), d.choice([1, 7, 90]), d.choice([1, 6, 70])
    left, right = d.data([rows, inner]), d.plain([inner, columns])
    turns_left, turns_right = d.flag(), d.flag()
    inputs = [left.T if turns_left else left, right.T if turns_right else right]
    bias = d.maybe(d.data(d.stretching_to([rows, columns])))
    return d.model(
        *inputs, bias, transA=turns_left, transB=turns_right, alpha=d.maybe(0.5), beta=d.choice([0.0, 1.0, -2.0])
    )


@draws("Resize")
def resize(d):
    shape = d.ints(2, 1, 2) + d.ints(2, 1, 14)
    mode = d.choice(["nearest", "nearest", "linear", "cubic"])
    transformations = "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric"
    scales = np.float32([1, 1, *(d.choice([0.5, 0.6, 1, 1.5, 2, 3, 1 / 3, d.uniform(0.4, 3)]) for _ in range(2))])
    return d.model(
        d.data(shape, d.choice(["float32", "int32"]) if mode == "nearest" else "float32"),
        None,
        *d.choice([[scales], [None, shape[:2] + d.ints(2, 1, 24)]]),
        opset=19,
        mode=mode,
        coordinate_transformation_mode=d.choice(transformations.split()),
        nearest_mode=d.choice(["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]),
        antialias=d.flag() if mode != "nearest" else None,
        cubic_coeff_a=d.maybe(-0.5),
        exclude_outside=d.flag() if mode == "cubic" else None,
    )


@draws("Pad")
def pad(d):
    shape, dtype = d.ints(d.randint(1, 3), 3, 6), d.choice(NUMBERS)
    axes = d.maybe(d.axes(shape))
    pads = d.ints(2 * len(axes or shape), -d.flag(), d.choice([1, 2, 2, 7]))
    mode = d.choice(["constant", "reflect", "edge", "wrap"])
    return d.model(d.data(shape, dtype), pads, d.maybe(d.data([], dtype)), axes, opset=19, mode=mode)


@draws("DepthToSpace")
def depth_to_space(d):
    block, shape = d.randint(1, 3), d.shape(4)
    shape[1] *= block * block
    return d.model(d.data(shape), blocksize=block, mode=d.choice(["DCR", "CRD"]))


@draws("SpaceToDepth")
def space_to_depth(d):
    block = d.randint(1, 3)
    return d.model(d.data(np.multiply(d.shape(4), [1, 1, block, block])), blocksize=block)


@draws("Slice")
def slices(d):
    shape = d.shape()
    axes = d.axes(shape)
    steps = [d.choice([1, 1, 2, -1, -2]) for _ in axes]
    starts, ends = (d.choices([*range(-6, 7), 2**63 - 1, -(2**63), 2**31 - 1], k=len(axes)) for _ in range(2))
    return d.model(d.data(shape), starts, ends, axes, steps)


@draws("Gather")
def gather(d):
    shape = d.shape()
    axis = d.axis(shape)
    return d.model(d.data(shape, d.choice(ANY)), d.indices(d.shape(0, 2), -shape[axis], shape[axis]), axis=axis)


@draws("GatherElements ScatterElements")
def by_elements(d):
    shape, dtype = d.shape(), d.choice(NUMBERS)
    axis = d.axis(shape)
    indices = d.indices([d.randint(1, size) for size in shape], -shape[axis], shape[axis])
    if d.op == "GatherElements":
        return d.model(d.data(shape, dtype), indices, axis=axis)
    reduction = d.choice(["none", "add", "mul", "max", "min"])
    return d.model(
        d.data(shape, dtype), indices, d.data(indices.shape, dtype), opset=18, axis=axis, reduction=reduction
    )


@draws("GatherND ScatterND")
def by_tuples(d):
    shape, dtype = d.shape(), d.choice(NUMBERS)
    batch_axes = d.randrange(len(shape)) if d.op == "GatherND" else 0
    end = d.randint(batch_axes + 1, len(shape))
    tuples = shape[:batch_axes] + d.shape(0, 2)
    indices = np.stack([d.indices(tuples, -size, size) for size in shape[batch_axes:end]], -1)
    if d.op == "GatherND":
        return d.model(d.data(shape, dtype), indices, batch_dims=batch_axes)
    reduction = d.choice(["none", "add", "mul", "max", "min"])
    return d.model(d.data(shape, dtype), indices, d.data(tuples + shape[end:], dtype), opset=18, reduction=reduction)


@draws("OneHot")
def one_hot(d):
    shape = d.shape(1, 3)
    return d.model(
        d.data(shape, "int64"), d.randint(1, 9), d.data([2], d.choice(["float32", "int64"])), axis=d.axis([*shape, 1])
    )


@draws("Trilu")
def triangle(d):
    return d.model(d.data(d.shape(2), d.choice(["float32", "int64"])), d.maybe(d.randint(-5, 5)), upper=d.flag())


@draws("EyeLike")
def eye_like(d):
    return d.model(d.data(d.shape(2, 2)), k=d.randint(-5, 5), dtype=d.maybe(type_code("int64")))


@draws("ReverseSequence")
def reverse_sequence(d):
    shape, time = d.shape(2), d.flag()
    lengths = d.indices([shape[1 - time]], 0, shape[time] + 1)
    return d.model(d.data(shape, d.choice(ANY)), lengths, time_axis=time, batch_axis=1 - time)


@draws("Range")
def arange(d):
    dtype = d.choice(NUMBERS)
    numbers = [d.randint(-9, 9), d.randint(-9, 9), d.choice([-3, -1, 1, 2])]
    return d.model(*np.asarray(np.multiply(numbers, d.choice([1, 0.1, 0.3]) if "float" in dtype else 1), dtype))


@draws("Einsum")
def einsum(d):
    equations = (
        "ij,jk ij->ji ii ii->i bij,bkj->bik ...ij,...jk->...ik i,i i,j a...b,b->a... ab,bc,cd->da ba ijk->j ...i,i"
    )
    equation, dtype = d.choice(equations.split()), d.choice(NUMBERS)
    sizes = {letter: [d.randint(1, 5)] for letter in "abcdijk"} | {".": d.shape(0, 2)}
    operands = equation.split("->")[0].replace("...", ".").split(",")
    shapes = [[size for letter in operand for size in sizes[letter]] for operand in operands]
    return d.model(*[d.data(shape, dtype) for shape in shapes], equation=equation)


@draws("Det")
def determinant(d):
    return d.model(d.data(d.shape(0, 2) + [d.randint(1, 5)] * 2))


@draws("RNN GRU LSTM")
def recurrent(d):
    steps, batch, features, hidden = d.ints(4, 1, 4)
    direction = d.choice(["forward", "reverse", "bidirectional"])
    sides = 2 if direction == "bidirectional" else 1
    gates, functions = {"RNN": (1, 1), "GRU": (3, 2), "LSTM": (4, 3)}[d.op]
    inputs = [
        d.data([steps, batch, features]),
        d.plain([sides, gates * hidden, features]) / 2,
        d.plain([sides, gates * hidden, hidden]) / 2,
        d.maybe(d.plain([sides, 2 * gates * hidden])),
        d.maybe(d.indices([batch], 1, steps + 1, "int32")),
        d.maybe(d.plain([sides, batch, hidden])),
    ]
    if d.op == "LSTM":
        inputs += [d.maybe(d.plain([sides, batch, hidden])), d.maybe(d.plain([sides, 3 * hidden]))]
    return d.model(
        *inputs,
        outputs=3 if d.op == "LSTM" else 2,
        hidden_size=hidden,
        direction=direction,
        clip=d.maybe(0.7),
        activations=d.maybe(d.choices(["Sigmoid", "Tanh", "Relu"], [3, 3, 1], k=sides * functions)),
        linear_before_reset=d.flag() if d.op == "GRU" else None,
        input_forget=d.flag() if d.op == "LSTM" else None,
    )


@draws("QuantizeLinear DequantizeLinear")
def quantisation(d):
    shape, dtype = d.shape(), d.choice(["int8", "uint8", "int16"])
    axis, block = d.axis(shape), d.choice([None, None, 2])
    scales = d.choice([[], [shape[axis]]])
    if block:
        scales = shape.copy()
        scales[axis] = -(-shape[axis] // block)
    data = d.data(shape).round(2) if d.op == "QuantizeLinear" else d.data(shape, dtype)
    scale = d.choice([d.positive(scales) / 50, np.full(scales, 0.02, "float32")])
    return d.model(data, scale, d.maybe(d.plain(scales, dtype)), opset=21, axis=axis, block_size=block)


@draws("DynamicQuantizeLinear")
def dynamic_quantisation(d):
    return d.model(d.data(d.shape()), outputs=3)


@draws("MatMulInteger QLinearMatMul ConvInteger QLinearConv")
def quantised_product(d):
    left, right, attributes = convolution_shapes(d) if "Conv" in d.op else (*matmul_shapes(d), {})
    dtype = "uint8" if d.op == "ConvInteger" else d.choice(["uint8", "int8"])
    channels = d.choice([[], right[:1] if d.op == "QLinearConv" else right[1:] if len(right) == 2 else []])
    data, weights = d.data(left, dtype), d.plain(right, dtype)
    data_zero, weight_zero = d.plain([], dtype), d.plain(channels, dtype)
    if "Integer" in d.op:
        return d.model(data, weights, d.maybe(data_zero), d.maybe(weight_zero), **attributes)
    inputs = [data, d.positive([]), data_zero, weights, d.positive(channels), weight_zero, d.positive([]), data_zero]
    return d.model(*inputs, d.maybe(d.plain(right[:1], "int32")) if attributes else None, **attributes)


@draws("DeformConv")
def deformable_convolution(d):
    batch, groups, offset_groups, filters, stride = d.ints(5, 1, 2)
    kernel, size = d.ints(2, 1, 3), d.ints(2, 3, 6)
    positions = [(length + 1 - extent) // stride + 1 for length, extent in zip(size, kernel, strict=True)]
    taps = offset_groups * kernel[0] * kernel[1]
    return d.model(
        d.data([batch, 4, *size]),
        d.plain([groups * filters, 4 // groups, *kernel]),
        d.data([batch, 2 * taps, *positions]),
        d.maybe(d.plain([groups * filters])),
        d.maybe(d.plain([batch, taps, *positions])),
        opset=19,
        group=groups,
        offset_group=offset_groups,
        strides=[stride] * 2,
        pads=[1, 0, 0, 1],
    )


@draws("MaxUnpool")
def max_unpool(d):
    data = d.data(d.shape(4))
    indices = d.arrays.permutation(4 * data.size)[: data.size].reshape(data.shape)
    return d.model(data, indices, kernel_shape=[2, 2], strides=[2, 2])


@draws("GridSample")
def grid_sample(d):
    mode = d.choice(["nearest", "linear", "cubic"])
    rank = 2 if mode == "cubic" else d.randint(2, 3)
    shape = d.ints(2, 1, 2) + d.ints(rank, 1, 6)
    grid = d.data([shape[0], *d.ints(rank, 1, 3), rank]).round(d.randint(1, 3))
    padding = d.choice(["zeros", "border", "reflection"])
    return d.model(d.data(shape), grid, opset=20, mode=mode, padding_mode=padding, align_corners=d.flag())


@draws("RoiAlign MaxRoiPool")
def regions(d):
    shape, count = d.ints(2, 1, 2) + d.ints(2, 2, 9), d.randint(1, 3)
    starts = d.plain([count, 2]) * 3
    corners = np.hstack([starts, starts + d.positive([count, 2]) * 5]).round(d.flag())
    images, size, scale = d.indices([count], 0, shape[0]), d.ints(2, 1, 3), d.choice([1.0, 0.5, 0.3])
    if d.op == "MaxRoiPool":
        rows = np.column_stack([images, corners]).astype("float32")
        return d.model(d.data(shape), rows, pooled_shape=size, spatial_scale=scale)
    attributes = {"output_height": size[0], "output_width": size[1], "sampling_ratio": d.randint(0, 2)}
    return d.model(d.data(shape), corners, images, opset=d.choice([10, 16]), spatial_scale=scale, **attributes)


@draws("NonMaxSuppression")
def non_max_suppression(d):
    batch, classes, count = d.randint(1, 2), d.randint(1, 3), d.randint(1, 12)
    limits = [d.randint(0, 9)], np.float32([d.choice([0, 0.25, 0.5])]), d.maybe(np.float32([0.2]))
    boxes = d.data([batch, count, 4]).round(d.flag())
    return d.model(boxes, d.data([batch, classes, count]).round(1), *limits, center_point_box=d.flag())


@draws("NonZero")
def non_zero(d):
    return d.model(d.data(d.shape(), d.choice(["float32", "int64", "bool"])))


@draws("Compress")
def compress(d):
    shape = d.shape()
    axis = d.maybe(d.axis(shape))
    return d.model(d.data(shape, d.choice(ANY)), d.plain([d.randint(1, shape[axis or 0])], "bool"), axis=axis)


@draws("Unique")
def unique(d):
    shape = d.shape(1, 3)
    return d.model(d.data(shape).round(), outputs=d.randint(1, 4), axis=d.maybe(d.axis(shape)), sorted=d.flag())


@draws("If")
def branch(d):
    model = d.model(
        d.plain([], "bool"),
        outputs=2,
        then_branch=parse_graph("g () => (float[?] a, float[?] b) { a = Neg(outer) b = Exp(a) }"),
        else_branch=parse_graph("g () => (float[?] a, float[?] b) { a = Abs(other) b = Concat<axis=0>(outer, a) }"),
    )
    return with_constants(model, outer=d.data([3]), other=d.data([2]))


@draws("Loop")
def loop(d):
    body = """g (int64 i, bool c, float[?] x) => (bool go, float[?] y, float[3] z) {
        go = Less(i, last) f = Cast<to=1>(i) z = Mul(outer, f) y = Concat<axis=0>(x, z) }"""
    rounds, condition = d.choice([(d.randint(0, 5), True), (None, True), (d.randint(1, 3), None)])
    model = d.model(rounds, condition, d.data([2]), outputs=2, body=parse_graph(body))
    return with_constants(model, outer=d.data([3]), last=np.asarray(d.randint(1, 4)))


@draws("Scan")
def scan(d):
    body = """g (float[2] s, float[2] a, float[2] b) => (float[2] t, float[2] u) {
        p = Mul(s, a) t = Add(p, b) u = Sub(t, outer) }"""
    length = d.randint(1, 4)
    model = d.model(
        d.data([2]),
        d.data([length, 2]),
        d.data([2, length]),
        outputs=2,
        body=parse_graph(body),
        num_scan_inputs=2,
        scan_input_axes=[0, d.choice([1, -1])],
        scan_input_directions=d.maybe(d.ints(2, 0, 1)),
        scan_output_axes=d.maybe([d.randint(-2, 1)]),
        scan_output_directions=[d.flag()],
    )
    return with_constants(model, outer=d.data([2]))
