// Which blocks are open, and the picture that follows from that.
import { compose } from "./compose.js";

/** @import {BoxTree} from "./boxes.js" */
/** @import {Box, Level} from "./data.js" */

export class Folding {
  /** @param {BoxTree} tree */
  constructor(tree) {
    this.tree = tree;
    /** @type {Level} The level of the whole picture. */
    this.root = tree.folded;
    this.openLevels = new Set(tree.graph.data.levels.filter((level) => level.startsOpen));
    this.picture = this.composed();
  }

  composed() {
    return compose(this.root, (box) => this.openLevelOf(box));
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
    return this.visible(this.tree.boxOf(node, this.root));
  }

  /** @param {Box} box */
  toggle(box) {
    const inside = this.tree.insideOf(box);
    if (!inside) return;
    if (this.openLevels.has(inside)) this.openLevels.delete(inside);
    else this.openLevels.add(inside);
    this.picture = this.composed();
  }

  /** Opens the blocks around a box. @param {Box} box */
  uncover(box) {
    if (this.picture.rects.has(box)) return;
    for (const inner of [box, ...this.tree.ancestorsOf(box)]) this.openLevels.add(this.tree.levelOf(inner));
    this.root = this.tree.rootOf(box);
    this.picture = this.composed();
  }

  openAll() {
    this.openLevels = new Set(this.tree.graph.data.levels);
    this.root = this.tree.unfolded ?? this.tree.folded;
    this.picture = this.composed();
  }

  closeAll() {
    this.openLevels.clear();
    this.root = this.tree.folded;
    this.picture = this.composed();
  }
}
