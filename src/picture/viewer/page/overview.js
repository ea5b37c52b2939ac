// What the side panel shows while nothing is selected: the model as a whole.
import { html } from "./dom.js";
import { capped, costTable, counted, softText, tableRow, titledList, titledTable, wrappingName } from "./widgets.js";

/** @import {Box, Data} from "./data.js" */
/** @import {Panel} from "./panel.js" */

const OVERVIEW_HINT = "Click a box to inspect it, or its + to open it. Press / to search, and ? for all the keys.";

/** @param {Panel} panel @param {number[]} tensors */
function tensorRows(panel, tensors) {
  return capped(tensors, (tensor) => {
    const { name, type, node } = panel.graph.tensors[tensor];
    return tableRow([panel.nodeLink(node, name), type]);
  });
}

/** The blocks among `boxes`. What is in one is listed when it is unfolded. @param {Panel} panel @param {Box[]} boxes */
function outlineOf(panel, boxes) {
  /** @param {Box} box */
  const isOfSecondModel = (box) => panel.graph.isPair && panel.graph.sideOf(panel.tree.nodesIn(box)[0]) === 1;
  /** @param {Box} box */
  const isBlock = (box) => box.kind === "block" && !isOfSecondModel(box);
  return capped(boxes.filter(isBlock), (block) => {
    const children = panel.tree.insideOf(block)?.boxes ?? [];
    if (!children.some(isBlock)) return html("div", { class: "leaf" }, [panel.boxLink(block)]);

    const entry = html("details", {}, [html("summary", {}, [panel.boxLink(block)])]);
    entry.addEventListener("toggle", () => entry.append(...outlineOf(panel, children)), { once: true });
    return entry;
  });
}

/** Operators come first, as they are what one may want. @param {Data["unreachable"]} nodes */
function unreachableList(nodes) {
  if (nodes.length === 0) return undefined;
  const operatorsFirst = [...nodes.filter(([, op]) => op), ...nodes.filter(([, op]) => !op)];
  const rows = capped(operatorsFirst, ([name, op]) => tableRow([wrappingName(name), op || "variable"]));
  const example = html("span", { class: "type" }, ["--head NAME_output"]);
  return html("details", { class: "unreachable" }, [
    html("summary", {}, [`No output needs ${counted(nodes.length, "node")} of the file`]),
    html("div", { class: "soft" }, ["They are not drawn. To draw or export one, name its output, as in ", example]),
    html("table", {}, rows),
  ]);
}

/** @param {Panel} panel @returns {HTMLElement} */
export function overviewSection(panel) {
  const { graph, tree } = panel;
  const { totals, heads, firstGraphSize, sides, unreachable } = graph.data;
  const outputs = heads.filter((tensor) => graph.producerOf(tensor) < firstGraphSize);
  return html("section", { class: "overview" }, [
    html("h2", {}, [graph.isPair ? `${sides[0].title} model` : "Model"]),
    softText(OVERVIEW_HINT),
    unreachableList(unreachable),
    ...titledTable("Inputs", tensorRows(panel, graph.modelInputs())),
    ...titledTable("Outputs", tensorRows(panel, outputs)),
    ...costTable(totals),
    ...titledList("Blocks", outlineOf(panel, tree.root.boxes)),
  ]);
}
