// A short visit in the firefox-esr on the PATH, or in $FIREFOX. Playwright cannot drive a stock Firefox, so this speaks
// Marionette, Firefox's own protocol, to the one that it starts.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { folder, mxviz, RESNET } from "./program.js";

// Any free port, and no way to the network.
const PREFERENCES = { "marionette.port": 0, "network.dns.disabled": true, "network.proxy.type": 0 };
const WEBDRIVER_KEYS = { enter: "\uE007", escape: "\uE00C", up: "\uE013" };

/** Each message is "LENGTH:JSON". */
async function* messagesOf(socket) {
  let bytes = Buffer.alloc(0);
  for await (const chunk of socket) {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.includes(":")) {
      const start = bytes.indexOf(":") + 1;
      const end = start + parseInt(bytes.toString("latin1", 0, start));
      if (bytes.length < end) break;
      yield JSON.parse(bytes.toString("utf8", start, end));
      bytes = bytes.subarray(end);
    }
  }
}

/** @returns {Promise<number>} The port that it listens on. */
async function startFirefox(t) {
  const profile = join(folder, "profile");
  const settings = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  mkdirSync(profile);
  writeFileSync(join(profile, "user.js"), settings.join(""));

  const words = ["--headless", "--marionette", "--no-remote", "--profile", profile];
  const firefox = spawn(process.env.FIREFOX ?? "firefox-esr", words, { stdio: "ignore" });
  await once(firefox, "spawn");
  const exited = once(firefox, "exit");
  t.after(async () => {
    firefox.kill();
    await exited;
  });

  const portFile = join(profile, "MarionetteActivePort");
  const portText = () => (existsSync(portFile) ? readFileSync(portFile, "utf8") : "");
  while (!portText()) {
    assert.equal(firefox.exitCode ?? firefox.signalCode, null, "Firefox has ended");
    await sleep(100);
  }
  return Number(portText());
}

/** @returns A function that sends one command, and gives its result. */
async function startSession(t) {
  const socket = connect(await startFirefox(t), "127.0.0.1");
  t.after(() => socket.destroy());
  const messages = messagesOf(socket);
  await messages.next(); // its greeting

  const send = async (command, parameters) => {
    const text = JSON.stringify([0, 0, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = (await messages.next()).value;
    assert.equal(error, null);
    return result.value;
  };
  await send("NewSession", {});
  return send;
}

test("in Firefox, the page draws, finds an operator, and follows an edge", { timeout: 180_000 }, async (t) => {
  mxviz(["plot", ...RESNET, "-o", "page.html"]);
  const send = await startSession(t);
  const evaluate = (expression) => send("ExecuteScript", { script: `return ${expression};`, args: [] });
  const type = (text) => {
    const actions = [...text].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    return send("PerformActions", { actions: [{ type: "key", id: "keys", actions }] });
  };

  await send("Navigate", { url: pathToFileURL(join(folder, "page.html")).href });
  assert.match(await evaluate('document.querySelector("#stage").textContent'), /residual unit ×4/);

  const { enter, escape, up } = WEBDRIVER_KEYS;
  await type(`/stage3_unit3_conv2${enter}${escape}${up}`);
  assert.match(await evaluate("location.hash"), /&last=stage3_unit3_relu1$/, "the closed block before it");
  assert.ok((await evaluate('document.querySelector(".node.selected").getBoundingClientRect().width')) > 50);
});
