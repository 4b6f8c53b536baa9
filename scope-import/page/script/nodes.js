// The nodes of the call tree and the flame graph: the regions' call paths, and after them the branches that samples add.
import { report } from "./report.js";

/** @typedef {import("./types").Path | import("./types").Branch} TreeNode */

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
