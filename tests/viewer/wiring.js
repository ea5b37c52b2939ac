// Checks that a page draws the true graph, whatever is folded. It runs the page's own modules, without a browser.
//
//   node tests/viewer/wiring.js PAGE.html    prints the first fault, and then has exit status 1
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { BoxTree, nameOfBox } from "../../src/picture/viewer/page/boxes.js";
import { Folding } from "../../src/picture/viewer/page/folding.js";
import { Graph } from "../../src/picture/viewer/page/graph.js";
import { addTo } from "../../src/picture/viewer/page/lists.js";
import { boxAfter, boxBefore } from "../../src/picture/viewer/page/walk.js";

const OPEN_SHARES = [0.3, 0.5, 0.7, 0.9]; // of the blocks, in the states between closed and open
const ROUNDING = 1.5;

/** Numbers from 0 to 1, the same for each seed. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export function dataOf(pageText) {
  return JSON.parse(/type="application\/json">(.*?)<\/script>/s.exec(pageText)[1]);
}

/** A set of "this tensor goes from this box to that one". */
class Wires {
  descriptions = new Map();

  constructor(graph, numbers) {
    this.graph = graph;
    this.numbers = numbers;
  }

  add(tensor, from, to) {
    const key = `${tensor} ${this.numbers.get(from)} ${this.numbers.get(to)}`;
    this.descriptions.set(key, `${this.graph.tensors[tensor].name} from '${nameOfBox(from)}' to '${nameOfBox(to)}'`);
  }

  without(other) {
    return [...this.descriptions].filter(([key]) => !other.descriptions.has(key)).map(([, text]) => text);
  }
}

/** From the inputs of the nodes, and from the heads. It knows nothing of edges. */
function addTrueWires(folding, wires) {
  const { graph } = folding.tree;
  graph.nodes.forEach(({ inputs }, node) => {
    for (const [, tensor, danglingName] of inputs) {
      if (graph.isWeight(tensor) || danglingName !== undefined) continue;
      const from = folding.visibleBoxOf(graph.producerOf(tensor));
      const to = folding.visibleBoxOf(node);
      if (from !== to) wires.add(tensor, from, to);
    }
  });
  for (const box of folding.picture.rects.keys()) {
    for (const tensor of box.tensors ?? []) {
      assert.ok(graph.heads.has(tensor), `${nameOfBox(box)} shows a tensor that is no head`);
      wires.add(tensor, folding.visibleBoxOf(graph.producerOf(tensor)), box);
    }
  }
}

function isOnSide(point, rect, side) {
  const y = side === "top" ? rect.y : rect.y + rect.height;
  return Math.abs(point.y - y) <= ROUNDING && point.x >= rect.x && point.x <= rect.x + rect.width;
}

/** Follows the lines as an eye does: one goes on wherever another starts at the place where it ends. */
class Follower {
  startingAt = new Map();
  followed = new Set();

  constructor(picture, graph, wires) {
    this.picture = picture;
    this.graph = graph;
    this.wires = wires;
    this.stubs = picture.figures.filter(({ kind }) => kind === "stub");
    this.lines = picture.figures.filter(({ kind, tensors }) => kind === "line" && tensors.length > 0);
    for (const line of this.lines) {
      if (!line.from) addTo(this.startingAt, this.placeOf(line.points[0]), line);
    }
  }

  placeOf({ x, y }) {
    return `${x.toFixed(4)} ${y.toFixed(4)}`;
  }

  check(holds, line, fault) {
    if (!holds) assert.fail(`a line of ${this.graph.tensors[line.tensors[0]].name} ${fault}`);
  }

  run() {
    for (const line of this.lines.filter(({ from }) => from)) {
      this.check(isOnSide(line.points[0], this.picture.rects.get(line.from), "bottom"), line, "misses its source");
      this.follow(line, line.from, line.tensors);
    }
    for (const line of this.lines) this.check(this.followed.has(line), line, "comes from nowhere");
  }

  follow(line, source, arriving) {
    const tensors = line.tensors.filter((tensor) => arriving.includes(tensor));
    this.check(tensors.length > 0, line, "goes on from a line of other tensors");
    this.followed.add(line);

    const end = line.points.at(-1);
    if (line.to) {
      this.check(line.hasArrow && isOnSide(end, this.picture.rects.get(line.to), "top"), line, "misses its reader");
      for (const tensor of tensors) this.wires.add(tensor, source, line.to);
      return;
    }
    const next = line.afterStubs ? [this.acrossStubs(line)] : this.startingAt.get(this.placeOf(end));
    this.check(next !== undefined, line, "ends in nothing");
    for (const further of next) this.follow(further, source, tensors);
  }

  acrossStubs(line) {
    const touches = (point, side) => this.stubs.some(({ rect }) => isOnSide(point, rect, side));
    const isJoined = touches(line.points.at(-1), "top") && touches(line.afterStubs.points[0], "bottom");
    this.check(isJoined, line, "misses its stub");
    return line.afterStubs;
  }
}

/** Up and down lead along a true wire, wherever there is one. */
function checkKeys(folding, truth) {
  const ends = [...truth.descriptions.keys()].map((key) => key.split(" ").slice(1));
  const joined = new Set(ends.map((pair) => pair.join(" ")));
  const sources = new Set(ends.map(([from]) => Number(from)));
  const readers = new Set(ends.map(([, to]) => Number(to)));
  for (const { kind, box } of folding.picture.figures) {
    if (kind !== "node") continue;
    const own = truth.numbers.get(box);
    const before = truth.numbers.get(boxBefore(box, folding));
    const after = truth.numbers.get(boxAfter(box, folding));
    assert.ok(!readers.has(own) || joined.has(`${before} ${own}`), `Up leads astray from '${nameOfBox(box)}'`);
    assert.ok(!sources.has(own) || joined.has(`${own} ${after}`), `Down leads astray from '${nameOfBox(box)}'`);
  }
}

/** @returns {number} How many wires the picture has. */
function checkPicture(folding) {
  const { graph } = folding.tree;
  const numbers = new Map([...folding.picture.rects.keys()].map((box, index) => [box, index]));
  const truth = new Wires(graph, numbers);
  const drawn = new Wires(graph, numbers);
  addTrueWires(folding, truth);
  new Follower(folding.picture, graph, drawn).run();

  const [invented] = drawn.without(truth);
  const [missing] = truth.without(drawn);
  assert.ok(!invented, `the picture wrongly has ${invented}`);
  assert.ok(!missing, `the picture lacks ${missing}`);
  checkKeys(folding, truth);
  return truth.descriptions.size;
}

function openSome(folding, share, random) {
  folding.closeAll();
  folding.openLevels = new Set(folding.tree.graph.data.levels.filter(() => random() < share));
  folding.picture = folding.composed();
}

/** Throws at the first fault. @returns {number} How many wires were checked. */
export function checkWiring(data) {
  const folding = new Folding(new BoxTree(new Graph(data)));
  for (const head of data.heads) assert.ok(folding.tree.outputs.has(head), "a head has no box");

  const random = seededRandom(data.nodes.length);
  const states = [
    ["as it opens", () => {}],
    ["closed", () => folding.closeAll()],
    ["open", () => folding.openAll()],
    ...OPEN_SHARES.map((share) => [`with ${share} of it open`, () => openSome(folding, share, random)]),
  ];
  let count = 0;
  for (const [name, enter] of states) {
    enter();
    try {
      count += checkPicture(folding);
    } catch (error) {
      throw new Error(`${name}: ${error.message}`, { cause: error });
    }
  }
  return count;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    checkWiring(dataOf(readFileSync(process.argv[2], "utf8")));
  } catch (error) {
    console.log(error.message);
    process.exitCode = 1;
  }
}
