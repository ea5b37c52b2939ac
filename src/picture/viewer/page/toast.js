// Short messages in a corner of the picture, and copying, which reports through them.
import { byId, html, refill } from "./dom.js";

const TOAST_MILLISECONDS = 4000;
let toastTimer = 0;

export function hideToast() {
  clearTimeout(toastTimer);
  byId("toast").replaceChildren();
}

/** @param {string} message */
export function showToast(message) {
  hideToast();
  refill(byId("toast"), [message]);
  toastTimer = setTimeout(hideToast, TOAST_MILLISECONDS);
}

/** It stays, with the text selected, until the next message or Escape. @param {string} text */
function offerForCopying(text) {
  hideToast();
  const shown = html("code", {}, [text]);
  refill(byId("toast"), ["The browser does not let the page copy. Copy this yourself: ", shown]);
  getSelection()?.selectAllChildren(shown);
}

/** @param {string} text */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    showToast(`Copied: ${text}`);
  } catch {
    offerForCopying(text);
  }
}
