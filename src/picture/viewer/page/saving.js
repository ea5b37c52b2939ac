// The picture as an SVG file, as it is now folded and coloured.
import { html, svg } from "./dom.js";
import { bottomOf, padded, toRect, unionOf } from "./geometry.js";

/** @import {Display} from "./display.js" */
/** @import {Rect} from "./geometry.js" */
/** @typedef {{elements: Element[], rect: Rect}} FilePart */

const FILE_MARGIN = 16;

/** The verdict and the findings, above the graph. @param {Display} display @returns {FilePart[]} */
function headPart({ data, picture, replayer }) {
  const { head } = data.fileParts;
  if (!head) return [];
  const own = toRect(head.bounds);
  const rect = { ...own, x: picture.bounds.x - FILE_MARGIN, y: picture.bounds.y - own.height };
  const origin = { x: rect.x - own.x, y: rect.y - own.y };
  return [{ elements: [replayer.at("title", { look: head.look, lines: [] }, origin)], rect }];
}

/** Below the graph. @param {Display} display @returns {FilePart} */
function legendPart({ data, picture, replayer, shading }) {
  const { legend, legendPitch } = data.fileParts;
  const { x } = picture.bounds;
  const top = bottomOf(picture.bounds) + legendPitch;
  const elements = shading.legend().map(({ name, family, shade }, index) => {
    return replayer.at("legend", { look: legend[family], lines: [name] }, { x, y: top + index * legendPitch }, shade);
  });
  return { elements, rect: { x, y: top, width: 0, height: elements.length * legendPitch } };
}

/** @param {Display} display */
function fileText(display) {
  const { picture, palette, data } = display;
  const parts = [...headPart(display), legendPart(display)];
  const page = padded(unionOf([picture.bounds, ...parts.map(({ rect }) => rect)]), FILE_MARGIN);
  const { x, y, width, height } = page;
  const root = svg("svg", { viewBox: `${x} ${y} ${width} ${height}`, width, height, "font-family": data.font }, [
    svg("rect", { ...page, fill: palette.colours.background }),
    ...picture.figures.map((figure) => display.plainElement(figure, true)),
    ...parts.flatMap(({ elements }) => elements),
  ]);
  return new XMLSerializer().serializeToString(root);
}

/** @param {Display} display */
export function savePicture(display) {
  const href = URL.createObjectURL(new Blob([fileText(display)], { type: "image/svg+xml" }));
  html("a", { href, download: `${document.title}.svg` }).click();
  URL.revokeObjectURL(href);
}
