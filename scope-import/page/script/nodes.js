// The nodes of the call tree and the flame graph: the regions' call paths, and after them the branches that samples add.
import { el } from "./dom.js";
import { colourOf, report, shortPlace } from "./report.js";
import { about, functionAddress, functionLink, functionPlace, functions } from "./samples.js";
import { addressOf, regionLink } from "./selection.js";

/** @typedef {import("./types").Path | import("./types").Branch} TreeNode */

const UNSAMPLED = { kernel: "in the kernel", offCpu: "off the CPU", unsampled: "in the kernel or off the CPU" };

/** @type {TreeNode[]} A parent comes before its children. */
export const nodes = [...report.paths, ...(report.samples?.branches ?? [])];

const sampledTeams = report.samples?.teams ?? [];
/** Says which threads each team is. Empty if the main threads are all there are. */
export const teamTitles = [...report.teams.map(({ title }) => title || (sampledTeams.length ? "main" : "")), ...sampledTeams];

/** @type {number[][]} Each team's nodes that have no caller. */
export const roots = teamTitles.map(() => []);
/** @type {number[][]} The nodes directly under each one, in the order that the flame graph has them. */
export const callees = nodes.map(() => []);
nodes.forEach(({ parent, team }, node) => (parent === null ? roots[team] : callees[parent]).push(node));
if (report.samples) for (const siblings of [...roots, ...callees]) siblings.sort((a, b) => nodes[b].total - nodes[a].total);

/** A node and its callers, outermost first. @param {number} node */
export function lineageOf(node) {
  const lineage = [];
  for (let at = /** @type {number | null} */ (node); at !== null; at = nodes[at].parent) lineage.push(at);
  return lineage.reverse();
}

/**
 * What a region, a function or a kind of unsampled time is called, and where it leads.
 * @param {{region: number} | {spent: import("./types").Spent}} what
 * @param {number | null} node
 * @returns {{name: string, place: string, address: string | null, link: () => HTMLElement, mark: (figure: string) => string}}
 */
export function subjectOf(what, node) {
  if ("region" in what) {
    const { region } = what;
    return { name: report.regions[region].name, place: shortPlace(region), address: addressOf(region, node), link: () => regionLink(region, node), mark: String };
  }
  const { spent } = what;
  if (typeof spent === "number") {
    return { name: functions[spent].name, place: functionPlace(spent), address: functionAddress(spent, node), link: () => functionLink(spent, node), mark: about };
  }
  const name = UNSAMPLED[spent];
  const link = () => el("span", { class: "region muted" }, el("span", { class: "swatch unsampled" }), name);
  return { name, place: "", address: null, link, mark: spent === "unsampled" ? about : String };
}

/** The class and the colour of a node's box. A function is the warmer, the more of the run is its own. @param {TreeNode} node */
export function lookOf(node) {
  if ("region" in node) return { kind: "", colour: `background:${colourOf(node.region)}` };
  if (typeof node.spent !== "number") return { kind: "unsampled", colour: "" };
  return { kind: "estimate", colour: `background:color-mix(in srgb,#f59a52 ${Math.round(100 * Math.sqrt(Math.min(1, node.ownShare)))}%,#f6eee2)` };
}

/** The costliest node of a function. @param {number} index */
export function nodeOfFunction(index) {
  const own = [...nodes.keys()].filter((node) => isFunctionNode(node, index));
  return own.sort((a, b) => nodes[b].total - nodes[a].total).at(0) ?? null;
}

/** @param {number} node @param {number} index */
export function isFunctionNode(node, index) {
  const each = nodes.at(node);
  return each !== undefined && "spent" in each && each.spent === index;
}
