#!/usr/bin/env python3
"""Writes the sample models into this folder, with real MXNet (mxnet==1.9.1, numpy<1.24)."""

from pathlib import Path

import mxnet as mx
import numpy as np
from mxnet.symbol import Symbol

HERE = Path(__file__).resolve().parent


def conv(x: Symbol, name: str, filters: int, size: int, stride: int = 1, *, bias: bool = False) -> Symbol:
    window = {"kernel": (size, size), "stride": (stride, stride), "pad": (size // 2, size // 2)}
    return mx.sym.Convolution(x, num_filter=filters, no_bias=not bias, name=name, **window)


def relu(x: Symbol, name: str) -> Symbol:
    return mx.sym.Activation(x, act_type="relu", name=name)


def alexnet() -> Symbol:
    """For data=1,3,224,224. Each LRN has a hidden second output."""
    x = mx.sym.Variable("data")
    for i, (filters, size, stride) in enumerate([(96, 11, 4), (256, 5, 1), (384, 3, 1), (384, 3, 1), (256, 3, 1)]):
        x = relu(conv(x, f"conv{i}", filters, size, stride, bias=True), f"relu{i}")
        if i < 2:
            x = mx.sym.LRN(x, nsize=5, name=f"lrn{i}")
        if i in (0, 1, 4):
            x = mx.sym.Pooling(x, pool_type="max", kernel=(3, 3), stride=(2, 2), name=f"pool{i}")
    x = mx.sym.Flatten(x, name="flatten")
    for i in (5, 6):
        x = relu(mx.sym.FullyConnected(x, num_hidden=4096, name=f"fc{i}"), f"relu{i}")
        x = mx.sym.Dropout(x, p=0.5, name=f"dropout{i}")
    return mx.sym.SoftmaxOutput(mx.sym.FullyConnected(x, num_hidden=1000, name="fc7"), name="softmax")


def resnet() -> Symbol:
    """For data=1,3,32,32: three stages of four residual units."""

    def normalised(x: Symbol, prefix: str, index: int, filters: int, size: int, stride: int) -> Symbol:
        x = conv(x, f"{prefix}conv{index}", filters, size, stride)
        return mx.sym.BatchNorm(x, fix_gamma=False, eps=1e-5, name=f"{prefix}bn{index}")

    x = relu(normalised(mx.sym.Variable("data"), "", 0, 4, 3, 1), "relu0")
    for stage, filters in enumerate((4, 8, 16), 1):
        for unit in range(1, 5):
            prefix, stride = f"stage{stage}_unit{unit}_", 2 if stage > 1 and unit == 1 else 1
            body = relu(normalised(x, prefix, 1, filters, 3, stride), f"{prefix}relu1")
            body = normalised(body, prefix, 2, filters, 3, 1)
            shortcut = x if stride == 1 else normalised(x, f"{prefix}shortcut_", 1, filters, 1, stride)
            x = relu(mx.sym.elemwise_add(body, shortcut, name=f"{prefix}add"), f"{prefix}relu2")
    x = mx.sym.Pooling(x, pool_type="avg", global_pool=True, kernel=(8, 8), name="pool")
    x = mx.sym.FullyConnected(mx.sym.Flatten(x, name="flatten"), num_hidden=10, name="fc1")
    return mx.sym.SoftmaxOutput(x, name="softmax")


def split() -> Symbol:
    """For data=1,8,4: boxes taken apart on their last axis, each coordinate scaled, and joined again."""
    parts = mx.sym.split(mx.sym.Variable("data"), num_outputs=4, axis=-1, name="split")
    factors = {"x": 0.1, "y": 0.1, "width": 0.2, "height": 0.2}
    scaled = [
        mx.sym._internal._mul_scalar(part, scalar=factor, name=f"scale_{name}")
        for part, (name, factor) in zip(parts, factors.items())
    ]
    return mx.sym.concat(*scaled, dim=2, name="boxes")


def unet() -> Symbol:
    """For data=1,1,64,64: three levels down and up again, joined by skip connections."""

    def level(x: Symbol, prefix: str, filters: int) -> Symbol:
        for i in (1, 2):
            x = mx.sym.BatchNorm(conv(x, f"{prefix}_conv{i}", filters, 3), name=f"{prefix}_bn{i}")
            x = relu(x, f"{prefix}_relu{i}")
        return x

    x, skips = mx.sym.Variable("data"), []
    for depth in (1, 2, 3):
        skips.append(level(x, f"down{depth}", 8 << depth))
        x = mx.sym.Pooling(skips[-1], pool_type="max", kernel=(2, 2), stride=(2, 2), name=f"pool{depth}")
    x = level(x, "bottom", 128)
    for depth in (3, 2, 1):
        x = mx.sym.Deconvolution(x, num_filter=8 << depth, kernel=(2, 2), stride=(2, 2), name=f"grow{depth}")
        x = level(mx.sym.concat(skips.pop(), x, name=f"join{depth}"), f"up{depth}", 8 << depth)
    return mx.sym.sigmoid(conv(x, "score", 1, 1, bias=True), name="mask")


def lstm() -> Symbol:
    """For data=4,8: a language model, unrolled over eight steps."""
    x = mx.sym.Embedding(mx.sym.Variable("data"), input_dim=1000, output_dim=32, name="embed")
    x, _ = mx.rnn.LSTMCell(64, prefix="lstm_").unroll(8, x, merge_outputs=True)
    return mx.sym.FullyConnected(x, num_hidden=1000, flatten=False, name="scores")


def transformer() -> Symbol:
    """For data=1,16: a text classifier of four encoder layers, each with four heads."""
    width, heads = 64, 4

    def dense(x: Symbol, name: str, units: int) -> Symbol:
        return mx.sym.FullyConnected(x, num_hidden=units, flatten=False, name=name)

    def apart(x: Symbol, name: str) -> Symbol:
        x = mx.sym.reshape(dense(x, name, width), shape=(0, 0, heads, -1), name=f"{name}_split")
        x = mx.sym.transpose(x, axes=(0, 2, 1, 3), name=f"{name}_swap")
        return mx.sym.reshape(x, shape=(-3, 0, 0), name=f"{name}_heads")

    def attention(x: Symbol, prefix: str) -> Symbol:
        query, key, value = (apart(x, prefix + name) for name in ("query", "key", "value"))
        scores = mx.sym.batch_dot(query, key, transpose_b=True, name=f"{prefix}scores")
        scores = mx.sym._internal._div_scalar(scores, scalar=(width / heads) ** 0.5, name=f"{prefix}scale")
        x = mx.sym.batch_dot(mx.sym.softmax(scores, name=f"{prefix}softmax"), value, name=f"{prefix}mix")
        x = mx.sym.reshape(x, shape=(-4, -1, heads, 0, 0), name=f"{prefix}split")
        x = mx.sym.transpose(x, axes=(0, 2, 1, 3), name=f"{prefix}swap")
        return dense(mx.sym.reshape(x, shape=(0, 0, -1), name=f"{prefix}join"), f"{prefix}out", width)

    def feed_forward(x: Symbol, prefix: str) -> Symbol:
        x = mx.sym.LeakyReLU(dense(x, f"{prefix}fc1", 4 * width), act_type="gelu", name=f"{prefix}gelu")
        return mx.sym.Dropout(dense(x, f"{prefix}fc2", width), p=0.1, name=f"{prefix}dropout")

    x = mx.sym.Embedding(mx.sym.Variable("data"), input_dim=1000, output_dim=width, name="embed")
    x = mx.sym.broadcast_add(x, mx.sym.Variable("position_weight", shape=(1, 16, width)), name="position")
    for layer in range(1, 5):
        for part, name in ((attention, "attention"), (feed_forward, "ffn")):
            prefix = f"layer{layer}_{name}_"
            x = mx.sym.LayerNorm(mx.sym.elemwise_add(part(x, prefix), x, name=f"{prefix}add"), name=f"{prefix}norm")
    return mx.sym.softmax(dense(mx.sym.mean(x, axis=1, name="mean"), "classes", 2), name="prob")


def detector() -> Symbol:
    """For data=1,3,128,128: a backbone, a feature pyramid of three levels, and SSD's heads for three classes."""

    def layer(x: Symbol, name: str, filters: int, size: int, stride: int = 1, groups: int = 1) -> Symbol:
        window = {"kernel": (size, size), "stride": (stride, stride), "pad": (size // 2, size // 2)}
        x = mx.sym.Convolution(x, num_filter=filters, num_group=groups, no_bias=True, name=name, **window)
        return relu(mx.sym.BatchNorm(x, fix_gamma=False, name=f"{name}bn"), f"{name}relu")

    def head(levels: list[Symbol], name: str, filters: int) -> Symbol:
        rows = []
        for index, level in enumerate(levels, 1):
            x = conv(level, f"{name}{index}", filters, 3, bias=True)
            x = mx.sym.transpose(x, axes=(0, 2, 3, 1), name=f"{name}{index}_swap")
            rows.append(mx.sym.Flatten(x, name=f"{name}{index}_flatten"))
        return mx.sym.concat(*rows, name=f"all_{name}")

    x, channels, features = layer(mx.sym.Variable("data"), "backbone_stem", 8, 3, 2), 8, []
    for stage in (1, 2, 3):
        for unit, stride in ((1, 2), (2, 1)):
            x = layer(x, f"backbone_stage{stage}_depthwise{unit}", channels, 3, stride, groups=channels)
            channels *= stride
            x = layer(x, f"backbone_stage{stage}_pointwise{unit}", channels, 1)
        features.append(x)

    levels = [conv(features[2], "pyramid_lateral3", 32, 1)]
    for stage in (2, 1):
        coarse = mx.sym.UpSampling(levels[0], scale=2, sample_type="nearest", name=f"pyramid_up{stage}")
        lateral = conv(features[stage - 1], f"pyramid_lateral{stage}", 32, 1)
        levels.insert(0, mx.sym.elemwise_add(coarse, lateral, name=f"pyramid_add{stage}"))

    scores = mx.sym.reshape(head(levels, "classes", 4), shape=(0, -1, 4), name="per_anchor")
    scores = mx.sym.softmax(mx.sym.transpose(scores, axes=(0, 2, 1), name="per_class"), axis=1, name="prob")
    anchors = [
        mx.sym.contrib.MultiBoxPrior(level, sizes=(size,), name=f"anchors{index}")
        for index, (level, size) in enumerate(zip(levels, (0.1, 0.3, 0.6)), 1)
    ]
    all_anchors = mx.sym.concat(*anchors, name="all_anchors")
    return mx.sym.contrib.MultiBoxDetection(scores, head(levels, "boxes", 4), all_anchors, name="detections")


def lrn() -> Symbol:
    """For data=1,3,16,16: a small classifier whose LRN leaves knorm at its default."""
    x = mx.sym.LRN(relu(conv(mx.sym.Variable("data"), "conv", 8, 3, bias=True), "relu"), nsize=5, name="norm")
    x = mx.sym.Pooling(x, pool_type="max", kernel=(4, 4), stride=(4, 4), name="pool")
    return mx.sym.softmax(
        mx.sym.FullyConnected(mx.sym.Flatten(x, name="flatten"), num_hidden=4, name="fc"), name="prob"
    )


def scalars() -> Symbol:
    """For data=1,3,8,8: pixels brought to the range from -1 to 1."""
    x = mx.sym._internal._minus_scalar(mx.sym.Variable("data"), scalar=127.5, name="centre")
    return mx.sym._internal._mul_scalar(x, scalar=0.0078125, name="scale")


def save_weights(symbol: Symbol, path: Path, data: tuple[int, ...]) -> None:
    """Seeded, not trained."""
    random = np.random.RandomState(0)
    arguments, _, states = symbol.infer_shape(data=data)
    names = [f"arg:{name}" for name in symbol.list_arguments()] + [
        f"aux:{name}" for name in symbol.list_auxiliary_states()
    ]
    arrays = {}
    for name, shape in zip(names, arguments + states):
        if name.endswith(("_gamma", "_var")):
            arrays[name] = mx.nd.array(random.uniform(0.7, 1.3, shape))
        elif name not in ("arg:data", "arg:softmax_label"):
            fan_in = np.prod(shape[1:]) if len(shape) > 1 else 100
            arrays[name] = mx.nd.array(random.normal(0, fan_in**-0.5, shape))
    mx.nd.save(str(path), arrays)


if __name__ == "__main__":
    for build in (alexnet, resnet, split, unet, lstm, transformer, detector, lrn, scalars):
        build().save(str(HERE / f"{build.__name__}-symbol.json"))
    save_weights(resnet(), HERE / "resnet-0000.params", (1, 3, 32, 32))
    save_weights(lrn(), HERE / "lrn-0000.params", (1, 3, 16, 16))
