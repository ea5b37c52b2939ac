// The window on the picture: where it looks, and painting no more than is near the screen.
import { byId, svg } from "./dom.js";
import { bottomOf, clamp, contains, middleOf, overlaps, padded, rightOf, unionOf } from "./geometry.js";
import { Gestures } from "./gestures.js";

/** @import {Box} from "./data.js" */
/** @import {Display} from "./display.js" */
/** @import {Point, Rect} from "./geometry.js" */

// In pixels to one unit of the picture.
const LEAST_ZOOM = 0.05; // unless the picture needs less to fit
const TEXT_ZOOM = 0.3; // below it, text is left out
const LEGIBLE_ZOOM = 0.75;
const READABLE_ZOOM = 1;
const MOST_FIT_ZOOM = 1.3;
const MOST_ZOOM = 4;

const STAGE_MARGIN = 24; // in pixels
const KEPT_IN_VIEW = 0.2; // the share of the window that the picture cannot be moved out of

export class Stage {
  element = byId("stage");
  layer = svg("g");
  /** The point of the picture that is at the top left corner. */
  corner = { x: 0, y: 0 };
  zoom = 1;
  /** @type {{area: Rect, withText: boolean} | undefined} */
  painted;
  /** @type {WeakMap<Element, Box>} */
  boxAt = new WeakMap();

  /**
   * @param {Display} display
   * @param {{pick: (box: Box | undefined, toggles: boolean) => void, moved: () => void}} listeners
   */
  constructor(display, listeners) {
    this.display = display;
    this.listeners = listeners;
    this.layer.setAttribute("font-family", display.data.font);
    this.element.append(this.layer);
    new Gestures(this.element, {
      pan: (across, down) => this.moveBy(across / this.zoom, down / this.zoom),
      zoom: (factor, centre) => this.zoomBy(factor, centre),
      pick: (target, toggles) => listeners.pick(this.boxAt.get(target.closest(".node, .cluster") ?? target), toggles),
    });
    new ResizeObserver(() => this.update()).observe(this.element);
  }

  /** It is painted at the next move or update(). @param {Display} display */
  setDisplay(display) {
    this.display = display;
    this.painted = undefined;
  }

  /** The part of the picture that is on the screen. @returns {Rect} */
  view() {
    const { clientWidth, clientHeight } = this.element;
    return { ...this.corner, width: clientWidth / this.zoom, height: clientHeight / this.zoom };
  }

  update() {
    const view = this.view();
    const { bounds } = this.display.picture;
    const keptAcross = view.width * KEPT_IN_VIEW;
    const keptDown = view.height * KEPT_IN_VIEW;
    view.x = clamp(view.x, bounds.x + keptAcross - view.width, rightOf(bounds) - keptAcross);
    view.y = clamp(view.y, bounds.y + keptDown - view.height, bottomOf(bounds) - keptDown);
    this.corner = { x: view.x, y: view.y };
    this.listeners.moved();
    this.layer.setAttribute("transform", `scale(${this.zoom}) translate(${-view.x} ${-view.y})`);

    const withText = this.zoom >= TEXT_ZOOM;
    const isPainted = this.painted?.withText === withText && contains(this.painted.area, view);
    if (!isPainted) this.paint(padded(view, view.width / 2, view.height / 2), withText);
  }

  /** @param {Rect} area @param {boolean} withText */
  paint(area, withText) {
    const elements = document.createDocumentFragment();
    for (const figure of this.display.picture.figures) {
      const element = overlaps(figure.rect, area) && this.display.element(figure, withText);
      if (!element) continue;
      elements.append(element);
      if (figure.kind !== "line" && figure.box) this.boxAt.set(element, figure.box);
    }
    this.layer.replaceChildren(elements);
    this.painted = { area, withText };
  }

  /** @param {number} across @param {number} down In the picture's units. */
  moveBy(across, down) {
    this.corner = { x: this.corner.x + across, y: this.corner.y + down };
    this.update();
  }

  /** @param {number} factor @param {Point} centre The pixel that keeps its place. */
  zoomBy(factor, centre = { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 }) {
    const before = this.zoom;
    const least = Math.min(LEAST_ZOOM, this.zoomThatFits(this.display.picture.bounds));
    this.zoom = clamp(before * factor, least, MOST_ZOOM);
    const shift = 1 / before - 1 / this.zoom;
    this.moveBy(centre.x * shift, centre.y * shift);
  }

  /** @param {Rect} rect */
  zoomThatFits({ width, height }) {
    /** @param {number} pixels */
    const room = (pixels) => Math.max(1, pixels - 2 * STAGE_MARGIN);
    return Math.min(room(this.element.clientWidth) / width, room(this.element.clientHeight) / height);
  }

  fit() {
    const { bounds } = this.display.picture;
    this.zoom = Math.min(this.zoomThatFits(bounds), MOST_FIT_ZOOM);
    this.centre(bounds);
  }

  /** All of the picture if it can be read that way, and otherwise its top, where its main path starts. */
  showStart() {
    const { bounds, figures } = this.display.picture;
    if (this.zoomThatFits(bounds) >= LEGIBLE_ZOOM) return this.fit();

    this.zoom = READABLE_ZOOM;
    const starts = this.startsOfSides();
    if (starts.length > 1) return this.revealTopOf(unionOf(starts));

    const first = figures.find((figure) => figure.kind === "node");
    const isTooWide = first !== undefined && bounds.width > this.view().width;
    this.centre(isTooWide ? { ...bounds, x: first.rect.x, width: first.rect.width } : bounds);
  }

  /** With two models, the highest box that each has under its heading, and the one below it. @returns {Rect[]} */
  startsOfSides() {
    const { figures } = this.display.picture;
    const boxes = figures.filter(({ kind }) => kind === "node").map(({ rect }) => rect);
    boxes.sort((one, other) => one.y - other.y);
    const headings = figures.filter(({ kind }) => kind === "panel").map(({ rect }) => rect);
    return headings.flatMap((heading) =>
      boxes.filter((box) => middleOf(box) >= heading.x && middleOf(box) <= rightOf(heading)).slice(0, 2),
    );
  }

  /** Shows the top of two models, at least as wide as `rect`. @param {Rect} rect */
  revealTopOf(rect) {
    this.revealBothSides(rect);
    const top = this.display.picture.bounds.y - STAGE_MARGIN / this.zoom;
    this.moveBy(0, top - this.corner.y);
  }

  /** What is taller than the window is shown from its top. @param {Rect} rect */
  centre(rect) {
    const view = this.view();
    const roomAbove = Math.max((view.height - rect.height) / 2, STAGE_MARGIN / this.zoom);
    this.corner = { x: middleOf(rect) - view.width / 2, y: rect.y - roomAbove };
    this.update();
  }

  /** Centres it at a readable size. @param {Rect} rect */
  reveal(rect) {
    this.zoom = Math.max(this.zoom, READABLE_ZOOM);
    this.centre(rect);
  }

  /** Centres what lies on both sides of two models, and shows their whole width if that can be read. @param {Rect} rect */
  revealBothSides(rect) {
    const { x, width } = this.display.picture.bounds;
    const wholeWidth = { ...rect, x, width };
    const shown = this.zoomThatFits(wholeWidth) >= LEGIBLE_ZOOM ? wholeWidth : rect;
    this.zoom = Math.min(Math.max(this.zoom, READABLE_ZOOM), this.zoomThatFits(shown));
    this.centre(shown);
  }

  /** Moves only if it is out of view, and keeps the zoom. @param {Rect} rect */
  keepInView(rect) {
    if (contains(this.view(), rect)) this.update();
    else this.centre(rect);
  }
}
