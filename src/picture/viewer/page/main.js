// Starts the page, and ties its keys and buttons to what they do.
import { App } from "./app.js";
import { byId, copy, html, row } from "./dom.js";
import { data, exportCommand, parentOf } from "./model.js";
import { alongEdge, beside } from "./walk.js";

/** @import {Box} from "./model.js" */

const app = new App();
const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));

/** With nothing selected, any arrow starts at the first input. @param {(box: Box) => Box | undefined} next */
function step(next) {
  const { boxes } = data.levels[app.root];
  const box = app.selection.box ? next(app.selection.box) : (boxes.find(({ kind }) => kind === "input") ?? boxes[0]);
  if (box) app.selectBox(box, undefined, true);
}

/** Into an open block, or else along its first edge. @param {Box} box */
function below(box) {
  const inside = data.levels[box.inside ?? -1];
  return inside?.open ? inside.boxes[0] : alongEdge(box, true);
}

/** @param {Box | undefined} box */
function toggleIfAny(box) {
  if (box) app.toggle(box);
}

/** @param {(node: number) => string} textOf */
function copyOfSelected(textOf) {
  const text = app.selection.node !== undefined && textOf(app.selection.node);
  if (text) copy(text);
}

function nextColouring() {
  app.colouring.selectedIndex = (app.colouring.selectedIndex + 1) % app.colouring.length;
  app.repaint();
}

function switchLabels() {
  app.showsLabels = !app.showsLabels;
  app.repaint();
}

function dismiss() {
  app.search.clear();
  app.select();
}

/** @type {{keys: string[], does: string, run: () => void, button?: string}[]} */
const commands = [
  { keys: ["/", "Ctrl+f"], does: "Search; then Enter goes to the next hit", run: () => app.search.start() },
  { keys: ["ArrowDown"], does: "Follow an edge forwards", run: () => step(below) },
  { keys: ["ArrowUp"], does: "Follow an edge backwards", run: () => step((box) => alongEdge(box, false)) },
  { keys: ["ArrowLeft"], does: "The box to the left", run: () => step((box) => beside(box, -1, app.picture.rects)) },
  { keys: ["ArrowRight"], does: "The box to the right", run: () => step((box) => beside(box, 1, app.picture.rects)) },
  { keys: ["Enter"], does: "Open or close the selected block", run: () => toggleIfAny(app.selection.box) },
  {
    keys: ["Backspace"],
    does: "Close the block around it",
    run: () => toggleIfAny(app.selection.box && parentOf(app.selection.box)),
  },
  { keys: ["o"], does: "Open all", run: () => app.setAll(true), button: "open-all" },
  { keys: ["c"], does: "Close all", run: () => app.setAll(false), button: "close-all" },
  { keys: ["n"], does: "Next finding", run: () => app.showFinding(app.finding + 1) },
  { keys: ["p"], does: "Previous finding", run: () => app.showFinding(Math.max(app.finding, 0) - 1) },
  { keys: ["+", "="], does: "Zoom in (or Ctrl and the wheel)", run: () => app.stage.zoom(1.25) },
  { keys: ["-"], does: "Zoom out", run: () => app.stage.zoom(0.8) },
  { keys: ["f"], does: "Fit the picture to the window", run: () => app.stage.fit(), button: "fit" },
  { keys: ["m"], does: "Colour by family, parameters or multiply-adds", run: nextColouring },
  { keys: ["l"], does: "Show or hide the shapes on edges", run: switchLabels },
  {
    keys: ["y"],
    does: "Copy the name of the selected tensor",
    run: () => copyOfSelected((node) => data.nodes[node].outputs[0][0]),
  },
  {
    keys: ["x"],
    does: "Copy the command that exports up to it",
    run: () => copyOfSelected((node) => exportCommand(node, 0)),
  },
  { keys: ["s"], does: "Save the picture as SVG", run: () => app.save(), button: "save" },
  { keys: ["Escape"], does: "Clear the search and the selection", run: dismiss },
  { keys: ["?"], does: "These keys", run: () => keysDialog.showModal(), button: "show-keys" },
];

keysDialog.append(
  html("h2", {}, ["Keys"]),
  html(
    "table",
    {},
    commands.map(({ keys, does }) => row([keys.join(" "), does])),
  ),
);
keysDialog.addEventListener("click", () => keysDialog.close());
for (const { button, run } of commands) if (button) byId(button).addEventListener("click", run);

addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key;
  const { tagName } = /** @type {Element} */ (event.target);
  const isTyped = (tagName === "INPUT" || tagName === "SELECT") && key !== "Ctrl+f";
  const isTaken = isTyped || event.defaultPrevented || keysDialog.open || (tagName === "BUTTON" && key === "Enter");
  const command = commands.find(({ keys }) => keys.includes(key));
  if (!command || isTaken || event.altKey) return;
  event.preventDefault();
  command.run();
});
byId("stage").focus();
