"""A block's usual name is an answer: each is given where it is true, and not to a near miss."""

import pytest
from test_folding import Net, figures, texts, titles

IMAGE = ("--shape", "data=1,8,8,8")


@pytest.fixture
def words(mxviz):
    """All text in the boxes of a picture that is folded as far as it goes."""

    def of(net, *flags):
        svg = mxviz("plot", net.save(), *(flags or IMAGE), "--detail", "1", "-o", "-").stdout
        return "\n".join(text for box in figures(svg, "node") for text in texts(box))

    return of


def conv(net, x, filters=8, size=1, groups=1):
    window = {"kernel": (size, size), "pad": (size // 2, size // 2)}
    return net.op("Convolution", x, net.weight(), num_filter=filters, num_group=groups, no_bias=True, **window)


def dense(net, x, units=8):
    return net.op("FullyConnected", x, net.weight(), num_hidden=units, no_bias=True, flatten=False)


def after_pooling(build):
    """The block, as one of several in a model."""
    net = Net()
    x = build(net, net.op("Pooling", 0, kernel=(1, 1)))
    net.op("Pooling", x, kernel=(1, 1))
    return net


def gelu(net, x, divisor=2**0.5):
    cumulative = net.op("_plus_scalar", net.op("erf", net.op("_div_scalar", x, scalar=divisor)), scalar=1)
    return net.op("elemwise_mul", net.op("_mul_scalar", x, scalar=0.5), cumulative)


def hard_swish(net, x, top=6):
    clipped = net.op("clip", net.op("_plus_scalar", x, scalar=3), a_min=0, a_max=top)
    return net.op("elemwise_mul", x, net.op("_div_scalar", clipped, scalar=6))


@pytest.mark.parametrize(
    ("name", "is_true", "build"),
    [
        ("GELU", True, gelu),
        ("GELU", False, lambda net, x: gelu(net, x, divisor=1.5)),
        ("Swish", True, lambda net, x: net.op("elemwise_mul", net.op("sigmoid", x), x)),
        ("Swish", False, lambda net, x: net.op("elemwise_add", net.op("sigmoid", x), x)),
        ("Swish", False, lambda net, x: net.op("elemwise_mul", net.op("sigmoid", x), 0)),
        ("Swish", False, lambda net, x: net.op("elemwise_mul", net.op("hard_sigmoid", x), x)),
        ("hard Swish", True, hard_swish),
        ("hard Swish", False, lambda net, x: hard_swish(net, x, top=7)),
    ],
)
def test_an_activation_is_told_by_its_numbers(words, name, is_true, build):
    assert (name in words(after_pooling(lambda net, x: build(net, conv(net, x))))) == is_true


@pytest.mark.parametrize(
    ("first", "second", "is_true"),
    [
        ((8, 3, 8), (16, 1, 1), True),
        ((4, 3, 4), (16, 1, 1), False),  # two channels to a group
        ((8, 3, 2), (16, 1, 1), False),
        ((8, 3, 8), (16, 3, 1), False),
        ((8, 3, 8), (16, 1, 2), False),  # the channels are not all mixed
    ],
)
def test_depthwise_separable(words, first, second, is_true):
    net = after_pooling(lambda net, x: conv(net, conv(net, x, *first), *second))
    assert ("depthwise separable" in words(net)) == is_true


@pytest.mark.parametrize("miss", [{}, {"pool_type": "max"}, {"gate": "tanh"}, {"join": "broadcast_add"}, {"size": 3}])
def test_squeeze_and_excitation(words, miss):
    def build(net, x):
        squeezed = net.op("Pooling", x, global_pool=True, kernel=(1, 1), pool_type=miss.get("pool_type", "avg"))
        excited = conv(net, net.op("relu", conv(net, squeezed, 2, miss.get("size", 1))))
        return net.op(miss.get("join", "broadcast_mul"), x, net.op(miss.get("gate", "sigmoid"), excited))

    assert ("squeeze-and-excitation" in words(after_pooling(build))) == (not miss)


@pytest.mark.parametrize(
    ("width", "groups", "name"),
    [(2, 1, "bottleneck"), (32, 32, "inverted residual"), (32, 1, "residual unit"), (4, 4, "bottleneck")],
)
def test_a_bottleneck_is_not_wider_inside(words, width, groups, name):
    def build(net, x):
        return net.op("elemwise_add", x, conv(net, conv(net, conv(net, x, width), width, 3, groups)))

    assert name in words(after_pooling(build)).splitlines()


def test_the_sum_of_a_feature_pyramid_is_no_residual_unit(words):
    def build(net, x):
        coarse = conv(net, x)
        lateral = conv(net, x)
        merged = net.op("elemwise_add", lateral, net.op("slice_like", net.op("relu", coarse), lateral))
        return net.op("Concat", merged, net.op("exp", coarse), net.op("exp", x), num_args=3)

    shown = words(after_pooling(build))
    assert "Convolution" in shown
    assert "residual" not in shown


@pytest.mark.parametrize(("pools", "is_global"), [(True, False), (True, True), (False, False)])
def test_an_inception_module_has_a_path_that_pools(words, pools, is_global):
    def build(net, x):
        pooled = net.op("Pooling", x, kernel=(1, 1), global_pool=is_global) if pools else x
        side = net.op("broadcast_to", conv(net, pooled), shape=(1, 8, 8, 8))
        return net.op("Concat", conv(net, x), conv(net, conv(net, x), size=3), side, num_args=3)

    assert ("Inception" in words(after_pooling(build))) == (pools and not is_global)


def attention(heads, normalise="softmax", on_scores=True):
    net = Net()
    x = net.op("relu", 0)

    def apart():
        split = net.op("Reshape", dense(net, x), shape=(0, 0, heads, -1))
        return net.op("Reshape", net.op("transpose", split, axes=(0, 2, 1, 3)), shape=(-3, 0, 0))

    scores = net.op("batch_dot", apart(), apart(), transpose_b=True)
    values = apart()
    inputs = (net.op(normalise, scores), values) if on_scores else (scores, net.op(normalise, values))
    split = net.op("Reshape", net.op("batch_dot", *inputs), shape=(-4, -1, heads, 0, 0))
    joined = net.op("Reshape", net.op("transpose", split, axes=(0, 2, 1, 3)), shape=(0, 0, -1))
    net.op("sum", net.op("elemwise_add", dense(net, joined), x))
    return net


@pytest.mark.parametrize(("heads", "name"), [(1, "attention"), (2, "attention, 2 heads"), (4, "attention, 4 heads")])
def test_heads_are_not_confused_with_the_batch(words, heads, name):
    assert name in words(attention(heads), "--shape", "data=3,5,8").splitlines()


@pytest.mark.parametrize("miss", [{"normalise": "sigmoid"}, {"on_scores": False}])
def test_attention_has_a_softmax_between_its_products(words, miss):
    assert "attention" not in words(attention(2, **miss), "--shape", "data=3,5,8")


def test_a_custom_operator_shows_its_type(mxviz):
    net = Net()
    net.op("Custom", 0, op_type="proposal")
    assert "proposal" in titles(mxviz("plot", net.save(), "-o", "-").stdout)


@pytest.mark.parametrize(("looked_up", "is_true"), [("_contrib_arange_like", True), ("argmax", False)])
def test_a_position_embedding_looks_up_a_range(words, looked_up, is_true):
    def build(net, x):
        rows = net.op("Embedding", net.op(looked_up, x, axis=3), net.weight(), input_dim=8, output_dim=8)
        return net.op("broadcast_add", x, rows)

    assert ("position embedding" in words(after_pooling(build))) == is_true


@pytest.mark.parametrize(
    ("first", "second", "is_true"),
    [((2, 2), (3, 2), True), ((-1, 3), (-2, 3), True), ((2, 2), (3, 3), False), ((1, 2), (2, 2), False)],
)
def test_upsampling_repeats_rows_and_columns_alike(words, first, second, is_true):
    def build(net, x):
        for axis, repeats in (first, second):
            x = net.op("repeat", x, axis=axis, repeats=repeats)
        return conv(net, x)

    assert ("UpSampling" in words(after_pooling(build))) == is_true


@pytest.mark.parametrize(("counted", "is_true"), [("_contrib_arange_like", True), ("max", False)])
def test_a_mask_comes_from_comparing_positions(words, counted, is_true):
    def build(net, x):
        numbers = net.op("Reshape", net.op(counted, x, axis=3), shape=(1, 1, -1, 8))
        lengths = net.op("Reshape", net.op("sum", 0, axis=(1, 2, 3)), shape=(1, 1, 1, 1))
        inside = net.op("broadcast_lesser", numbers, lengths)
        mask = net.op("elemwise_mul", inside, net.op("transpose", inside, axes=(1, 0, 2, 3)))
        for size in range(1, 20, 2):
            x = net.op("Pooling", net.op("broadcast_mul", conv(net, x, size=size), mask), kernel=(1, 1))
        return x

    assert ("mask" in words(after_pooling(build), *IMAGE, "--unfold", "n12").splitlines()) == is_true


def test_alike_paths_side_by_side_are_one_inception_module(words):
    def build(net, x):
        def forked():
            stem = conv(net, x)
            return net.op("Concat", conv(net, stem, size=3), conv(net, stem, size=5), num_args=2)

        pooled = net.op("Pooling", x, kernel=(1, 1))
        return net.op("Concat", forked(), forked(), pooled, num_args=3)

    assert "Inception module" in words(after_pooling(build))
