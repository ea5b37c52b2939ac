// Keeps the labels of one level beside their edges. The label of a box's only output stands right under the box. Those
// of several outputs stand further down, where their lines have parted.
import { toRect } from "./geometry.js";
import { BEND } from "./stretch.js";

/** @import {Edge, Item} from "./data.js" */
/** @import {Point, Rect} from "./geometry.js" */
/** @import {Line, Piece} from "./routing.js" */

const LABEL_MARGIN = 4; // from its line

/** Whether the level inside the edge's open box already labels it. @param {Edge} edge @param {Piece[]} pieces */
export function isLabelledInside({ tensors, routes: [{ from }] }, pieces) {
  const exit = from === undefined ? undefined : pieces[from].crossings?.exits.get(tensors[0]);
  return exit !== undefined && (tensors.length > 1 || !exit.isInBundle);
}

/** How far the label is below the start of its edge. @param {Item} label @param {Edge} edge */
function depthOf(label, edge) {
  const [, startY] = edge.routes[0].points;
  return toRect(label.rect).y - startY;
}

/** @param {Item} label @param {Edge} edge */
export function isUnderBox(label, edge) {
  return depthOf(label, edge) < BEND;
}

/**
 * @param {Item} label @param {Edge} edge @param {Line} line The first line of the edge.
 * @param {(point: Point) => Point} moved Where a point of the layout has gone.
 * @returns {Rect}
 */
export function labelRect(label, edge, { points: [start] }, moved) {
  const laidOut = toRect(label.rect);
  const onLine = isUnderBox(label, edge)
    ? { x: start.x, y: start.y + depthOf(label, edge) }
    : moved({ x: laidOut.x - LABEL_MARGIN, y: laidOut.y });
  return { ...laidOut, x: onLine.x + LABEL_MARGIN, y: onLine.y };
}
