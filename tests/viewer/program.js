// Runs the program in $MXVIZ (by default build/dev/mxviz), in a folder of its own that has the samples.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";

export const RESNET = ["samples/resnet-symbol.json", "--shape", "data=1,3,32,32"];
export const SPLIT = ["samples/split-symbol.json", "--shape", "data=1,8,4"];

export const program = resolve(process.env.MXVIZ ?? "build/dev/mxviz");
export const folder = mkdtempSync(join(tmpdir(), "mxviz-viewer-"));
cpSync("samples", join(folder, "samples"), { recursive: true });
after(() => rmSync(folder, { recursive: true }));

export function mxviz(words, status = 0, input = "") {
  const done = spawnSync(program, words, { cwd: folder, encoding: "utf8", input });
  assert.equal(done.status, status, done.stderr);
  return done.stdout;
}

export function readOutput(name) {
  return readFileSync(join(folder, name), "utf8");
}

/** @returns {string} The name of its file. */
export function writeSymbol(symbol) {
  writeFileSync(join(folder, "made-symbol.json"), JSON.stringify(symbol));
  return "made-symbol.json";
}

/** A sample in which `change` has edited the nodes whose names match. @returns {string} The name of its file. */
export function edited(sample, name, change) {
  const symbol = JSON.parse(readOutput(sample));
  const pattern = new RegExp(`^${name}$`);
  symbol.nodes.filter((node) => pattern.test(node.name)).forEach(change);
  return writeSymbol(symbol);
}
