// What a search finds.
import { nameOfBox } from "./boxes.js";

/** @import {Selection} from "./app.js" */
/** @import {BoxTree} from "./boxes.js" */

/**
 * Something that can be found. `text` has one fact to a line.
 * @typedef {{hit: Selection, names: string[], text: string, rank: number}} Candidate
 */

// The order of hits.
const RANKS = { exactName: 0, operator: 1, block: 2, weight: 3 };

/** "Kernel = (3, 3)" becomes "kernel=(3,3)", and "3×3" becomes "3x3". @param {string[]} facts */
function searchable(facts) {
  return facts.join("\n").toLowerCase().replaceAll(" ", "").replaceAll("×", "x");
}

/** Spaces part terms, but not within a value: "conv kernel = (3, 3)" has two. @param {string} query */
function termsOf(query) {
  const tight = query.replace(/\s*([,=×])\s*/g, "$1").replace(/(?<=[([])\s+|\s+(?=[)\]])/g, "");
  return tight.replaceAll("×", "x").split(/\s+/);
}

/** A term counts as text, and as a regular expression. @param {string} term @returns {(text: string) => boolean} */
function matcherOf(term) {
  const literal = term.toLowerCase();
  try {
    const pattern = new RegExp(term, "im");
    return (text) => text.includes(literal) || pattern.test(text);
  } catch {
    return (text) => text.includes(literal); // half typed, or meant as text
  }
}

/** @param {BoxTree} tree @param {number} node @returns {Candidate} */
function nodeCandidate(tree, node) {
  const { graph } = tree;
  const { name, op, title = "", attributes, isWeight } = graph.nodes[node];
  const names = [name, ...graph.outputsOf(node).map((tensor) => graph.tensors[tensor].name)];
  const facts = [...names, op, title];

  // MXNet copies an operator's attributes to its weights, where they would only be hits for nothing.
  if (!isWeight) {
    const box = tree.boxOf(node);
    facts.push(...attributes.map(([key, value]) => `${key}=${value}`));
    if (box?.kind === "op") facts.push(...box.lines);
  }
  return {
    hit: { node },
    names: names.map((text) => text.toLowerCase()),
    text: searchable(facts),
    rank: isWeight ? RANKS.weight : RANKS.operator,
  };
}

/** @param {BoxTree} tree @returns {Candidate[]} */
function blockCandidates(tree) {
  const blocks = [...tree.levels.keys()].filter((box) => box.kind === "block");
  return blocks.map((box) => ({ hit: { box }, names: [], text: searchable([nameOfBox(box)]), rank: RANKS.block }));
}

export class SearchIndex {
  /** @param {BoxTree} tree */
  constructor(tree) {
    const nodes = tree.graph.nodes.map((_, node) => nodeCandidate(tree, node));
    this.candidates = [...nodes, ...blockCandidates(tree)];
  }

  /** The nodes and blocks that hold all terms of a query. @param {string} query */
  find(query) {
    const matchers = termsOf(query).map(matcherOf);
    const wholeName = query.toLowerCase();
    /** @type {Selection[][]} */
    const hitsByRank = Object.values(RANKS).map(() => []);
    for (const { hit, names, text, rank } of this.candidates) {
      if (names.includes(wholeName)) hitsByRank[RANKS.exactName].push(hit);
      else if (matchers.every((matches) => matches(text))) hitsByRank[rank].push(hit);
    }
    return hitsByRank.flat();
  }
}
