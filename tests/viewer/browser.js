// Opens the pages that the program writes in the Chromium on the PATH, or in $CHROMIUM.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { folder, mxviz } from "./program.js";

let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? spawnSync("which", ["chromium"], { encoding: "utf8" }).stdout.trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

after(() => browser?.close());

/** Every test also proves that its page logs no error and requests nothing. */
export async function visit(t, words, status = 0) {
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

export async function find(page, query) {
  await page.keyboard.press("Control+f");
  await page.keyboard.insertText(query);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
}

export async function savedPicture(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("s")]);
  return readFileSync(await download.path(), "utf8");
}

/** Whether all of the elements that `locator` finds are within the picture's window, and there is one. */
export async function areOnStage(page, locator) {
  const stage = await page.locator("#stage").boundingBox();
  const rects = await locator.evaluateAll((elements) => elements.map((each) => each.getBoundingClientRect().toJSON()));
  const fitsAcross = ({ left, right }) => left >= stage.x - 1 && right <= stage.x + stage.width + 1;
  const fitsDown = ({ top, bottom }) => top >= stage.y - 1 && bottom <= stage.y + stage.height + 1;
  return rects.length > 0 && rects.every(fitsAcross) && rects.every(fitsDown);
}

export const details = (page) => page.locator("#details").innerText();
export const selectedName = (page) => page.locator("#details section > p").first().innerText();
export const selectedBoxes = (page) => page.locator(".node.selected");
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
export const zoomOf = (page) => page.locator("#stage > g").evaluate((layer) => layer.getCTM().a);
