// Leads the edges of one level to where their ends now are.
//
// Lines cross frames tensor by tensor. A bundle is one line between two closed boxes. Once one of them is open, it
// parts into strands: one for each pair of places at which its tensors leave the one frame and enter the other.
import { bottomOf, boundsOf, clamp, rightOf, toPoints } from "./geometry.js";
import { addTo, countWhile, groupsOf } from "./lists.js";
import { BEND } from "./stretch.js";

/** @import {Box, Edge, Route} from "./data.js" */
/** @import {Point, Rect} from "./geometry.js" */

/**
 * Where each tensor crosses a level's frame. It may enter twice: alone, and in a bundle.
 * @typedef {{entries: Map<number, Point[]>, exits: Map<number, {point: Point, isInBundle: boolean}>}} Crossings
 */

/**
 * A box or a stub in its new place.
 * @typedef {object} Piece
 * @property {Rect} rect Of an open box, its frame.
 * @property {Rect} laidOut Its place in the level's layout.
 * @property {Point} shift How far the middle of its top has moved.
 * @property {Box} [box]
 * @property {Crossings} [crossings] Of an open box.
 */

/**
 * One unbroken line. Where it goes on through a frame, the next line starts with the very object that it ends with.
 * @typedef {object} Line
 * @property {"line"} kind
 * @property {Rect} rect
 * @property {number} look
 * @property {Point[]} points
 * @property {number[]} tensors
 * @property {Box} [from] The box that it starts at, if that is no frame that it comes through.
 * @property {Box} [to] The box that it ends at, likewise.
 * @property {boolean} hasArrow
 * @property {Line} [afterStubs] How it goes on, if it ends at a stub.
 */

/**
 * The tensors of an edge that take one way. `start` and `end` are on the frames of open boxes.
 * @typedef {{tensors: number[], start?: Point, end?: Point, laneOffset: number}} Strand
 */

/** @typedef {{top: number, bottom: number}} Row */

// The strands of a bundle run side by side in its lane.
const STRAND_SPACING = 4;
const WIDEST_BUNDLE = 16;

/** The stretches of y that `obstacles` take up, from the top. @param {Rect[]} obstacles */
export function rowsOf(obstacles) {
  const rects = [...obstacles].sort((one, other) => one.y - other.y);
  /** @type {Row[]} */
  const rows = [];
  for (const rect of rects) {
    const last = rows.at(-1);
    if (last && rect.y <= last.bottom) last.bottom = Math.max(last.bottom, bottomOf(rect));
    else rows.push({ top: rect.y, bottom: bottomOf(rect) });
  }
  return rows;
}

/** @param {Strand} one @param {Strand} other */
function leftToRight(one, other) {
  /** @param {Point} [first] @param {Point} [second] */
  const distance = (first, second) => (first && second ? first.x - second.x : 0);
  return distance(one.start, other.start) || distance(one.end, other.end);
}

/** @param {Edge} edge @param {Piece} [from] @param {Piece} [to] @returns {Strand[]} */
function strandsOf({ tensors }, from, to) {
  const exits = from?.crossings?.exits;
  const entries = to?.crossings?.entries;
  const staysWhole = tensors.length === 0 || (!exits && !entries);
  if (staysWhole) return [{ tensors, laneOffset: 0 }];

  const ways = tensors.flatMap((tensor) => {
    const start = exits?.get(tensor)?.point;
    const ends = entries?.get(tensor) ?? [undefined];
    return ends.map((end) => ({ tensor, start, end }));
  });
  const strands = groupsOf(ways, (way) => way.start)
    .flatMap((group) => groupsOf(group, (way) => way.end))
    .map((group) => {
      const [{ start, end }] = group;
      return { tensors: group.map((way) => way.tensor), start, end, laneOffset: 0 };
    });

  if (tensors.length > 1) {
    const spacing = Math.min(STRAND_SPACING, WIDEST_BUNDLE / strands.length);
    strands.sort(leftToRight);
    strands.forEach((strand, index) => (strand.laneOffset = (index - (strands.length - 1) / 2) * spacing));
  }
  return strands;
}

/** Where a point on the outline of a piece has gone. @param {Point} point @param {Piece} piece */
function shiftedX(point, { rect, shift }) {
  return clamp(point.x + shift.x, rect.x, rightOf(rect));
}

export class Router {
  /** @type {Crossings} */
  crossings = { entries: new Map(), exits: new Map() };
  /** @type {Map<number, Point>} Where a tensor enters alone. All its readers share that place. */
  soleEntries = new Map();

  /**
   * @param {Piece[]} pieces
   * @param {(point: Point) => Point} moved Where a point of the layout has gone.
   * @param {Row[]} [rows] Of the layout, if it is stretched. Otherwise all has moved alike, and keeps its shape.
   */
  constructor(pieces, moved, rows) {
    this.pieces = pieces;
    this.moved = moved;
    this.isStretched = rows !== undefined;
    this.rows = rows ?? [];
  }

  /** @param {number} [index] */
  piece(index) {
    return index === undefined ? undefined : this.pieces[index];
  }

  /** @param {Edge} edge */
  linesOf(edge) {
    const from = this.piece(edge.routes[0].from);
    const to = this.piece(edge.routes[edge.routes.length - 1].to);
    return strandsOf(edge, from, to).flatMap((strand) => {
      const lines = edge.routes.map((route) => this.lineOf(route, strand, edge.look));
      lines.forEach((line, index) => (line.afterStubs = lines[index + 1]));
      return lines;
    });
  }

  /** @param {Route} route @param {Strand} strand @param {number} look @returns {Line} */
  lineOf(route, strand, look) {
    const from = this.piece(route.from);
    const to = this.piece(route.to);
    const laidOut = toPoints(route.points);
    const points = this.isStretched ? this.rerouted(laidOut, strand, from, to) : laidOut.map(this.moved);
    const last = points.length - 1;
    if (!from) points[0] = this.entryFor(strand.tensors, points[0]);
    if (!to) this.addExit(strand.tensors, points[last]);

    const comesThroughFrame = !from || points[0] === strand.start;
    const goesThroughFrame = !to || points[last] === strand.end;
    return {
      kind: "line",
      rect: boundsOf(points),
      look,
      points,
      tensors: strand.tensors,
      from: comesThroughFrame ? undefined : from.box,
      to: goesThroughFrame ? undefined : to.box,
      hasArrow: !goesThroughFrame,
    };
  }

  /** @param {number[]} tensors @param {Point} wanted */
  entryFor(tensors, wanted) {
    const isAlone = tensors.length === 1;
    const shared = isAlone && this.soleEntries.get(tensors[0]);
    if (shared) return shared;

    if (isAlone) this.soleEntries.set(tensors[0], wanted);
    for (const tensor of tensors) addTo(this.crossings.entries, tensor, wanted);
    return wanted;
  }

  /** @param {number[]} tensors @param {Point} point */
  addExit(tensors, point) {
    for (const tensor of tensors) this.crossings.exits.set(tensor, { point, isInBundle: tensors.length > 1 });
  }

  /**
   * Keeps the lanes in which a route passes other boxes, and bends anew between them.
   * @param {Point[]} laidOut @param {Strand} strand @param {Piece} [from] @param {Piece} [to]
   */
  rerouted(laidOut, strand, from, to) {
    const first = laidOut[0];
    const last = laidOut[laidOut.length - 1];
    if (from && to && this.rowOf(from) === this.rowOf(to)) {
      // Both are in one frame, beside a taller box.
      const [start] = this.departure(first, from, strand);
      return [start, ...laidOut.slice(1, -1).map(this.moved), ...this.arrival(last, to, strand)];
    }

    const lanes = this.lanesOf(laidOut, strand.laneOffset);
    const points = [
      ...(from ? this.departure(first, from, strand) : []),
      ...lanes,
      ...(to ? this.arrival(last, to, strand) : []),
    ];

    // A line crosses the frame where it is going anyway.
    if (!from) points.unshift({ x: points[0].x, y: this.moved(first).y });
    if (!to) points.push({ x: points[points.length - 1].x, y: this.moved(last).y });
    return points;
  }

  /** The top and the bottom of its lane in each row that a route passes. @param {Point[]} laidOut @param {number} offset */
  lanesOf(laidOut, offset) {
    const last = laidOut[laidOut.length - 1];
    const firstPassed = countWhile(this.rows, (row) => row.top <= laidOut[0].y);
    const afterPassed = countWhile(this.rows, (row) => row.bottom < last.y);
    return this.rows.slice(firstPassed, afterPassed).flatMap(({ top, bottom }) => {
      const { x } = laidOut.find((point) => point.y >= bottom) ?? last;
      return [top, bottom].map((y) => this.moved({ x, y })).map((point) => ({ x: point.x + offset, y: point.y }));
    });
  }

  /** @param {Piece} piece */
  rowOf(piece) {
    return this.rows[countWhile(this.rows, ({ bottom }) => bottom < bottomOf(piece.laidOut))];
  }

  /** Straight down, past the rest of its row. @param {Point} laidOut @param {Piece} piece @param {Strand} strand */
  departure(laidOut, piece, strand) {
    const isOpen = piece.crossings !== undefined;
    const onOutline = { x: shiftedX(laidOut, piece), y: bottomOf(piece.rect) };
    const start = (isOpen && strand.start) || onOutline;

    const rowBottom = this.moved({ x: 0, y: this.rowOf(piece).bottom }).y;
    const leastY = piece.box && !isOpen ? start.y + BEND : start.y;
    return [start, { x: start.x, y: Math.max(leastY, rowBottom - BEND) }];
  }

  /** @param {Point} laidOut @param {Piece} piece @param {Strand} strand */
  arrival(laidOut, piece, strand) {
    const onOutline = { x: shiftedX(laidOut, piece), y: piece.rect.y };
    const end = (piece.crossings && strand.end) || onOutline;
    return [{ x: end.x, y: end.y - BEND / 2 }, end];
  }
}
