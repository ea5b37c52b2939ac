"""Each file in transcripts/ is a shell session, compared whole. `pytest tests/cli --refresh` rewrites their output.

# A comment.
$ mxviz check data/net-symbol.json
> a further line of the command
what it prints, on both streams
[exit 1]
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

TRANSCRIPTS = sorted((Path(__file__).parent / "transcripts").glob("*.txt"))
COMMAND = re.compile(r"\$ .*\n(?:>(?: .*)?\n)*")
RESULT = re.compile(r"(?:(?!\$ ).*\n)*?\[exit \d+\]\n")


def replay(text, environment):
    """The transcript with each command's result as it is now."""
    replayed = ""
    while text:
        command = COMMAND.match(text)
        if not command:
            line, _, text = text.partition("\n")
            replayed += line + "\n"
            continue
        script = re.sub(r"(?m)^[$>] ?", "", command[0])
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=environment,
            timeout=120,
            check=False,
        )
        replayed += f"{command[0]}{done.stdout}[exit {done.returncode}]\n"
        text = text[(RESULT.match(text, command.end()) or command).end() :]
    return replayed


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_transcript(path, binary, scratch, request):
    expected = path.read_text(encoding="utf-8")
    actual = replay(expected, os.environ | {"PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}"})
    if request.config.getoption("--refresh"):
        path.write_text(actual, encoding="utf-8")
    else:
        assert actual == expected
