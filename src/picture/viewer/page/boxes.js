// The boxes of all levels as a tree, and the nodes that each stands for.
import { addTo } from "./lists.js";

/** @import {Box, Level} from "./data.js" */
/** @import {Graph} from "./graph.js" */

export class BoxTree {
  /** @type {Map<Box, Level>} */
  levels = new Map();
  /** @type {Map<Level, Box>} The box that opens to each level. */
  owners = new Map();
  /** @type {Map<number, Box[]>} Of each node. Two models have a folded picture and an unfolded one, with a box in each. */
  homes = new Map();
  /** @type {Map<number, Box[]>} Of each head, likewise. */
  outputs = new Map();

  /** @param {Graph} graph */
  constructor(graph) {
    const { levels, unfolded } = graph.data;
    this.graph = graph;
    this.folded = levels[0];
    this.unfolded = unfolded === null ? undefined : levels[unfolded];
    for (const level of levels) {
      for (const box of level.boxes) this.add(box, level);
    }
  }

  /** @param {Box} box @param {Level} level */
  add(box, level) {
    this.levels.set(box, level);
    const inside = this.insideOf(box);
    if (inside) this.owners.set(inside, box);
    for (const node of box.nodes ?? []) addTo(this.homes, node, box);
    for (const tensor of box.tensors ?? []) addTo(this.outputs, tensor, box);
  }

  /** @param {Box} box */
  insideOf(box) {
    return box.inside === undefined ? undefined : this.graph.data.levels[box.inside];
  }

  /** @param {Box} box */
  levelOf(box) {
    return this.levels.get(box) ?? this.folded;
  }

  /** @param {Box} box */
  parentOf(box) {
    return this.owners.get(this.levelOf(box));
  }

  /** @param {Box} box @returns {Box[]} The blocks around it, innermost first. */
  ancestorsOf(box) {
    const parent = this.parentOf(box);
    return parent ? [parent, ...this.ancestorsOf(parent)] : [];
  }

  /** The level of the whole picture that it is in. @param {Box} box */
  rootOf(box) {
    return this.levelOf(box) === this.unfolded ? this.unfolded : this.folded;
  }

  /** @param {Box} box */
  canOpen(box) {
    const opensInUnfolded = this.unfolded !== undefined && (box.nodes ?? []).length > 1;
    return opensInUnfolded || box.inside !== undefined;
  }

  /** In a data-flow order. @param {Box} box @returns {number[]} */
  nodesIn(box) {
    const children = this.insideOf(box)?.boxes ?? [];
    return box.nodes ?? children.flatMap((child) => this.nodesIn(child));
  }

  /**
   * A weight without a box is in the box of its first reader.
   * @param {number} node @param {Level} root @returns {Box | undefined}
   */
  boxOf(node, root) {
    const own = this.homes.get(node)?.find((box) => this.rootOf(box) === root);
    if (own || !this.graph.nodes[node].isWeight) return own;
    const [reader] = this.graph.outputsOf(node).flatMap((tensor) => this.graph.readersOf(tensor));
    return reader === undefined ? undefined : this.boxOf(reader, root);
  }

  /** @param {number} head @param {Level} root */
  outputBoxOf(head, root) {
    return this.outputs.get(head)?.find((box) => this.rootOf(box) === root);
  }

  /** The boxes of both models in its row. @param {Box} box */
  pairOf(box) {
    if (box.pair === undefined) return [box];
    return this.levelOf(box).boxes.filter((other) => other.pair === box.pair);
  }
}

/** "residual unit ×4 · stage1" @param {Box} box */
export function nameOfBox(box) {
  return box.lines.slice(0, 2).join(" · ");
}
