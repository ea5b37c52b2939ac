// Replays the strokes of mxviz's painter as SVG elements. How anything looks was decided there.
import { svg } from "./dom.js";
import { boundsOf, toPoints } from "./geometry.js";

/** @import {Data, Look, Stroke} from "./data.js" */
/** @import {Point, Rect} from "./geometry.js" */
/** @import {Line} from "./routing.js" */

/**
 * Fits a coordinate of a look to another size. It keeps its distance from the start, the middle or the end, whichever
 * is nearest: from a width of 4000 to one of 100, 5 stays 5, 2000 becomes 50, and 3995 becomes 95.
 * @param {number} at @param {number} recorded @param {number} wanted
 */
function refitted(at, recorded, wanted) {
  if (recorded === wanted) return at;
  const anchor = Math.round((2 * at) / recorded) / 2;
  return at + anchor * (wanted - recorded);
}

/** @param {Point[]} points */
function pathNumbers(points) {
  return points.map(({ x, y }) => `${x},${y}`).join(" ");
}

/** @param {Stroke} stroke @param {Point[]} points @param {string[]} lines */
function strokeElement({ shape, attributes, line, text }, points, lines) {
  if (shape === "rectangle") return svg("rect", { ...boundsOf(points), ...attributes });
  if (shape === "text") return svg("text", { ...points[0], ...attributes }, [line === undefined ? text : lines[line]]);
  const command = shape === "curve" ? "C" : "L";
  const d = `M${pathNumbers(points.slice(0, 1))}${command}${pathNumbers(points.slice(1))}`;
  return svg("path", { d, ...attributes });
}

/**
 * A path that is straight where x stays, and bends between two vertical tangents where it does not.
 * @param {Point[]} points @param {number} endY Where it stops short. @param {number} curvePull
 */
function pathThrough(points, endY, curvePull) {
  let from = points[0];
  let path = `M${from.x},${from.y}`;
  for (const point of points.slice(1)) {
    const to = { x: point.x, y: Math.min(point.y, endY) };
    const pull = (to.y - from.y) * curvePull;
    if (to.x === from.x) path += `V${to.y}`;
    else path += `C${from.x},${from.y + pull} ${to.x},${to.y - pull} ${to.x},${to.y}`;
    from = to;
  }
  return path;
}

export class Replayer {
  /** @param {Data} data @param {"light" | "dark"} theme */
  constructor(data, theme) {
    this.data = data;
    this.theme = theme;
  }

  /** @param {Look} look @param {number} shade */
  strokesOf(look, shade) {
    const shades = look[this.theme];
    return (shades[shade] ?? shades[0]).map((stroke) => this.data.strokes[stroke]);
  }

  /**
   * @param {string} kind Its class.
   * @param {{look: number, lines: string[]}} item
   * @param {Rect} rect
   * @param {{shade?: number, withText?: boolean}} options
   */
  item(kind, item, rect, { shade = 0, withText = true } = {}) {
    const look = this.data.looks[item.look];
    /** @param {Point} point */
    const place = ({ x, y }) => ({
      x: refitted(x, look.width, rect.width),
      y: refitted(y, look.height, rect.height),
    });
    const strokes = this.strokesOf(look, shade).filter((stroke) => withText || stroke.shape !== "text");
    const elements = strokes.map((stroke) => {
      const points = toPoints(stroke.points);
      const isLeftAligned = stroke.shape === "text" && !stroke.attributes["text-anchor"];
      return strokeElement(stroke, isLeftAligned ? points : points.map(place), item.lines);
    });
    return svg("g", { class: kind, transform: `translate(${rect.x} ${rect.y})` }, elements);
  }

  /**
   * For a look that has no size, and lies around a point.
   * @param {string} kind @param {{look: number, lines: string[]}} item @param {Point} origin
   */
  at(kind, item, origin, shade = 0) {
    return this.item(kind, item, { ...origin, width: 0, height: 0 }, { shade });
  }

  /**
   * The look of an edge is a straight sample whose tip is at (0, 0). Its curve is laid along the line, and all else is
   * its arrow.
   * @param {Line} line
   */
  line({ look, points, hasArrow }) {
    const tip = points[points.length - 1];
    const elements = this.strokesOf(this.data.looks[look], 0).map((stroke) => {
      const atTip = toPoints(stroke.points).map(({ x, y }) => ({ x: tip.x + x, y: tip.y + y }));
      if (stroke.shape !== "curve") return hasArrow && strokeElement(stroke, atTip, []);
      const end = hasArrow ? atTip[atTip.length - 1] : tip;
      return svg("path", { d: pathThrough(points, end.y, this.data.curvePull), ...stroke.attributes });
    });
    return svg("g", { class: "edge" }, elements);
  }
}
