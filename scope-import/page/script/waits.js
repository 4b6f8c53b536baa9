// Where the time in MPI went: each kind with the calls that have it, and the lines that make the calls.
import { el } from "./dom.js";
import { bytes, count, countOf, duration, percent } from "./format.js";
import { functionMention, prose, rankMention, regionMention } from "./mentions.js";
import { report } from "./report.js";
import { addressOf } from "./selection.js";
import { capitalised, meter, sheet, smallerRows } from "./sheets.js";
import { calledFrom, siteLink } from "./sites.js";

/** @param {import("./mpi-types").Mpi} mpi */
export const perRankHeading = ({ addsThreads }) => (addsThreads ? "Thread time per rank" : "Per rank");

/** @param {number} rank @param {number} part */
export const rankWithPart = (rank, part) => el("span", {}, rankMention(rank), el("small", {}, ` ${percent(part)}`));

/** Where the waiting calls are made, if that is known. @param {import("./mpi-types").Wait} wait */
function waitLine({ region, path }) {
  const text = region !== null && calledFrom(region, path);
  return text && el("a", { class: "place", href: addressOf(region, path) }, text);
}

/** @param {import("./mpi-types").Mpi} mpi */
export function waitSheet(mpi) {
  const rows = mpi.kinds.flatMap((kind) => [kind, ...mpi.waits.filter((wait) => wait.kind === kind.name)]);
  const colours = new Map([["transfer", "overhead"], ["unexplained", "unknown"]]);
  const unlisted = mpi.kinds.reduce((sum, { more }) => sum + more, 0);
  return sheet({
    title: "Time in MPI",
    meaning: `Why the calls took their time, and whom they waited for.${mpi.addsThreads ? " Times add a rank's threads up, but a share of the run is that of the mean thread." : ""}`,
    rows,
    classOf: (row) => ("kind" in row ? "member" : "group"),
    columns: [
      ["Kind and call", (row) => ("kind" in row ? regionMention(row) : el("span", {}, capitalised(row.name), el("small", {}, " ", ...prose(row.meaning)))), "words"],
      ["Line", (row) => "kind" in row && waitLine(row), "words"],
      [perRankHeading(mpi), ({ time }) => duration(time)],
      ["Of the time in MPI", (row) => meter(row.part, "kind" in row ? "wait" : colours.get(row.name) ?? "wait")],
      ["Of the run", (row) => "kind" in row && percent(row.share)],
      ["Calls that waited", (row) => "kind" in row && count(row.calls)],
      ["Waits most for", (row) => "kind" in row && rankWithPart(row.cause, row.causedPart), "words"],
      ["Goes back to", (row) => "kind" in row && row.root !== row.cause && rankWithPart(row.root, row.rootPart), "words"],
    ],
    notes: [unlisted > 0 && `The kinds include ${countOf(unlisted, "shorter wait")}.`],
  });
}

/** @param {import("./mpi-types").Mpi} mpi */
export const siteSheet = ({ sites: { rows, more }, siteAdvice }) => sheet({
  title: "Call sites",
  meaning: "Where the program makes the calls. Times are per rank, and calls and bytes are those of all ranks.",
  rows: rows.map((row, at) => ({ ...report.sites[at], ...row, link: siteLink(at) })),
  columns: [
    ["Call", regionMention, "words"],
    ["Line", ({ link }) => link, "words"],
    ["Called from", (site) => functionMention(site.function), "words"],
    ["Time", ({ time }) => duration(time)],
    ["Of the run", ({ share }) => meter(share, "overhead")],
    ["Waiting", ({ waiting }) => (waiting ? duration(waiting) : null)],
    ["Calls", ({ calls }) => count(calls)],
    ["Sent", ({ sent }) => sent > 0 && bytes(sent)],
    ["Received", ({ received }) => received > 0 && bytes(received)],
  ],
  notes: [smallerRows(more), siteAdvice],
});
