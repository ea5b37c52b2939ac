// Figures as SVG. Colours are attributes, not classes, so that a saved view looks the same anywhere.
import { svg } from "./dom.js";
import { data } from "./model.js";

/** @import {Box, Caption, Mark, Palette, Rect} from "./model.js" */
/** @import {BoxFigure, EdgeFigure, Figure, FrameFigure, TextFigure} from "./compose.js" */
/** @typedef {"family" | "parameters" | "macs"} Colouring */

const { metrics } = data;
const [TITLE, NAME, , NOTE, MESSAGE] = [0, 1, 2, 3, 4]; // the roles of lines
const ARROW = 6;

/** @param {string} colour */
function channelsOf(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** @param {string} colour @param {string} base @param {number} share */
function blend(colour, base, share) {
  const other = channelsOf(base);
  const mixed = channelsOf(colour).map((value, i) => Math.round(value * share + other[i] * (1 - share)));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/** WCAG's contrast ratio, as its logarithm. @param {string[]} colours */
function contrastOf(...colours) {
  const [one, other] = colours.map((colour) => {
    const [red, green, blue] = channelsOf(colour).map((value) => (value / 255) ** 2.2);
    return Math.log(0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
  });
  return Math.abs(one - other);
}

/** @param {Rect} rect @param {number} rx @param {import("./dom.js").Attributes} paint */
function rectangle([x, y, width, height], rx, paint) {
  return svg("rect", { x, y, width, height, rx, ...paint });
}

export class Painter {
  /**
   * @param {{palette: Palette, colouring: Colouring, selected: Set<Box>, hits: Set<Box>, showsLabels: boolean}} look
   * @param {Figure[]} figures
   */
  constructor(look, figures) {
    this.look = look;
    this.colours = look.palette.colours;
    this.boxes = figures.flatMap((figure) => (figure.kind === "box" ? [figure.box] : []));
    this.mostCost = this.boxes.reduce((most, box) => Math.max(most, this.costOf(box)), 0);
  }

  /** @param {Box} box */
  costOf(box) {
    return this.look.colouring === "family" ? 0 : (box[this.look.colouring] ?? 0);
  }

  /** @param {number} cost */
  heat(cost) {
    return blend(this.look.palette.families.loss, this.colours.box, Math.sqrt(cost / (this.mostCost || 1)));
  }

  /** @returns {[name: string, colour: string][]} */
  legend() {
    if (this.look.colouring !== "family") {
      const costs = [...new Set([this.mostCost, this.mostCost / 4, 0])];
      return costs.map((cost) => [cost.toLocaleString("en-US", { notation: "compact" }), this.heat(cost)]);
    }
    const shown = new Set(this.boxes.filter((box) => box.mark !== "muted").map((box) => box.family));
    return Object.entries(this.look.palette.families).filter(([family]) => shown.has(family));
  }

  /** @param {Figure} figure @param {boolean} withText */
  paint(figure, withText) {
    if (figure.kind === "box") return this.box(figure, withText);
    if (figure.kind === "frame") return this.frame(figure);
    if (figure.kind === "edge") return this.edge(figure);
    return withText && (figure.kind === "stub" || this.look.showsLabels) ? this.label(figure) : undefined;
  }

  /** @param {string} fill */
  inkOn(fill) {
    const { text, background } = this.colours;
    return contrastOf(text, fill) >= contrastOf(background, fill) ? text : background;
  }

  /** @param {Mark | undefined} mark @param {string} plain @param {Box} [box] */
  outline(mark, plain, box) {
    if (box && this.look.selected.has(box)) return { stroke: this.colours.focus, "stroke-width": 3 };
    if (box && this.look.hits.has(box))
      return { stroke: this.colours.focus, "stroke-width": 2, "stroke-dasharray": "5 2" };
    if (mark === "muted") return { stroke: this.colours.frame, "stroke-width": metrics.line };
    return { stroke: mark ? this.colours[mark] : plain, "stroke-width": metrics.line * (mark ? 2 : 1) };
  }

  /**
   * @param {Caption["lines"]} lines @param {number} x @param {number} top @param {string} anchor
   * @param {(role: number) => string} colourOf @param {number} gap Below the first line.
   */
  text(lines, x, top, anchor, colourOf, gap = 0) {
    let y = top;
    return lines.map(([role, text], index) => {
      const { size, bold, ascent, height } = metrics.fonts[role];
      const font = { "font-size": size, "font-weight": bold ? "bold" : undefined, "text-anchor": anchor };
      const element = svg("text", { x, y: y + ascent, fill: colourOf(role), ...font }, [text]);
      y += height + (index === 0 ? gap : 0);
      return element;
    });
  }

  /** @param {number} cx @param {number} cy @param {string} text @param {string} fill @param {string} kind */
  badge(cx, cy, text, fill, kind) {
    const width = Math.max(15, 8 + 6 * text.length);
    const font = { "font-size": 10, "font-weight": "bold", "text-anchor": "middle" };
    return svg("g", { class: kind }, [
      rectangle([cx - width / 2, cy - 7.5, width, 15], 7.5, { fill, stroke: this.colours.outline }),
      svg("text", { x: cx, y: cy + 3.5, fill: this.inkOn(fill), ...font }, [text]),
    ]);
  }

  /** @param {Box} box */
  headerOf(box) {
    if (box.kind === "input" || box.kind === "output" || box.kind === "weight") return this.colours[box.kind];
    if (box.kind === "absent") return this.colours.background;
    if (this.look.colouring !== "family") return this.heat(this.costOf(box));
    return box.mark === "muted" ? this.colours.muted : this.look.palette.families[box.family];
  }

  /** @param {BoxFigure} figure @param {boolean} withText */
  box({ rect: [x, y, width, fullHeight], box }, withText) {
    const { header, padding, stack } = metrics;
    const height = fullHeight - (box.count ? stack : 0);
    const colour = this.headerOf(box);
    const isSplit = (box.kind === "op" || box.kind === "block") && box.lines.length > 1;
    const fill = isSplit ? this.colours.box : colour;
    const radius = box.kind === "input" || box.kind === "output" ? Math.min(height / 2, 16) : metrics.radius;
    const outline = {
      "stroke-dasharray": box.kind === "absent" ? "4 3" : undefined,
      ...this.outline(box.mark, this.colours.outline, box),
    };
    /** @param {number} role */
    const colourOf = (role) => {
      if (role === TITLE || !isSplit) return this.inkOn(colour);
      if (role === MESSAGE && box.mark) return this.colours[box.mark];
      return role === NAME || role === NOTE ? this.colours.soft : this.colours.text;
    };
    const cards = (box.count ? [stack, stack / 2] : []).map((depth) =>
      rectangle([x + depth, y + depth, width - 2 * depth, height], radius, { fill, stroke: this.colours.outline }),
    );
    const isFault = box.mark === "error" || box.mark === "warning";
    const badge = box.badge ?? (isFault ? (box.mark === "error" ? "!" : "?") : "");
    const opens = box.inside !== undefined || (data.unfolded !== null && (box.nodes?.length ?? 0) > 1);
    return svg("g", { class: "node" }, [
      ...cards,
      rectangle([x, y, width, height], radius, { fill }),
      isSplit && rectangle([x, y, width, header], radius, { fill: colour }),
      isSplit && rectangle([x, y + header / 2, width, header / 2], 0, { fill: colour }),
      rectangle([x, y, width, height], radius, { fill: "none", ...outline }),
      ...(withText
        ? this.text(box.lines, x + width / 2, y + padding, "middle", colourOf, isSplit ? 2 * padding : 0)
        : []),
      withText && opens && this.badge(x, y, "+", this.colours.box, "toggle"),
      badge && this.badge(x + width - 2, y + 2, badge, this.colours[box.mark ?? "soft"], "badge"),
    ]);
  }

  /** @param {FrameFigure} figure */
  frame({ rect, caption, depth, box, mark }) {
    const fill = depth % 2 === 1 || !box ? this.colours.group : this.colours.background;
    return svg("g", { class: "cluster" }, [
      rectangle(rect, metrics.radius * 1.6, { fill, ...this.outline(mark, this.colours.frame, box) }),
      ...this.text(caption.lines, caption.rect[0], caption.rect[1], "start", () => this.colours.soft),
      box && this.badge(rect[0], rect[1], "−", this.colours.box, "toggle"),
    ]);
  }

  /** @param {EdgeFigure} figure */
  edge({ points, arrow, edge, ends }) {
    const isSelected = ends.some((box) => box && this.look.selected.has(box));
    const outline = this.outline(isSelected ? "focus" : edge.mark, this.colours.edge);
    const [tipX, tipY] = points[points.length - 1];
    const end = arrow ? tipY - ARROW : Infinity;
    let [x, y] = points[0];
    let d = `M${x},${y}`;
    for (const [nextX, below] of points.slice(1)) {
      const nextY = Math.min(below, end);
      const middle = (y + nextY) / 2;
      d += nextX === x ? `V${nextY}` : `C${x},${middle} ${nextX},${middle} ${nextX},${nextY}`;
      [x, y] = [nextX, nextY];
    }
    return svg("g", { class: "edge" }, [
      svg("path", { d, fill: "none", "stroke-dasharray": edge.dashed ? "4 3" : undefined, ...outline }),
      arrow && svg("path", { d: `M${tipX},${tipY}l-3,-${ARROW}h6z`, fill: outline.stroke }),
    ]);
  }

  /** @param {TextFigure} figure */
  label({ kind, rect, lines, dim }) {
    const { background, outline, soft, faint, text } = this.colours;
    if (kind === "label")
      return svg(
        "g",
        { class: kind },
        this.text(lines, rect[0], rect[1], "start", () => (dim ? faint : text)),
      );
    return svg("g", { class: kind }, [
      rectangle(rect, 8, { fill: background, stroke: outline, "stroke-dasharray": "4 3" }),
      ...this.text(lines, rect[0] + rect[2] / 2, rect[1] + 2, "middle", () => soft),
    ]);
  }

  /** All of a picture, as a file. @param {Figure[]} figures @param {Rect} bounds */
  document(figures, [x, y, width, height]) {
    const page = /** @type {Rect} */ ([x - 16, y - 16, width + 32, height + 32]);
    const root = svg(
      "svg",
      { viewBox: page.join(" "), width: page[2], height: page[3], "font-family": metrics.family },
      [rectangle(page, 0, { fill: this.colours.background }), ...figures.map((figure) => this.paint(figure, true))],
    );
    for (const toggle of root.querySelectorAll(".toggle")) toggle.remove();
    return new XMLSerializer().serializeToString(root);
  }
}
