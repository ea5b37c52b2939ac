#!/usr/bin/env python3
"""unpack.py FOLDER SUITE...: writes the symbol of each case that MXNet accepts into FOLDER, as ID-symbol.json."""

import sys
from pathlib import Path

import cases


def unpack(suite: Path, folder: Path) -> None:
    for case in cases.read_suite(suite):
        if "error" in case:
            continue
        name = case["id"].replace("/", "-")
        (folder / f"{name}-symbol.json").write_text(cases.symbol_text(case, suite.parent), encoding="utf-8")


def main() -> None:
    folder, *suites = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    for suite in suites:
        unpack(suite, folder)


if __name__ == "__main__":
    main()
