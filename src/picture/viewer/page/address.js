// The selection as the part of the address after "#". It holds names, so a link still works when the page is made anew.
//
//   #node=conv0   #other=Conv_3   #output=fc_output   #first=conv0&last=relu0   #node=lrn0&finding=attribute
import { culpritsOf } from "./graph.js";
import { numberedWhereEqual } from "./lists.js";

/** @import {Selection} from "./app.js" */
/** @import {BoxTree} from "./boxes.js" */
/** @import {Box} from "./data.js" */

const NODE_KEYS = ["node", "other"]; // by side

export class Addresses {
  /** @type {string[] | undefined} */
  cachedNames;

  /** @param {BoxTree} tree */
  constructor(tree) {
    this.tree = tree;
    this.graph = tree.graph;
  }

  /** Of each node, and different for all nodes of one side. */
  get names() {
    /** @param {number} side */
    const namesOn = (side) =>
      this.graph.nodes.filter((_, node) => this.graph.sideOf(node) === side).map(({ name }) => name);
    this.cachedNames ??= [0, 1].flatMap((side) => numberedWhereEqual(namesOn(side)));
    return this.cachedNames;
  }

  /** @param {Selection} selection */
  addressOf({ node, box, finding }) {
    const fields = new URLSearchParams();
    if (node !== undefined) fields.set(NODE_KEYS[this.graph.sideOf(node)], this.names[node]);
    else if (box) this.describeBox(box, fields);
    if (finding) fields.set("finding", finding.code);
    return fields.toString();
  }

  /** @param {Box} box @param {URLSearchParams} fields */
  describeBox(box, fields) {
    const nodes = this.tree.nodesIn(box);
    if (box.tensors) fields.set("output", this.graph.tensors[box.tensors[0]].name);
    if (nodes.length === 0) return;
    fields.set("first", this.names[nodes[0]]);
    fields.set("last", this.names[nodes[nodes.length - 1]]);
    if (this.graph.sideOf(nodes[0]) === 1) fields.set("side", "other");
  }

  /** Empty if the page has nothing of that name. @param {string} address @returns {Selection} */
  selectionAt(address) {
    const fields = new URLSearchParams(address);
    const node = this.nodeCalled(fields.get("node"), 0) ?? this.nodeCalled(fields.get("other"), 1);
    const finding = this.graph.data.findings.find(
      (candidate) => candidate.code === fields.get("finding") && culpritsOf(candidate)[0] === node,
    );
    return { node, finding, box: this.outputAt(fields) ?? this.blockAt(fields) };
  }

  /** @param {string | null} name @param {number} side */
  nodeCalled(name, side) {
    if (name === null) return undefined;
    const found = this.names.findIndex((candidate, node) => candidate === name && this.graph.sideOf(node) === side);
    return found < 0 ? undefined : found;
  }

  /** @param {URLSearchParams} fields */
  outputAt(fields) {
    const head = this.graph.data.heads.find((tensor) => this.graph.tensors[tensor].name === fields.get("output"));
    return head === undefined ? undefined : this.tree.outputs.get(head);
  }

  /** @param {URLSearchParams} fields */
  blockAt(fields) {
    const side = fields.has("side") ? 1 : 0;
    const first = this.nodeCalled(fields.get("first"), side);
    const last = this.nodeCalled(fields.get("last"), side);
    const innermost = first === undefined ? undefined : this.tree.boxOf(first);
    if (!innermost) return undefined;
    return [innermost, ...this.tree.ancestorsOf(innermost)].find((box) => this.tree.nodesIn(box).at(-1) === last);
  }
}
