// The small parts that the side panel is made of.
import { html, svg } from "./dom.js";

/** @import {Child} from "./dom.js" */

const LONGEST_LIST = 200;

/** @param {string} kind Its class. @param {Child[]} children @param {() => void} action */
export function button(kind, children, action) {
  const element = html("button", { class: kind }, children);
  element.addEventListener("click", action);
  return element;
}

/** @param {Child[]} cells @param {string} [kind] Its class. */
export function tableRow(cells, kind) {
  const elements = cells.map((cell) => html("td", {}, [cell]));
  return html("tr", { class: kind }, elements);
}

/** Nothing, if there are no rows. @param {string} heading @param {HTMLElement[]} rows */
export function titledTable(heading, rows) {
  return rows.length === 0 ? [] : [html("h3", {}, [heading]), html("table", {}, rows)];
}

/** Nothing, if there are no items. @param {string} heading @param {HTMLElement[]} items */
export function titledList(heading, items) {
  return items.length === 0 ? [] : [html("h3", {}, [heading]), ...items];
}

/** A name that may wrap between its words, as in "num_args" and "FullyConnected". @param {string} name */
export function wrappingName(name) {
  const parts = name.split(/(?<=_)|(?<=[a-z])(?=[A-Z][a-z])/).flatMap((word) => [word, html("wbr")]);
  return html("span", {}, parts);
}

/** @param {string} text */
export function softText(text) {
  return html("div", { class: "soft" }, [text]);
}

/**
 * An element for each item, up to a limit.
 * @template T
 * @param {T[]} items @param {(item: T) => HTMLElement} show
 */
export function capped(items, show) {
  const shown = items.slice(0, LONGEST_LIST).map(show);
  const rest = items.length - shown.length;
  return rest > 0 ? [...shown, softText(`and ${rest} more`)] : shown;
}

/** "1,234". toLocaleString() takes long at its first call. @param {number} count */
function withCommas(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 fault", "3 faults" @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {{parameters?: number | null, macs?: number | null}} costs A cost is null when unknown. */
export function costTable({ parameters = 0, macs = 0 }) {
  const rows = Object.entries({ parameters, "multiply-adds": macs })
    .filter(([, cost]) => cost !== 0)
    .map(([name, cost]) => tableRow([name, cost === null ? "unknown" : withCommas(cost)]));
  return titledTable("Cost", rows);
}

/** @param {number[]} counts */
export function histogramChart(counts) {
  const highest = Math.max(...counts, 1);
  const bars = counts.map((count, x) => svg("rect", { x, y: highest - count, width: 0.9, height: count }));
  const total = counts.reduce((sum, count) => sum + count, 0);
  const viewBox = `0 0 ${counts.length} ${highest}`;
  return html("figure", {}, [
    svg("svg", { class: "histogram", viewBox, preserveAspectRatio: "none", role: "img" }, bars),
    html("figcaption", { class: "soft" }, [`${withCommas(total)} of the values, from min to max`]),
  ]);
}
