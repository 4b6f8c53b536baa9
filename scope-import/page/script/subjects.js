// How a node of the call tree or the flame graph reads and looks, and where it leads.
import { el } from "./dom.js";
import { lineName } from "./names.js";
import { colourOf, report, shortPlace } from "./report.js";
import { about, functionAddress, functionLink, functionPlace, functions, hotLines } from "./samples.js";
import { addressOf, regionLink } from "./selection.js";
import { calledFrom, sitesOnPath } from "./sites.js";

const UNSAMPLED = { kernel: "in the kernel", offCpu: "off the CPU", unsampled: "in the kernel or off the CPU" };

/** @type {Set<number>[]} The files in which each function has hot lines, which can be others than it is declared in. */
const filesOfFunction = functions.map(() => new Set());
for (const { function: index, file } of hotLines) filesOfFunction[index].add(file);

/** All that a search finds a region by. @param {number} region @param {number | null} path */
function regionTerms(region, path) {
  const { name, places } = report.regions[region];
  const called = sitesOnPath(region, path).flatMap(({ function: caller, place }) => [caller, place ? lineName({ file: place[0], line: place[1] }) : ""]);
  return [name, ...places.map(lineName), ...called].join("\n");
}

/** @param {number} index */
function functionTerms(index) {
  const { name, library, place } = functions[index];
  return [name, place ? lineName({ file: place[0], line: place[1] }) : library, ...[...filesOfFunction[index]].map((file) => report.files[file].name)].join("\n");
}

/**
 * What a region, a function or a kind of unsampled time is called, and where it leads.
 * @param {{region: number} | {spent: import("./types").Spent}} what
 * @param {number | null} node
 * @returns {{name: string, place: string, terms: () => string, address: (() => string) | null, link: () => HTMLElement, mark: (figure: string) => string}}
 */
export function subjectOf(what, node) {
  if ("region" in what) {
    const { region } = what;
    const place = calledFrom(region, node) || shortPlace(region);
    return { name: report.regions[region].name, place, terms: () => regionTerms(region, node),
      address: () => addressOf(region, node), link: () => regionLink(region, node), mark: String };
  }
  const { spent } = what;
  if (typeof spent === "number") {
    return { name: functions[spent].name, place: functionPlace(spent), terms: () => functionTerms(spent),
      address: () => functionAddress(spent, node), link: () => functionLink(spent, node), mark: about };
  }
  const name = UNSAMPLED[spent];
  const link = () => el("span", { class: "region muted" }, el("span", { class: "swatch unsampled" }), name);
  return { name, place: "", terms: () => name, address: null, link, mark: spent === "unsampled" ? about : String };
}

/** The class and the colour of a node's box. A function is the warmer, the more of the run is its own. @param {import("./nodes.js").TreeNode} node */
export function lookOf(node) {
  if ("region" in node) return { kind: "", colour: `background:${colourOf(node.region)}` };
  if (typeof node.spent !== "number") return { kind: "unsampled", colour: "" };
  return { kind: "estimate", colour: `background:color-mix(in srgb,#f59a52 ${Math.round(100 * Math.sqrt(Math.min(1, node.ownShare)))}%,#f6eee2)` };
}
