"""Judges the SVG of `--page`: its size, its text, its boxes and its wiring. It knows only the file and the symbol."""

import re
from dataclasses import dataclass
from itertools import combinations, pairwise, takewhile
from typing import Any
from xml.etree import ElementTree

from pictures import NUMBER

Point = tuple[float, float]
PAGES = {"slide": (960, 540, 8), "a4": (595, 842, 6.5), "letter": (612, 792, 6.5)}  # width, height, least font
ROUNDING = 0.3


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float
    names: frozenset[str] = frozenset()  # of its tooltip
    lines: tuple[str, ...] = ()

    def holds(self, point: Point, margin: float = 0) -> bool:
        x, y = point
        return self.left - margin < x < self.right + margin and self.top - margin < y < self.bottom + margin

    def overlaps(self, other: "Box") -> bool:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return min(width, height) > ROUNDING

    def is_in(self, other: "Box") -> bool:
        return other.holds((self.left, self.top), ROUNDING) and other.holds((self.right, self.bottom), ROUNDING)


def box_of(group: ElementTree.Element) -> Box:
    cards = takewhile(lambda part: not part.tag.endswith("text"), group)  # a badge comes after the text
    rects = [[float(card.attrib[key]) for key in ("x", "y", "width", "height")] for card in cards if "x" in card.attrib]
    return Box(
        left=min(x for x, _, _, _ in rects),
        top=min(y for _, y, _, _ in rects),
        right=max(x + width for x, _, width, _ in rects),
        bottom=max(y + height for _, y, _, height in rects),
        names=frozenset(group.findtext("{*}title", "").split(", ")),
        lines=tuple(text.text or "" for text in group.iterfind("{*}text")),
    )


def points_of(path: ElementTree.Element) -> list[Point]:
    """Where the segments of a path end."""
    ends = [re.findall(NUMBER, segment)[-2:] for segment in re.split("[MLC]", path.attrib["d"])[1:]]
    return [(float(x), float(y)) for x, y in ends]


class Poster:
    def __init__(self, svg: str) -> None:
        self.root = ElementTree.fromstring(svg)
        self.boxes = [box_of(group) for group in self.groups("node")]
        self.insets = [frame for frame in map(box_of, self.groups("cluster")) if frame.lines]
        self.outline = [box for box in self.boxes if not any(box.is_in(inset) for inset in self.insets)]
        self.caption = " ".join(self.text_of("caption"))

        # From its start to the tip of its arrow.
        self.wires = []
        for group in self.groups("edge"):
            shaft, arrow = group.iterfind("{*}path")
            self.wires.append([*points_of(shaft), points_of(arrow)[0]])

    def groups(self, kind: str) -> list[ElementTree.Element]:
        return [group for group in self.root.iterfind(".//{*}g") if group.get("class") == kind]

    def text_of(self, kind: str) -> list[str]:
        return [text.text or "" for group in self.groups(kind) for text in group.iterfind("{*}text")]

    def box_at(self, point: Point) -> Box | None:
        return next((box for box in self.boxes if box.holds(point, ROUNDING)), None)

    def faults_of_form(self, width: float, height: float, least_font: float) -> list[str]:
        faults = []
        if (self.root.get("width"), self.root.get("height")) != (f"{width}pt", f"{height}pt"):
            faults.append(f"the page is {self.root.get('width')} by {self.root.get('height')}")
        if any(part.get("transform", "translate(0 0)") != "translate(0 0)" for part in self.root.iter()):
            faults.append("a part is transformed")
        smallest = min(float(text.attrib["font-size"]) for text in self.root.iterfind(".//{*}text"))
        if smallest < least_font:
            faults.append(f"text of {smallest} pt")

        page = Box(0, 0, width, height)
        faults += [f"{box.lines} leaves the page" for box in self.boxes + self.insets if not box.is_in(page)]
        pairs = [*combinations(self.boxes, 2), *combinations(self.insets, 2)]
        pairs += [(box, inset) for box in self.outline for inset in self.insets]
        faults += [f"{one.lines} overlaps {other.lines}" for one, other in pairs if one.overlaps(other)]
        for wire in self.wires:
            if not all(page.holds(point) for point in wire):
                faults.append("an edge leaves the page")
            if self.box_at(wire[0]) is None or self.box_at(wire[-1]) is None:
                faults.append(f"the edge from {wire[0]} to {wire[-1]} has a loose end")
            faults += [f"an edge passes through {box.lines}" for box in self.boxes if passes_through(wire, box)]
        return faults

    def faults_of_wiring(self, symbol: dict[str, Any]) -> list[str]:
        """Compares the lines between the boxes, as they are drawn, with the symbol. Its names must be distinct."""
        operators, reads = operators_and_reads(symbol)
        drawn = {(self.box_at(wire[0]), self.box_at(wire[-1])) for wire in self.wires}
        faults = []
        blocks = [inset for inset in self.insets if inset.lines[1].startswith("as in")]  # not the bodies of loops
        parts = [self.outline, *([box for box in self.boxes if box.is_in(inset)] for inset in blocks)]
        for boxes in parts:
            # An end has the name of an operator that is outside the inset, or of a tensor.
            inner = [box for box in boxes if box.lines[0].partition(" ×")[0] not in ("in", "out")]
            if boxes is self.outline:
                heads = {symbol["nodes"][head[0]]["name"] for head in symbol["heads"]}
                outputs = [
                    box for box in inner if not any(start == box for start, _ in drawn) and is_output(box, reads)
                ]
                inner = [box for box in inner if box not in outputs]
                named = sorted(name for box in inner for name in box.names & operators)
                if named != sorted(operators):
                    faults.append(f"not in exactly one box: {sorted(set(named) ^ operators)[:3]}")
                feeding = {start for start, end in drawn if end in outputs}
                if feeding != {box for box in inner if box.names & heads} and heads <= operators:
                    faults.append("the outputs come from other boxes")

            box_with = {name: box for box in inner for name in box.names}
            true = {(box_with[one], box_with[other]) for one, other in reads if {one, other} <= box_with.keys()}
            true = {(start, end) for start, end in true if start != end}
            shown = {(start, end) for start, end in drawn if start in inner and end in inner}
            faults += [f"no edge from {start.lines} to {end.lines}" for start, end in true - shown]
            faults += [
                f"a false edge from {start.lines} to {end.lines}" for start, end in shown - true if start and end
            ]
        return faults


def passes_through(wire: list[Point], box: Box) -> bool:
    """Only straight segments are looked at."""
    for (x1, y1), (x2, y2) in pairwise(wire):
        is_straight = x1 == x2 or y1 == y2
        segment = Box(min(x1, x2) - 0.5, min(y1, y2) - 0.5, max(x1, x2) + 0.5, max(y1, y2) + 0.5)
        if is_straight and segment.overlaps(Box(box.left + 1, box.top + 1, box.right - 1, box.bottom - 1)):
            return True
    return False


def is_output(box: Box, reads: set[tuple[str, str]]) -> bool:
    """Of a box that no edge leaves: an operator there would read something."""
    return not any(reader in box.names for _, reader in reads)


def operators_and_reads(symbol: dict[str, Any]) -> tuple[set[str], set[tuple[str, str]]]:
    """By name: the operators that the heads depend on, and each pair of a producer and its reader."""
    nodes = symbol["nodes"]
    seen: set[int] = set()
    todo = [head[0] for head in symbol["heads"]]
    while todo:
        index = todo.pop()
        if index not in seen:
            seen.add(index)
            todo += [entry[0] for entry in nodes[index]["inputs"]]
    operators = {nodes[index]["name"] for index in seen if nodes[index]["op"] != "null"}
    reads = {(nodes[entry[0]]["name"], nodes[index]["name"]) for index in seen for entry in nodes[index]["inputs"]}
    return operators, reads


def faults_in(svg: str, page: str, symbol: dict[str, Any]) -> list[str]:
    poster = Poster(svg)
    faults = poster.faults_of_form(*PAGES[page])
    operators, _ = operators_and_reads(symbol)
    if len(poster.boxes) < min(8, len(operators) / 3):
        faults.append(f"only {len(poster.boxes)} boxes")

    names = [node["name"] for node in symbol["nodes"]]
    if len(set(names)) == len(names):
        faults += poster.faults_of_wiring(symbol)
    return faults
