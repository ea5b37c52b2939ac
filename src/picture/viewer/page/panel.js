// The lower part of the side panel: all that is known of what is selected.
import { nameOfBox } from "./boxes.js";
import { byId, html, refill } from "./dom.js";
import { findingCard } from "./findings.js";
import { distinct } from "./lists.js";
import { overviewSection } from "./overview.js";
import { copy } from "./toast.js";
import {
  button,
  capped,
  costTable,
  histogramChart,
  softText,
  tableRow,
  titledList,
  titledTable,
  wrappingName,
} from "./widgets.js";

/** @import {App, Selection} from "./app.js" */
/** @import {Box, GraphNode} from "./data.js" */

/** @param {GraphNode["attributes"][number]} attribute */
function attributeRow([name, value, isDefault]) {
  const row = tableRow([wrappingName(name), value], isDefault ? "faint" : undefined);
  if (isDefault) row.title = "The default: the file leaves it out";
  return row;
}

export class Panel {
  element = byId("details");

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.tree = app.tree;
    this.graph = app.tree.graph;
  }

  /** @param {Selection} selection */
  show(selection) {
    const cards = capped(this.findingsOf(selection), (finding) => findingCard(finding, this.graph.data.sides));
    // Scrolling makes the browser lay the page out, so the first picture does without it.
    if (this.element.hasChildNodes()) this.element.scrollTop = 0;
    refill(this.element, [selection.box && this.trail(selection.box), ...cards, this.body(selection)]);
  }

  /** @param {Selection} selection */
  findingsOf({ box, node, finding }) {
    if (node !== undefined) return distinct([finding, ...this.graph.findingsOf(this.graph.matchOf(node))]);
    const boxes = box ? this.tree.pairOf(this.tree.readerOfMissing(box) ?? box) : [];
    return distinct([finding, ...this.graph.findingsOf(boxes.flatMap((member) => this.tree.nodesIn(member)))]);
  }

  /** @param {Selection} selection */
  body({ box, node, finding }) {
    if (node !== undefined) return this.graph.isPair ? this.sideBySide(node) : this.nodeSection(node, box);
    if (box) return this.boxSection(box);
    return finding ? undefined : overviewSection(this);
  }

  /** The blocks around a box, from the outermost. @param {Box} box */
  trail(box) {
    const blocks = this.tree.ancestorsOf(box).reverse();
    const links = blocks.flatMap((block) => [" › ", this.boxLink(block)]);
    return links.length > 0 && html("p", {}, links.slice(1));
  }

  /** @param {Box} box */
  boxLink(box) {
    return button("link", [nameOfBox(box)], () => this.app.goTo({ box }));
  }

  /** @param {number} node */
  nodeLink(node, text = this.graph.nodes[node].name) {
    return button("link", [wrappingName(text)], () => this.app.goTo({ node }));
  }

  /** For a box that is not one node: a block, an output, or a stack of inputs. @param {Box} box */
  boxSection(box) {
    const inside = this.tree.insideOf(box);
    const nodes = this.tree.nodesIn(box);
    const contents = inside
      ? capped(inside.boxes, (child) => html("div", {}, [this.boxLink(child)]))
      : capped(nodes, (node) => html("div", {}, [this.nodeLink(node)]));
    const outputs = capped(this.app.tensorsOf({ box }), (tensor) => this.output(tensor));
    const makers = capped(box.tensors ?? [], (tensor) =>
      html("div", {}, [this.nodeLink(this.graph.producerOf(tensor))]),
    );
    const toggleWord = this.app.folding.openLevelOf(box) ? "Close" : "Open";
    const [title, ...otherLines] = box.lines;
    return html("section", {}, [
      html("h2", {}, [title]),
      ...otherLines.map(softText),
      inside && button("small", [toggleWord], () => this.app.toggle(box)),
      ...costTable(box),
      ...titledList("Outputs", outputs),
      ...titledList("Made by", makers),
      ...titledList("Contents", contents),
    ]);
  }

  /** @param {number} selected */
  sideBySide(selected) {
    const match = this.graph.matchOf(selected);
    const columns = this.graph.data.sides.map(({ title }, side) => {
      const nodes = match.filter((node) => this.graph.sideOf(node) === side);
      return html("div", {}, [
        html("h3", {}, [title]),
        ...capped(nodes, (node) => this.nodeSection(node)),
        nodes.length === 0 && softText("No counterpart"),
      ]);
    });
    return html("div", { class: "columns" }, columns);
  }

  /** @param {number} node @param {Box} [box] */
  nodeSection(node, box) {
    const { name, op, title, attributes, inputs, statistics = [], histogram } = this.graph.nodes[node];
    const outputs = capped(this.graph.outputsOf(node), (tensor) => this.output(tensor));
    const inputRows = capped(inputs, (input) => this.inputRow(node, input));
    const valueRows = statistics.map((cells) => tableRow(cells));
    const isOwnBox = box?.nodes?.includes(node);
    return html("section", {}, [
      html("h2", {}, [wrappingName(title ? `${title} (${op})` : op)]),
      html("p", {}, [name]),
      ...titledList("Outputs", outputs),
      ...titledTable("Inputs", inputRows),
      ...titledTable("Attributes", attributes.map(attributeRow)),
      ...titledTable("Values", valueRows),
      histogram && histogramChart(histogram),
      ...(box && isOwnBox ? costTable(box) : []),
    ]);
  }

  /** @param {number} reader @param {GraphNode["inputs"][number]} input */
  inputRow(reader, input) {
    const [role, tensor, danglingName] = input;
    if (danglingName === undefined) return tableRow([role, html("div", {}, this.inputLines(tensor))]);

    const fault = html("div", { class: "wrong" }, [`The file says '${danglingName}', which is no tensor.`]);
    const meant = this.graph.meantBy(reader, input);
    const guess =
      meant === undefined ? ["an output of ", this.nodeLink(this.graph.producerOf(tensor))] : this.inputLines(meant);
    return tableRow([role, html("div", {}, [fault, "Probably meant: ", ...guess])]);
  }

  /** @param {number} tensor */
  inputLines(tensor) {
    const { name, type, node } = this.graph.tensors[tensor];
    const statistics = this.graph.nodes[node].statistics?.map((pair) => pair.join(" ")).join(", ");
    return [this.nodeLink(node, name), softText(type), statistics && softText(statistics)];
  }

  /** @param {number} tensor */
  output(tensor) {
    const { name, type, isHidden } = this.graph.tensors[tensor];
    const { exportCommands } = this.app;
    const canExport = !exportCommands.obstacleFor(tensor);
    return html("div", { class: isHidden ? "faint" : undefined }, [
      html("p", {}, [
        html("b", {}, [wrappingName(name)]),
        " ",
        html("span", { class: "type" }, [type]),
        isHidden && ", hidden",
      ]),
      !isHidden && button("small", ["Copy name"], () => copy(name)),
      canExport && button("small", ["Copy export command"], () => copy(exportCommands.commandFor(tensor))),
      ...capped(this.trueReadersOf(tensor), (reader) => html("div", {}, ["→ ", this.nodeLink(reader)])),
    ]);
  }

  /** Without those that have only a dangling input there. @param {number} tensor */
  trueReadersOf(tensor) {
    /** @param {GraphNode["inputs"][number]} input */
    const namesIt = ([, read, danglingName]) => read === tensor && danglingName === undefined;
    return this.graph.readersOf(tensor).filter((reader) => this.graph.nodes[reader].inputs.some(namesIt));
  }
}
