// A small map beside a picture that does not fit the window. It shows where the window is, and a press moves it.
import { byId } from "./dom.js";
import { contains, overlaps } from "./geometry.js";

/** @import {Picture} from "./compose.js" */
/** @import {Palette} from "./data.js" */
/** @import {Display} from "./display.js" */
/** @import {Rect} from "./geometry.js" */
/** @import {Stage} from "./stage.js" */

export class Minimap {
  element = byId("minimap");
  canvas = /** @type {HTMLCanvasElement} */ (byId("minimap-boxes"));
  frame = byId("minimap-window");
  /** Pixels to one unit of the picture. A long picture is squeezed more along than across. */
  scale = { x: 1, y: 1 };
  /** @type {{picture: Picture, palette: Palette, height: number} | undefined} */
  drawn;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.canvas.addEventListener("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.moveTo(event);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      if (this.canvas.hasPointerCapture(event.pointerId)) this.moveTo(event);
    });
  }

  /** @param {PointerEvent} event */
  moveTo({ offsetX, offsetY }) {
    const { bounds } = this.stage.display.picture;
    const point = { x: bounds.x + offsetX / this.scale.x, y: bounds.y + offsetY / this.scale.y };
    this.stage.centre({ ...point, width: 0, height: 0 });
  }

  /** At least a pixel each way. @param {Rect} rect @returns {Rect} */
  onMap(rect) {
    const { bounds } = this.stage.display.picture;
    return {
      x: (rect.x - bounds.x) * this.scale.x,
      y: (rect.y - bounds.y) * this.scale.y,
      width: Math.max(1, rect.width * this.scale.x),
      height: Math.max(1, rect.height * this.scale.y),
    };
  }

  update() {
    const { display } = this.stage;
    const { bounds } = display.picture;
    const { clientWidth, clientHeight } = this.element;
    const view = this.stage.view();
    const isNeeded = clientWidth > 0 && overlaps(view, bounds) && !contains(view, bounds);
    this.element.classList.toggle("needed", isNeeded);
    if (!isNeeded) return;

    if (!this.isDrawn(display, clientHeight)) this.draw(display, clientWidth, clientHeight);
    const { x, y, width, height } = this.onMap(view);
    Object.assign(this.frame.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  }

  /** @param {Display} display @param {number} height */
  isDrawn({ picture, palette }, height) {
    return this.drawn?.picture === picture && this.drawn.palette === palette && this.drawn.height === height;
  }

  /** @param {Display} display @param {number} width @param {number} height */
  draw(display, width, height) {
    const { bounds, figures } = display.picture;
    const { colours, families } = display.palette;
    const across = width / bounds.width;
    this.scale = { x: across, y: Math.min(across, height / bounds.height) };
    this.drawn = { picture: display.picture, palette: display.palette, height };
    this.canvas.width = width;
    this.canvas.height = height;

    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    for (const figure of figures) {
      if (figure.kind !== "node") continue;
      const rect = this.onMap(figure.rect);
      context.fillStyle = families[figure.box?.family ?? ""] ?? colours.frame;
      context.fillRect(rect.x, rect.y, rect.width, rect.height);
    }
  }
}
