// Elements are only ever made here, and strings only ever become text nodes, so a name cannot turn into markup.

/** @typedef {Record<string, string | number | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/** Spells out control characters, and marks that hide or reorder text, as pictures do. @param {string} text */
function printable(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}]/gu, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16).padStart(2, "0");
    if (character === "\n") return "\\n";
    return character < "\x80" ? `\\x${hex}` : `\\u{${hex}}`;
  });
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(key, String(value));
  }
  for (const child of children) if (child) element.append(typeof child === "string" ? printable(child) : child);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} kind @param {Child[]} children @param {() => void} action */
export function button(kind, children, action) {
  const element = html("button", { class: kind }, children);
  element.addEventListener("click", action);
  return element;
}

/** @param {Child[]} cells @param {string} [kind] */
export function row(cells, kind) {
  return html(
    "tr",
    { class: kind },
    cells.map((cell) => html("td", {}, [cell])),
  );
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

let toastTimer = 0;

/** @param {string} text */
export async function copy(text) {
  const refusal = await navigator.clipboard.writeText(text).catch(() => "The browser did not allow copying");
  byId("toast").textContent = printable(`${refusal ?? "Copied"}: ${text}`);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 4000);
}
