// Points and rectangles. x runs right and y down.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/** @param {number[]} numbers @returns {Rect} */
export function toRect([x, y, width, height]) {
  return { x, y, width, height };
}

/** @param {number[]} numbers x, y, x, y and so on. */
export function toPoints(numbers) {
  /** @type {Point[]} */
  const points = [];
  for (let index = 0; index < numbers.length; index += 2) {
    points.push({ x: numbers[index], y: numbers[index + 1] });
  }
  return points;
}

/** @param {Rect} rect */
export function middleOf(rect) {
  return rect.x + rect.width / 2;
}

/** @param {Rect} rect */
export function rightOf(rect) {
  return rect.x + rect.width;
}

/** @param {Rect} rect */
export function bottomOf(rect) {
  return rect.y + rect.height;
}

/** @param {Point[]} points @returns {Rect} */
export function boundsOf(points) {
  const least = { x: Infinity, y: Infinity };
  const most = { x: -Infinity, y: -Infinity };
  for (const { x, y } of points) {
    least.x = Math.min(least.x, x);
    least.y = Math.min(least.y, y);
    most.x = Math.max(most.x, x);
    most.y = Math.max(most.y, y);
  }
  return { ...least, width: most.x - least.x, height: most.y - least.y };
}

/** @param {Rect[]} rects */
export function unionOf(rects) {
  return boundsOf(rects.flatMap((rect) => [rect, { x: rightOf(rect), y: bottomOf(rect) }]));
}

/** @param {Rect} rect @param {number} across @param {number} down @returns {Rect} */
export function padded({ x, y, width, height }, across, down = across) {
  return { x: x - across, y: y - down, width: width + 2 * across, height: height + 2 * down };
}

/** @param {Rect} one @param {Rect} other */
export function overlaps(one, other) {
  const overlapsAcross = one.x <= rightOf(other) && other.x <= rightOf(one);
  return overlapsAcross && one.y <= bottomOf(other) && other.y <= bottomOf(one);
}

/** @param {Rect} outer @param {Rect} inner */
export function contains(outer, inner) {
  const containsAcross = outer.x <= inner.x && rightOf(inner) <= rightOf(outer);
  return containsAcross && outer.y <= inner.y && bottomOf(inner) <= bottomOf(outer);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
