// Starts the page, and ties its keys and buttons to their commands.
import { App } from "./app.js";
import { COMMANDS } from "./commands.js";
import { byId, html } from "./dom.js";
import { tableRow } from "./widgets.js";

const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));

function fillKeysDialog() {
  const rows = COMMANDS.map(({ keys, does }) => tableRow([keys.join(" "), does]));
  keysDialog.append(html("h2", {}, ["Keys"]), html("table", {}, rows));
  keysDialog.addEventListener("click", () => keysDialog.close());
}

/** @param {App} app */
function bindButtons(app) {
  for (const command of COMMANDS) {
    if (!command.button) continue;
    byId(command.button).addEventListener("click", (event) => {
      // After a click, Enter is for the selection. Someone who came by the Tab key stays on the button.
      const isByPointer = event.detail > 0;
      if (isByPointer) byId("stage").focus();
      command.run(app);
    });
  }
}

/** Whether the element that has the focus needs a key itself. @param {KeyboardEvent} event @param {string} key */
function isForTarget(event, key) {
  const { tagName } = /** @type {Element} */ (event.target);
  if (tagName === "INPUT" || tagName === "SELECT") return key !== "Ctrl+f";
  return (tagName === "BUTTON" || tagName === "SUMMARY") && key === "Enter";
}

/** @param {App} app @param {KeyboardEvent} event */
function onPageKey(app, event) {
  const key = event.ctrlKey || event.metaKey ? `Ctrl+${event.key}` : event.key;
  const command = COMMANDS.find(({ keys }) => keys.includes(key));
  const isTaken = event.altKey || event.defaultPrevented || keysDialog.open || isForTarget(event, key);
  if (!command || isTaken) return;
  event.preventDefault();
  command.run(app);
}

function main() {
  const app = new App(JSON.parse(byId("data").textContent ?? ""));
  app.start();
  fillKeysDialog();
  bindButtons(app);
  addEventListener("keydown", (event) => onPageKey(app, event));
  byId("stage").focus();
}

main();
