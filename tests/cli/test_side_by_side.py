"""Two models in one picture, read back from its SVG."""

import json
from collections import namedtuple
from pathlib import Path
from xml.etree import ElementTree

import onnx
import pytest

SPLIT = ("samples/split-symbol.json", "--shape", "data=1,8,4")
RESNET = ("samples/resnet-symbol.json", "--shape", "data=1,3,32,32")
ALEXNET = ("samples/alexnet-symbol.json", "--shape", "data=1,3,224,224")
ERROR = "#cc2222"

Box = namedtuple("Box", "x y texts is_marked")


class Panels:
    def __init__(self, svg):
        self.root = ElementTree.fromstring(svg)
        second = float(self.figures("panel")[1].find("{*}rect").get("x"))
        self.left, self.right = [], []
        for figure in self.figures("node"):
            title = figure.find("{*}text")
            x, y = float(title.get("x")), float(title.get("y"))
            is_marked = any(rect.get("stroke") == ERROR for rect in figure.iterfind("{*}rect"))
            box = Box(x % second, y, [text.text for text in figure.iterfind("{*}text")], is_marked)
            (self.left if x < second else self.right).append(box)

    def figures(self, kind):
        return [group for group in self.root.iterfind(".//{*}g") if group.get("class") == kind]

    def text(self, kind):
        return " ".join(text.text for figure in self.figures(kind) for text in figure.iterfind("{*}text"))

    def pair(self, name):
        (left,), (right,) = ([box for box in side if name in box.texts] for side in (self.left, self.right))
        return left, right


@pytest.fixture
def plot(mxviz):
    return lambda *words, status=0: Panels(mxviz("plot", *words, "-o", "-", status=status).stdout)


@pytest.fixture
def exported(mxviz):
    """Exports a model, and lets `change` edit each node."""

    def export(model, change=lambda node: None):
        mxviz("export", *model, "-o", "other.onnx")
        other = onnx.load("other.onnx")
        for node in other.graph.node:
            change(node)
        onnx.save(other, "other.onnx")
        return "other.onnx"

    return export


def spots(boxes):
    return sorted((round(box.x), round(box.y)) for box in boxes)


def test_an_equal_export_folds_alike_and_has_no_marks(plot, exported):
    picture = plot(*RESNET, exported(RESNET))
    assert picture.text("title") == "The models are equivalent"
    assert 10 < len(picture.left) < 30
    assert not any(box.is_marked for box in picture.left + picture.right)
    assert set(spots(picture.right)) <= set(spots(picture.left))


def test_a_difference_is_open_numbered_and_shows_both_values(mxviz, exported):
    def change(node):
        if node.name == "stage2_unit3_bn1":
            next(attribute for attribute in node.attribute if attribute.name == "epsilon").f = 0.5

    done = mxviz("diff", *RESNET, exported(RESNET, change), "-o", "diff.svg", "--json", status=1)
    (finding,) = [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"]
    picture = Panels(Path("diff.svg").read_text(encoding="utf-8"))
    assert picture.text("remark").startswith("1 " + finding["message"][:20])
    left, right = picture.pair("stage2_unit3_bn1")
    assert [box for box in picture.left + picture.right if box.is_marked] == [left, right]
    assert spots([left]) == spots([right])
    assert left.texts[-1] == right.texts[-1] == "1"
    assert "0.5" in right.texts[-2]
    assert "0.5" not in left.texts[-2]


def test_a_dangling_input_is_drawn_as_one(plot, exported):
    def drop_the_index(node):
        if node.op_type == "Mul":
            node.input[0] = "split"

    picture = plot(*SPLIT, exported(SPLIT, drop_the_index), status=1)
    dangling = [box for box in picture.right if box.texts == ["'split'", "no such tensor"]]
    readers = [box for box in picture.right if box.texts[0] == "Mul"]
    assert [x for x, _ in spots(dangling)] == [x for x, _ in spots(readers)]
    assert len(dangling) == 4
    assert "makes 'split_output0'" in picture.pair("split")[1].texts


def test_one_operator_that_became_several_is_a_frame(plot):
    picture = plot(*ALEXNET, "--beside-onnx", "--no-fold")
    titles = [box.texts[0] for box in picture.right]
    assert titles.count("Gemm") == [box.texts[0] for box in picture.left].count("FullyConnected") == 3
    assert picture.figures("cluster")


def test_an_operator_that_cannot_be_exported_is_a_gap(plot):
    symbol = json.loads(Path(ALEXNET[0]).read_text(encoding="utf-8"))
    next(node for node in symbol["nodes"] if node["name"] == "relu1").update(op="Mystery", attrs={})
    Path("odd-symbol.json").write_text(json.dumps(symbol), encoding="utf-8")
    picture = plot("odd-symbol.json", *ALEXNET[1:], "--beside-onnx")
    left, right = picture.pair("relu1")
    assert (left.texts[0], right.texts[0]) == ("Mystery", "not exported")
    assert left.is_marked
    assert "Mystery" in picture.text("remark")


def test_diff_keeps_standard_output_for_its_report(mxviz):
    assert "mxviz plot MODEL OTHER" in mxviz("diff", SPLIT[0], SPLIT[0], "-o", "-", status=2).stderr
