// The nodes and tensors of the models, whatever the picture shows of them.
import { addTo, countWhile, distinct } from "./lists.js";

/** @import {Data, Finding, GraphNode} from "./data.js" */

/** @param {number[]} starts @param {(node: number) => number[]} next */
function reachable(starts, next) {
  const found = new Set(starts);
  for (const node of found) {
    for (const further of next(node)) found.add(further);
  }
  return found;
}

export class Graph {
  /** @type {Map<number, number[]> | undefined} By tensor. Made when first needed, so that the page opens sooner. */
  readers;

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.nodes = data.nodes;
    this.tensors = data.tensors.map(([name, type, node, isHidden]) => ({ name, type, node, isHidden: isHidden > 0 }));
    this.heads = new Set(data.heads);
    this.isPair = data.sides.length > 0;

    this.matches = new Map(data.matches.flatMap((match) => match.map((node) => [node, match])));
  }

  /** @param {number} node */
  inputsOf(node) {
    return this.nodes[node].inputs.map(([, tensor]) => tensor);
  }

  /** @param {number} node */
  outputsOf(node) {
    // The tensors are in the order of their nodes.
    const first = countWhile(this.tensors, (tensor) => tensor.node < node);
    const end = countWhile(this.tensors, (tensor) => tensor.node <= node);
    return Array.from({ length: end - first }, (_, offset) => first + offset);
  }

  /** @param {number} tensor */
  producerOf(tensor) {
    return this.tensors[tensor].node;
  }

  /** @param {number} tensor */
  readersOf(tensor) {
    this.readers ??= this.readersByTensor();
    return distinct(this.readers.get(tensor) ?? []);
  }

  readersByTensor() {
    /** @type {Map<number, number[]>} */
    const readers = new Map();
    this.nodes.forEach(({ inputs }, node) => {
      for (const [, tensor] of inputs) addTo(readers, tensor, node);
    });
    return readers;
  }

  /** @param {number} tensor */
  isWeight(tensor) {
    return this.nodes[this.producerOf(tensor)].isWeight === true;
  }

  /** 1 for a node of the second model, and otherwise 0. @param {number} node */
  sideOf(node) {
    return this.isPair && node >= this.data.firstGraphSize ? 1 : 0;
  }

  /** The nodes of both models that do its job, the node itself among them. @param {number} node */
  matchOf(node) {
    return this.matches.get(node) ?? [node];
  }

  /** The tensors that `nodes` read from elsewhere, apart from weights. @param {number[]} nodes */
  entering(nodes) {
    const inside = new Set(nodes);
    const inputs = distinct(nodes.flatMap((node) => this.inputsOf(node)));
    return inputs.filter((tensor) => !this.isWeight(tensor) && !inside.has(this.producerOf(tensor)));
  }

  /** The tensors of `nodes` that are heads, or are read elsewhere. @param {number[]} nodes */
  leaving(nodes) {
    const inside = new Set(nodes);
    /** @param {number} tensor */
    const leaves = (tensor) => this.heads.has(tensor) || this.readersOf(tensor).some((node) => !inside.has(node));
    return nodes.flatMap((node) => this.outputsOf(node)).filter(leaves);
  }

  /** The inputs of the first model. */
  modelInputs() {
    const nodes = [...this.nodes.keys()].slice(0, this.data.firstGraphSize);
    return nodes.filter((node) => this.nodes[node].op === "input").flatMap((node) => this.outputsOf(node));
  }

  /** `nodes`, and all that they need. @param {number[]} nodes */
  upstreamOf(nodes) {
    return reachable(nodes, (node) => this.inputsOf(node).map((tensor) => this.producerOf(tensor)));
  }

  /** `nodes`, and all that need them. @param {number[]} nodes */
  downstreamOf(nodes) {
    return reachable(nodes, (node) => this.outputsOf(node).flatMap((tensor) => this.readersOf(tensor)));
  }

  /** The findings that blame one of `nodes`, or one of their weights. @param {number[]} nodes */
  findingsOf(nodes) {
    const weights = nodes.flatMap((node) => this.inputsOf(node)).filter((tensor) => this.isWeight(tensor));
    const suspects = new Set([...nodes, ...weights.map((tensor) => this.producerOf(tensor))]);
    return this.data.findings.filter((finding) => this.blamedBy(finding).some((node) => suspects.has(node)));
  }

  /**
   * The tensor that a dangling input should have named, if a finding tells or there is only one that it could be.
   * @param {number} reader @param {GraphNode["inputs"][number]} input
   */
  meantBy(reader, input) {
    const producer = this.producerOf(input[1]);
    const candidates = this.outputsOf(producer);
    if (candidates.length === 1) return candidates[0];

    const dangling = this.nodes[reader].inputs.filter(([, tensor, name]) => name !== undefined && tensor === input[1]);
    const told = this.data.findings.filter(({ nodes }) => nodes[1]?.[0] === reader).map(({ meant }) => meant);
    const meant = told.filter((tensor) => tensor !== undefined && candidates.includes(tensor));
    return meant.length === dangling.length ? meant[dangling.indexOf(input)] : undefined;
  }

  /** In one model, the nodes after the culprit are only where its inputs come from. @param {Finding} finding */
  blamedBy(finding) {
    return this.isPair ? finding.nodes.flat() : culpritsOf(finding);
  }
}

/** At most one in each model. @param {Finding} finding */
export function culpritsOf(finding) {
  return finding.nodes.flatMap((nodes) => nodes.slice(0, 1));
}
