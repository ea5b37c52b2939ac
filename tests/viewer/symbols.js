// Symbol files with wiring that the samples lack. All take one input, `data`, of any shape.
import { seededRandom } from "./wiring.js";

const ACTIVATIONS = ["relu", "sigmoid", "tanh", "abs", "exp", "square", "negative"];

class SymbolBuilder {
  nodes = [{ op: "null", name: "data", inputs: [] }];

  /** @returns {number} The new node. */
  add(op, name, inputs, attrs = {}) {
    return this.nodes.push({ op, name, attrs, inputs: inputs.map((node) => [node, 0, 0]) }) - 1;
  }

  /** What nothing reads becomes a head. */
  finish() {
    const read = new Set(this.nodes.flatMap(({ inputs }) => inputs.map(([node]) => node)));
    const heads = [...this.nodes.keys()].filter((node) => !read.has(node));
    return { nodes: this.nodes, heads: heads.map((node) => [node, 0, 0]) };
  }
}

/** As in a detector: the three stages of `trunk` each feed another part of `neck`. */
export function pyramid() {
  const builder = new SymbolBuilder();
  const dense = (name, input) => {
    const weight = builder.add("null", `${name}_weight`, []);
    return builder.add("FullyConnected", name, [input, weight], { num_hidden: "8", no_bias: "True" });
  };
  const chain = (scope, input, length) => {
    let last = input;
    for (let index = 0; index < length; index++) {
      last = builder.add("relu", `${scope}_relu${index}`, [dense(`${scope}_dense${index}`, last)]);
    }
    return last;
  };

  const fine = chain("trunk_stage1", 0, 4);
  const middle = chain("trunk_stage2", fine, 5);
  const coarse = chain("trunk_stage3", middle, 6);
  const third = chain("neck_c3", coarse, 3);
  const second = builder.add("elemwise_add", "neck_c2_sum", [chain("neck_c2", middle, 4), third]);
  const first = builder.add("elemwise_add", "neck_c1_sum", [chain("neck_c1", fine, 5), second]);
  [first, second, third].forEach((input, index) => builder.add("sigmoid", `score${index + 1}`, [input]));
  return builder.finish();
}

/** Its last block ends in an operator with a body and three outputs, as those of an int8 model do. */
export function fused() {
  const body = new SymbolBuilder();
  for (const op of ["relu", "tanh", "abs"]) body.add(op, op, [0]);

  const builder = new SymbolBuilder();
  for (let last = 0; last < 60; last++) {
    const node = builder.add("_CachedOp", `part${Math.floor(last / 10)}_fused${last}`, [last]);
    builder.nodes[node].subgraphs = [body.finish()];
  }
  return { nodes: builder.nodes, heads: [0, 1, 2].map((output) => [builder.nodes.length - 1, output, 0]) };
}

/** Operators in nested scopes, with many edges that skip far ahead. The size is also the seed. */
export function tangle(size) {
  const builder = new SymbolBuilder();
  const random = seededRandom(size);
  const below = (count) => Math.floor(random() * count);
  for (let last = 0; last < size; last++) {
    const name = `part${Math.floor(last / 30)}_piece${Math.floor(last / 10)}_op${last}`;
    if (random() < 0.4) builder.add("elemwise_add", name, [last, below(last + 1)]);
    else builder.add(ACTIVATIONS[below(ACTIVATIONS.length)], name, [Math.max(0, last - below(2))]);
  }
  return builder.finish();
}
