// The source files, by the own time of their regions, by their MPI calls and by their hottest lines.
import { costsIn, timeOfSites } from "./costs.js";
import { el, span, table } from "./dom.js";
import { duration, percent } from "./format.js";
import { growing } from "./more.js";
import { report } from "./report.js";
import { about, functionLink, hotLines, lineAddress } from "./samples.js";
import { addressOf, placesOf, regionLink } from "./selection.js";
import { siteAddress } from "./sites.js";

const FIRST_FILES = 50;

/** @param {number} file @param {string} href */
function fileLink(file, href) {
  const { name, problem } = report.files[file];
  return el("div", {}, el("a", { class: "place", href }, name), problem && el("small", {}, ` ${problem}`));
}

/** @param {import("./types").FileTime} row */
function regionFileCells({ files, hottest, own, ownShare }) {
  const link = (/** @type {number} */ file) => fileLink(file, addressOf(hottest, null, Math.max(0, placesOf(hottest).findIndex((each) => each.file === file))));
  return [
    el("div", {}, ...files.map(link), files.length > 1 && el("small", {}, "These use the same name, so its time cannot be divided among them.")),
    regionLink(hottest),
    duration(own),
    el("span", { class: "share" }, el("span", { class: "bar" }, el("span", { class: "own", style: `width:${span(ownShare)}` })), percent(ownShare)),
  ];
}

/** @param {{file: number, sites: import("./types").Site[]}} row */
function callingFileCells({ file, sites }) {
  const [longest] = sites;
  return [fileLink(file, siteAddress(longest) ?? "#source"), longest.region !== null && regionLink(longest.region), duration(timeOfSites(sites))];
}

/** @param {number} at in `hotLines` */
function sampledFileCells(at) {
  const { file, function: index, own } = hotLines[at];
  return [fileLink(file, lineAddress(at)), functionLink(index), el("span", { class: "estimate" }, about(percent(own[1])))];
}

/** @param {HTMLElement} host */
export function showFiles(host) {
  /** @template Row @param {string[]} headings @param {Row[]} rows @param {(row: Row) => import("./dom.js").Child[]} cells */
  const list = (headings, rows, cells) =>
    rows.length > 0 && host.append(growing(rows.length, FIRST_FILES, "files", (most) => [table(headings, rows.slice(0, most).map(cells))]));
  const calling = costsIn.map(({ sites }, file) => ({ file, sites: [...sites.values()].flat() })).filter(({ sites }) => sites.length);
  calling.sort((a, b) => timeOfSites(b.sites) - timeOfSites(a.sites));
  const sampled = costsIn.flatMap(({ samples }) => [...samples.values()].slice(0, 1)).map(({ hottest }) => hottest);
  list(["File", "Hottest region", "Own", "Own share"], report.fileTimes, regionFileCells);
  list(["File that calls MPI", "Its longest call", "All its calls"], calling, callingFileCells);
  list(["Sampled file", "Its hottest line is in", "That line's share of samples"], sampled, sampledFileCells);
}
