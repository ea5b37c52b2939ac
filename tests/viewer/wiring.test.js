// The wiring of the pages that the program in $MXVIZ writes, for the samples and for seeded graphs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { mxviz, readOutput, RESNET, SPLIT, writeSymbol } from "./program.js";
import { fused, pyramid, tangle } from "./symbols.js";
import { checkWiring, dataOf } from "./wiring.js";

function plotted(words, status = 0) {
  mxviz([...words, "-o", "wiring.html"], status);
  return dataOf(readOutput("wiring.html"));
}

const SAMPLES = {
  resnet: RESNET,
  lstm: ["samples/lstm-symbol.json", "--shape", "data=4,8"],
  unet: ["samples/unet-symbol.json", "--shape", "data=1,1,64,64"],
  "resnet beside its export": [...RESNET, "--beside-onnx"],
  "lstm beside its export": ["samples/lstm-symbol.json", "--shape", "data=N,8", "--beside-onnx"],
  "split beside its export": [...SPLIT, "--beside-onnx"],
};

for (const [name, words] of Object.entries(SAMPLES)) {
  test(`the wiring of ${name}`, () => assert.ok(checkWiring(plotted(["plot", ...words])) > 0));
}

test("the wiring of a bundle that parts inside a block", () => {
  const data = plotted(["plot", writeSymbol(pyramid()), "--shape", "data=1,8"]);
  assert.ok(data.levels[0].edges.some(({ tensors }) => tensors.length === 3));
  assert.ok(checkWiring(data) > 0);
});

test("an input that names no tensor has no wire", () => {
  assert.ok(checkWiring(plotted(["plot", "samples/split-mxnet-1.5.1.onnx"], 1)) > 0);
});

test("the wiring of operators with bodies and several outputs", () => {
  const data = plotted(["plot", writeSymbol(fused()), "--shape", "data=1,8"]);
  assert.ok(data.levels.length > 60, "each body has a level");
  assert.ok(checkWiring(data) > 0);
});

test("the wiring of seeded tangles, the largest with stubs", () => {
  const pages = [60, 90, 120, 400].map((size) => {
    return plotted(["plot", writeSymbol(tangle(size)), "--shape", "data=1,8", "--detail", size > 200 ? "500" : "20"]);
  });
  assert.ok(pages.at(-1).levels.some(({ stubs }) => stubs.length > 0));
  for (const data of pages) assert.ok(checkWiring(data) > 0);
});

test("the check notices a lost edge, and an edge with another's tensor", () => {
  const data = plotted(["plot", writeSymbol(pyramid()), "--shape", "data=1,8"]);
  const damaged = (change) => {
    const copy = structuredClone(data);
    change(copy.levels[0].edges);
    return () => checkWiring(copy);
  };
  const loseOne = (edges) => edges.splice(0, 1, edges[1]);
  const swapTensors = (edges) => (edges[0].tensors = edges[1].tensors);
  assert.throws(damaged(loseOne), /lacks|from nowhere|in nothing/);
  assert.throws(damaged(swapTensors), /wrongly has|other tensors|from nowhere|in nothing/);
});
