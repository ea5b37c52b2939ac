// Turns a picture into elements: the figures as mxviz painted them, and on top, what only a page has.
import { svg } from "./dom.js";
import { linesAt } from "./emphasis.js";
import { padded } from "./geometry.js";
import { Replayer } from "./replay.js";
import { Shading } from "./shading.js";

/** @import {Figure, Picture, Placed} from "./compose.js" */
/** @import {Box, Data} from "./data.js" */
/** @import {Line} from "./routing.js" */
/** @import {Colouring} from "./shading.js" */

/**
 * @typedef {object} Settings
 * @property {"light" | "dark"} theme
 * @property {Colouring} colouring
 * @property {boolean} showsLabels
 * @property {Set<Box>} selected
 * @property {Set<Box>} hits
 * @property {Set<Box | Line>} [lineage] If given, all other boxes and lines fade.
 */

const RING_MARGIN = 2.5;

export class Display {
  /** @param {Data} data @param {Picture} picture @param {Settings} settings */
  constructor(data, picture, settings) {
    this.data = data;
    this.picture = picture;
    this.settings = settings;
    this.palette = this.data.palettes[settings.theme];
    this.replayer = new Replayer(this.data, settings.theme);
    this.shading = new Shading(settings.colouring, picture, this.palette);
    this.selectedLines = new Set(linesAt(picture, settings.selected, settings.selected));
  }

  /** As a file has it. @param {Figure} figure @param {boolean} withText */
  plainElement(figure, withText) {
    if (figure.kind === "line") return this.replayer.line(figure);
    if (figure.kind === "label" && !(withText && this.settings.showsLabels)) return undefined;
    const shade = figure.box && this.shading.shadeOf(figure.box);
    const keepsText = withText || figure.kind === "cluster";
    return this.replayer.item(figure.kind, figure.item, figure.rect, { shade, withText: keepsText });
  }

  /** As the screen has it. @param {Figure} figure @param {boolean} withText */
  element(figure, withText) {
    const element = this.plainElement(figure, withText);
    if (!element) return undefined;
    if (this.fades(figure)) element.classList.add("faded");
    if (figure.kind === "line") {
      if (this.selectedLines.has(figure)) element.classList.add("selected");
    } else if (figure.box) {
      this.addRing(element, figure, figure.box);
      if (withText) this.addToggle(element, figure, figure.box);
    }
    return element;
  }

  /** @param {Figure} figure */
  fades(figure) {
    const { lineage } = this.settings;
    if (!lineage || figure.kind === "cluster") return false;
    const subject = figure.kind === "line" ? figure : (figure.box ?? figure.line);
    return subject !== undefined && !lineage.has(subject);
  }

  /** @param {Element} element @param {Placed} figure @param {Box} box */
  addRing(element, figure, box) {
    const isSelected = this.settings.selected.has(box);
    if (!isSelected && !this.settings.hits.has(box)) return;
    element.classList.add(isSelected ? "selected" : "hit");
    element.prepend(svg("rect", { class: "ring", ...padded({ ...figure.rect, x: 0, y: 0 }, RING_MARGIN) }));
  }

  /** @param {Element} element @param {Placed} figure @param {Box} box */
  addToggle(element, figure, box) {
    if (box.inside === undefined) return;
    const { open, close } = this.data.toggles;
    const look = figure.kind === "cluster" ? close : open;
    element.append(this.replayer.at("toggle", { look, lines: [] }, { x: 0, y: 0 }));
  }
}
