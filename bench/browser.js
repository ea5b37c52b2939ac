// The part of viewer.py that drives Chromium: `node browser.js JOB` does one job, given as JSON, and prints its result.
import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium, errors } from "playwright-core";

/** @import {Page} from "playwright-core" */

const PAN_FRAMES = 200;
const PAN_PIXELS = 60;

/** Resolves when what has been changed is on the screen. @param {Page} page */
function painted(page) {
  return page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
}

/** @param {Page} page @param {string} file */
async function show(page, file) {
  await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
  await page.waitForFunction(() => document.querySelector("#stage .node"));
  await painted(page);
}

/** Netron sends no telemetry from version 0.0.0, and asks for no update without a date. Runs in the page. */
function quietenNetron() {
  document.cookie = "consent=1"; // or it looks up the user's country
  const observer = new MutationObserver(() => {
    document.querySelector("meta[name=version]")?.setAttribute("content", "0.0.0");
    document.querySelector("meta[name=date]")?.remove();
    if (document.body) observer.disconnect();
  });
  observer.observe(document, { childList: true, subtree: true });
}

/** Netron disables eval(), which Playwright needs to ask a page anything, so the page tells. Runs in the page. */
function watchNetron() {
  const observer = new MutationObserver(() => {
    if (document.body?.matches(".alert")) console.log("outcome:", document.querySelector("#message-text").innerText);
    if (!document.body?.matches(".default") || !document.querySelector(".node")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => console.log("outcome: drawn")));
  });
  observer.observe(document, { attributeFilter: ["class"], subtree: true });
}

/** @param {import("node:stream").Readable} log */
async function addressIn(log) {
  let said = "";
  for await (const line of createInterface(log)) {
    const [address] = /http:\/\/127\.0\.0\.1:\d+$/.exec(line) ?? [];
    if (address) return address;
    said += `\n${line}`;
  }
  throw new Error(`Netron did not start:${said}`);
}

/** @type {Record<string, (page: Page, job: any) => Promise<unknown>>} */
const jobs = {
  /** Seconds from the command to the first picture. */
  async mxviz(page, { command: [program, ...words], file }) {
    const start = performance.now();
    execFileSync(program, words, { stdio: "pipe" });
    await show(page, file);
    return (performance.now() - start) / 1000;
  },

  /** The same, or null after `limit` seconds. */
  async netron(page, { program, file, limit }) {
    await page.addInitScript(quietenNetron);
    await page.addInitScript(watchNetron);
    const start = performance.now();
    const server = spawn(program, [file, "--host", "127.0.0.1", "--port", "0"]);
    try {
      const address = await addressIn(server.stderr);
      const timeout = Math.max(1, limit * 1000 - (performance.now() - start));
      const [message] = await Promise.all([
        page.waitForEvent("console", { predicate: (said) => said.text().startsWith("outcome:"), timeout }),
        page.goto(address, { waitUntil: "commit" }),
      ]);
      if (message.text() !== "outcome: drawn") throw new Error(`Netron's ${message.text()}`);
      return (performance.now() - start) / 1000;
    } catch (error) {
      if (error instanceof errors.TimeoutError) return null;
      throw error;
    } finally {
      server.kill();
    }
  },

  /** With every block open, the milliseconds of each frame of a pan, and from each key of a search to its frame. */
  async frames(page, { file, query }) {
    await show(page, file);
    await page.keyboard.press("o");
    await painted(page);
    return page.evaluate(panAndSearch, { query, frames: PAN_FRAMES, deltaY: PAN_PIXELS });
  },
};

/** Runs in the page. @param {{query: string, frames: number, deltaY: number}} options */
async function panAndSearch({ query, frames, deltaY }) {
  /** @param {() => void} act */
  const timed = async (act) => {
    const start = performance.now();
    act();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
  };
  const stage = document.querySelector("#stage");
  const input = document.querySelector("#query");
  const pan = [];
  const search = [];
  const places = new Set();
  while (pan.length < frames) {
    pan.push(await timed(() => stage.dispatchEvent(new WheelEvent("wheel", { deltaY }))));
    places.add(stage.firstElementChild.getAttribute("transform"));
  }
  if (places.size < frames) throw new Error("the picture did not move in every frame");

  input.focus();
  for (const letter of query) {
    input.value += letter;
    search.push(await timed(() => input.dispatchEvent(new InputEvent("input"))));
  }
  search.push(await timed(() => input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }))));
  if (!location.hash.startsWith("#node=")) throw new Error(`the search for ${query} selected nothing`);
  return { pan, search };
}

const job = JSON.parse(process.argv[2]);
const browser = await chromium.launch({
  executablePath: job.chromium,
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
try {
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await painted(page); // the clock starts with a browser that is ready
  const result = await jobs[job.kind](page, job);
  const foreign = requests.find((address) => !/^(file:|data:|blob:|http:\/\/127\.0\.0\.1:)/.test(address));
  if (foreign) throw new Error(`the page asked for ${foreign}`);
  console.log(JSON.stringify(result));
} finally {
  await browser.close();
}
