// Beside the findings: the costliest regions and functions, and how much of the time is work at all.
import { follow, hrefOf } from "./address.js";
import { breakdownFigure, THREAD_PARTS } from "./breakdown.js";
import { bars, chart, columnTicks, explore } from "./chart.js";
import { el, span } from "./dom.js";
import { duration, percent } from "./format.js";
import { rankAddress } from "./mentions.js";
import { report } from "./report.js";
import { about, functionLink, functions } from "./samples.js";
import { regionLink } from "./selection.js";

/** What has less than this share says nothing about where the time goes, unless nothing has more. */
const NOTABLE_SHARE = 0.01;
/** The rankings divide this many rows between them. */
const RANKED_ROWS = 10;

/** @typedef {{share: number, cells: import("./dom.js").Child[]}} Ranked */

/** @param {string} section @param {string} title */
const sectionLink = (section, title) => el("a", { href: hrefOf({ section }) }, `${title} ↓`);

/** @returns {Ranked[]} */
const rankedRegions = () => report.regions.slice(0, RANKED_ROWS).map(({ own, ownShare }, region) =>
  ({ share: ownShare, cells: [regionLink(region), el("small", {}, duration(own)), el("span", {}, percent(ownShare))] }));

/** @returns {Ranked[]} */
const rankedFunctions = () => functions.slice(0, Math.min(RANKED_ROWS, report.samples?.listed ?? 0)).map(({ own: [, share] }, index) =>
  ({ share, cells: [functionLink(index), el("span", { class: "estimate" }, about(percent(share)))] }));

function rankings() {
  const all = [
    { caption: sectionLink("tree", "Regions"), base: "Own time, of the run", rows: rankedRegions() },
    { caption: sectionLink("hot", "Functions"), base: "Own share of samples", rows: rankedFunctions() },
  ].filter(({ rows }) => rows.length > 0);
  // Regions are measured, so they come first, unless they hold little of the program's own work.
  const covered = report.regions.reduce((sum, { name, own }) => sum + (/^mpi_/i.test(name) ? 0 : own), 0);
  if (2 * covered < report.wall) all.reverse();
  return all.map(({ caption, base, rows }) => {
    const shown = rows.filter(({ share }, at) => at === 0 || share >= NOTABLE_SHARE).slice(0, RANKED_ROWS / all.length);
    return el("figure", { class: "ranking" }, el("figcaption", {}, caption, el("small", {}, base)),
      el("ol", {}, ...shown.map(({ share, cells }) => el("li", { style: `--share:${span(Math.min(1, share))}` }, ...cells))));
  });
}

/** A bar for each rank, in which a straggler stands out. */
function rankStrip() {
  if (!report.balance?.outsideMpi) return null;
  const { labels, outsideMpi: { own, slowest } } = report.balance;
  const most = Math.max(1, ...own);
  const { frame, plot } = chart(columnTicks(labels, 8), [], 36, [bars([], own.map((time) => time / most), "var(--work)")]);
  explore(plot, {
    name: "Time outside MPI by rank",
    columns: labels.length,
    describe: (at) => [labels[at].includes("–") ? `Rank ${slowest[at]}, the slowest of ${labels[at]}` : `Rank ${labels[at]}`, `${duration(own[at])} outside MPI`],
    open: (at) => follow(rankAddress(slowest[at]) ?? hrefOf({ section: "ranks" })),
  });
  return el("figure", { class: "strip" }, el("figcaption", {}, sectionLink("ranks", "Ranks"), el("small", {}, `Time outside MPI, up to ${duration(most)}`)), frame);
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
    rankStrip(),
    !mpi && !openmp && cpuBreakdown()));
  const both = el("div", { class: "first-screen" });
  findings.before(both);
  both.append(findings, host);
}
