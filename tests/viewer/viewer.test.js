// The pages that the program in $MXVIZ (by default build/dev/mxviz) writes, in the Chromium on the PATH.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const program = resolve(process.env.MXVIZ ?? "build/dev/mxviz");
const folder = mkdtempSync(join(tmpdir(), "mxviz-viewer-"));
const RESNET = ["samples/resnet-symbol.json", "--shape", "data=1,3,32,32"];
const SPLIT = ["samples/split-symbol.json", "--shape", "data=1,8,4"];
let browser;

before(async () => {
  cpSync("samples", join(folder, "samples"), { recursive: true });
  const executablePath = process.env.CHROMIUM ?? spawnSync("which", ["chromium"], { encoding: "utf8" }).stdout.trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

function mxviz(words, status = 0) {
  const done = spawnSync(program, words, { cwd: folder, encoding: "utf8" });
  assert.equal(done.status, status, done.stderr);
}

function edited(sample, change) {
  const symbol = JSON.parse(readFileSync(join(folder, sample), "utf8"));
  symbol.nodes.forEach(change);
  writeFileSync(join(folder, "edited-symbol.json"), JSON.stringify(symbol));
  return "edited-symbol.json";
}

// Every test also proves that its page logs no error and requests nothing.
async function visit(t, words, status = 0) {
  mxviz([...words, "-o", "page.html"], status);
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  const address = pathToFileURL(join(folder, "page.html")).href;
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(address);
  return page;
}

async function find(page, query) {
  await page.keyboard.press("/");
  await page.keyboard.insertText(query);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
}

const details = (page) => page.locator("#details").innerText();
const selectedName = (page) => page.locator("#details section > p").first().innerText();
const selectedBoxes = (page) => page.locator('.node:has(> rect[stroke-width="3"])');
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

test("it opens on the overview, and a block opens and closes in place", async (t) => {
  const page = await visit(t, ["plot", ...RESNET]);
  const block = page.locator(".node", { hasText: "residual unit ×4" });
  const before = await block.boundingBox();
  await block.locator(".toggle").click();
  const frame = page.locator(".cluster", { hasText: "residual unit ×4" });
  assert.ok(Math.abs((await frame.boundingBox()).y - before.y) < 2);
  assert.equal(await page.locator(".node", { hasText: "conv0" }).count(), 1, "its neighbours stay");
  assert.equal(await page.locator("#stage").getByText("unit2", { exact: true }).count(), 1);
  await page.keyboard.press("Enter");
  assert.equal((await block.boundingBox()).y, before.y);
});

test("a search opens the blocks around its hit, and the panel tells all about it", async (t) => {
  const page = await visit(t, ["plot", ...RESNET]);
  await find(page, "stage3_unit3_conv2");
  const [box, stage] = [await selectedBoxes(page).boundingBox(), await page.locator("#stage").boundingBox()];
  assert.ok(Math.abs(box.y + box.height / 2 - stage.y - stage.height / 2) < 5, "it is centred");
  assert.match(await details(page), /stage3_unit3_conv2_output 1×16×8×8 float32/);
  assert.match(await details(page), /16×16×3×3 float32\s+min -0\.\d+, max 0\.\d+, mean/);
  assert.match(await details(page), /multiply-adds\s+147,456/);
  assert.equal(await page.locator("tr.faint", { hasText: "num_group" }).count(), 1, "a default is greyed");

  await page.getByText("Copy name").click();
  assert.equal(await clipboard(page), "stage3_unit3_conv2_output");
  await page.getByText("Copy export command").click();
  const command = await clipboard(page);
  assert.equal(command, `mxviz export ${RESNET.join(" ")} --head stage3_unit3_conv2_output`);
  mxviz(command.split(" ").slice(1));

  await page.locator("#details .link", { hasText: "stage3_unit3_bn2" }).click();
  await page.reload();
  assert.equal(await selectedName(page), "stage3_unit3_bn2", "the address holds the selection");
});

test("a search covers attributes, as text or as a pattern", async (t) => {
  const page = await visit(t, ["plot", ...RESNET]);
  for (const query of ["stride=(2, 2)", "stride.*2, 2"]) {
    await page.locator("#query").fill(query);
    assert.equal(await page.locator("#count").innerText(), "4 found");
  }
  assert.match(await page.locator("#hits li").first().innerText(), /stage2_unit1_conv1 · Convolution · 1×8×16×16/);
});

test("the arrow keys follow edges out of one block and into the next", async (t) => {
  const page = await visit(t, ["plot", ...RESNET, "--no-fold"]);
  await find(page, "stage1_unit4_relu2");
  await page.keyboard.press("ArrowDown");
  assert.equal(await selectedName(page), "stage2_unit1_conv1");
  await page.keyboard.press("ArrowUp");
  assert.equal(await selectedName(page), "stage1_unit4_relu2");
});

test("fully open, it saves as an SVG with every operator and no box over another", async (t) => {
  const page = await visit(t, ["plot", "samples/lstm-symbol.json", "--shape", "data=4,8"]);
  await page.keyboard.press("o");
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("s")]);
  const text = readFileSync(await download.path(), "utf8");
  const boxes = [...text.matchAll(/class="node"><rect x="(.+?)" y="(.+?)" width="(.+?)" height="(.+?)"/g)];
  const { nodes } = JSON.parse(readFileSync("samples/lstm-symbol.json", "utf8"));
  assert.equal(boxes.length, nodes.filter(({ op }) => op !== "null").length + 2);
  const rects = boxes.map((match) => match.slice(1).map(Number));
  const overlap = (a, b) => a !== b && [0, 1].every((i) => a[i] < b[i] + b[i + 2] && b[i] < a[i] + a[i + 2]);
  assert.equal(rects.filter((a) => rects.some((b) => overlap(a, b))).length, 0);
});

test("colours follow the system, and can show cost", async (t) => {
  const page = await visit(t, ["plot", ...RESNET]);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForFunction(() => document.documentElement.style.colorScheme === "dark");
  assert.match(await page.locator("#legend").innerText(), /pooling/);
  await page.keyboard.press("m");
  assert.match(await page.locator("#legend").innerText(), /^\d+K/);
});

test("a finding leads to its culprit", async (t) => {
  const model = edited(RESNET[0], (node) => node.name === "stage3_unit3_conv2" && (node.attrs.num_filter = "17"));
  const page = await visit(t, ["plot", model, ...RESNET.slice(1)], 1);
  await page.keyboard.press("c");
  await page.locator("#findings .finding").first().click();
  assert.equal(await selectedName(page), "stage3_unit3_add");
  assert.match(await selectedBoxes(page).textContent(), /1×17×8×8/);
});

test("names that hold markup stay text", async (t) => {
  const markup = `</script><img src=x onerror="document.title='run'"><!-- {data} &amp;`;
  const model = edited(SPLIT[0], (node) => node.name === "scale_x" && (node.name = markup));
  const page = await visit(t, ["plot", model, ...SPLIT.slice(1), "--title", markup]);
  await find(page, "onerror");
  assert.equal(await selectedName(page), markup);
  assert.equal(await page.title(), markup);
  assert.equal(await page.locator("img").count(), 0);
  await page.keyboard.press("x");
  const command = (await clipboard(page)).replace("mxviz", '"$0"');
  assert.equal(spawnSync("sh", ["-c", command, program], { cwd: folder }).status, 0);
});

test("marks that would reorder a name are spelt out, and copied as they are", async (t) => {
  const model = edited(SPLIT[0], (node) => node.name === "scale_x" && (node.name = "odd\u202e\x1b卷积"));
  const page = await visit(t, ["plot", model, ...SPLIT.slice(1)]);
  await find(page, "odd");
  assert.equal(await selectedName(page), "odd\\u{202e}\\x1b卷积");
  await page.keyboard.press("y");
  assert.equal(await clipboard(page), "odd\u202e\x1b卷积_output");
});

test("an overview that nearly fits is shown whole, and a longer one readably from its top", async (t) => {
  const page = await visit(t, ["plot", "samples/unet-symbol.json", "--shape", "data=1,1,64,64"]);
  const zoomAt = async (height) => {
    await page.setViewportSize({ width: 1280, height });
    await page.reload();
    return page.locator("#stage > g").evaluate((layer) => layer.getCTM().a);
  };
  assert.equal(await zoomAt(600), 1);
  assert.ok((await zoomAt(1150)) < 1);
});

test("beside its export, an operator is selected on both sides", async (t) => {
  const page = await visit(t, ["plot", ...SPLIT, "--beside-onnx"]);
  await find(page, "scale_width");
  assert.equal(await selectedBoxes(page).count(), 2);
});

test("a diff leads with its verdict, and one key shows a finding on both sides", async (t) => {
  const other = edited(SPLIT[0], (node) => node.name === "scale_width" && (node.attrs.scalar = "0.5"));
  mxviz(["export", other, ...SPLIT.slice(1), "-o", "other.onnx"]);
  const page = await visit(t, ["diff", ...SPLIT, "other.onnx"], 1);
  assert.equal(await page.locator("#findings h2").innerText(), "The models differ");
  await page.keyboard.press("n");
  const [left, right] = await Promise.all([0, 1].map((side) => selectedBoxes(page).nth(side).boundingBox()));
  assert.ok(left.x < right.x && Math.abs(left.y - right.y) < 20);
  assert.match(await page.locator("#details .finding table").innerText(), /0\.2\s+0\.5/);
});

test("a search in a diff unfolds what matches", async (t) => {
  mxviz(["export", ...RESNET, "-o", "resnet.onnx"]);
  const page = await visit(t, ["diff", RESNET[0], "resnet.onnx"]);
  await find(page, "stage3_unit3_conv2");
  assert.match(await selectedBoxes(page).first().textContent(), /^Convolution.*stage3_unit3_conv2/);
  assert.match(await details(page), /kernel_shape/);
});
