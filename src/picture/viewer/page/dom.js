// Elements are only ever made here, and strings only ever become text nodes, so a name cannot turn into markup.

/** @typedef {Record<string, string | number | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/** Spells out control characters, and marks that hide or reorder text, as pictures do. @param {string} text */
function printable(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}]/gu, (character) => {
    if (character === "\n") return "\\n";
    const hex = (character.codePointAt(0) ?? 0).toString(16).padStart(2, "0");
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
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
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

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Replaces all that an element holds. @param {HTMLElement} element @param {Child[]} children */
export function refill(element, children) {
  element.replaceChildren();
  filled(element, {}, children);
}
