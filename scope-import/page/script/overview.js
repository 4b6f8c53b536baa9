// Beside the findings: the costliest regions and functions, and how much of the time is work at all.
import { hrefOf } from "./address.js";
import { breakdownFigure, THREAD_PARTS } from "./breakdown.js";
import { el } from "./dom.js";
import { duration, percent } from "./format.js";
import { report } from "./report.js";
import { about, functionLink, functions } from "./samples.js";
import { regionLink } from "./selection.js";
import { meter } from "./sheets.js";

/** What has less than this share says nothing about where the time goes, unless nothing has more. */
const NOTABLE_SHARE = 0.01;
/** The rankings divide this many rows between them. */
const RANKED_ROWS = 8;

/** @typedef {{share: number, cells: import("./dom.js").Child[]}} Ranked */

/** @param {string} section @param {string} title */
const sectionLink = (section, title) => el("a", { href: hrefOf({ section }) }, `${title} ↓`);

/** @returns {Ranked[]} */
const rankedRegions = () => report.regions.slice(0, RANKED_ROWS).map(({ own, ownShare }, region) =>
  ({ share: ownShare, cells: [regionLink(region), el("small", {}, duration(own)), meter(ownShare)] }));

/** @returns {Ranked[]} */
const rankedFunctions = () => functions.slice(0, Math.min(RANKED_ROWS, report.samples?.listed ?? 0)).map(({ own: [, share] }, index) =>
  ({ share, cells: [functionLink(index), meter(share, "hot", about(percent(share)))] }));

function rankings() {
  const all = [
    { caption: sectionLink("tree", "Regions"), base: "Own time, of the run", rows: rankedRegions() },
    { caption: sectionLink("hot", "Functions"), base: "Own share of samples", rows: rankedFunctions() },
  ].filter(({ rows }) => rows.length > 0);
  // Regions are measured, so they come first, unless most of the run is outside them.
  if (report.teams.every(({ recorded }) => 2 * recorded < report.wall)) all.reverse();
  return all.map(({ caption, base, rows }) => {
    const shown = rows.filter(({ share }, at) => at === 0 || share >= NOTABLE_SHARE).slice(0, RANKED_ROWS / all.length);
    return el("figure", { class: "ranking" }, el("figcaption", {}, caption, el("small", {}, base)), el("ol", {}, ...shown.map(({ cells }) => el("li", {}, ...cells))));
  });
}

/** How the busiest threads used their CPUs, which says how much of the run the samples see. */
function cpuBreakdown() {
  const busiest = report.samples?.threads.at(0);
  if (!busiest) return null;
  const slices = busiest.parts.map(([time, share], at) => ({ name: THREAD_PARTS[at][0], kind: THREAD_PARTS[at][1], time, share })).filter(({ time }) => time > 0);
  return breakdownFigure("CPU", { title: `Of the run: ${busiest.title}`, slices });
}

/** @param {HTMLElement} host @param {HTMLElement} findings which it stands beside */
export function showOverview(host, findings) {
  const { mpi, openmp } = report;
  host.append(el("div", { class: "glance" },
    mpi && breakdownFigure(sectionLink("mpi", "MPI"), mpi.breakdown),
    openmp && breakdownFigure(sectionLink("openmp", "OpenMP"), openmp.breakdown),
    ...rankings(),
    !mpi && !openmp && cpuBreakdown()));
  const both = el("div", { class: "first-screen" });
  findings.before(both);
  both.append(findings, host);
}
