// What lies around the picture and follows it: the colours of the page, the legend, and the names of two models.
import { byId, html, refill } from "./dom.js";
import { bottomOf, rightOf } from "./geometry.js";

/** @import {Palette} from "./data.js" */
/** @import {Display} from "./display.js" */
/** @import {Stage} from "./stage.js" */

/** @param {Palette} palette */
export function applyPalette({ colours, isDark }) {
  const { style } = document.documentElement;
  for (const [name, colour] of Object.entries(colours)) style.setProperty(`--${name}`, colour);
  style.colorScheme = isDark ? "dark" : "light";
}

/** @param {Display} display */
export function showLegend(display) {
  const entries = display.shading.legend().map(({ name, colour }) => {
    const swatch = html("i");
    swatch.style.background = colour;
    return html("div", {}, [swatch, name]);
  });
  refill(byId("legend"), entries);
}

/**
 * Once the headings of two models have left the screen, their names stay at its top, each over its side.
 * @param {Stage} stage
 */
export function showSides(stage) {
  const { sides } = stage.display.data;
  if (sides.length === 0) return;
  const view = stage.view();
  const headings = stage.display.picture.figures.filter(({ kind }) => kind === "panel");
  const names = headings.map(({ rect }, side) => {
    const left = Math.max(rect.x, view.x);
    const right = Math.min(rightOf(rect), rightOf(view));
    const isOnScreen = bottomOf(rect) - rect.height / 2 > view.y && rect.x >= view.x;
    if (isOnScreen || right <= left) return undefined;

    const name = html("div", {}, [html("b", {}, [sides[side].title]), ` ${sides[side].detail}`]);
    name.style.left = `${(left - view.x) * stage.zoom}px`;
    name.style.width = `${(right - left) * stage.zoom}px`;
    return name;
  });
  refill(byId("sides"), names);
}
