"""What `plot` shows of a model, read back from its SVG."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from files import write_chain

RESNET = ("samples/resnet-symbol.json", "--shape", "data=1,3,32,32")
ALEXNET = ("samples/alexnet-symbol.json", "--shape", "data=1,3,224,224")
LSTM = ("samples/lstm-symbol.json", "--shape", "data=4,8")


class Picture:
    def __init__(self, svg):
        self.root = ElementTree.fromstring(svg)
        self.boxes, self.frames, self.labels = self.figures("node"), self.figures("cluster"), self.figures("label")
        self.titles = [box[0] for box in self.boxes]

    def figures(self, kind):
        groups = [group for group in self.root.iterfind(".//{*}g") if group.get("class") == kind]
        return [[text.text for text in group.iterfind("{*}text")] for group in groups]

    def box(self, name):
        (found,) = [box for box in self.boxes if name in box[:2]]
        return found


@pytest.fixture
def plot(mxviz):
    return lambda *words, status=0: Picture(mxviz("plot", *words, "-o", "-", status=status).stdout)


def edited(sample, change):
    symbol = json.loads(Path(sample).read_text(encoding="utf-8"))
    for index, node in enumerate(symbol["nodes"]):
        change(index, node)
    Path("edited-symbol.json").write_text(json.dumps(symbol), encoding="utf-8")
    return "edited-symbol.json"


def test_the_file_is_named_after_the_model(mxviz):
    assert "wrote alexnet.svg" in mxviz("plot", *ALEXNET).stderr
    first = Path("alexnet.svg").read_bytes()
    mxviz("plot", *ALEXNET)
    assert Path("alexnet.svg").read_bytes() == first
    mxviz("plot", *ALEXNET, "--format", "pdf")
    assert Path("alexnet.pdf").read_bytes().startswith(b"%PDF")


def test_a_small_model_stays_whole_with_its_weights_inside(plot):
    picture = plot(*ALEXNET)
    assert picture.boxes == plot(*ALEXNET, "--no-fold").boxes
    assert picture.box("conv0") == ["Convolution", "conv0", "11×11 /4, 96", "weight 96×3×11×11, bias 96"]
    assert ["1×96×56×56"] in picture.labels
    assert "conv0_weight" not in picture.titles
    assert "conv0_weight" in plot(*ALEXNET, "--show-weights").titles


def test_edges_name_the_outputs_of_a_split_and_show_other_dtypes(plot):
    labels = plot("samples/split-symbol.json", "--shape", "data=N,8,4", "--dtype", "data=float16").labels
    assert [label for label in labels if len(label) == 2] == [[f"output{i}", "N×8×1 float16"] for i in range(4)]


def test_a_batch_norm_has_one_line_of_weights(plot):
    assert plot(*RESNET, "--no-fold").box("bn0")[-1] == "4 arrays of 4"


def test_repeats_are_counted_and_one_is_open(plot):
    picture = plot(*RESNET)
    assert ["stage1_unit1", "residual unit, 1 of 4"] in picture.frames
    assert picture.titles.count("residual unit ×3") == 3
    assert [box[-1] for box in picture.boxes if box[0] == "residual unit ×3"][-1] == "14.0K parameters, out 1×16×8×8"


def test_folding_needs_no_names(plot):
    nameless = edited(RESNET[0], lambda index, node: node.update(name=f"n{index}") if index else None)
    assert plot(nameless, *RESNET[1:]).titles.count("residual unit ×3") == 3


@pytest.mark.parametrize("view", [(), ("--beside-onnx",)])
def test_a_prefix_stays_where_two_names_would_read_alike(plot, view):
    def names_shown(last):
        model = write_chain("chain.json", ["data", "pre_fc1", "pre_fc2", "pre_fc3", last])
        model = edited(model, lambda index, node: node.update(op=["null", "relu", "exp", "abs", "sin"][index]))
        picture = plot(model, "--shape", "2,2", "--detail", "3", "--unfold", "pre_fc1", "--unfold", last, *view)
        return {text for box in picture.boxes for text in box}, picture.figures("remark")

    names, remarks = names_shown("last")
    assert {"fc1", "last"} <= names
    assert remarks == [["Names are shown without the prefix pre"]]
    names, remarks = names_shown("fc1")
    assert {"pre_fc1", "fc1"} <= names
    assert remarks == []


def test_time_steps_fold_and_their_weights_count_once(plot):
    picture = plot(*LSTM)
    assert ["t0", "LSTM step, 1 of 8"] in picture.frames
    assert picture.box("LSTM step ×7")[-1] == "25.1K parameters, out 4×64"
    assert "(shared)" in picture.box("h2h")[-1]
    assert ["7 of 4×32"] in picture.labels


def test_detail_sets_the_number_of_boxes(plot):
    counts = [len(plot(*RESNET, "--detail", boxes).boxes) for boxes in (12, 50, 1000)]
    assert counts[0] <= 12 < counts[1] <= 50 < counts[2] == len(plot(*RESNET, "--no-fold").boxes)


@pytest.mark.parametrize("name", ["stage3_unit3", "stage3_unit3_bn2", "unit3"])
def test_unfold_opens_a_block(plot, name):
    assert ["unit3", "residual unit, 2 of 3"] not in plot(*RESNET).frames
    assert ["unit3", "residual unit, 2 of 3"] in plot(*RESNET, "--unfold", name).frames


def test_a_block_with_an_error_is_open_and_the_culprit_marked(plot):
    def widen(_, node):
        if node["name"] == "stage3_unit3_conv2":
            node["attrs"]["num_filter"] = "17"

    picture = plot(edited(RESNET[0], widen), *RESNET[1:], status=1)
    (culprit,) = [box for box in picture.boxes if box[-1] == "!"]
    assert culprit[1] == "add"
    assert "1×17×8×8" in " ".join(culprit)


def test_around_draws_a_neighbourhood_and_names_what_is_cut_off(plot):
    picture = plot(*ALEXNET, "--around", "lrn0_output", "--depth", "1")
    assert picture.titles == ["ReLU", "LRN", "Pooling", "conv0", "conv1"]
    assert plot(*ALEXNET, "--around", "conv0_weight", "--depth", "0").titles == ["conv0_weight"]


def test_a_body_is_a_frame_when_there_is_room_or_it_is_asked_for(plot):
    def variable(name):
        return {"op": "null", "name": name, "inputs": []}

    body = {"nodes": [variable("x"), {"op": "relu", "name": "inner", "inputs": [[0, 0, 0]]}], "heads": [[1, 0, 0]]}
    settings = {"num_args": 2, "num_outputs": 1, "num_out_data": 1, "in_data_locs": [0], "in_state_locs": []}
    attrs = {key: str(value) for key, value in (settings | {"remain_locs": []}).items()}
    loop = {"op": "_foreach", "name": "loop", "attrs": attrs, "inputs": [[0, 0, 0]], "subgraphs": [body]}
    Path("loop.json").write_text(json.dumps({"nodes": [variable("data"), loop], "heads": [[1, 0, 0]]}))
    model = ("loop.json", "--shape", "5,2")
    assert plot(*model).frames == [["body", "of loop"]]
    assert "body: 1 operator" in plot(*model, "--detail", "4").box("loop")
    assert plot(*model, "--detail", "4").frames == []
    assert plot(*model, "--detail", "4", "--unfold", "inner").box("inner")


def test_an_onnx_file_folds_alike(mxviz, plot):
    mxviz("export", *RESNET, "-o", "resnet.onnx")
    picture = plot("resnet.onnx")
    assert picture.titles.count("residual unit ×3") == 3
    assert ["1×16×8×8"] in picture.labels


def test_open_hands_the_file_to_the_desktop(mxviz, scratch):
    assert "cannot run xdg-open" in mxviz("plot", *ALEXNET, "--open", env={"PATH": str(scratch)}).stderr
    os.mkfifo("opened")
    Path("xdg-open").write_text('#!/bin/sh\necho "$@" >opened\n')
    Path("xdg-open").chmod(0o755)
    mxviz("plot", *ALEXNET, "--format", "html", "--open", env={"PATH": str(scratch)})
    assert Path("opened").read_text() == f"{scratch / 'alexnet.html'}\n"


@pytest.mark.parametrize("extension", ["svg", "png", "dot", "gv", "html", "htm"])
def test_an_extension_counts_in_any_case(mxviz, extension):
    for name in (f"lower.{extension}", f"upper.{extension.upper()}"):
        mxviz("plot", "samples/lrn-symbol.json", "-o", name)
    assert Path(f"upper.{extension.upper()}").read_bytes() == Path(f"lower.{extension}").read_bytes()


@pytest.mark.parametrize("view", [(), ("--around", "scale_width")])
def test_an_input_that_names_no_tensor_comes_from_a_box_that_says_so(plot, view):
    picture = plot("samples/split-mxnet-1.5.1.onnx", *view, status=1)
    assert picture.titles.count("'split'") == picture.titles.count("Mul") > 0
    assert "no such tensor" in picture.boxes[picture.titles.index("'split'")]
