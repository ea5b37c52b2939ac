// The window on the picture: panning, zooming, and painting no more than is near the screen.
import { byId, svg } from "./dom.js";
import { data } from "./model.js";

/** @import {Box, Rect} from "./model.js" */
/** @import {Figure} from "./compose.js" */
/** @import {Painter} from "./paint.js" */

const [LEAST_ZOOM, TEXT_ZOOM, LEGIBLE_ZOOM, READABLE_ZOOM, FIT_ZOOM, MOST_ZOOM] = [0.05, 0.3, 0.75, 1, 1.3, 4];
const MARGIN = 24;

/** @param {Rect} a @param {Rect} b */
function overlaps(a, b) {
  return a[0] <= b[0] + b[2] && b[0] <= a[0] + a[2] && a[1] <= b[1] + b[3] && b[1] <= a[1] + a[3];
}

/** @param {Rect} a @param {Rect} b */
function contains(a, b) {
  return a[0] <= b[0] && a[1] <= b[1] && a[0] + a[2] >= b[0] + b[2] && a[1] + a[3] >= b[1] + b[3];
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

export class Stage {
  element = byId("stage");
  layer = svg("g", { "font-family": data.metrics.family });
  /** The point of the picture at the top left corner, and the pixels to one of its units. */
  camera = { x: 0, y: 0, zoom: 1 };
  /** @type {Rect} */
  bounds = [0, 0, 1, 1];
  /** @type {{figures: Figure[], painter: Painter} | undefined} */
  shown;
  /** @type {{area: Rect, withText: boolean} | undefined} */
  painted;
  /** @type {WeakMap<Element, Box>} */
  boxAt = new WeakMap();

  /** @param {(box: Box | undefined, toggles: boolean) => void} onPick */
  constructor(onPick) {
    this.element.append(this.layer);
    this.element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.element.addEventListener("pointerdown", (event) => this.onPress(event, onPick));
    new ResizeObserver(() => this.update()).observe(this.element);
  }

  /** @param {Figure[]} figures @param {Rect} bounds @param {Painter} painter */
  show(figures, bounds, painter) {
    this.shown = { figures, painter };
    this.bounds = bounds;
    this.painted = undefined;
  }

  /** @returns {Rect} */
  view() {
    const { x, y, zoom } = this.camera;
    return [x, y, this.element.clientWidth / zoom, this.element.clientHeight / zoom];
  }

  update() {
    // Some of the picture always stays in view.
    const [left, top, across, down] = this.bounds;
    const [, , width, height] = this.view();
    const x = (this.camera.x = clamp(this.camera.x, left - width * 0.8, left + across - width * 0.2));
    const y = (this.camera.y = clamp(this.camera.y, top - height * 0.8, top + down - height * 0.2));
    this.layer.setAttribute("transform", `scale(${this.camera.zoom}) translate(${-x} ${-y})`);
    const withText = this.camera.zoom >= TEXT_ZOOM;
    if (!this.shown || (this.painted?.withText === withText && contains(this.painted.area, this.view()))) return;

    const area = /** @type {Rect} */ ([x - width / 2, y - height / 2, 2 * width, 2 * height]);
    const elements = document.createDocumentFragment();
    for (const figure of this.shown.figures) {
      const element = overlaps(figure.rect, area) && this.shown.painter.paint(figure, withText);
      if (element) elements.append(element);
      if (element && "box" in figure && figure.box) this.boxAt.set(element, figure.box);
    }
    this.layer.replaceChildren(elements);
    this.painted = { area, withText };
  }

  /** @param {number} dx @param {number} dy In the picture's units. */
  move(dx, dy) {
    this.camera.x += dx;
    this.camera.y += dy;
    this.update();
  }

  /** Keeps the pixel (x, y) where it is. @param {number} factor */
  zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const before = this.camera.zoom;
    const after = (this.camera.zoom = clamp(before * factor, LEAST_ZOOM, MOST_ZOOM));
    this.move(x / before - x / after, y / before - y / after);
  }

  /** Shows the whole picture or, where text must stay readable and it is too long, its start. */
  fit(readable = false) {
    const [, , width, height] = this.bounds;
    const { clientWidth, clientHeight } = this.element;
    const whole = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
    this.camera.zoom = readable && whole < LEGIBLE_ZOOM ? READABLE_ZOOM : clamp(whole, LEAST_ZOOM, FIT_ZOOM);
    this.centre(this.bounds);
  }

  /** What is taller than the window is shown from its top. @param {Rect} rect */
  centre([x, y, width, height]) {
    const [, , across, down] = this.view();
    this.camera.x = x + (width - across) / 2;
    this.camera.y = y + Math.min((height - down) / 2, -MARGIN / this.camera.zoom);
    this.update();
  }

  /** Centres it, readably; or, if `lazily`, only when it is out of view. @param {Rect} rect */
  reveal(rect, lazily = false) {
    if (lazily && contains(this.view(), rect)) return this.update();
    this.camera.zoom = Math.max(this.camera.zoom, lazily ? 0 : READABLE_ZOOM);
    this.centre(rect);
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const { left, top } = this.element.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey)
      this.zoom(1.01 ** -clamp(dy, -25, 25), event.clientX - left, event.clientY - top);
    else this.move(dx / this.camera.zoom, dy / this.camera.zoom);
  }

  /** @type {{box?: Box, time: number}} */
  lastPress = { time: 0 };

  /**
   * A press becomes a drag or a pick. Painting replaces the elements, so the browser's own clicks would get lost.
   * @param {PointerEvent} press @param {(box: Box | undefined, toggles: boolean) => void} onPick
   */
  onPress(press, onPick) {
    if (press.button !== 0 || !press.isPrimary) return;
    const target = /** @type {Element} */ (press.target);
    const box = this.boxAt.get(target.closest(".node, .cluster") ?? target);
    const isDouble = box === this.lastPress.box && press.timeStamp - this.lastPress.time < 400;
    const onToggle = target.closest(".toggle") !== null;
    this.lastPress = { box, time: isDouble || onToggle ? 0 : press.timeStamp };
    const ended = new AbortController();
    let last = press;
    /** @param {PointerEvent} event */
    const drag = (event) => {
      const [dx, dy] = [last.clientX - event.clientX, last.clientY - event.clientY];
      if (!event.isPrimary || (last === press && Math.hypot(dx, dy) < 4)) return;
      last = event;
      this.lastPress.time = 0;
      this.move(dx / this.camera.zoom, dy / this.camera.zoom);
    };
    const release = () => {
      ended.abort();
      if (last === press) onPick(box, isDouble || onToggle);
    };
    this.element.setPointerCapture(press.pointerId);
    this.element.addEventListener("pointermove", drag, { signal: ended.signal });
    this.element.addEventListener("pointerup", release, { signal: ended.signal });
    this.element.addEventListener("pointercancel", () => ended.abort(), { signal: ended.signal });
  }
}
