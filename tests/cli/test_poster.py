"""`--page`: a figure that fills one page, read back from its SVG."""

import json
import re
import struct
from pathlib import Path

import pytest
from posters import PAGES, Poster, faults_in
from test_folding import Net

SHAPES = {
    "resnet": "1,3,32,32",
    "alexnet": "1,3,224,224",
    "unet": "1,1,64,64",
    "lstm": "4,8",
    "split": "1,8,4",
    "transformer": "1,16",
    "detector": "1,3,128,128",
}
NMS = "_contrib_box_nms"


def sample(name):
    return (f"samples/{name}-symbol.json", "--shape", f"data={SHAPES[name]}")


def symbol_of(name):
    return json.loads(Path(f"samples/{name}-symbol.json").read_text(encoding="utf-8"))


@pytest.fixture
def draw(mxviz):
    return lambda *words, page="slide", status=0: mxviz("plot", *words, "--page", page, "-o", "-", status=status).stdout


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("name", SHAPES)
def test_a_sample_fits_with_legible_text_and_true_wiring(draw, name, page):
    assert faults_in(draw(*sample(name), page=page), page, symbol_of(name)) == []


def test_the_judge_finds_a_missing_edge_and_a_false_one(draw):
    svg = draw(*sample("unet"))
    lines = svg.splitlines()
    edges = [line for line in lines if 'class="edge"' in line]
    lines.remove(edges[len(edges) // 3])
    assert any("no edge" in fault for fault in faults_in("\n".join(lines), "slide", symbol_of("unet")))

    without_skips = symbol_of("unet")
    for node in without_skips["nodes"]:
        if node["op"] == "Concat":
            node["inputs"] = [max(node["inputs"])]
    assert any("false edge" in fault for fault in faults_in(svg, "slide", without_skips))


def test_an_inset_shows_a_repeated_block_once_and_its_letter_marks_the_places(draw):
    poster = Poster(draw(*sample("resnet")))
    assert poster.insets[0].lines[0] == "A: residual unit"
    places = [box for box in poster.outline if "A" in box.lines[-1].split()]
    assert {name.split("_")[0] for box in places for name in box.names} >= {"stage1", "stage2", "stage3"}


def test_a_caption_tells_a_shortcut_with_a_layer_from_a_plain_one(draw):
    for inset in (poster := Poster(draw(*sample("resnet"), page="a4"))).insets:
        names = {name for box in poster.boxes if box.is_in(inset) for name in box.names}
        assert inset.lines[0].endswith("with projection") == any("shortcut" in name for name in names)
    assert len(poster.insets) == 2


def after_layers(finish):
    """Nine layers, so that the figure has enough boxes without the minor steps."""
    net = Net()
    x = 0
    for size in range(1, 18, 2):
        x = net.conv(x, (size, size))
        x = net.op("Pooling", x, kernel=(1, 1), pool_type="max" if size % 3 else "avg")
    finish(net, net.op("Reshape", x, shape=(1, -1, 8)))
    return (net.save(), "--shape", "data=1,4,8,8")


@pytest.mark.parametrize(
    ("finish", "word", "is_shown"),
    [
        (lambda net, x: net.op(NMS, net.op("_mul_scalar", x, scalar=2)), "_mul_scalar", False),
        (lambda net, x: net.op(NMS, net.op("softmax", x)), "softmax", True),
        (lambda net, x: net.op("slice_axis", net.op(NMS, x), axis=1, begin=0, end=2), "slice_axis", False),
        (lambda net, x: net.op("topk", net.op(NMS, x), axis=1), "topk", True),
    ],
)
def test_only_minor_steps_are_left_out(draw, finish, word, is_shown):
    model = after_layers(finish)
    svg = draw(*model)
    assert faults_in(svg, "slide", json.loads(Path(model[0]).read_text(encoding="utf-8"))) == []
    assert any(word in line for box in Poster(svg).boxes for line in box.lines) == is_shown
    assert is_shown or "Minor steps are left out" in Poster(svg).caption


def test_the_anchors_of_three_levels_are_one_stack(draw):
    assert any("MultiBoxPrior ×3" in box.lines for box in Poster(draw(*sample("detector"))).outline)


def test_many_inputs_are_counted_and_their_join_is_shown(draw):
    net = Net()
    net.nodes += [f"x{index}" for index in range(8)]
    net.op(
        "Pooling", net.conv(net.op("Pooling", net.op("Concat", *range(9), num_args=9), kernel=(1, 1))), kernel=(1, 1)
    )
    boxes = [box.lines for box in Poster(draw(net.save())).boxes]
    assert any(lines[:2] == ("9 inputs", "data to x7") for lines in boxes)
    assert any(lines[0] == "Concat" for lines in boxes)


def test_the_many_ends_of_an_inset_are_only_counted(draw):
    net = Net()
    net.nodes += [f"x{index}" for index in range(8)]
    sides = [net.op("exp", index) for index in range(1, 9)]
    x = net.conv(0)
    for _ in range(6):
        x = net.op("add_n", x, net.conv(net.conv(x, (3, 3))), *sides, num_args=10)
    poster = Poster(draw(net.save(), page="a4"))
    stacks = [box.lines for box in poster.boxes if box not in poster.outline and box.lines[0].endswith(" inputs")]
    assert stacks
    assert not any(line.strip() == "in" for lines in stacks for line in lines)


def test_a_model_without_layers_keeps_its_arithmetic(draw):
    net = Net()
    net.op("sum", net.op("elemwise_sub", net.op("exp", 0), net.op("sqrt", 0)))
    words = " ".join(line for box in Poster(draw(net.save())).boxes for line in box.lines)
    assert all(word in words for word in ("exp", "sqrt", "elemwise_sub", "sum"))


def test_a_shape_is_shown_only_where_it_changes(draw):
    poster = Poster(draw(*sample("alexnet")))
    shapes = [line for box in poster.boxes for line in box.lines if line.startswith("→")]
    assert shapes.count("→ 1×4096") == 1
    assert shapes.count("→ 1×1000") == 1


def test_the_caption_has_the_totals_that_are_known(draw):
    assert re.match(
        r"alexnet: \S+M parameters, \S+ multiply-adds, \d+ operators", Poster(draw(*sample("alexnet"))).caption
    )
    assert re.match(r"alexnet: \d+ operators", Poster(draw("samples/alexnet-symbol.json")).caption)


def test_any_size_with_a_title_and_a_style(draw):
    poster = Poster(draw(*sample("resnet"), "--title", "A <small> ResNet", "--style", "dark", page="500X400"))
    assert poster.faults_of_form(500, 400, 6.5) == []
    assert poster.text_of("title") == ["A <small> ResNet"]


def test_png_and_pdf_have_the_size_of_the_page(mxviz):
    mxviz("plot", *sample("resnet"), "--page", "slide", "-o", "slide.png")
    assert struct.unpack(">II", Path("slide.png").read_bytes()[16:24]) == (1920, 1080)

    mxviz("plot", *sample("resnet"), "--page", "a4", "-o", "sheet.pdf")
    assert re.findall(rb"/MediaBox \[ *0 0 (\d+) (\d+)", Path("sheet.pdf").read_bytes()) == [(b"595", b"842")]


def test_a_block_can_be_opened(draw):
    svg = draw(*sample("resnet"), "--unfold", "stage3_unit2")
    assert faults_in(svg, "slide", symbol_of("resnet")) == []
    opened = [box for box in Poster(svg).outline if any(name.startswith("stage3_unit2_") for name in box.names)]
    assert len(opened) >= 3


def test_the_author_can_close_label_and_hide(draw):
    poster = Poster(draw(*sample("resnet"), "--label", "stage2=Middle", "--close", "stage3", "--hide", "BatchNorm"))
    assert len([box for box in poster.outline if "Middle" in box.lines]) == 1
    assert len([box for box in poster.outline if any(name.startswith("stage3") for name in box.names)]) == 1
    assert not any("BatchNorm" in line for box in poster.boxes for line in box.lines)
    assert "Not drawn: BatchNorm" in poster.caption


@pytest.mark.parametrize("page", ["slide", "a4"])
def test_a_model_beside_its_export(draw, page):
    poster = Poster(draw(*sample("resnet"), "--beside-onnx", page=page))
    assert poster.faults_of_form(*PAGES[page]) == []
    assert set(poster.text_of("panel")) == {"MXNet", "ONNX"}


def test_one_place_of_a_repeated_fault_is_open(mxviz):
    changed = symbol_of("resnet")
    for node in changed["nodes"]:
        if node["name"].endswith("_bn1"):
            node["attrs"]["eps"] = "0.5"
    Path("changed-symbol.json").write_text(json.dumps(changed), encoding="utf-8")

    other = ("changed-symbol.json", "--other-params", "samples/resnet-0000.params")
    done = mxviz("diff", *sample("resnet"), *other, "--page", "a4", "-o", "diff.svg", status=None)
    assert "likewise" in done.stdout
    poster = Poster(Path("diff.svg").read_text(encoding="utf-8"))
    assert poster.faults_of_form(*PAGES["a4"]) == []
    assert "more like it" in " ".join(poster.text_of("remark"))
    assert len([box for box in poster.boxes if "epsilon: 0.5" in box.lines]) == 1


def test_what_cannot_fit_is_refused(mxviz):
    done = mxviz("plot", *sample("unet"), "--page", "100x100", "-o", "small.svg", status=2)
    assert "does not fit a page of 100 by 100 points" in done.stderr
    assert not Path("small.svg").exists()


@pytest.mark.parametrize("size", ["a5", "", "800", "800x", "0x600", "800x600x1", "-800x600", "nanxinf", "9999x600"])
def test_a_wrong_size_is_refused(mxviz, size):
    assert "--page cannot be" in mxviz("plot", *sample("split"), "--page", size, status=2).stderr


@pytest.mark.parametrize(
    "flags",
    [
        "--detail 9",
        "--no-fold",
        "--direction right",
        "--show-weights",
        "--node-attr shape=oval",
        "-o a.html",
        "-o a.dot",
    ],
)
def test_flags_that_would_have_no_effect_are_refused(mxviz, flags):
    assert "--page" in mxviz("plot", *sample("split"), "--page", "a4", *flags.split(), status=2).stderr
