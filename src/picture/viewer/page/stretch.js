// Makes room in a level for the boxes that are open in it.
import { toRect } from "./geometry.js";
import { countWhile } from "./lists.js";

/** @import {Box, Level} from "./data.js" */

/**
 * What is open. The twins of a box stand beside it in another level, and it gets as much height as they need.
 * @typedef {{openLevelOf: (box: Box) => Level | undefined, twinsOf: (box: Box) => Box[]}} Openings
 */

/**
 * A level with room for its open boxes. `x` and `y` say where a coordinate of its layout has gone.
 * @typedef {object} Stretched
 * @property {Level} level
 * @property {number} width
 * @property {number} height
 * @property {(at: number) => number} x
 * @property {(at: number) => number} y
 * @property {Map<Box, Stretched>} opened
 * @property {boolean} hasGrown
 */

/** Room above and below an open box, in which edges bend towards their places on its frame. */
export const BEND = 14;

/**
 * A rising map of one axis, under which each span becomes at least as long as it needs.
 * With the one span {begin: 10, length: 5, needs: 20}, 10 stays 10, 15 becomes 30, and 16 becomes 31.
 * @param {{begin: number, length: number, needs: number}[]} spans
 */
function stretchedAxis(spans) {
  const ends = spans.flatMap(({ begin, length }) => [begin, begin + length]);
  const stops = [...new Set(ends)].sort((one, other) => one - other);
  /** @param {number} at */
  const stopBefore = (at) => countWhile(stops, (stop) => stop <= at) - 1;

  const slopes = stops.map(() => 1); // from each stop to the next
  for (const { begin, length, needs } of spans) {
    for (let index = stopBefore(begin); stops[index] < begin + length; index++) {
      slopes[index] = Math.max(slopes[index], needs / length);
    }
  }

  const movedStops = stops.slice(0, 1);
  for (let index = 0; index + 1 < stops.length; index++) {
    movedStops.push(movedStops[index] + slopes[index] * (stops[index + 1] - stops[index]));
  }

  return (/** @type {number} */ at) => {
    const index = stopBefore(at);
    return index < 0 ? at : movedStops[index] + slopes[index] * (at - stops[index]);
  };
}

export class Stretcher {
  /** @type {Map<Level, Stretched>} */
  known = new Map();

  /** @param {Openings} openings */
  constructor(openings) {
    this.openings = openings;
  }

  /** Nothing for a closed box. @param {Box} box @returns {Stretched | undefined} */
  insideOf(box) {
    const level = this.openings.openLevelOf(box);
    if (level && !this.known.has(level)) this.known.set(level, this.stretch(level));
    return level && this.known.get(level);
  }

  /** @param {Level} level @returns {Stretched} */
  stretch(level) {
    /** @type {Map<Box, Stretched>} */
    const opened = new Map();
    const across = [];
    const down = [];
    for (const box of level.boxes) {
      const rect = toRect(box.rect);
      const own = this.insideOf(box);
      if (own) {
        opened.set(box, own);
        across.push({ begin: rect.x, length: rect.width, needs: own.width });
      }

      const twins = this.openings.twinsOf(box).map((twin) => this.insideOf(twin));
      for (const inner of [own, ...twins]) {
        if (inner) down.push({ begin: rect.y, length: rect.height, needs: inner.height + 2 * BEND });
      }
    }

    const x = stretchedAxis(across);
    const y = stretchedAxis(down);
    return { level, width: x(level.width), height: y(level.height), x, y, opened, hasGrown: down.length > 0 };
  }
}
