// The boxes of all levels as a tree, and the nodes that each stands for.
import { addTo } from "./lists.js";

/** @import {Box, Level} from "./data.js" */
/** @import {Graph} from "./graph.js" */

export class BoxTree {
  /** @type {Map<Box, Level>} */
  levels = new Map();
  /** @type {Map<Level, Box>} The box that opens to each level. */
  owners = new Map();
  /** @type {Map<number, Box>} Of each node that has one. */
  homes = new Map();
  /** @type {Map<number, Box>} Of each head. */
  outputs = new Map();
  /** @type {Map<number, Box[]>} */
  pairs = new Map();

  /** @param {Graph} graph */
  constructor(graph) {
    this.graph = graph;
    /** The level of the whole picture. */
    this.root = graph.data.levels[0];
    for (const level of graph.data.levels) {
      for (const box of level.boxes) this.add(box, level);
    }
  }

  /** @param {Box} box @param {Level} level */
  add(box, level) {
    this.levels.set(box, level);
    const inside = this.insideOf(box);
    if (inside) this.owners.set(inside, box);
    if (box.pair !== undefined) addTo(this.pairs, box.pair, box);
    for (const node of box.nodes ?? []) this.homes.set(node, box);
    for (const tensor of box.tensors ?? []) this.outputs.set(tensor, box);
  }

  /** @param {Box} box */
  insideOf(box) {
    return box.inside === undefined ? undefined : this.graph.data.levels[box.inside];
  }

  /** @param {Box} box */
  levelOf(box) {
    return this.levels.get(box) ?? this.root;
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

  /** In a data-flow order. @param {Box} box @returns {number[]} */
  nodesIn(box) {
    const children = this.insideOf(box)?.boxes ?? [];
    return box.nodes ?? children.flatMap((child) => this.nodesIn(child));
  }

  /** A weight without a box is in the box of its first reader. @param {number} node @returns {Box | undefined} */
  boxOf(node) {
    const own = this.homes.get(node);
    if (own || !this.graph.nodes[node].isWeight) return own;
    const [reader] = this.graph.outputsOf(node).flatMap((tensor) => this.graph.readersOf(tensor));
    return reader === undefined ? undefined : this.boxOf(reader);
  }

  /** For the box of a tensor that a file names but lacks, the box that reads it. @param {Box} box */
  readerOfMissing(box) {
    if (box.kind !== "absent") return undefined;
    const { boxes, edges } = this.levelOf(box);
    const index = boxes.indexOf(box);
    const edge = edges.find(({ tensors, routes }) => tensors.length === 0 && routes[0]?.from === index);
    const reader = edge?.routes.at(-1)?.to;
    return reader === undefined ? undefined : boxes[reader];
  }

  /** The boxes of both models that do its job, itself among them. @param {Box} box */
  pairOf(box) {
    return box.pair === undefined ? [box] : (this.pairs.get(box.pair) ?? []);
  }

  /** Those of its pair that are in another level: the inside of the same block on the other side. @param {Box} box */
  twinsOf(box) {
    return this.pairOf(box).filter((other) => this.levelOf(other) !== this.levelOf(box));
  }
}

/** "residual unit ×4 · stage1" @param {Box} box */
export function nameOfBox(box) {
  return box.lines.slice(0, 2).join(" · ");
}
