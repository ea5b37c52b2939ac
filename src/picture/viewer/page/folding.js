// Which blocks are open, and the picture that follows from that.
import { compose } from "./compose.js";
import { distinct } from "./lists.js";

/** @import {BoxTree} from "./boxes.js" */
/** @import {Box} from "./data.js" */

export class Folding {
  /** @param {BoxTree} tree */
  constructor(tree) {
    this.tree = tree;
    this.openLevels = new Set(tree.graph.data.levels.filter((level) => level.startsOpen));
    this.picture = this.composed();
  }

  composed() {
    return compose(this.tree.root, {
      openLevelOf: (box) => this.openLevelOf(box),
      twinsOf: (box) => this.tree.twinsOf(box),
    });
  }

  /** Its inside, if it is open. @param {Box} box */
  openLevelOf(box) {
    const inside = this.tree.insideOf(box);
    return inside && this.openLevels.has(inside) ? inside : undefined;
  }

  /** The box itself, or the closed block that hides it. @param {Box | undefined} box */
  visible(box) {
    let shown = box;
    while (shown && !this.picture.rects.has(shown)) shown = this.tree.parentOf(shown);
    return shown;
  }

  /** @param {number} node */
  visibleBoxOf(node) {
    return this.visible(this.tree.boxOf(node));
  }

  /** With two models, on both sides. @param {Box} box @param {boolean} isOpen */
  setOpen(box, isOpen) {
    const insides = distinct(this.tree.pairOf(box).map((member) => this.tree.insideOf(member)));
    for (const inside of insides) {
      if (isOpen) this.openLevels.add(inside);
      else this.openLevels.delete(inside);
    }
  }

  /** @param {Box} box */
  toggle(box) {
    this.setOpen(box, !this.openLevelOf(box));
    this.picture = this.composed();
  }

  /** Opens the blocks around some boxes. @param {Box[]} boxes */
  uncover(boxes) {
    const hidden = boxes.filter((box) => !this.picture.rects.has(box));
    if (hidden.length === 0) return;
    for (const block of hidden.flatMap((box) => this.tree.ancestorsOf(box))) this.setOpen(block, true);
    this.picture = this.composed();
  }

  openAll() {
    this.openLevels = new Set(this.tree.graph.data.levels);
    this.picture = this.composed();
  }

  closeAll() {
    this.openLevels.clear();
    this.picture = this.composed();
  }
}
