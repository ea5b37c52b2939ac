"""Static linking does not enforce who may use whom, so this does."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
CALLS = {
    path.parent.name: re.search(r"mxviz_module\((.*?)\)", path.read_text(), re.DOTALL)[1]
    for path in sorted(ROOT.glob("src/*/CMakeLists.txt"))
}
USES = {module: call.partition("LINKS")[0].split()[1:] for module, call in CALLS.items()}
LIBRARIES = {
    "boost/": "Boost::",
    "CLI/": "CLI11::",
    "nlohmann/": "nlohmann_json::",
    "onnx/": "ONNX::",
    "google/protobuf/": "protobuf::",
    "iconv": "Iconv::",
    "archive": "LibArchive::",
    "graphviz/": "Graphviz",
    "gvc": "Graphviz",
    "cgraph": "Graphviz",
}
# The program, and what has yet to use diag/mention.h.
SPELL_FLAGS = ("cli/", "report/comparison.cpp")


def below(module, path=()):
    assert module not in path, f"a cycle: {path}"
    return set(USES[module]).union(*(below(used, (*path, module)) for used in USES[module]))


def includes(module, opening):
    for path in (ROOT / "src" / module).rglob("*"):
        if path.suffix in (".h", ".cpp"):
            yield from (
                (path, name) for name in re.findall(rf"^#include {opening}([^\">]+)", path.read_text(), re.MULTILINE)
            )


@pytest.mark.parametrize("module", USES)
def test_a_module_includes_only_what_it_uses(module):
    allowed = below(module) | {module}
    for path, name in includes(module, '"'):
        assert name.split("/")[0] in allowed or name.split("/")[0] not in USES, f"{path} includes {name}"
    for path, name in includes(module, "<"):
        for start, target in LIBRARIES.items():
            assert not name.startswith(start) or target in CALLS[module], f"{path} includes {name}"


def test_the_program_includes_only_the_public_api_and_its_own_files():
    assert {name.split("/")[0] for _, name in includes("cli", '"')} == {"cli", "mxviz"}


@pytest.mark.parametrize("header", sorted(ROOT.glob("include/mxviz/*.h")), ids=lambda path: path.name)
def test_a_public_header_includes_only_its_like_and_the_standard_library(header):
    for name in re.findall(r"^#include (.*)", header.read_text(), re.MULTILINE):
        assert re.fullmatch(r'<\w+>|"mxviz/\w+\.h"', name)


def test_no_other_file_spells_a_flag():
    in_a_string = re.compile(r'^[^/\n]*"[^"\n]*(?<![\w!-])(--[a-z]{2}|-o )', re.MULTILINE)
    sources = (path for path in (ROOT / "src").rglob("*") if path.suffix in (".h", ".cpp"))
    found = {str(path.relative_to(ROOT / "src")) for path in sources if in_a_string.search(path.read_text())}
    assert {name for name in found if not name.startswith(SPELL_FLAGS)} == set()


def test_the_architecture_page_lists_the_same():
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    assert {module: sorted(re.findall(r"\w+", uses)) for module, uses in rows} == {
        m: sorted(u) for m, u in USES.items()
    }
