// Puts the open levels together into one picture. Each keeps the layout that mxviz gave it, stretched where its boxes
// have grown. Nothing here knows how a figure looks, or needs a browser.
import { bottomOf, boundsOf, middleOf, rightOf, toRect, unionOf } from "./geometry.js";
import { isLabelledInside, isUnderBox, labelRect } from "./labels.js";
import { Router, rowsOf } from "./routing.js";
import { BEND, Stretcher } from "./stretch.js";

/** @import {Box, Item, Level} from "./data.js" */
/** @import {Point, Rect} from "./geometry.js" */
/** @import {Crossings, Line, Piece} from "./routing.js" */
/** @import {Openings, Stretched} from "./stretch.js" */

/**
 * An item in its place. `kind` is its class in SVG, as in mxviz's other pictures. A frame has the box that it opens.
 * @typedef {object} Placed
 * @property {"difference" | "panel" | "cluster" | "label" | "stub" | "node"} kind
 * @property {Rect} rect
 * @property {Item} item
 * @property {Box} [box]
 * @property {Line} [line] The one that a label belongs to.
 */

/** @typedef {Placed | Line} Figure */

/**
 * @typedef {object} Picture
 * @property {Figure[]} figures In the order of painting.
 * @property {Map<Box, Rect>} rects Of the boxes that are shown, open or closed.
 * @property {Rect} bounds
 */

const PAINTING_ORDER = ["difference", "panel", "cluster", "line", "label", "stub", "node"];

/** Places one level, and through others of its kind, those that are open in it. */
class LevelPlacer {
  /** @param {Stretched} stretched @param {Point} origin @param {Figure[]} figures Receives what is placed. */
  constructor(stretched, origin, figures) {
    this.stretched = stretched;
    this.origin = origin;
    this.figures = figures;
  }

  /** Where a point of the layout has gone. @param {Point} point @returns {Point} */
  moved = ({ x, y }) => ({ x: this.origin.x + this.stretched.x(x), y: this.origin.y + this.stretched.y(y) });

  /** @param {Box} [owner] The box that the level is the inside of. @returns {Crossings} */
  place(owner) {
    const { level } = this.stretched;
    for (const item of level.stripes) this.placeStretching("difference", item);
    for (const item of level.headings) this.placeStretching("panel", item);
    for (const item of level.frames) this.placeStretching("cluster", item, owner);

    const boxes = level.boxes.map((box) => this.placeBox(box));
    const stubs = level.stubs.map((stub) => this.placeRigid("stub", stub));
    return this.placeEdges([...boxes, ...stubs]);
  }

  /** With their labels. @param {Piece[]} pieces @returns {Crossings} */
  placeEdges(pieces) {
    const { level, hasGrown } = this.stretched;
    const { edges } = level;
    const labels = level.labels.filter((label) => !isLabelledInside(edges[label.edge], pieces));
    const looseLabels = labels.filter((label) => !isUnderBox(label, edges[label.edge]));
    const obstacles = [...pieces.map(({ laidOut }) => laidOut), ...looseLabels.map(({ rect }) => toRect(rect))];

    const router = new Router(pieces, this.moved, hasGrown ? rowsOf(obstacles) : undefined);
    const lines = edges.map((edge) => router.linesOf(edge));
    for (const line of lines.flat()) this.figures.push(line);

    for (const item of labels) {
      const [line] = lines[item.edge];
      this.figures.push({ kind: "label", rect: labelRect(item, edges[item.edge], line, this.moved), item, line });
    }
    return router.crossings;
  }

  /** @param {Rect} rect */
  movedRect(rect) {
    return boundsOf([rect, { x: rightOf(rect), y: bottomOf(rect) }].map(this.moved));
  }

  /** For what grows with the level. @param {Placed["kind"]} kind @param {Item} item @param {Box} [box] */
  placeStretching(kind, item, box) {
    this.figures.push({ kind, rect: this.movedRect(toRect(item.rect)), item, box });
  }

  /** For what keeps its size. @param {Placed["kind"]} kind @param {Item} item @param {Box} [box] @returns {Piece} */
  placeRigid(kind, item, box) {
    const laidOut = toRect(item.rect);
    const top = this.moved({ x: middleOf(laidOut), y: laidOut.y });
    const rect = { ...laidOut, x: top.x - laidOut.width / 2, y: top.y };
    this.figures.push({ kind, rect, item, box });
    return { rect, laidOut, shift: { x: rect.x - laidOut.x, y: rect.y - laidOut.y }, box };
  }

  /** @param {Box} box @returns {Piece} */
  placeBox(box) {
    const inner = this.stretched.opened.get(box);
    if (!inner) return this.placeRigid("node", box, box);

    const laidOut = toRect(box.rect);
    const room = this.movedRect(laidOut);
    const rect = { x: middleOf(room) - inner.width / 2, y: room.y + BEND, width: inner.width, height: inner.height };
    const shift = { x: middleOf(rect) - middleOf(laidOut), y: rect.y - laidOut.y };
    const crossings = new LevelPlacer(inner, rect, this.figures).place(box);
    return { rect, laidOut, shift, box, crossings };
  }
}

/** @param {Level} root @param {Openings} openings @returns {Picture} */
export function compose(root, openings) {
  const stretched = new Stretcher(openings).stretch(root);
  /** @type {Figure[]} */
  const placed = [];
  new LevelPlacer(stretched, { x: 0, y: 0 }, placed).place();
  const figures = PAINTING_ORDER.flatMap((kind) => placed.filter((figure) => figure.kind === kind));

  /** @type {Map<Box, Rect>} */
  const rects = new Map();
  for (const figure of figures) {
    if (figure.kind !== "line" && figure.box) rects.set(figure.box, figure.rect);
  }

  const graph = { x: 0, y: 0, width: stretched.width, height: stretched.height };
  const headings = root.headings.map((heading) => toRect(heading.rect));
  return { figures, rects, bounds: unionOf([graph, ...headings]) };
}
