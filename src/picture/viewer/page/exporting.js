// The command that exports the model up to a tensor.
import { numberedWhereEqual } from "./lists.js";

/** @import {Graph} from "./graph.js" */

/** @param {string} word */
function shellQuoted(word) {
  const isPlain = /^[\w+=,./:@%-]+$/.test(word);
  return isPlain ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export class ExportCommands {
  /** @type {string[] | undefined} What --head calls each tensor of the first model. */
  headNames;
  /** @type {Set<number> | undefined} The nodes at or after one that blocks the export. */
  unexportable;

  /** @param {Graph} graph */
  constructor(graph) {
    this.graph = graph;
  }

  /** Why there is no command for a tensor. Empty if there is one. @param {number} tensor */
  obstacleFor(tensor) {
    const { data, tensors } = this.graph;
    const { node, isHidden } = tensors[tensor];
    if (!data.exportCommand || node >= data.firstGraphSize) return "this is no tensor of an MXNet model file";
    if (isHidden) return "this tensor is hidden";
    if (this.graph.isWeight(tensor)) return "this is a weight";

    this.unexportable ??= this.graph.downstreamOf(data.blockedNodes);
    if (this.unexportable.has(node)) return "an error at or before this tensor stops its export";
    return "";
  }

  /** @param {number} tensor */
  commandFor(tensor) {
    const { data, tensors } = this.graph;
    this.headNames ??= numberedWhereEqual(
      tensors.filter(({ node }) => node < data.firstGraphSize).map(({ name }) => name),
    );
    const name = this.headNames[tensor];
    const separator = name.startsWith("-") ? "=" : " ";
    const shapes = data.comparedShapes.map((shape) => ` --shape ${shellQuoted(shape)}`);
    const missingShapes = shapes.filter((flag) => !`${data.exportCommand} `.includes(`${flag} `));
    return `${data.exportCommand}${missingShapes.join("")} --head${separator}${shellQuoted(name)}`;
  }
}
