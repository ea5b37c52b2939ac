// Where the arrow keys lead.
import { data, levelAround, parentOf } from "./model.js";

/** @import {Box, Edge, Rect} from "./model.js" */

/**
 * The box at the other end of the first edge that leaves `box`, or enters it, through any frames between.
 * @param {Box} box @param {boolean} forwards
 */
export function alongEdge(box, forwards) {
  const [near, far] = /** @type {("from" | "to")[]} */ (forwards ? ["from", "to"] : ["to", "from"]);
  let level = levelAround(box);
  /** @type {Edge | undefined} */
  let edge = level.edges.find((other) => level.boxes[other[near] ?? -1] === box);
  for (let outer = parentOf(box); edge && edge[far] === undefined && outer; outer = parentOf(outer)) {
    /** @type {number | undefined} */
    const port = edge.port;
    level = levelAround(outer);
    edge = level.edges.find((other) => other.trunk === port && level.boxes[other[near] ?? -1] === outer);
  }
  /** @type {Box | undefined} */
  let found;
  while (edge) {
    /** @type {number} */
    const trunk = edge.trunk;
    found = level.boxes[edge[far] ?? -1];
    if (found?.inside === undefined || !data.levels[found.inside].open) break;
    level = data.levels[found.inside];
    edge = level.edges.find((other) => other[near] === undefined && other.port === trunk);
  }
  return found;
}

/**
 * The nearest box to the left (-1) or to the right (1).
 * @param {Box} box @param {number} side @param {Map<Box, Rect>} rects
 */
export function beside(box, side, rects) {
  const [x, y, width] = rects.get(box) ?? box.rect;
  let [best, least] = [box, Infinity];
  for (const [other, [left, top, across]] of rects) {
    const gap = side > 0 ? left - x - width : x - left - across;
    const distance = gap + 4 * Math.abs(top - y);
    if (gap >= 0 && distance < least) [best, least] = [other, distance];
  }
  return best;
}
