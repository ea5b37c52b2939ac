// Where the arrow keys lead. Up and down follow the tensors of the graph, whatever lines the picture has for them.
import { rightOf } from "./geometry.js";

/** @import {Box} from "./data.js" */
/** @import {Folding} from "./folding.js" */

const ROW_WEIGHT = 4; // a step sideways prefers its own row

/** The box that makes the first tensor that `box` reads. @param {Box} box @param {Folding} folding */
export function boxBefore(box, folding) {
  const { tree } = folding;
  const [tensor] = box.tensors ?? tree.graph.entering(tree.nodesIn(box));
  return tensor === undefined ? undefined : folding.visibleBoxOf(tree.graph.producerOf(tensor));
}

/** The first box in an open block, and otherwise the first that reads from `box`. @param {Box} box @param {Folding} folding */
export function boxAfter(box, folding) {
  const inside = folding.openLevelOf(box);
  if (inside) return inside.boxes[0];

  const { tree } = folding;
  const nodes = tree.nodesIn(box);
  const [tensor] = tree.graph.leaving(nodes);
  if (tensor === undefined) return undefined;
  const own = new Set(nodes);
  const reader = tree.graph.readersOf(tensor).find((node) => !own.has(node));
  return reader === undefined ? tree.outputs.get(tensor) : folding.visibleBoxOf(reader);
}

/** The nearest box to one side. @param {Box} box @param {Folding} folding @param {"left" | "right"} side */
export function boxBeside(box, folding, side) {
  const { rects } = folding.picture;
  const own = rects.get(box);
  if (!own) return undefined;

  let nearest;
  let leastDistance = Infinity;
  for (const [other, rect] of rects) {
    const gap = side === "right" ? rect.x - rightOf(own) : own.x - rightOf(rect);
    const distance = gap + ROW_WEIGHT * Math.abs(rect.y - own.y);
    if (gap >= 0 && distance < leastDistance) {
      nearest = other;
      leastDistance = distance;
    }
  }
  return nearest;
}
