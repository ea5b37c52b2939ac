// The search box and its list of hits.
import { nameOfBox } from "./boxes.js";
import { byId, html, refill } from "./dom.js";
import { SearchIndex } from "./query.js";

/** @import {Selection} from "./app.js" */
/** @import {BoxTree} from "./boxes.js" */

const MOST_HIT_ROWS = 100;

export class Search {
  input = /** @type {HTMLInputElement} */ (byId("query"));
  list = byId("hits");
  /** @type {SearchIndex | undefined} Made for the first search, so that the page opens sooner. */
  index;
  /** @type {Selection[]} */
  hits = [];
  current = -1;

  /** @param {BoxTree} tree @param {{changed: () => void, chosen: (hit: Selection) => void}} listeners */
  constructor(tree, listeners) {
    this.tree = tree;
    this.listeners = listeners;
    this.input.addEventListener("input", () => this.run());
    this.input.addEventListener("focus", () => this.showList(true));
    this.input.addEventListener("blur", () => this.showList(false));
    this.input.addEventListener("keydown", (event) => this.onKey(event));
  }

  start() {
    this.input.focus();
    this.input.select();
  }

  clear() {
    this.input.value = "";
    this.run();
  }

  run() {
    const query = this.input.value.trim();
    this.hits = [];
    this.current = -1;
    if (query) {
      this.index ??= new SearchIndex(this.tree);
      this.hits = this.index.find(query);
    }
    this.showList(true);
    this.listeners.changed();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, shiftKey } = event;
    if (!["Enter", "ArrowDown", "ArrowUp", "Escape"].includes(key)) return;
    event.preventDefault();
    if (key === "Escape") return byId("stage").focus();

    const goesBack = key === "ArrowUp" || (key === "Enter" && shiftKey);
    this.choose(goesBack ? Math.max(this.current, 0) - 1 : this.current + 1);
    this.showList(key !== "Enter");
  }

  /** @param {number} index It wraps around. */
  choose(index) {
    if (this.hits.length === 0) return;
    this.current = (index + this.hits.length) % this.hits.length;
    this.listeners.chosen(this.hits[this.current]);
  }

  /** @param {boolean} isWanted */
  showList(isWanted) {
    const { hits, current, list } = this;
    const count = current < 0 ? `${hits.length} found` : `${current + 1} of ${hits.length}`;
    byId("count").textContent = this.input.value.trim() ? count : "";
    list.hidden = !isWanted || hits.length === 0;
    this.input.setAttribute("aria-expanded", String(!list.hidden));

    const first = Math.max(0, current - MOST_HIT_ROWS / 2);
    const rows = hits.slice(first, first + MOST_HIT_ROWS).map((hit, offset) => this.hitRow(hit, first + offset));
    refill(list, rows);
    rows[current - first]?.scrollIntoView({ block: "nearest" });
  }

  /** Its name, and then what tells it from others. @param {Selection} hit */
  describe({ node, box }) {
    const { graph } = this.tree;
    /** @param {number} member */
    const sideOf = (member) => (graph.isPair ? [graph.data.sides[graph.sideOf(member)].title] : []);
    if (node === undefined) return box ? [nameOfBox(box), ...sideOf(this.tree.nodesIn(box)[0])] : [];

    const { name, op } = graph.nodes[node];
    const types = graph.outputsOf(node).map((tensor) => graph.tensors[tensor].type);
    return [name, ...sideOf(node), op, ...types.slice(0, 1)];
  }

  /** @param {Selection} hit @param {number} index */
  hitRow(hit, index) {
    const [name, ...facts] = this.describe(hit);
    const aside = html("span", { class: "soft" }, [facts.map((fact) => ` · ${fact}`).join("")]);
    const row = html("li", { role: "option", "aria-selected": String(index === this.current) }, [name, aside]);
    row.addEventListener("mousedown", (event) => {
      event.preventDefault();
      this.choose(index);
      byId("stage").focus();
    });
    return row;
  }
}
