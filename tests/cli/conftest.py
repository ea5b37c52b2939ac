"""End-to-end tests of the program that $MXVIZ names (by default build/dev/mxviz)."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite expected output with what the program prints")


@pytest.fixture(scope="session")
def binary():
    path = Path(os.environ.get("MXVIZ", ROOT / "build/dev/mxviz")).resolve()
    if not path.is_file():
        pytest.exit(f"{path} does not exist; build it, or set MXVIZ", returncode=2)
    return path


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The current folder, with copies of samples/ and of tests/cli/data/."""
    for folder in (ROOT / "samples", ROOT / "tests/cli/data"):
        if folder.is_dir():
            shutil.copytree(folder, tmp_path / folder.name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def mxviz(binary, scratch):
    """Runs the program in `scratch` and checks its exit status, unless `status` is None."""

    def run(*words, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "timeout": 120} | options
        done = subprocess.run([binary, *map(str, words)], check=False, **options)
        assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stderr}"
        return done

    return run
