"""Runs the commands that the README and the manual show, each page's in order, and follows their links."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
# One with a here-document, or a line with its continuations.
COMMAND = re.compile(r"^.*<< ?'(\w+)'.*\n(?s:.*?)^\1$|^(?:.*\\\n)*.+$", re.MULTILINE)


def commands(page):
    """Those of the ```sh blocks. A comment gives any exit status other than 0."""
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        for found in COMMAND.finditer(block):
            status = re.search(r"# .*exit status (\d)", found[0])
            yield found[0], int(status[1]) if status else 0


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_the_commands_shown_work(page, binary, scratch):
    environment = dict(os.environ, PATH=f"{binary.parent}{os.pathsep}{os.environ['PATH']}")
    for command, status in commands(page):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, f"{command}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
