"""What the boxes of a folded picture are spent on, and how its author changes that."""

import re

import pytest
from files import symbol
from test_folding import Net, figures, texts, titles

RESNET = ("samples/resnet-symbol.json", "--shape", "data=1,3,32,32")
DETECTOR = ("samples/detector-symbol.json", "--shape", "data=1,3,128,128")
TRANSFORMER = ("samples/transformer-symbol.json", "--shape", "data=1,16")


@pytest.fixture
def plot(mxviz):
    return lambda *words: mxviz("plot", *words, "-o", "-").stdout


def wiring(dot):
    """For each edge of a DOT file, the numbers of its boxes, and whether it is dashed."""
    edges = re.findall(r"^\s*\w*?(\d+)(?::\w+)* -> \w*?(\d+)(.*)", dot, re.MULTILINE)
    return sorted((int(start), int(end), "dashed" in rest) for start, end, rest in edges)


def test_a_detector_shows_its_pyramid_and_heads_and_not_each_convolution(plot):
    shown = titles(plot(*DETECTOR))
    assert shown.count("elemwise_add") == 2
    assert shown.count("Convolution + transpose + Flatten ×3") == 2
    assert shown.count("Convolution + BatchNorm + ReLU") <= 1


def test_a_transformer_is_named_as_a_paper_would(plot):
    svg = plot(*TRANSFORMER)
    for words in ("4-head transformer layer ×3", "attention, 4 heads", "feed-forward"):
        assert words in svg


def test_like_stages_say_what_they_hold(plot):
    boxes = [texts(box)[:2] for box in figures(plot(*RESNET, "--detail", "11"), "node")]
    assert ["stage2", "residual unit ×4"] in boxes
    assert ["stage3", "residual unit ×4"] in boxes


def test_a_range_travels_with_its_tensor(plot):
    quantize = ("_contrib_quantize_v2", "quantize", [0], {"out_type": "int8"})
    model = symbol("data", quantize, ("_contrib_dequantize", "back", [(1, 0), (1, 1), (1, 2)], {}))
    assert len(figures(plot(model, "--shape", "1,4"), "edge")) == 3


def test_a_range_that_goes_another_way_has_its_own_edge(plot):
    quantize = ("_contrib_quantize_v2", "quantize", [0], {"out_type": "int8"})
    model = symbol("data", quantize, ("elemwise_sub", "span", [(1, 2), (1, 1)], {}))
    assert len(figures(plot(model, "--shape", "1,4"), "edge")) == 4


def test_the_weights_of_an_unknown_operator_are_no_inputs(plot):
    model = symbol("data", "table_weight", "lengths", ("Lookup", "lookup", [0, 1, 2], {}))
    assert set(titles(plot(model))) == {"data", "lengths", "Lookup", "lookup_output"}
    assert "table_weight" in titles(plot(model, "--shape", "table_weight=4"))


@pytest.mark.parametrize(("name", "convolutions"), [("stage2", 9), ("stage2_unit1_conv1", 3)])
def test_a_closed_block_stays_closed_when_all_else_is_open(plot, name, convolutions):
    svg = plot(*RESNET, "--no-fold", "--close", name)
    assert titles(svg).count("Convolution") == 27 - convolutions


def test_a_label_is_shown_on_a_box_a_frame_or_an_operator(plot):
    labels = ("stage3=<Last> & best", "stage1=First", "stage2_unit3_conv2=Look here", "fc1=a=b")
    svg = plot(*RESNET, "--close", "stage3", *(f"--label={label}" for label in labels))
    assert {"<Last> & best", "Look here", "a=b"} <= set(titles(svg))
    assert "First" in svg


def test_edges_pass_through_hidden_operators(plot):
    net = Net()
    left, right = net.op("relu", 0), net.op("tanh", 0)
    joined = net.op("Concat", net.op("Dropout", left), right, num_args=2)
    net.op("Dropout", net.op("exp", joined))
    model = (net.save(), "--shape", "1,4", "--hide", "Dropout", "--hide", "n4")
    assert titles(plot(*model)) == ["relu", "tanh", "exp", "data", "n6_output"]
    expected = [(0, 2, True), (1, 2, True), (2, 4, False), (3, 0, False), (3, 1, False)]
    assert wiring(plot(*model, "--format", "dot")) == expected


def test_a_hidden_operator_leaves_the_title_of_its_layer(plot):
    svg = plot(*RESNET, "--hide", "BatchNorm")
    assert "Convolution + ReLU" in titles(svg)
    assert not any("BatchNorm" in title for title in titles(svg))
    assert "Not drawn: BatchNorm" in svg


def test_an_operator_with_an_error_is_not_hidden(mxviz):
    net = Net()
    net.op("Reshape", 0, shape=(5,))
    assert "Reshape" in titles(
        mxviz("plot", net.save(), "--shape", "1,4", "--hide", "Reshape", "-o", "-", status=1).stdout
    )


def test_a_step_of_two_cells_is_whole_at_both_ends_of_its_loop(plot):
    """As in DeepAR, an encoder's second layer is listed between the two cells of the decoder's first step."""
    net = Net()
    lower_weight, upper_weight = net.weight(), net.weight()

    def dense(x, weight):
        return net.op("FullyConnected", x, weight, num_hidden=4, no_bias=True)

    lower, upper, x = 0, 0, 0
    for _ in range(20):
        upper = net.op("sigmoid", dense(upper, upper_weight))
    upper = net.op("log", upper)
    for _ in range(12):
        lower = net.op("elemwise_add", dense(x, lower_weight), lower)
        middle = dense(lower, upper_weight)
        upper = net.op("elemwise_mul", middle, upper)
        x = net.op("elemwise_sub", net.op("abs", upper), middle)
    assert any(title.endswith("step ×12") for title in titles(plot(net.save(), "--shape", "1,4", "--detail", "3")))


def test_a_name_means_the_outermost_of_the_blocks_that_have_it(plot):
    """The scope `rpn` holds a unit in the scope `rpn_coder`, whose first layer is in `rpn` again."""
    nodes = ["data", ("Pooling", "first", [0], {"kernel": (1, 1)})]
    chain = [("relu", "rpn_relu"), ("exp", "rpn_exp"), ("Pooling", "rpn_coder_pool")]
    chain += [(op, f"rpn_coder_{op}") for op in ("abs", "sqrt", "log", "sin", "cos", "tan", "ceil", "floor")]
    for op, name in chain:
        nodes.append((op, name, [len(nodes) - 1], {"kernel": (1, 1)} if op == "Pooling" else {}))
    nodes.append(("elemwise_add", "rpn_coder_add", [len(nodes) - 1, 1], {}))
    for index in range(5):
        nodes.append(("Pooling", f"rpn_pool{index}", [len(nodes) - 1], {"kernel": (1, 1), "pool_type": "max"}))
    for index in range(9):
        nodes.append(("Pooling", f"head_pool{index}", [len(nodes) - 1], {"kernel": (1, 1), "pool_type": "avg"}))
    assert "Proposals" in titles(
        plot(symbol(*nodes), "--shape", "1,1,4,4", "--close", "rpn", "--label", "rpn=Proposals")
    )
