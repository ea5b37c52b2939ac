"""Layers, losses and control flow."""

import itertools

from graphs import case, mx, var

sym = mx.sym
x, y, n = var("x"), var("y"), var("n")


def picture(id, symbol, **options):
    """On a batch of pictures, of which an export must be right at another batch and size too."""
    return case(id, symbol, x=(2, 4, 7, 8), resized={"x": (3, 4, 10, 9)}, **options)


def convolutions():
    yield picture("conv", sym.Convolution(x, kernel=(3, 2), stride=(2, 1), pad=(1, 0), dilate=(1, 2), num_filter=6))
    yield picture("conv-grouped", sym.Convolution(x, kernel=(3, 3), num_filter=6, num_group=2, no_bias=True))
    yield picture("conv-v1", sym.Convolution_v1(x, kernel=(3, 3), num_filter=2))
    yield case("conv-1d", sym.Convolution(x, kernel=3, num_filter=2), x=(2, 3, 7))
    yield case("conv-3d", sym.Convolution(x, kernel=(1, 2, 3), num_filter=2), x=(1, 2, 3, 4, 5))
    last = sym.Convolution(x, kernel=(3, 2), num_filter=6, layout="NHWC")
    yield case("conv-channels-last", last, x=(1, 5, 6, 4), runs=False)
    yield case("conv-too-large", sym.Convolution(x, kernel=(5, 5), num_filter=2), x=(1, 3, 4, 9), refused=True)
    uneven = sym.Convolution(x, kernel=(1, 1), num_filter=4, num_group=2)
    yield case("conv-uneven-groups", uneven, x=(1, 3, 4, 4), refused=True)
    yield picture("deconv", sym.Deconvolution(x, kernel=(3, 4), stride=(2, 3), pad=(1, 0), adj=(1, 2), num_filter=3))
    yield picture("deconv-grouped", sym.Deconvolution(x, kernel=(2, 2), num_filter=6, num_group=2, no_bias=False))
    target = sym.Deconvolution(x, kernel=(3, 3), stride=(2, 2), target_shape=(8, 7), num_filter=2)
    yield case("deconv-target", target, x=(1, 2, 4, 4))
    adjusted = sym.Deconvolution(x, kernel=(3, 3), adj=(1, 1), num_filter=2)
    yield case("deconv-adj-too-large", adjusted, x=(1, 2, 4, 4), refused=True)

    window = {"kernel": (3, 2), "stride": (1, 2), "pad": (1, 1), "dilate": (2, 1)}
    offset = sym.Convolution(x, num_filter=24, **window) * 3
    mask = sym.sigmoid(sym.Convolution(x, num_filter=12, **window))
    options = {"num_filter": 6, "num_group": 2, "num_deformable_group": 2, **window}
    yield picture("deformable", sym.contrib.DeformableConvolution(x, offset, **options))
    yield picture("deformable-modulated", sym.contrib.ModulatedDeformableConvolution(x, offset, mask, **options))

    yield picture("im2col", sym.im2col(x, **window))
    yield case("col2im", sym.col2im(x, output_size=(7, 9), **window), x=(2, 12, 25), resized={"x": (3, 12, 25)})
    yield picture("correlation", sym.Correlation(x, sym.sin(x), max_displacement=2, pad_size=2))
    distance = sym.Correlation(
        x, -x, kernel_size=3, max_displacement=3, stride1=2, stride2=2, pad_size=2, is_multiply=0
    )
    yield picture("correlation-distance", distance)

    yield case("dense-flattens", sym.FullyConnected(x, num_hidden=5), x=(2, 3, 4), resized={"x": (6, 3, 4)})
    on_last = sym.FullyConnected(x, num_hidden=5, flatten=False)
    yield case("dense-last-axis", on_last, x=(2, 3, 4), resized={"x": (6, 7, 4)})
    yield case("dense-vector", sym.FullyConnected(x, num_hidden=5, no_bias=True), x=(3,))
    yield case("dense-wrong-weight", sym.FullyConnected(x, y, num_hidden=5), x=(2, 3), y=(5, 4), refused=True)


def poolings():
    kinds = {
        "max": {"pool_type": "max"},
        "avg": {"pool_type": "avg"},
        "avg-of-data": {"pool_type": "avg", "count_include_pad": False},
        "sum": {"pool_type": "sum"},
        **{f"l{p}": {"pool_type": "lp", "p_value": p} for p in (1, 2, 3)},
    }
    windows = {
        "inside": {"kernel": (3, 2), "stride": (2, 1), "pad": (1, 0)},
        "overhang": {"kernel": (4, 3), "stride": (2, 2), "pad": (1, 1), "pooling_convention": "full"},
        "last-in-padding": {"kernel": (2, 2), "stride": (2, 3), "pad": (1, 1), "pooling_convention": "full"},
        "first-in-padding": {"kernel": (1, 2), "stride": (1, 2), "pad": (1, 2)},
        "global": {"global_pool": True},
    }
    for (kind, what), (window, where) in itertools.product(kinds.items(), windows.items()):
        yield picture(f"pool-{kind}-{window}", sym.Pooling(x, **what, **where))
    for kind, what in kinds.items():
        same = sym.Pooling(x, kernel=3, stride=2, pad=(0, 0, 0), pooling_convention="same", **what)
        yield case(f"pool-{kind}-same", same, x=(1, 2, 7), resized={"x": (1, 2, 10)})
    empty = sym.Pooling(
        x, kernel=(2, 2, 2), stride=(2, 2, 2), pad=(1, 1, 1), pooling_convention="full", **kinds["avg-of-data"]
    )
    yield case("pool-3d-empty-window", empty, x=(1, 1, 3, 4, 4))
    yield case("pool-channels-last", sym.Pooling(x, kernel=(2, 3), layout="NHWC"), x=(1, 5, 6, 2))
    yield case("pool-too-large", sym.Pooling(x, kernel=(5, 5)), x=(1, 1, 4, 8), refused=True)
    for kind in ("max", "avg", "sum"):
        yield picture(f"pool-v1-{kind}", sym.Pooling_v1(x - 1, pool_type=kind, **windows["overhang"]))
    for size in (1, 2, 3, 5, 11):
        yield picture(f"adaptive-{size}", sym.contrib.AdaptiveAvgPooling2D(x, output_size=size))


def normalisations():
    yield picture("batch-norm-gamma-fixed", sym.BatchNorm(x))
    yield picture("batch-norm", sym.BatchNorm(x, fix_gamma=False, eps=0.1, output_mean_var=True))
    yield picture("batch-norm-half", sym.BatchNorm(x, fix_gamma=False), dtypes={"x": "float16"})
    yield picture("batch-norm-v1", sym.BatchNorm_v1(x, fix_gamma=False))
    yield picture("batch-norm-synchronised", sym.contrib.SyncBatchNorm(x, key="k"))
    yield case("batch-norm-last-axis", sym.BatchNorm(x, fix_gamma=False, axis=-1), x=(2, 3, 4))
    yield case("batch-norm-vector", sym.BatchNorm(x, fix_gamma=False, axis=0), x=(5,))
    yield case("batch-norm-bad-axis", sym.BatchNorm(x, axis=2), x=(2, 3), refused=True)
    yield picture("layer-norm-channels", sym.LayerNorm(x, axis=1, output_mean_var=True))
    yield case("layer-norm", sym.LayerNorm(x), x=(2, 3, 4))
    yield picture("group-norm", sym.GroupNorm(x, num_groups=2, output_mean_var=True))
    yield picture("instance-norm", sym.InstanceNorm(x))
    for mode in ("instance", "channel", "spatial"):
        yield picture(f"l2-{mode}", sym.L2Normalization(x, mode=mode, eps=0.5))
    yield picture("lrn", sym.LRN(x, nsize=3, alpha=0.5))


def activations():
    for kind in ("relu", "sigmoid", "tanh", "softrelu", "softsign"):
        yield case(kind, sym.Activation(x, act_type=kind), x=(2, 5))
    for kind in ("leaky", "prelu", "elu", "selu", "gelu", "rrelu"):
        yield picture(kind, sym.LeakyReLU(x, act_type=kind)[0])
    for name, gamma in {"shared": (1,), "by-batch": (2,), "by-both": (2, 3)}.items():
        yield case(f"prelu-{name}", sym.LeakyReLU(x, y, act_type="prelu"), x=(2, 3, 3), y=gamma)
    yield case("dropout", sym.Dropout(x, p=0.3, axes=(1,)), x=(2, 5))

    for name in ("softmax", "log_softmax", "softmin"):
        yield picture(name, getattr(sym, name)(x, axis=1, temperature=0.5))
    yield case("softmax-widens", sym.softmax(x, dtype="float32"), x=(2, 5), dtypes={"x": "float16"})
    lengths = {"dtypes": {"n": "int32"}, "ranges": {"n": (0, 5)}}
    yield case("softmax-length", sym.softmax(x, n, axis=1, use_length=True), x=(3, 4, 2), n=(3, 2), **lengths)
    for mode in ("instance", "channel"):
        yield picture(f"softmax-activation-{mode}", sym.SoftmaxActivation(x, mode=mode))


def losses():
    yield case("softmax-output-merges-axes", sym.SoftmaxOutput(x), x=(2, 3, 4, 5))
    yield case("softmax-output-channels", sym.SoftmaxOutput(x, multi_output=True), x=(2, 3, 4, 5))
    yield case("softmax-output-last-axis", sym.SoftmaxOutput(x, preserve_shape=True), x=(2, 3, 4, 5))
    by_pixel = sym.SoftmaxOutput(x, y, multi_output=True)
    yield case("softmax-output-label-by-pixel", by_pixel, x=(2, 3, 4, 5), y=(2, 1, 4, 5))
    yield case("softmax-output-wrong-label", by_pixel, x=(2, 3, 4, 5), y=(2, 5, 4), refused=True)
    for name in ("LinearRegressionOutput", "LogisticRegressionOutput", "MAERegressionOutput", "SVMOutput"):
        yield case(name, getattr(sym, name)(x), x=(3, 1))
    yield case("regression-wrong-label", sym.LinearRegressionOutput(x, y), x=(3, 2), y=(3,), refused=True)
    yield case("loss-markers", [sym.make_loss(x), sym.MakeLoss(x), sym.IdentityAttachKLSparseReg(x)], x=(2, 3))
    yield case("cross-entropy", sym.softmax_cross_entropy(x, y), x=(3, 4), y=(3,), ranges={"y": (0, 4)})

    labels = [[1, 2, 2], [3, 0, 0], [0, 0, 0], [1, 1, 1]]  # the last cannot be spelt in four steps
    yield case("ctc", sym.CTCLoss(x, y), x=(4, 4, 5), values={"y": labels})
    yield case(
        "ctc-blank-last", sym.CTCLoss(x, y, blank_label="last"), x=(6, 2, 4), values={"y": [[0, 2, -1], [1, 1, 0]]}
    )
    with_lengths = sym.CTCLoss(x, y, n, var("m"), use_data_lengths=True, use_label_lengths=True)
    yield case("ctc-lengths", with_lengths, x=(6, 2, 4), values={"y": [[1, 2, 3], [2, 2, 1]], "n": [4, 6], "m": [1, 3]})
    hawkes = {"lda": (2, 3), "alpha": (3,), "beta": (3,), "state": (2, 3), "lags": (2, 5), "marks": (2, 5)}
    hawkes.update(valid_length=(2,), max_time=(2,))
    yield case("hawkes", sym.contrib.hawkesll(*map(var, hawkes)), dtypes={"marks": "int32"}, runs=False, **hawkes)


def sequences():
    for mode, both_ways in itertools.product(("lstm", "gru", "rnn_tanh", "rnn_relu"), (False, True)):
        rnn = sym.RNN(x, mode=mode, state_size=4, num_layers=3, bidirectional=both_ways, state_outputs=True)
        yield case(f"{mode}-{1 + both_ways}", rnn, x=(5, 2, 3), resized={"x": (7, 2, 3)})
    projected = sym.RNN(
        x, mode="lstm", state_size=5, projection_size=2, num_layers=2, bidirectional=True, state_outputs=True
    )
    yield case("lstm-projected", projected, x=(4, 2, 3), resized={"x": (6, 2, 3)})
    gluon = mx.gluon.rnn.LSTM(4, num_layers=2, bidirectional=True)
    yield case("lstm-from-gluon", gluon(x, [var("h"), var("c")])[0], x=(5, 2, 3), h=(4, 2, 4), c=(4, 2, 4))

    for name, axis in (("Mask", 0), ("Mask", 1), ("Last", 0), ("Last", 1), ("Reverse", 0)):
        operator = getattr(sym, f"Sequence{name}")
        both = [operator(x, axis=axis), operator(x, n, use_sequence_length=True, axis=axis)]
        sizes = {"x": (4, 4, 2), "n": (4,), "resized": {"x": (5, 5, 2), "n": (5,)}}
        yield case(f"sequence-{name.lower()}-{axis}", both, ranges={"n": (1, 5)}, **sizes)

    contrib = sym.contrib
    scores = contrib.interleaved_matmul_selfatt_qk(x, heads=2)
    attention = [scores, contrib.interleaved_matmul_selfatt_valatt(x, sym.softmax(scores), heads=2)]
    yield case("self-attention", attention, x=(5, 3, 24), resized={"x": (6, 2, 24)})
    scores = contrib.interleaved_matmul_encdec_qk(x, y, heads=2)
    attention = [scores, contrib.interleaved_matmul_encdec_valatt(y, sym.softmax(scores), heads=2)]
    yield case("cross-attention", attention, x=(5, 3, 8), y=(4, 3, 16), resized={"x": (6, 2, 8), "y": (7, 2, 16)})


def control_flow():
    def cell(step, states):
        state = sym.tanh(sym.FullyConnected(step[0], num_hidden=4, name="cell") + states[0])
        return [state * 2, step[1] + states[1]], [state, states[1] + step[1]]

    outputs, states = sym.contrib.foreach(cell, [x, n], [y, sym.zeros(1)])
    yield case("foreach", outputs + states, x=(5, 2, 3), n=(5,), y=(2, 4), resized={"x": (7, 2, 3), "n": (7,)})

    def rows(row, _):
        sums, _ = sym.contrib.foreach(lambda entry, total: (entry + total, entry + total), row, y)
        return sums, []

    yield case("foreach-nested", sym.contrib.foreach(rows, x, [])[0], x=(3, 4, 2), y=(2,))

    def loop(limit):
        return sym.contrib.while_loop(
            lambda i, _: i < limit,
            lambda i, total: ([total * y], [i + 1, total + y]),
            [sym.zeros(1), x],
            max_iterations=4,
        )

    yield case("while-to-the-limit", list(itertools.chain(*loop(9))), x=(2, 3), y=(2, 3), partial=True)
    yield case("while-ends-early", loop(2)[1], x=(2, 3), y=(2, 3), partial=True)
    for name, value in (("then", 1), ("else", 0)):
        choice = sym.contrib.cond(n > 0, lambda: x * 2, lambda: x + y)
        yield case(f"cond-{name}", choice, x=(2, 3), y=(2, 3), partial=True, values={"n": [value]})


def doubles():
    """ONNX Runtime has few layers in float64, and some of those fail only when run."""
    net = sym.Pooling(sym.Convolution(x, kernel=(3, 3), num_filter=4), kernel=(2, 2), pool_type="avg")
    net = sym.GroupNorm(sym.LeakyReLU(net, act_type="elu"), num_groups=2)
    yield picture(
        "layers-in-float64",
        sym.LeakyReLU(sym.LeakyReLU(net, act_type="prelu"), act_type="gelu"),
        dtypes={"x": "float64"},
    )
    for mode in ("lstm", "gru"):
        rnn = sym.RNN(x, mode=mode, state_size=4, num_layers=1, state_outputs=True)
        yield case(f"{mode}-in-float64", rnn, x=(5, 2, 3), dtypes={"x": "float64"})


def cases():
    for family in (convolutions, poolings, normalisations, activations, losses, sequences, control_flow, doubles):
        yield from family()
