"""Styles, node attributes and the files that `plot` writes."""

import json
import re
import subprocess
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

ALEXNET = ("samples/alexnet-symbol.json", "--shape", "data=1,3,224,224")
RESNET = ("samples/resnet-symbol.json", "--shape", "data=1,3,32,32")
LSTM = ("samples/lstm-symbol.json", "--shape", "data=4,8")


def output_of(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize("attributes", [(), ("--node-attr", "shape=oval")])
def test_a_long_pdf_has_every_name_on_exactly_one_page(mxviz, attributes):
    assert "pages" in mxviz("plot", *RESNET, "--no-fold", *attributes, "-o", "long.pdf").stderr
    text = output_of("pdftotext", "long.pdf", "-")
    assert text.count("\f") > 3
    nodes = json.loads(Path(RESNET[0]).read_text(encoding="utf-8"))["nodes"]
    words = text.split()
    assert {words.count(node["name"]) for node in nodes if node["op"] != "null"} == {1}


@pytest.mark.parametrize("extension", ["svg", "png", "pdf", "dot"])
def test_two_runs_give_the_same_bytes(mxviz, extension):
    for name in ("first", "second"):
        mxviz("plot", *LSTM, "-o", f"{name}.{extension}")
    assert Path(f"first.{extension}").read_bytes() == Path(f"second.{extension}").read_bytes()


@pytest.mark.parametrize("program", [("dot",), ("neato", "-n2")])
def test_graphviz_draws_the_dot_file(mxviz, program):
    ours = mxviz("plot", *LSTM, "-o", "-").stdout
    mxviz("plot", *LSTM, "-o", "net.dot")
    theirs = output_of(*program, "-Tsvg", "net.dot")
    for kind in ("node", "edge", "cluster"):
        assert theirs.count(f'class="{kind}"') == ours.count(f'class="{kind}"') > 0


def test_ovals_replace_the_boxes(mxviz):
    boxes = mxviz("plot", *ALEXNET, "-o", "-").stdout.count('class="node"')
    ovals = mxviz("plot", *ALEXNET, "--node-attr", "shape=oval", "--node-attr", "fixedsize=false", "-o", "-").stdout
    assert len(ElementTree.fromstring(ovals).findall(".//{*}ellipse")) == boxes


def test_boxes_with_an_image_do_not_overlap(mxviz):
    mxviz("plot", *LSTM, "--detail", "5", "-o", "icon.png")
    picture = mxviz("plot", *ALEXNET, "--node-attr", "image=icon.png", "-o", "-").stdout
    images = ElementTree.fromstring(picture).findall(".//{*}image")
    tops = sorted({float(image.get("y")) for image in images})
    height = float(images[0].get("height").removesuffix("px"))
    assert min(lower - upper for upper, lower in pairwise(tops)) > height


def test_the_print_style_has_only_greys(mxviz):
    picture = mxviz("plot", *RESNET, "--style", "print", "-o", "-").stdout
    colours = set(re.findall(r'"#(\w\w)(\w\w)(\w\w)"', picture))
    assert len(colours) > 3
    assert all(red == green == blue for red, green, blue in colours)


def test_a_stored_style_of_format_1_opens_whole(mxviz):
    """The file has every key of that format, and must never be edited."""
    stored = json.loads(Path("data/style-format-1.json").read_text(encoding="utf-8"))
    done = mxviz("plot", *ALEXNET, "--style", "data/style-format-1.json", "-o", "-")
    assert done.stderr == ""
    used = [stored["palette"][key] for key in ("background", "text", "box", "edge", "outline", "input", "output")]
    used += [stored["families"][key] for key in ("layer", "normalisation", "pooling", "loss")]
    assert [text for text in (*used, stored["font"]["family"], 'font-size="13"') if text not in done.stdout] == []


def test_a_mistake_in_a_style_file_stops_the_plot(mxviz):
    Path("mine.json").write_text('{"format": 1,\n "palette": {"backgound": "#000"}}', encoding="utf-8")
    said = mxviz("plot", *ALEXNET, "--style", "mine.json", status=2).stderr
    assert "mine.json:2:" in said
    assert "did you mean: background" in said
    assert not Path("alexnet.svg").exists()
