// The search box and its list of hits.
import { byId, html } from "./dom.js";
import { data } from "./model.js";

const MOST_ROWS = 100;

/**
 * What each node can be found by, one fact to a line. MXNet copies an operator's attributes to its weights, where they
 * would only be hits for nothing.
 * @type {string[] | undefined}
 */
let haystacks;

/**
 * The nodes that hold `query`, as text or as a regular expression. Those with that very name come first, and weights
 * last.
 * @param {string} query
 */
export function nodesMatching(query) {
  haystacks ??= data.nodes.map(({ name, op, title, outputs, attributes }) =>
    [
      name,
      op,
      title,
      ...outputs.map(([tensor]) => tensor),
      ...(op === "weight" ? [] : attributes).map(([key, value]) => `${key}=${value}`),
    ]
      .join("\n")
      .toLowerCase(),
  );
  const text = query.toLowerCase();
  /** @type {RegExp | undefined} */
  let pattern;
  try {
    pattern = new RegExp(query, "im");
  } catch {
    // Half-typed, or meant literally.
  }
  /** @type {number[][]} */
  const ranks = [[], [], []];
  haystacks.forEach((haystack, id) => {
    if (!haystack.includes(text) && !pattern?.test(haystack)) return;
    const { name, op, outputs } = data.nodes[id];
    const isExact = name.toLowerCase() === text || outputs.some(([tensor]) => tensor.toLowerCase() === text);
    ranks[isExact ? 0 : op === "weight" ? 2 : 1].push(id);
  });
  return ranks.flat();
}

export class Search {
  input = /** @type {HTMLInputElement} */ (byId("query"));
  list = byId("hits");
  /** @type {number[]} */
  hits = [];
  current = -1;

  /** @param {() => void} onChange @param {(node: number) => void} onChoose */
  constructor(onChange, onChoose) {
    this.onChange = onChange;
    this.onChoose = onChoose;
    this.input.addEventListener("input", () => this.run());
    this.input.addEventListener("focus", () => this.showList(true));
    this.input.addEventListener("blur", () => this.showList(false));
    this.input.addEventListener("keydown", (event) => {
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) this.choose(this.current < 0 && step < 0 ? -1 : this.current + step);
      if (step) this.showList(event.key !== "Enter");
      if (event.key === "Escape") byId("stage").focus();
      if (step || event.key === "Escape") event.preventDefault();
    });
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
    this.hits = query ? nodesMatching(query) : [];
    this.current = -1;
    this.showList(true);
    this.onChange();
  }

  /** @param {number} index It wraps around. */
  choose(index) {
    if (this.hits.length === 0) return;
    this.current = (index + this.hits.length) % this.hits.length;
    this.onChoose(this.hits[this.current]);
  }

  /** @param {boolean} wanted */
  showList(wanted) {
    const { hits, current, list } = this;
    const count = current < 0 ? `${hits.length} found` : `${current + 1} of ${hits.length}`;
    byId("count").textContent = this.input.value.trim() ? count : "";
    list.hidden = !wanted || hits.length === 0;
    this.input.setAttribute("aria-expanded", String(!list.hidden));
    const first = Math.max(0, current - MOST_ROWS / 2);
    list.replaceChildren(...hits.slice(first, first + MOST_ROWS).map((id, offset) => this.hitRow(id, first + offset)));
    list.children[current - first]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} id @param {number} index */
  hitRow(id, index) {
    const { name, op, outputs } = data.nodes[id];
    const item = html("li", { role: "option", "aria-selected": String(index === this.current) }, [
      name,
      html("span", { class: "soft" }, [` · ${op} · ${outputs[0]?.[1] ?? ""}`]),
    ]);
    item.addEventListener("mousedown", (event) => {
      event.preventDefault();
      this.choose(index);
      byId("stage").focus();
    });
    return item;
  }
}
