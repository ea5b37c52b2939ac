// The side panel: the findings, and all that is known of what is selected.
import { button, byId, copy, html, row } from "./dom.js";
import { ancestorsOf, countText, data, exportCommand, matchOf, readers } from "./model.js";

/** @import {Box, Finding} from "./model.js" */
/** @typedef {{selectNode: (node: number) => void, selectBox: (box: Box) => void, toggle: (box: Box) => void}} Actions */

const MOST_LINKS = 200;
const isPair = data.levels[0].panels.length > 0;

/** @param {string} heading @param {HTMLElement[]} rows */
function table(heading, rows) {
  return rows.length === 0 ? [] : [html("h3", {}, [heading]), html("table", {}, rows)];
}

/** @param {string} text */
function aside(text) {
  return html("div", { class: "soft" }, [text]);
}

/**
 * @template T
 * @param {T[]} items @param {(item: T, index: number) => HTMLElement} show
 */
function capped(items, show) {
  const rest = items.length - MOST_LINKS;
  return [...items.slice(0, MOST_LINKS).map(show), ...(rest > 0 ? [aside(`and ${rest} more`)] : [])];
}

/** @param {Box} box */
function nameOf(box) {
  return box.lines
    .filter(([role]) => role < 2)
    .map(([, text]) => text)
    .join(" · ");
}

/** @param {Box} box */
function costTable(box) {
  const costs = Object.entries({ parameters: box.parameters, "multiply-adds": box.macs });
  return table(
    "Cost",
    costs.flatMap(([name, cost]) => (cost === undefined || cost === 0 ? [] : [row([name, countText(cost)])])),
  );
}

/** @param {Finding} finding */
function findingDetails({ severity, message, help, contrasts }) {
  const heads = ["", ...data.levels[0].panels.map(({ title }) => title)].map((text) => html("th", {}, [text]));
  return html("div", { class: `finding ${severity}` }, [
    html("p", {}, [message]),
    contrasts.length > 0 && html("table", {}, [html("tr", {}, heads), ...contrasts.map((cells) => row(cells))]),
    help && aside(help),
  ]);
}

export class Panel {
  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
  }

  /** @param {number} current @param {(index: number) => void} onChoose */
  listFindings(current, onChoose) {
    const items = capped(data.findings, ({ severity, number, message }, index) => {
      const heading = html("b", {}, [number > 0 ? `${number}. ${severity} ` : `${severity} `]);
      const item = button(`finding ${severity}`, [heading, message], () => onChoose(index));
      item.setAttribute("aria-current", String(index === current));
      return item;
    });
    byId("findings").replaceChildren(...(data.verdict ? [html("h2", {}, [data.verdict])] : []), ...items);
    items[current]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Box} [box] @param {number} [node] @param {Finding} [finding] */
  show(box, node, finding) {
    const nodes = node === undefined ? [] : (matchOf.get(node) ?? [node]);
    const findings = data.findings.filter((other) => other === finding || nodes.includes(other.nodes[0]));
    const parts = [...(box ? this.trail(box) : []), ...capped(findings, findingDetails)];
    if (node !== undefined && isPair) parts.push(this.sideBySide(nodes));
    else if (node !== undefined) parts.push(this.node(node, box?.nodes?.includes(node) ? box : undefined));
    else if (box) parts.push(this.block(box));
    else if (!finding)
      parts.push(aside("Click a box to inspect it, or its + to open it. Press / to search, and ? for all the keys."));
    byId("details").replaceChildren(...parts);
    byId("details").scrollTop = 0;
  }

  /** @param {Box} box */
  trail(box) {
    const links = ancestorsOf(box)
      .reverse()
      .flatMap((block) => [" › ", this.boxLink(block)]);
    return links.length === 0 ? [] : [html("p", {}, links.slice(1))];
  }

  /** @param {Box} box */
  boxLink(box) {
    return button("link", [nameOf(box)], () => this.actions.selectBox(box));
  }

  /** @param {number} node */
  nodeLink(node, text = data.nodes[node].name) {
    return button("link", [text], () => this.actions.selectNode(node));
  }

  /** @param {Box} box */
  block(box) {
    const inside = box.inside === undefined ? undefined : data.levels[box.inside];
    const contents = inside
      ? capped(inside.boxes, (child) => html("div", {}, [this.boxLink(child)]))
      : capped(box.nodes ?? [], (node) => html("div", {}, [this.nodeLink(node)]));
    return html("section", {}, [
      html("h2", {}, [box.lines[0][1]]),
      ...box.lines.slice(1).map(([, text]) => aside(text)),
      inside && button("small", [inside.open ? "Close" : "Open"], () => this.actions.toggle(box)),
      ...costTable(box),
      contents.length > 0 && html("h3", {}, ["Contents"]),
      ...contents,
    ]);
  }

  /** @param {number[]} nodes */
  sideBySide(nodes) {
    const columns = data.levels[0].panels.map(({ title }, side) => {
      const own = nodes.filter((node) => Number(node >= data.firstGraphSize) === side);
      return html("div", {}, [
        html("h3", {}, [title]),
        ...capped(own, (node) => this.node(node)),
        own.length === 0 && aside("No counterpart"),
      ]);
    });
    return html("div", { class: "columns" }, columns);
  }

  /** @param {number} id @param {Box} [box] */
  node(id, box) {
    const { name, op, title, attributes, inputs, outputs, statistics } = data.nodes[id];
    const settings = attributes.map(([key, value, isDefault]) => {
      const line = row([key, value], isDefault ? "faint" : undefined);
      if (isDefault) line.title = "The default: the file leaves it out";
      return line;
    });
    return html("section", {}, [
      html("h2", {}, [title ? `${title} (${op})` : op]),
      html("p", {}, [name]),
      html("h3", {}, ["Outputs"]),
      ...capped(outputs, (_, index) => this.output(id, index)),
      ...table(
        "Inputs",
        capped(inputs, ([role, source, index]) => row([role, this.input(source, index)])),
      ),
      ...table("Attributes", settings),
      ...table(
        "Values",
        (statistics ?? []).map((cells) => row(cells)),
      ),
      ...(box ? costTable(box) : []),
    ]);
  }

  /** @param {number} source @param {number} index */
  input(source, index) {
    const { outputs, statistics } = data.nodes[source];
    const [name, type] = outputs[index];
    const values = statistics?.map((pair) => pair.join(" ")).join(", ");
    return html("div", {}, [this.nodeLink(source, name), aside(type), values && aside(values)]);
  }

  /** @param {number} id @param {number} index */
  output(id, index) {
    const [name, type, isHidden] = data.nodes[id].outputs[index];
    const users = [...new Set(readers[id].filter(({ output }) => output === index).map(({ node }) => node))];
    const command = exportCommand(id, index);
    return html("div", { class: isHidden ? "faint" : undefined }, [
      html("p", {}, [html("b", {}, [name]), ` ${type}`, isHidden ? ", hidden" : ""]),
      !isHidden && button("small", ["Copy name"], () => copy(name)),
      command && button("small", ["Copy export command"], () => copy(command)),
      ...capped(users, (node) => html("div", {}, ["→ ", this.nodeLink(node)])),
    ]);
  }
}
