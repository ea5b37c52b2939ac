"""Flags, terminals, pipes, and names that try to be more than text."""

import csv
import fcntl
import io
import json
import os
import pty
import resource
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from files import write_chain

SPLIT = ["samples/split-symbol.json", "--shape", "1,8,4"]
HOSTILE = [
    "=cmd|' /C calc'!A0",
    " +1",
    "-2",
    "@SUM(A1)",
    'a"b,c;d',
    "x\ny\r\tz",
    "\x1b]0;t\x07\x9b2J",
    "a\u202eb",
    "卷积",
]


def on_terminal(binary, *words, columns=200, **environment):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    with subprocess.Popen([binary, *words], stdout=theirs, stderr=theirs, env={"TERM": "xterm", **environment}):
        os.close(theirs)
        shown = b""
        try:
            while piece := os.read(ours, 1 << 16):
                shown += piece
        except OSError:  # how Linux ends a terminal
            pass
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize(
    ("typed", "shape"),
    [
        ("1,3,8,8", [1, 3, 8, 8]),
        ("1x3x8x8", [1, 3, 8, 8]),
        ("1×3×8×8", [1, 3, 8, 8]),
        ("(1, 3, 8, 8)", [1, 3, 8, 8]),
        ("[1,3]", [1, 3]),
        ("(3,)", [3]),
        ("-1,?,0,None,2", [None, None, None, None, 2]),
        ("NxCx8xW", ["N", "C", 8, "W"]),
        ("batchx3x8", ["batch", 3, 8]),
        ("max_len,idx1,x", ["max_len", "idx1", "x"]),
    ],
)
@pytest.mark.parametrize("name", ["a=b=", ""])
def test_the_ways_to_write_a_shape(mxviz, name, typed, shape):
    done = mxviz("outputs", "--shape", name + typed, write_chain("net.json", ["a=b"]), "--json")
    assert json.loads(done.stdout)["tensors"][0]["shape"] == shape


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_symbol_as_windows_saves_it(mxviz, encoding):
    text = Path(SPLIT[0]).read_text().replace("scale_x", "卷积")
    Path("clean.json").write_text(text, encoding="utf-8")
    Path("saved.json").write_text("\ufeff" + text, encoding=encoding, newline="\r\n")
    assert mxviz("outputs", "saved.json").stdout == mxviz("outputs", "clean.json").stdout


def test_a_glob_in_brackets_is_one_word(mxviz):
    done = mxviz("outputs", write_chain("net.json", ["a", "b", "c"]), "[b,c]_outpu[t]", "--json")
    assert [tensor["name"] for tensor in json.loads(done.stdout)["tensors"]] == ["b_output", "c_output"]


def test_colour_follows_the_terminal_and_no_color(binary, mxviz):
    words = ["outputs", *SPLIT, "nothing"]
    assert "\x1b[1;31merror" in on_terminal(binary, *words)
    assert "\x1b" not in on_terminal(binary, *words, NO_COLOR="1")
    assert "\x1b" not in on_terminal(binary, *words, TERM="dumb")
    assert "\x1b" not in mxviz(*words, status=1).stderr


def test_the_summary_fits_the_terminal(binary, mxviz):
    words = ["summary", write_chain("net.json", ["data", "long" * 20 + "_end"]), "--shape", "1,3,8,8"]
    shown = on_terminal(binary, *words, columns=80, NO_COLOR="1")
    assert max(map(len, shown.splitlines())) == 80
    assert "…" in shown
    assert "_end" in shown
    assert "…" not in mxviz(*words).stdout


@pytest.mark.parametrize(
    "words", [["outputs"], ["summary"], ["summary", "--csv"], ["check"], ["outputs", "--json"], ["outputs", "\x1b[2J"]]
)
def test_hostile_names_stay_text(mxviz, words):
    path = write_chain("net\x1b.json", HOSTILE * 2, op="\x1b[31m")
    done = mxviz(words[0], path, *words[1:], status=None)
    assert done.returncode in (0, 1)
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()


def test_json_gives_hostile_names_back(mxviz):
    done = mxviz("outputs", write_chain("net.json", HOSTILE), "--json")
    assert [tensor["node"] for tensor in json.loads(done.stdout)["tensors"]] == HOSTILE


def test_no_csv_cell_is_a_formula(mxviz):
    rows = list(csv.reader(io.StringIO(mxviz("summary", write_chain("net.json", HOSTILE), "--csv").stdout)))
    assert [row[0] for row in rows[1:7]] == ["'=cmd|' /C calc'!A0", "' +1", "'-2", "'@SUM(A1)", 'a"b,c;d', r"x\ny\r\tz"]
    assert {len(row) for row in rows} == {7}


def test_wide_characters_keep_columns_aligned(mxviz):
    lines = mxviz("outputs", write_chain("net.json", ["卷积层", "a"]), "--shape", "1,2").stdout.splitlines()
    assert [line[: line.index(kind)] for line, kind in zip(lines[1:], ["input", "Flatten"], strict=True)] == [
        "卷积层    ",
        "a_output  ",
    ]


def test_a_closed_pipe_ends_quietly(mxviz):
    reader, writer = os.pipe()
    os.close(reader)
    assert mxviz("outputs", *SPLIT, stdout=writer, status=2).stderr == ""
    os.close(writer)


def test_a_full_standard_output_is_an_error(mxviz):
    with Path("/dev/full").open("w") as full:
        assert "No space left on device" in mxviz("outputs", *SPLIT, stdout=full, status=2).stderr


def test_dev_stdout_is_appended_to(mxviz):
    Path("log").write_text("before\n")
    with Path("log").open("a") as log:
        mxviz("plot", *SPLIT, "--format", "dot", "-o", "/dev/stdout", stdout=log)
    assert Path("log").read_text().startswith("before\ndigraph")


def test_a_failed_write_leaves_the_old_file_and_no_other(mxviz):
    Path("out").mkdir()
    Path("out/net.dot").write_text("old")
    done = mxviz(
        "plot",
        *SPLIT,
        "-o",
        "out/net.dot",
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)),
    )
    assert "error[unwritable]" in done.stderr
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"net.dot": "old"}


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_not_replaced_under_any_name(mxviz, link):
    before = Path(SPLIT[0]).read_bytes()
    link(SPLIT[0], "net.dot")
    assert "is an input" in mxviz("plot", *SPLIT, "-o", "net.dot", status=2).stderr
    assert Path("net.dot").read_bytes() == before
