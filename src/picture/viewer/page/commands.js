// What the keys and the buttons of the toolbar do.
import { byId } from "./dom.js";
import { savePicture } from "./saving.js";
import { copy, hideToast, showToast } from "./toast.js";
import { boxAfter, boxBefore, boxBeside } from "./walk.js";

/** @import {App} from "./app.js" */
/** @import {Box} from "./data.js" */
/** @import {Folding} from "./folding.js" */

/**
 * `button` is the id of an element.
 * @typedef {{keys: string[], does: string, run: (app: App) => void, button?: string}} Command
 */

const ZOOM_STEP = 1.25;

/**
 * With nothing selected, any arrow starts at the first input.
 * @param {App} app @param {(box: Box, folding: Folding) => Box | undefined} next
 */
function takeStep(app, next) {
  const { boxes } = app.tree.root;
  const start = boxes.find(({ kind }) => kind === "input") ?? boxes[0];
  const box = app.selection.box ? next(app.selection.box, app.folding) : start;
  if (box) app.stepTo(box);
}

/** @param {App} app */
function toggleSelected(app) {
  if (app.selection.box) app.toggle(app.selection.box);
}

/** @param {App} app */
function closeParent(app) {
  const parent = app.selection.box && app.tree.parentOf(app.selection.box);
  if (parent) app.toggle(parent);
}

/** @param {App} app @param {(tensor: number) => void} use */
function withSelectedTensor(app, use) {
  const tensors = app.tensorsOf(app.selection);
  const isBlockOfMany = app.selection.node === undefined && tensors.length > 1;
  if (tensors.length === 0) showToast("Nothing copied: select an operator first");
  else if (isBlockOfMany) showToast("Nothing copied: this box has several outputs, so choose one in the panel");
  else use(tensors[0]);
}

/** @param {App} app */
function copyName(app) {
  withSelectedTensor(app, (tensor) => copy(app.graph.tensors[tensor].name));
}

/** @param {App} app */
function copyExportCommand(app) {
  withSelectedTensor(app, (tensor) => {
    const obstacle = app.exportCommands.obstacleFor(tensor);
    if (obstacle) showToast(`Nothing copied: ${obstacle}`);
    else copy(app.exportCommands.commandFor(tensor));
  });
}

/** @param {App} app */
function nextColouring(app) {
  app.colouring.selectedIndex = (app.colouring.selectedIndex + 1) % app.colouring.length;
  app.repaint();
}

/** @param {App} app */
function switchLabels(app) {
  app.showsLabels = !app.showsLabels;
  app.repaint();
}

/** @param {App} app */
function switchLineage(app) {
  app.showsLineage = !app.showsLineage;
  byId("trace").setAttribute("aria-pressed", String(app.showsLineage));
  if (app.showsLineage && !app.selection.box) showToast("Select a box to see all that feeds it or follows from it");
  app.repaint();
}

/** @param {App} app */
function dismiss(app) {
  hideToast();
  app.search.clear();
  app.pick();
}

function showKeys() {
  /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
}

/** @type {Command[]} */
export const COMMANDS = [
  { keys: ["/", "Ctrl+f"], does: "Search; then Enter goes to the next hit", run: (app) => app.search.start() },
  { keys: ["ArrowDown"], does: "Follow an edge forwards", run: (app) => takeStep(app, boxAfter) },
  { keys: ["ArrowUp"], does: "Follow an edge backwards", run: (app) => takeStep(app, boxBefore) },
  {
    keys: ["ArrowLeft"],
    does: "The box to the left",
    run: (app) => takeStep(app, (box, folding) => boxBeside(box, folding, "left")),
  },
  {
    keys: ["ArrowRight"],
    does: "The box to the right",
    run: (app) => takeStep(app, (box, folding) => boxBeside(box, folding, "right")),
  },
  { keys: ["Enter"], does: "Open or close the selected block", run: toggleSelected },
  { keys: ["Backspace"], does: "Close the block around it", run: closeParent },
  { keys: ["o"], does: "Open all", run: (app) => app.openAll(), button: "open-all" },
  { keys: ["c"], does: "Close all", run: (app) => app.closeAll(), button: "close-all" },
  { keys: ["n"], does: "Next finding", run: (app) => app.findings.chooseNext() },
  { keys: ["p"], does: "Previous finding", run: (app) => app.findings.choosePrevious() },
  {
    keys: ["+", "="],
    does: "Zoom in (or Ctrl and the wheel)",
    run: (app) => app.stage.zoomBy(ZOOM_STEP),
    button: "zoom-in",
  },
  { keys: ["-"], does: "Zoom out", run: (app) => app.stage.zoomBy(1 / ZOOM_STEP), button: "zoom-out" },
  { keys: ["f"], does: "Fit the picture to the window", run: (app) => app.stage.fit(), button: "fit" },
  { keys: ["m"], does: "Colour by family, parameters or multiply-adds", run: nextColouring },
  { keys: ["l"], does: "Show or hide the shapes on edges", run: switchLabels },
  { keys: ["t"], does: "Trace all that feeds or follows the selection", run: switchLineage, button: "trace" },
  { keys: ["y"], does: "Copy the name of the selected tensor", run: copyName },
  { keys: ["x"], does: "Copy the command that exports up to it", run: copyExportCommand },
  { keys: ["s"], does: "Save the picture as SVG", run: (app) => savePicture(app.stage.display), button: "save" },
  { keys: ["Escape"], does: "Clear the search and the selection", run: dismiss },
  { keys: ["?"], does: "These keys", run: showKeys, button: "show-keys" },
];
