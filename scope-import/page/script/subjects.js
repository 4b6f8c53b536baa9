// How a node of the call tree or the flame graph reads and looks, and where it leads.
import { el } from "./dom.js";
import { colourOf, report, shortPlace } from "./report.js";
import { about, functionAddress, functionLink, functionPlace, functions } from "./samples.js";
import { addressOf, regionLink } from "./selection.js";

const UNSAMPLED = { kernel: "in the kernel", offCpu: "off the CPU", unsampled: "in the kernel or off the CPU" };

/**
 * What a region, a function or a kind of unsampled time is called, and where it leads.
 * @param {{region: number} | {spent: import("./types").Spent}} what
 * @param {number | null} node
 * @returns {{name: string, place: string, address: (() => string) | null, link: () => HTMLElement, mark: (figure: string) => string}}
 */
export function subjectOf(what, node) {
  if ("region" in what) {
    const { region } = what;
    return { name: report.regions[region].name, place: shortPlace(region), address: () => addressOf(region, node), link: () => regionLink(region, node), mark: String };
  }
  const { spent } = what;
  if (typeof spent === "number") {
    return { name: functions[spent].name, place: functionPlace(spent), address: () => functionAddress(spent, node), link: () => functionLink(spent, node), mark: about };
  }
  const name = UNSAMPLED[spent];
  const link = () => el("span", { class: "region muted" }, el("span", { class: "swatch unsampled" }), name);
  return { name, place: "", address: null, link, mark: spent === "unsampled" ? about : String };
}

/** The class and the colour of a node's box. A function is the warmer, the more of the run is its own. @param {import("./nodes.js").TreeNode} node */
export function lookOf(node) {
  if ("region" in node) return { kind: "", colour: `background:${colourOf(node.region)}` };
  if (typeof node.spent !== "number") return { kind: "unsampled", colour: "" };
  return { kind: "estimate", colour: `background:color-mix(in srgb,#f59a52 ${Math.round(100 * Math.sqrt(Math.min(1, node.ownShare)))}%,#f6eee2)` };
}
