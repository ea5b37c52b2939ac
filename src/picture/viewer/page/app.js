// What is open and what is selected, and everything that changes them.
import { compose } from "./compose.js";
import { byId, html } from "./dom.js";
import { ancestorsOf, boxOf, data, levelAround, levelOf, matchOf } from "./model.js";
import { Painter } from "./paint.js";
import { Panel } from "./panel.js";
import { Search } from "./search.js";
import { Stage } from "./stage.js";

/** @import {Box, Rect} from "./model.js" */
/** @import {Colouring} from "./paint.js" */

export class App {
  root = 0;
  picture = compose(0);
  /** @type {{box?: Box, node?: number}} */
  selection = {};
  finding = -1;
  showsLabels = true;
  dark = matchMedia("(prefers-color-scheme: dark)");
  colouring = /** @type {HTMLSelectElement} */ (byId("colouring"));
  panel = new Panel(this);
  search = new Search(
    () => this.repaint(),
    (node) => this.selectNode(node),
  );
  stage = new Stage((box, toggles) => (box && toggles ? this.toggle(box) : this.select(box)));

  constructor() {
    this.dark.addEventListener("change", () => this.repaint());
    this.colouring.addEventListener("change", () => this.repaint());
    addEventListener("hashchange", () => this.followAddress());
    this.listFindings();
    this.panel.show();
    this.prepare();
    this.showStart();
    this.followAddress();
  }

  /** All of the picture if it can be read that way, and otherwise where its main path starts. */
  showStart() {
    this.stage.fit(true);
    const [, , width] = this.stage.view();
    const first = this.picture.figures.find((figure) => figure.kind === "box")?.rect;
    if (first && width < this.picture.bounds[2]) this.stage.move(first[0] + (first[2] - this.picture.bounds[2]) / 2, 0);
  }

  /** In a comparison, the counterparts too. */
  selectedBoxes() {
    const { box, node } = this.selection;
    const matched = node === undefined ? [] : (matchOf.get(node) ?? []).map((id) => boxOf(id, this.root));
    const paired = box?.pair === undefined ? [] : levelAround(box).boxes.filter(({ pair }) => pair === box.pair);
    return [box, ...matched, ...paired].filter((other) => other !== undefined);
  }

  /** The box itself, or the closed block that hides it. @param {Box | undefined} box */
  visible(box) {
    return (box ? [box, ...ancestorsOf(box)] : []).find((other) => this.picture.rects.has(other));
  }

  painter(withSelection = true) {
    const hits = withSelection ? this.search.hits.map((node) => this.visible(boxOf(node, this.root))) : [];
    const look = {
      palette: this.dark.matches ? data.dark : data.light,
      colouring: /** @type {Colouring} */ (this.colouring.value),
      selected: new Set(withSelection ? this.selectedBoxes() : []),
      hits: new Set(hits.filter((box) => box !== undefined)),
      showsLabels: this.showsLabels,
    };
    return new Painter(look, this.picture.figures);
  }

  /** Gives the stage the present picture; it paints when it next moves. */
  prepare() {
    const painter = this.painter();
    const { style } = document.documentElement;
    for (const [name, colour] of Object.entries(painter.colours)) style.setProperty(`--${name}`, colour);
    style.colorScheme = painter.colours.text > painter.colours.background ? "dark" : "light";
    const entries = painter.legend().map(([name, colour]) => {
      const swatch = html("i");
      swatch.style.background = colour;
      return html("div", {}, [swatch, name]);
    });
    byId("legend").replaceChildren(...entries);
    this.stage.show(this.picture.figures, this.picture.bounds, painter);
  }

  repaint() {
    this.prepare();
    this.stage.update();
  }

  /** @param {Box} [box] @param {number} [node] */
  select(box, node = box?.nodes?.length === 1 ? box.nodes[0] : undefined) {
    this.selection = { box, node };
    const finding = data.findings[this.finding];
    this.panel.show(box, node, finding?.nodes[0] === node ? finding : undefined);
    let fragment = box ? `block=${levelOf.get(box)}.${levelAround(box).boxes.indexOf(box)}` : "";
    if (node !== undefined) fragment = `node=${node}`;
    history.replaceState(null, "", `#${fragment}`);
    this.repaint();
  }

  followAddress() {
    const [, node] = /^#node=(\d+)$/.exec(location.hash) ?? [];
    const [, level, index] = /^#block=(\d+)\.(\d+)$/.exec(location.hash) ?? [];
    const box = data.levels[Number(level)]?.boxes[Number(index)];
    if (Number(node) < data.nodes.length) this.selectNode(Number(node));
    else if (box) this.selectBox(box);
  }

  /** Opens the blocks around a box, and brings it into view. @param {Box} box @param {number} [node] */
  selectBox(box, node, lazily = false) {
    const blocks = ancestorsOf(box);
    for (const { inside } of blocks) data.levels[inside ?? 0].open = true;
    this.root = levelOf.get(blocks.at(-1) ?? box) ?? 0;
    if (!this.picture.rects.has(box)) this.picture = compose(this.root);
    this.select(box, node);
    const rects = this.selectedBoxes().map((other) => this.picture.rects.get(other) ?? other.rect);
    const [left, top] = [0, 1].map((axis) => Math.min(...rects.map((rect) => rect[axis])));
    const [right, bottom] = [0, 1].map((axis) => Math.max(...rects.map((rect) => rect[axis] + rect[axis + 2])));
    const fits = right - left < this.stage.element.clientWidth;
    this.stage.reveal(fits ? [left, top, right - left, bottom - top] : rects[0], lazily);
  }

  /** @param {number} node */
  selectNode(node) {
    const isHidden = boxOf(node, this.root)?.kind === "block";
    const box = boxOf(node, isHidden ? (data.unfolded ?? this.root) : this.root);
    if (box) this.selectBox(box, node);
    else this.select(undefined, node);
  }

  /** Opens or closes a block, which keeps its place on the screen. @param {Box} box */
  toggle(box) {
    const before = this.picture.rects.get(box);
    const unfolded = data.unfolded !== null && box.nodes?.length && boxOf(box.nodes[0], data.unfolded);
    if (unfolded) return this.selectBox(unfolded);
    if (box.inside === undefined || !before) return this.select(box);
    data.levels[box.inside].open = !data.levels[box.inside].open;
    this.picture = compose(this.root);
    const after = /** @type {Rect} */ (this.picture.rects.get(box));
    this.stage.camera.x += after[0] + after[2] / 2 - before[0] - before[2] / 2;
    this.stage.camera.y += after[1] - before[1];
    this.select(box);
    this.stage.reveal([after[0] + after[2] / 2, after[1], 0, Math.min(after[3], 160)], true);
  }

  /** @param {boolean} open */
  setAll(open) {
    for (const level of data.levels) level.open = open;
    this.root = open ? (data.unfolded ?? 0) : 0;
    this.picture = compose(this.root);
    const { box, node } = this.selection;
    const kept = this.visible(node === undefined ? box : boxOf(node, this.root));
    if (kept) return this.selectBox(kept);
    this.select();
    this.showStart();
  }

  listFindings() {
    this.panel.listFindings(this.finding, (index) => this.showFinding(index));
  }

  /** @param {number} index It wraps around. */
  showFinding(index) {
    if (data.findings.length === 0) return;
    this.finding = (index + data.findings.length) % data.findings.length;
    this.listFindings();
    const [culprit] = data.findings[this.finding].nodes;
    if (culprit === undefined) this.select();
    else this.selectNode(culprit);
  }

  save() {
    const text = this.painter(false).document(this.picture.figures, this.picture.bounds);
    const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    html("a", { href, download: `${document.title}.svg` }).click();
    URL.revokeObjectURL(href);
  }
}
