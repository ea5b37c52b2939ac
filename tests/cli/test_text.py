"""Names, titles and attribute values stay text in every format of `plot`."""

import json
import subprocess
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from files import write_chain

PLAIN = [r'a\N\\ \G\n"q"', "end\\", "<b>&amp;&#60;</b>", "{a|b}<p>:x", "]]>--", "</script>", "javascript:x"]
SHOWN = {name: name for name in [*PLAIN, "卷积层"]} | {"a\x1b\x00\u202eb": r"a\x1b\x00\u{202e}b"}
TITLE, SHOWN_TITLE = b'<b>a</b> &amp; \\N \\\\ "c" \\x \xff', r'<b>a</b> &amp; \N \\ "c" \x \xff'
LONG = "x" * 100_000
VIEWS = [(), ("--beside-onnx",)]
PAINTERS = [(), ("--node-attr", "shape=oval")]  # mxviz draws the boxes, or Graphviz does


@pytest.fixture
def plot(mxviz):
    """Draws a chain with all those names into the file `name`, and checks that Graphviz had no complaint."""

    def run(name, *words):
        model = write_chain("odd.json", ["data", *SHOWN, LONG], "relu")
        title = TITLE.decode(errors="surrogateescape")
        assert "graphviz" not in mxviz("plot", model, "--shape", "2,2", "--title", title, *words, "-o", name).stderr
        return Path(name)

    return run


def output_of(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stderr == ""
    return done.stdout


def texts_of(svg):
    return {text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")}


def links_of(svg, attribute):
    links = ElementTree.fromstring(svg).iterfind(".//{*}a")
    return {link.get("{http://www.w3.org/1999/xlink}" + attribute) for link in links}


@pytest.mark.parametrize("view", [*VIEWS, ("--node-attr", "shape=record", "--node-attr", r"label=\N")])
def test_svg(plot, view):
    assert texts_of(plot("odd.svg", *view).read_bytes()) >= {*SHOWN.values(), SHOWN_TITLE}


@pytest.mark.parametrize("view", VIEWS)
def test_dot_as_graphviz_reads_it(plot, view):
    svg = output_of("dot", "-Tsvg", plot("odd.dot", *view))
    assert texts_of(svg) >= {*SHOWN.values(), SHOWN_TITLE}
    assert links_of(svg, "title") >= {f"{name} (relu)" for name in [*SHOWN.values(), LONG]}


@pytest.mark.parametrize("view", [*VIEWS, ("--node-attr", "shape=oval")])
def test_pdf(plot, view):
    text = output_of("pdftotext", "-raw", plot("odd.pdf", *view), "-")
    for shown in [*PLAIN, SHOWN_TITLE, "activation"]:  # the legend is painted last
        assert shown in text


@pytest.mark.parametrize("font", ["Nimbus Sans", "DejaVu Sans"])
@pytest.mark.parametrize("view", [*PAINTERS, ("--node-attr", r"label=\N")])
def test_a_pdf_has_no_ligatures(mxviz, font, view):
    """Both fonts have them. With one glyph for "fl", a search for "flatten" finds nothing."""
    names = ["data", "flatten0", "affine_fix", "shuffle"]
    Path("font.json").write_text(json.dumps({"format": 1, "font": {"family": font}}), encoding="utf-8")
    mxviz("plot", write_chain("net.json", names), "--style", "font.json", "--title", "first", *view, "-o", "net.pdf")
    assert set(output_of("pdftotext", "-raw", "net.pdf", "-").split()) >= {*names, "first"}


@pytest.mark.parametrize("view", PAINTERS)
def test_a_pdf_has_chinese_as_text(mxviz, view):
    if not output_of("fc-list", ":lang=zh-cn"):
        pytest.skip("no font has Chinese; install fonts-wqy-microhei")
    mxviz("plot", write_chain("net.json", ["data", "卷积层_flatten"]), *view, "-o", "net.pdf")
    assert "卷积层_flatten" in output_of("pdftotext", "net.pdf", "-").split()


@pytest.mark.parametrize("view", PAINTERS)
def test_a_name_that_begins_in_hebrew_still_runs_from_left_to_right(mxviz, view):
    """As it does in SVG."""
    mxviz("plot", write_chain("net.json", ["data", "שלום output"]), *view, "-o", "net.pdf")
    words = ElementTree.fromstring(output_of("pdftotext", "-bbox", "net.pdf", "-")).findall(".//{*}word")
    (latin_left,) = (float(word.get("xMin")) for word in words if word.text == "output")
    hebrew_lefts = [float(word.get("xMin")) for word in words if "ש" in word.text]
    assert min(hebrew_lefts) < latin_left


@pytest.mark.parametrize("view", VIEWS)
def test_png(plot, view):
    assert plot("odd.png", *view).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("view", VIEWS)
def test_html(plot, view):
    page = plot("odd.html", *view).read_text(encoding="utf-8")
    data = page.partition('type="application/json">')[2].partition("</script>")[0]
    assert "<" not in data
    assert {node["name"] for node in json.loads(data)["nodes"]} >= {*SHOWN, LONG}


def test_a_name_in_a_link_is_one_part_of_a_path(plot):
    svg = plot("odd.svg", "--node-attr", r"href=\N?a&b").read_bytes()
    assert links_of(svg, "href") >= {quote(name, safe="") + "?a&b" for name in SHOWN}


def test_the_values_of_node_attributes_are_no_markup(plot):
    keys = ["class", "comment", "fontname", "href", "id", "label", "target", "tooltip", "xlabel"]
    value = '"><b/>--&;&no;'
    svg = plot("odd.svg", *(f"--node-attr={key}={value}" for key in keys)).read_bytes()
    assert ElementTree.fromstring(svg).find(".//{*}b") is None
    assert value in texts_of(svg) & links_of(svg, "href") & links_of(svg, "title")


def test_a_long_name_is_not_repeated_for_each_reader(mxviz):
    nodes = [{"op": "null", "name": LONG, "inputs": []}]
    nodes += [{"op": "elemwise_add", "name": f"add{i}", "inputs": [[0, 0, 0], [i, 0, 0]]} for i in range(200)]
    Path("readers.json").write_text(json.dumps({"nodes": nodes, "heads": [[200, 0, 0]]}))
    assert len(mxviz("plot", "readers.json", "--no-fold", "-o", "-").stdout) < 10 * len(LONG)
