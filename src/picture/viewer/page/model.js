// The data that mxviz wrote into the page, and the look-ups that follow from it.
import { byId } from "./dom.js";

/**
 * @typedef {[x: number, y: number, width: number, height: number]} Rect
 * @typedef {{rect: Rect, lines: [role: number, text: string][]}} Caption
 * @typedef {"muted" | "focus" | "warning" | "error"} Mark
 * @typedef {Caption & {kind: string, family: string, count?: number, mark?: Mark, badge?: string, pair?: number,
 *   parameters?: number | null, macs?: number | null, inside?: number, nodes?: number[]}} Box
 *   `inside` is the level that it opens to. A cost is null when unknown.
 * @typedef {{from?: number, to?: number, port?: number, trunk: number, routes: number[][], dashed?: boolean,
 *   mark?: Mark}} Edge
 *   One that crosses the frame lacks `from` or `to`, and continues the trunk `port` of the level around.
 * @typedef {{rect: Rect, caption: Caption, mark?: Mark}} Group
 * @typedef {{width: number, height: number, open: boolean, boxes: Box[], edges: Edge[], groups: Group[],
 *   labels: (Caption & {edge: number, dim: boolean})[], stubs: Caption[],
 *   panels: {rect: Rect, title: string, detail: string}[]}} Level
 * @typedef {{name: string, op: string, title?: string, statistics?: [name: string, value: string][],
 *   attributes: [name: string, value: string, isDefault: number][],
 *   inputs: [role: string, node: number, output: number][],
 *   outputs: [name: string, type: string, isHidden: number][]}} GraphNode
 * @typedef {{severity: string, number: number, message: string, help: string, nodes: number[],
 *   contrasts: [subject: string, value: string, other: string][]}} Finding
 * @typedef {"background" | "text" | "soft" | "faint" | "box" | "outline" | "edge" | "group" | "frame" | "input" |
 *   "output" | "weight" | Mark} ColourName
 * @typedef {{colours: Record<ColourName, string>, families: Record<string, string>}} Palette
 * @typedef {{family: string, fonts: {size: number, bold: boolean, ascent: number, height: number}[], header: number,
 *   padding: number, stack: number, radius: number, line: number}} Metrics
 */

/**
 * @type {{verdict: string, exportCommand: string, metrics: Metrics, light: Palette, dark: Palette,
 *   firstGraphSize: number, nodes: GraphNode[], findings: Finding[], matches: number[][], unfolded: number | null,
 *   levels: Level[]}}
 */
export const data = JSON.parse(byId("data").textContent ?? "");

/** @type {{node: number, output: number}[][]} The readers of each node. */
export const readers = data.nodes.map(() => []);
data.nodes.forEach(({ inputs }, node) => {
  for (const [, source, output] of inputs) readers[source].push({ node, output });
});

/** @type {Map<number, number[]>} The nodes of both models that do one job. */
export const matchOf = new Map(data.matches.flatMap((match) => match.map((node) => [node, match])));

/** @type {Map<Box, number>} */
export const levelOf = new Map();
/** @type {Map<number, Box>} The box that opens to each level. */
const ownerOf = new Map();
/** @type {[Map<number, Box>, Map<number, Box>]} Each node's box, in the folded picture and the unfolded one. */
const homes = [new Map(), new Map()];
data.levels.forEach(({ boxes }, level) => {
  for (const box of boxes) {
    levelOf.set(box, level);
    if (box.inside !== undefined) ownerOf.set(box.inside, box);
    if (box.kind !== "output")
      for (const node of box.nodes ?? []) homes[Number(level === data.unfolded)].set(node, box);
  }
});

/** @param {Box} box */
export function levelAround(box) {
  return data.levels[levelOf.get(box) ?? 0];
}

/** @param {Box} box */
export function parentOf(box) {
  return ownerOf.get(levelOf.get(box) ?? 0);
}

/** @param {Box} box @returns {Box[]} The blocks around it, innermost first. */
export function ancestorsOf(box) {
  const parent = parentOf(box);
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/**
 * A weight is in the box of its first reader.
 * @param {number} node @param {number} root
 */
export function boxOf(node, root) {
  const home = homes[Number(root === data.unfolded)];
  return home.get(node) ?? home.get(readers[node][0]?.node);
}

/** @param {string} word */
function shellQuoted(word) {
  return /^[\w+=,./:@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * The command that exports the model up to a tensor, if there is one. Where names repeat, NAME@2 is the second.
 * @param {number} node @param {number} output
 */
export function exportCommand(node, output) {
  const [name, , isHidden] = data.nodes[node].outputs[output];
  if (!data.exportCommand || node >= data.firstGraphSize || isHidden || data.nodes[node].op === "weight") return "";
  /** @param {number} end */
  const namesakes = (end) =>
    data.nodes.slice(0, end).flatMap((other) => other.outputs.filter(([n]) => n === name)).length;
  const picked = namesakes(data.firstGraphSize) > 1 ? `${name}@${namesakes(node) + 1}` : name;
  return `${data.exportCommand} --head${picked.startsWith("-") ? "=" : " "}${shellQuoted(picked)}`;
}

/** @param {number | null} count */
export function countText(count) {
  return count === null ? "unknown" : count.toLocaleString("en-US");
}
