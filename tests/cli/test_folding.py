"""What a picture concludes about blocks follows from operators, attributes and shapes, and not from their labels."""

from xml.etree import ElementTree

import onnx
import pytest
from files import symbol
from onnx_text import saved

ERROR_COLOUR = "#cc2222"


class Net:
    """Writes a symbol file, node by node. Node 0 is the input."""

    def __init__(self):
        self.nodes = ["data"]

    def op(self, op, *inputs, **attributes):
        self.nodes.append((op, f"n{len(self.nodes)}", inputs, attributes))
        return len(self.nodes) - 1

    def weight(self):
        self.nodes.append(f"w{len(self.nodes)}")
        return len(self.nodes) - 1

    def conv(self, x, kernel=(1, 1)):
        pad = tuple(size // 2 for size in kernel)
        return self.op("Convolution", x, self.weight(), kernel=kernel, pad=pad, num_filter=4, no_bias=True)

    def save(self):
        return symbol(*self.nodes)


def figures(svg, kind):
    return [group for group in ElementTree.fromstring(svg).iterfind(".//{*}g") if group.get("class") == kind]


def texts(figure):
    return [text.text for text in figure.iterfind("{*}text")]


def titles(svg):
    return [texts(box)[0] for box in figures(svg, "node")]


@pytest.fixture
def plot(mxviz):
    return lambda *words, status=0: mxviz("plot", *words, "-o", "-", status=status).stdout


def five_units(kernels, join="elemwise_add"):
    net = Net()
    x = 0
    for _ in range(5):
        body = x
        for kernel in kernels:
            body = net.op("relu", net.conv(body, kernel))
        x = net.op(join, x, body)
    return net.save()


@pytest.mark.parametrize("exported", [False, True])
@pytest.mark.parametrize(
    ("kernels", "idiom"),
    [
        ([(1, 1), (3, 3), (1, 1)], "bottleneck"),
        ([(1, 1), (1, 11), (1, 1)], "bottleneck"),
        ([(1,), (3,), (1,)], "bottleneck"),
        ([(1, 1, 1), (1, 1, 3), (1, 1, 1)], "bottleneck"),
        ([(1, 13), (13, 1), (1, 13)], "residual unit"),
        ([(1, 1, 3), (3, 3, 1), (1, 1, 3)], "residual unit"),
    ],
)
def test_a_bottleneck_is_told_by_the_sizes_of_its_kernels(mxviz, plot, kernels, idiom, exported):
    model = (five_units(kernels), "--shape", "1,4" + ",16" * len(kernels[0]))
    if exported:
        mxviz("export", *model, "-o", "net.onnx")
        model = ("net.onnx",)
    assert f"{idiom} ×5" in titles(plot(*model, "--detail", "3"))


@pytest.mark.parametrize(
    ("join", "idiom"),
    [
        ("broadcast_mul", "gate"),
        ("_npi_add", "residual unit"),
        ("_npi_matmul", "(Convolution ×2, _npi_matmul)"),  # its name has "mul" in it
        ("_npi_logaddexp", "(Convolution ×2 → _npi_logaddexp)"),  # and this one "add"
    ],
)
def test_a_unit_is_told_by_what_its_join_does(plot, join, idiom):
    model = five_units([(3, 3), (3, 3)], join)
    assert f"{idiom} ×5" in titles(plot(model, "--shape", "1,4,8,8", "--detail", "3"))


@pytest.mark.parametrize(("squash", "idiom"), [("tanh", "GRU step"), ("arctanh", "step")])
def test_a_cell_is_told_by_its_activations(plot, squash, idiom):
    net = Net()
    weight = net.weight()
    x = 0
    for _ in range(6):
        x = net.op("FullyConnected", x, weight, num_hidden=4, no_bias=True)
        x = net.op("Activation", net.op("sigmoid", net.op(squash, net.op("exp", x))), act_type="sigmoid")
    assert f"{idiom} ×6" in titles(plot(net.save(), "--shape", "1,4", "--detail", "3"))


def test_activations_of_different_types_are_no_repeat(plot):
    def stacks(act_types):
        net = Net()
        x = 0
        for act_type in act_types:
            x = net.op("Activation", net.conv(x), act_type=act_type)
        return [title for title in titles(plot(net.save(), "--shape", "1,4,8,8", "--detail", "3")) if "×" in title]

    assert stacks(["tanh"] * 4) == ["Convolution + Tanh ×4"]
    assert stacks(["tanh", "relu", "sigmoid", "softsign"]) == []


def test_the_second_model_borrows_no_title_that_names_operators_of_the_first(plot):
    net = Net()
    x = 0
    for _ in range(5):
        x = net.op("Pooling", net.op("Pooling", x, kernel=(1, 1)), kernel=(1, 1), pool_type="avg")
    shown = titles(plot(net.save(), "--shape", "1,4,8,8", "--detail", "3", "--beside-onnx"))
    assert [title for title in shown if "×" in title] == ["2 Pooling ×5", "block ×5"]


def marked_edges(svg):
    return [edge for edge in figures(svg, "edge") if ERROR_COLOUR in ElementTree.tostring(edge, encoding="unicode")]


def two_reductions(inputs, first_step):
    """Two files that reduce different axes."""
    body = "t = {}; y = ReduceMax<axes = [{}], keepdims = 0>(t)"
    return [saved(f"axis{axis}.onnx", inputs, body.format(first_step, axis)) for axis in (1, 2)]


@pytest.mark.parametrize("batch", ["N", "N?"])
def test_edges_are_marked_where_shapes_differ_whatever_a_size_is_called(plot, batch):
    paths = two_reductions("float[N,3,4] x", "Relu(x)")
    for path in paths:
        model = onnx.load(path)
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = batch
        onnx.save(model, path)
    assert len(marked_edges(plot(*paths, status=1))) == 2


def test_no_edge_is_marked_where_a_size_is_unknown(plot):
    svg = plot(*two_reductions("float[2,3,4] x, bool[2] keep", "Compress<axis = 0>(x, keep)"), status=None)
    assert "?×4" in svg
    assert marked_edges(svg) == []
