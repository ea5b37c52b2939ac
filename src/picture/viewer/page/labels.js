// Keeps the labels of one level beside their edges.
import { overlaps, padded, toRect } from "./geometry.js";
import { addTo } from "./lists.js";
import { BEND } from "./stretch.js";

/** @import {Edge, Item} from "./data.js" */
/** @import {Point, Rect} from "./geometry.js" */
/** @import {Line, Piece, Router} from "./routing.js" */

const LABEL_MARGIN = 4;
const RECENT_LABELS = 4; // of one box, which a new label avoids

/** Whether the level inside the edge's open box already labels it. @param {Edge} edge @param {Piece} [from] */
function isLabelledInside({ tensors }, from) {
  const exit = from?.crossings?.exits.get(tensors[0]);
  return exit !== undefined && (tensors.length > 1 || !exit.isInBundle);
}

/**
 * Under its box if it was there, and otherwise halfway round the first bend, where the box's edges have parted.
 * @param {Rect} laidOut @param {Edge} edge @param {Point[]} points @returns {Rect}
 */
function besideLine(laidOut, edge, [start, bend, next]) {
  const [startX, startY] = edge.routes[0].points;
  const wasUnder = Math.abs(laidOut.x - startX) < BEND && laidOut.y - startY < BEND;
  if (wasUnder) return { ...laidOut, x: start.x + LABEL_MARGIN, y: start.y + laidOut.y - startY };
  return { ...laidOut, x: (bend.x + next.x) / 2 + LABEL_MARGIN, y: (bend.y + next.y) / 2 - laidOut.height };
}

export class LabelPlacer {
  /** @type {Map<Piece | undefined, Rect[]>} The labels of each box so far. */
  placed = new Map();

  /** @param {Router} router */
  constructor(router) {
    this.router = router;
  }

  /**
   * @param {Item} label @param {Edge} edge @param {Line} line The first line of the edge.
   * @returns {Rect | undefined} Nothing for a label that is not needed.
   */
  place(label, edge, line) {
    const laidOut = toRect(label.rect);
    const from = this.router.piece(edge.routes[0].from);
    if (isLabelledInside(edge, from)) return undefined;
    if (!this.router.isStretched) return { ...laidOut, ...this.router.moved(laidOut) };

    const rect = besideLine(laidOut, edge, line.points);
    const siblings = this.placed.get(from)?.slice(-RECENT_LABELS) ?? [];
    const collides = siblings.some((sibling) => overlaps(padded(sibling, -1), rect));
    if (collides) rect.y += rect.height;
    addTo(this.placed, from, rect);
    return rect;
  }
}
