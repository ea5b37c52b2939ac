// What stands out in the picture because of the selection.
import { addTo, distinct } from "./lists.js";

/** @import {Picture} from "./compose.js" */
/** @import {Box} from "./data.js" */
/** @import {Folding} from "./folding.js" */
/** @import {Point} from "./geometry.js" */
/** @import {Line} from "./routing.js" */

/** @param {Line} line */
function endOf(line) {
  return line.points[line.points.length - 1];
}

/**
 * `first`, and the lines that go on from them with the same tensors.
 * @param {Line[]} first @param {(line: Line) => Line[]} next
 */
function followed(first, next) {
  const found = first.map((line) => ({ line, tensors: new Set(line.tensors) }));
  for (const { line, tensors } of found) {
    for (const further of next(line)) {
      const shared = further.tensors.filter((tensor) => tensors.has(tensor));
      if (shared.length > 0) found.push({ line: further, tensors: new Set(shared) });
    }
  }
  return found.map(({ line }) => line);
}

/**
 * The lines into `readers` and out of `sources`, through all frames and stubs.
 * @param {Picture} picture @param {Set<Box>} readers @param {Set<Box>} sources
 */
export function linesAt(picture, readers, sources) {
  if (readers.size + sources.size === 0) return [];
  const lines = picture.figures.filter((figure) => figure.kind === "line");

  // Two lines are joined at a point on a frame. Across stubs, the second line itself stands for that point.
  /** @type {Map<Point | Line, Line[]>} */
  const endingAt = new Map();
  /** @type {Map<Point, Line[]>} */
  const startingAt = new Map();
  for (const line of lines) {
    if (!line.to) addTo(endingAt, line.afterStubs ?? endOf(line), line);
    if (!line.from) addTo(startingAt, line.points[0], line);
  }

  /** @param {Line} line */
  const before = (line) => endingAt.get(line) ?? endingAt.get(line.points[0]) ?? [];
  /** @param {Line} line */
  const after = (line) => (line.afterStubs ? [line.afterStubs] : (startingAt.get(endOf(line)) ?? []));
  const arriving = lines.filter((line) => line.to && readers.has(line.to));
  const leaving = lines.filter((line) => line.from && sources.has(line.from));
  return [...followed(arriving, before), ...followed(leaving, after)];
}

/** The boxes and lines of all that feeds `nodes` or follows from them. @param {number[]} nodes @param {Folding} folding */
export function lineageOf(nodes, folding) {
  const { tree, picture } = folding;
  const { graph } = tree;
  const earlier = graph.upstreamOf(nodes);
  const later = graph.downstreamOf(nodes);
  /** @param {Set<number>} members */
  const boxesOf = (members) => new Set(distinct([...members].map((node) => folding.visibleBoxOf(node))));
  const feeding = boxesOf(new Set([...earlier].filter((node) => !graph.nodes[node].isWeight)));
  const following = boxesOf(later);
  const heads = graph.data.heads.filter((head) => later.has(graph.producerOf(head)));
  const outputs = distinct(heads.map((head) => tree.outputs.get(head)));

  // A closed block may also have tensors that have nothing to do with `nodes`.
  const related = new Set([...earlier, ...later]);
  /** @param {Line} line */
  const isRelated = (line) => line.tensors.some((tensor) => related.has(graph.producerOf(tensor)));
  const lines = linesAt(picture, feeding, following).filter(isRelated);
  return new Set([...feeding, ...following, ...outputs, ...lines]);
}
