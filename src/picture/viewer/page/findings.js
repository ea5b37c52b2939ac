// The verdict and the list of findings at the top of the side panel, and the card that tells all about one finding.
import { byId, html, refill } from "./dom.js";
import { culpritsOf } from "./graph.js";
import { groupsOf } from "./lists.js";
import { button, capped, counted, softText, tableRow } from "./widgets.js";

/** @import {Data, Finding} from "./data.js" */
/** @import {Graph} from "./graph.js" */

const MOST_NAMED_INPUTS = 4;

/** @param {Finding} finding @param {Data["sides"]} sides */
export function findingCard({ severity, message, help, contrasts }, sides) {
  const headings = ["", ...sides.map(({ title }) => title)].map((text) => html("th", {}, [text]));
  const rows = [html("tr", {}, headings), ...contrasts.map((cells) => tableRow(cells))];
  return html("div", { class: `finding ${severity}` }, [
    html("p", {}, [message]),
    contrasts.length > 0 && html("table", {}, rows),
    help && softText(help),
  ]);
}

export class FindingList {
  /** @param {Graph} graph @param {(finding: Finding) => void} choose */
  constructor(graph, choose) {
    this.graph = graph;
    this.choose = choose;
    /** The repeats of one fault are one group, and have one entry in the list. */
    this.groups = groupsOf(graph.data.findings, (finding) => finding.number || finding);
    /** The group that was chosen last. */
    this.current = -1;

    const { verdict } = graph.data;
    const remark = [this.countText(), verdict && this.shapesText()].filter(Boolean).join(" ");
    refill(byId("verdict"), [verdict && html("h2", {}, [verdict]), remark && softText(remark)]);
  }

  /** A verdict holds only for these: "at data 1×3×32×32 float32". */
  shapesText() {
    const inputs = this.graph.modelInputs().map((tensor) => this.graph.tensors[tensor]);
    if (inputs.length === 0) return "";
    if (inputs.length > MOST_NAMED_INPUTS) return "at the given shapes";
    return `at ${inputs.map(({ name, type }) => `${name} ${type}`).join(", ")}`;
  }

  /** "3 faults, 1 warning" */
  countText() {
    const nouns = { error: this.graph.isPair ? "fault" : "error", warning: "warning" };
    const counts = Object.entries(nouns).flatMap(([severity, noun]) => {
      const count = this.groups.filter(([first]) => first.severity === severity).length;
      return count > 0 ? [counted(count, noun)] : [];
    });
    return counts.join(", ");
  }

  chooseNext() {
    this.chooseGroup(this.current + 1);
  }

  choosePrevious() {
    this.chooseGroup(Math.max(this.current, 0) - 1);
  }

  /** @param {number} index It wraps around. */
  chooseGroup(index) {
    if (this.groups.length > 0) this.choose(this.groups[(index + this.groups.length) % this.groups.length][0]);
  }

  /** @param {Finding} [chosen] */
  show(chosen) {
    if (chosen) this.current = this.groups.findIndex((group) => group.includes(chosen));
    const entries = capped(this.groups, (group) => this.entry(group, chosen));
    refill(byId("findings"), entries);
    if (chosen) entries[this.current]?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** The chosen entry also lists the places of its repeats. @param {Finding[]} group @param {Finding} [chosen] */
  entry(group, chosen) {
    const [first] = group;
    const isChosen = chosen !== undefined && group.includes(chosen);
    const repeats = group.length > 1;
    const heading = html("b", {}, [first.number > 0 && `${first.number}. `, `${first.severity} `]);
    const parts = [heading, first.message, repeats && softText(`and ${group.length - 1} more like it`)];
    const card = button(`finding ${first.severity}`, parts, () => this.choose(first));
    card.setAttribute("aria-current", String(isChosen));

    const places = isChosen && repeats ? capped(group, (finding) => this.placeLink(finding, chosen)) : [];
    return html("div", {}, [card, ...places]);
  }

  /** @param {Finding} finding @param {Finding} chosen */
  placeLink(finding, chosen) {
    const [culprit] = culpritsOf(finding);
    const name = culprit === undefined ? finding.message : this.graph.nodes[culprit].name;
    const link = button("small", [name], () => this.choose(finding));
    link.setAttribute("aria-current", String(finding === chosen));
    return link;
  }
}
