// What the colours of the boxes mean: their families, or a cost.
import { distinct } from "./lists.js";

/** @import {Picture} from "./compose.js" */
/** @import {Box, Palette} from "./data.js" */
/** @typedef {"family" | "parameters" | "macs"} Colouring */

export class Shading {
  /** @param {Colouring} colouring @param {Picture} picture @param {Palette} palette */
  constructor(colouring, picture, palette) {
    this.colouring = colouring;
    this.palette = palette;
    this.boxes = picture.figures.flatMap((figure) => (figure.kind === "node" && figure.box ? [figure.box] : []));
    this.highestCost = this.boxes.reduce((highest, box) => Math.max(highest, this.costOf(box)), 0);
  }

  /** @param {Box} box */
  costOf(box) {
    return this.colouring === "family" ? 0 : (box[this.colouring] ?? 0);
  }

  /** The root keeps small costs apart. @param {number} cost @returns {number} An index into the palette's shades. */
  stepOf(cost) {
    const share = cost / (this.highestCost || 1);
    return Math.round(Math.sqrt(share) * (this.palette.shades.length - 1));
  }

  /** Which shade of its look a box gets. @param {Box} box */
  shadeOf(box) {
    return this.colouring === "family" ? 0 : 1 + this.stepOf(this.costOf(box));
  }

  /**
   * `family` and `shade` choose the look that has the colour.
   * @returns {{name: string, colour: string, family: string, shade: number}[]}
   */
  legend() {
    if (this.colouring === "family") {
      const shown = new Set(this.boxes.map((box) => box.family));
      const families = Object.entries(this.palette.families).map(([name, colour]) => ({
        name,
        colour,
        family: name,
        shade: 0,
      }));
      return families.filter(({ name }) => shown.has(name));
    }
    return distinct([this.highestCost, this.highestCost / 4, 0]).map((cost) => ({
      name: cost.toLocaleString("en-US", { notation: "compact" }),
      colour: this.palette.shades[this.stepOf(cost)],
      family: "layer",
      shade: 1 + this.stepOf(cost),
    }));
  }
}
