// Puts the open levels together. Each keeps the layout that mxviz gave it, stretched where its boxes have grown.
import { data } from "./model.js";

/** @import {Box, Caption, Edge, Level, Mark, Rect} from "./model.js" */

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {{kind: "box", rect: Rect, box: Box}} BoxFigure
 * @typedef {{kind: "frame", rect: Rect, caption: Caption, depth: number, box?: Box, mark?: Mark}} FrameFigure
 * @typedef {{kind: "edge", rect: Rect, points: Point[], arrow: boolean, edge: Edge, ends: (Box | undefined)[]}} EdgeFigure
 * @typedef {{kind: "label" | "stub", rect: Rect, lines: Caption["lines"], dim?: boolean}} TextFigure
 * @typedef {BoxFigure | FrameFigure | EdgeFigure | TextFigure} Figure
 * @typedef {{width: number, height: number, x: (at: number) => number, y: (at: number) => number,
 *   inner: Map<Box, Extent>}} Extent
 * @typedef {{entries: Map<number, Point>, exits: Map<number, Point>}} Ports Where trunks cross a level's frame.
 */

const BEND = 14; // room above and below an open box, for edges to find their way to its ports
const LABEL_GAP = 4;

/**
 * How many items pass `test`, where those that do come first.
 * @template T
 * @param {T[]} items @param {(item: T) => boolean} test
 */
function countWhile(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = test(items[middle]) ? [middle + 1, high] : [low, middle];
  }
  return low;
}

/**
 * A rising map of one axis, under which each span becomes at least as long as it needs.
 * @param {{begin: number, length: number, needs: number}[]} spans
 */
function stretched(spans) {
  const stops = [...new Set(spans.flatMap(({ begin, length }) => [begin, begin + length]))].sort((a, b) => a - b);
  /** @param {number} at */
  const stopBefore = (at) => countWhile(stops, (stop) => stop <= at) - 1;
  const slopes = stops.map(() => 1);
  for (const { begin, length, needs } of spans) {
    for (let i = stopBefore(begin); stops[i] < begin + length; i++) slopes[i] = Math.max(slopes[i], needs / length);
  }
  const moved = stops.slice(0, 1);
  for (let i = 1; i < stops.length; i++) moved.push(moved[i - 1] + slopes[i - 1] * (stops[i] - stops[i - 1]));
  return (/** @type {number} */ at) => {
    const i = stopBefore(at);
    return i < 0 ? at : moved[i] + slopes[i] * (at - stops[i]);
  };
}

/** @param {Level} level @returns {Extent} */
function measure(level) {
  /** @type {Map<Box, Extent>} */
  const inner = new Map();
  for (const box of level.boxes) {
    if (box.inside !== undefined && data.levels[box.inside].open) inner.set(box, measure(data.levels[box.inside]));
  }
  const grown = [...inner];
  const x = stretched(grown.map(([{ rect }, { width }]) => ({ begin: rect[0], length: rect[2], needs: width })));
  const y = stretched(
    grown.map(([{ rect }, { height }]) => ({ begin: rect[1], length: rect[3], needs: height + 2 * BEND })),
  );
  return { width: x(level.width), height: y(level.height), x, y, inner };
}

/** @param {Point[]} points @returns {Rect} */
function boundsOf(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

/** The stretches of y that boxes take up, from the top. @param {Level} level */
function rowsOf(level) {
  /** @type {[top: number, bottom: number][]} */
  const rows = [];
  for (const [, top, , height] of level.boxes.map(({ rect }) => rect).sort((a, b) => a[1] - b[1])) {
    const last = rows.at(-1);
    if (last && top <= last[1]) last[1] = Math.max(last[1], top + height);
    else rows.push([top, top + height]);
  }
  return rows;
}

/** Places one level, and through others of its kind, those that are open in it. */
class Placer {
  /** @param {Level} level @param {Extent} extent @param {Point} origin @param {Figure[]} figures */
  constructor(level, extent, origin, figures) {
    this.level = level;
    this.extent = extent;
    this.origin = origin;
    this.figures = figures;
    this.rows = rowsOf(level);
    /** @type {Point[]} How far each box has moved. */
    this.shifts = [];
    /** @type {Map<number, Ports & {top: number, bottom: number}>} Of the open boxes. */
    this.opened = new Map();
    /** @type {Map<number, Rect[]>} The latest labels under each box. */
    this.labelled = new Map();
    /** @type {Ports} */
    this.ports = { entries: new Map(), exits: new Map() };
  }

  /** @param {number} x @param {number} y @returns {Point} */
  warp(x, y) {
    return [this.origin[0] + this.extent.x(x), this.origin[1] + this.extent.y(y)];
  }

  /** @param {number} depth @param {Box} [owner] */
  place(depth, owner) {
    for (const {
      rect: [x, y, width, height],
      caption,
      mark,
    } of this.level.groups) {
      const [[left, top], [right, bottom]] = [this.warp(x, y), this.warp(x + width, y + height)];
      const [across, down] = [left + caption.rect[0] - x, top + caption.rect[1] - y];
      this.figures.push({
        kind: "frame",
        rect: [left, top, right - left, bottom - top],
        caption: { lines: caption.lines, rect: [across, down, caption.rect[2], caption.rect[3]] },
        depth,
        box: owner,
        mark: mark ?? owner?.mark,
      });
    }
    this.level.boxes.forEach((box, index) => this.placeBox(box, index, depth));
    const courses = this.level.edges.map((edge) => this.placeEdge(edge)[0]);
    for (const label of this.level.labels) this.placeLabel(label, courses[label.edge]);
    for (const {
      rect: [x, y, width, height],
      lines,
    } of this.level.stubs) {
      const [middle, top] = this.warp(x + width / 2, y);
      this.figures.push({ kind: "stub", rect: [middle - width / 2, top, width, height], lines });
    }
    return this.ports;
  }

  /** @param {Box} box @param {number} index @param {number} depth */
  placeBox(box, index, depth) {
    const [x, y, width, height] = box.rect;
    const inner = this.extent.inner.get(box);
    const [middle, top] = this.warp(x + width / 2, y);
    this.shifts.push([middle - width / 2 - x, top - y]);
    if (!inner || box.inside === undefined) {
      this.figures.push({ kind: "box", rect: [middle - width / 2, top, width, height], box });
      return;
    }
    const left = (this.warp(x, y)[0] + this.warp(x + width, y)[0] - inner.width) / 2;
    const ports = new Placer(data.levels[box.inside], inner, [left, top + BEND], this.figures).place(depth + 1, box);
    this.opened.set(index, { ...ports, top: top + BEND, bottom: top + BEND + inner.height });
  }

  /** @param {Level["labels"][number]} label @param {Point[]} course Where its edge now runs. */
  placeLabel({ rect: [x, y, width, height], lines, dim, edge }, course) {
    const { from = -1, trunk, routes } = this.level.edges[edge];
    if (this.opened.get(from)?.exits.has(trunk)) return; // it has its label inside
    let [left, top] = this.warp(x, y);
    if (this.opened.size > 0 && course.length > 2) {
      // Under its box if it was there, and otherwise halfway round the first bend, where edges have parted.
      const [start, bend, next] = course;
      const isUnder = Math.abs(x - routes[0][0]) < BEND && y - routes[0][1] < BEND;
      left = LABEL_GAP + (isUnder ? start[0] : (bend[0] + next[0]) / 2);
      top = isUnder ? start[1] + y - routes[0][1] : (bend[1] + next[1]) / 2 - height;
      const siblings = this.labelled.get(from) ?? [];
      if (siblings.some(([x0, y0, across]) => y0 === top && x0 < left + width && left < x0 + across)) top += height;
      this.labelled.set(from, [...siblings.slice(-3), [left, top, width, height]]);
    }
    this.figures.push({ kind: "label", rect: [left, top, width, height], lines, dim });
  }

  /** @param {Edge} edge @returns {Point[][]} Its routes as placed. */
  placeEdge(edge) {
    const { from, to, port, trunk, routes } = edge;
    const ends = [from, to].map((index) => (index === undefined ? undefined : this.level.boxes[index]));
    return routes.map((numbers, index) => {
      if (numbers.length === 0) return [];
      const [isFirst, isLast] = [index === 0, index === routes.length - 1];
      const [enters, leaves] = [isFirst && from === undefined, isLast && to === undefined];
      const route = numbers.flatMap((x, i) => (i % 2 === 0 ? [/** @type {Point} */ ([x, numbers[i + 1]])] : []));
      const points =
        this.opened.size === 0
          ? route.map(([x, y]) => this.warp(x, y))
          : this.rerouted(route, trunk, isFirst ? from : undefined, isLast ? to : undefined);
      // In a stretched level, an edge crosses the frame where it is going anyway.
      if (this.opened.size > 0 && enters) points[0][0] = (this.ports.entries.get(port ?? -1) ?? points[1])[0];
      if (this.opened.size > 0 && leaves) {
        points[points.length - 1][0] = (this.ports.exits.get(port ?? -1) ?? points[points.length - 2])[0];
      }
      if (enters) this.ports.entries.set(port ?? -1, points[0]);
      if (leaves) this.ports.exits.set(port ?? -1, points[points.length - 1]);
      const goesOn = leaves || (isLast && this.opened.get(to ?? -1)?.entries.has(trunk));
      this.figures.push({ kind: "edge", rect: boundsOf(points), points, arrow: !goesOn, edge, ends });
      return points;
    });
  }

  /**
   * Keeps the lanes in which a route passes other boxes, and bends anew between them.
   * @param {Point[]} route @param {number} trunk @param {number} [from] @param {number} [to]
   */
  rerouted(route, trunk, from, to) {
    const [first, last] = [route[0], route[route.length - 1]];
    const start = from === undefined ? [this.warp(...first)] : this.departure(first, from, trunk);
    const end = to === undefined ? [this.warp(...last)] : this.arrival(last, to, trunk);
    const points = [...start];
    const firstPassed = countWhile(this.rows, ([top]) => top <= first[1]);
    const afterPassed = countWhile(this.rows, ([, bottom]) => bottom < last[1]);
    for (const [top, bottom] of this.rows.slice(firstPassed, afterPassed)) {
      const [lane] = route.find(([, y]) => y >= bottom) ?? last;
      const [x, y] = this.warp(lane, top);
      points.push([x, y], [x, this.warp(0, bottom)[1]]);
    }
    return [...points, ...end];
  }

  /** Straight down, past the rest of its row. @param {Point} point @param {number} box @param {number} trunk @returns {Point[]} */
  departure([x, y], box, trunk) {
    const open = this.opened.get(box);
    const [dx, dy] = this.shifts[box];
    /** @type {Point} */
    const start = open ? (open.exits.get(trunk) ?? [x + dx, open.bottom]) : [x + dx, y + dy];
    const [, bottom] = this.rows[countWhile(this.rows, (row) => row[1] < y - 1)] ?? [y, y];
    return [start, [start[0], Math.max(start[1] + (open ? 0 : BEND), this.warp(0, bottom)[1] - BEND)]];
  }

  /** @param {Point} point @param {number} box @param {number} trunk @returns {Point[]} */
  arrival([x, y], box, trunk) {
    const open = this.opened.get(box);
    const [dx, dy] = this.shifts[box];
    /** @type {Point} */
    const end = open ? (open.entries.get(trunk) ?? [x + dx, open.top]) : [x + dx, y + dy];
    return [[end[0], end[1] - BEND / 2], end];
  }
}

/** @param {number} root The level of the whole picture. */
export function compose(root) {
  const level = data.levels[root];
  const extent = measure(level);
  /** @type {Figure[]} */
  const placed = [];
  new Placer(level, extent, [0, 0], placed).place(0);
  const top = level.panels.length > 0 ? -44 : 0;
  for (const {
    rect: [x, , width],
    title,
    detail,
  } of level.panels) {
    placed.push({
      kind: "label",
      rect: [x, top, width, 30],
      lines: [
        [0, title],
        [1, detail],
      ],
    });
  }
  const figures = ["frame", "edge", "label", "stub", "box"].flatMap((kind) => placed.filter((f) => f.kind === kind));
  /** @type {Map<Box, Rect>} */
  const rects = new Map();
  for (const figure of figures) if ("box" in figure && figure.box) rects.set(figure.box, figure.rect);
  return { figures, rects, bounds: /** @type {Rect} */ ([0, top, extent.width, extent.height - top]) };
}
