// What the wheel, the mouse and fingers mean on the picture. Painting replaces its elements, so the browser's own
// clicks would get lost.
import { clamp } from "./geometry.js";

/** @import {Point} from "./geometry.js" */

/**
 * Distances and points are in pixels, from the corner of the element.
 * @typedef {object} GestureHandlers
 * @property {(across: number, down: number) => void} pan
 * @property {(factor: number, centre: Point) => void} zoom
 * @property {(target: Element, toggles: boolean) => void} pick
 */

const DRAG_PIXELS = 4;
const DOUBLE_CLICK_MILLISECONDS = 400;
const WHEEL_LINE_PIXELS = 20;
const LONGEST_ZOOM_TURN = 25; // in pixels: one notch of a wheel is far more than one step of a touchpad

/** @param {Point} one @param {Point} other */
function distanceBetween(one, other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

export class Gestures {
  /** @type {Map<number, Point>} Where each pointer that is down was last seen. */
  pointers = new Map();
  /** @type {Element | undefined} What was pressed, as long as the press may still become a click. */
  pressed;
  /** @type {{at: Point, time: number, toggled: boolean} | undefined} */
  lastClick;

  /** @param {HTMLElement} element @param {GestureHandlers} handlers */
  constructor(element, handlers) {
    this.element = element;
    this.handlers = handlers;
    element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    element.addEventListener("pointerdown", (event) => this.onPress(event));
    element.addEventListener("pointermove", (event) => this.onMove(event));
    element.addEventListener("pointerup", (event) => this.onRelease(event));
    element.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
  }

  /** @param {MouseEvent} event @returns {Point} */
  pointOf(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
    if (event.ctrlKey || event.metaKey) {
      const turn = clamp(event.deltaY * unit, -LONGEST_ZOOM_TURN, LONGEST_ZOOM_TURN);
      this.handlers.zoom(1.01 ** -turn, this.pointOf(event));
    } else {
      this.handlers.pan(event.deltaX * unit, event.deltaY * unit);
    }
  }

  /** @param {PointerEvent} event */
  onPress(event) {
    if (event.button !== 0) return;
    this.pointers.set(event.pointerId, this.pointOf(event));
    this.pressed = this.pointers.size === 1 ? /** @type {Element} */ (event.target) : undefined;
    this.element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = this.pointOf(event);
    if (this.pressed && distanceBetween(before, now) < DRAG_PIXELS) return;

    this.pressed = undefined;
    this.lastClick = undefined;
    this.pointers.set(event.pointerId, now);
    const otherFinger = [...this.pointers.values()].find((point) => point !== now);
    if (otherFinger) this.pinch(otherFinger, before, now);
    else this.handlers.pan(before.x - now.x, before.y - now.y);
  }

  /** One finger has moved, and the picture stays put under the other. @param {Point} still @param {Point} before @param {Point} now */
  pinch(still, before, now) {
    const factor = distanceBetween(still, now) / distanceBetween(still, before);
    if (Number.isFinite(factor) && factor > 0) this.handlers.zoom(factor, still);
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const at = this.pointers.get(event.pointerId);
    this.pointers.delete(event.pointerId);
    if (at && this.pressed) this.onClick(this.pressed, at, event.timeStamp);
    this.pressed = undefined;
  }

  /** @param {Element} target @param {Point} at @param {number} time */
  onClick(target, at, time) {
    const last = this.lastClick;
    const isQuick = last !== undefined && time - last.time < DOUBLE_CLICK_MILLISECONDS;
    const isSecond = isQuick && distanceBetween(last.at, at) < DRAG_PIXELS;
    if (isSecond && last.toggled) return; // the first half of a double click on a + has done the work

    const toggles = isSecond || target.closest(".toggle") !== null;
    this.lastClick = { at, time, toggled: toggles };
    this.handlers.pick(target, toggles);
  }
}
