// The work that other ranks waited for, and the work that decides how long the run takes.
import { el } from "./dom.js";
import { duration, percent } from "./format.js";
import { functionMention, rankMention, regionMention } from "./mentions.js";
import { about } from "./samples.js";
import { meter, sheet, smallerRows } from "./sheets.js";
import { perRankHeading, rankWithPart } from "./waits.js";

/** The region, and under it the functions that samples found in it. @param {import("./mpi-types").Work} work */
const workCell = (work) => el("div", {}, regionMention(work), ...work.functions.map(([name, part]) =>
  el("div", { class: "inner" }, functionMention(name), el("small", { title: "Estimated from samples" }, ` ${about(percent(part))}`))));

/** @param {import("./mpi-types").Mpi} mpi */
export const causeSheet = (mpi) => sheet({
  title: "Root causes",
  meaning: "The work that others waited for, be it through ranks that passed the wait on.",
  rows: mpi.causes.rows,
  columns: [
    ["Work", workCell, "words"],
    ["On", ({ rank }) => rankMention(rank), "words"],
    [perRankHeading(mpi), ({ time }) => duration(time)],
    ["Of the waits", ({ part }) => meter(part, "wait")],
    ["Passed on", ({ passedOn }) => passedOn > 0 && percent(passedOn)],
  ],
  notes: [smallerRows(mpi.causes.more)],
});

/** @param {import("./mpi-types").Mpi} mpi */
export const criticalSheet = ({ criticalPath }) => criticalPath && sheet({
  title: "Critical path",
  meaning: `The ${duration(criticalPath[0])} of work that never waits. Only what is on it makes the run longer.`,
  rows: criticalPath[1].rows,
  columns: [
    ["Work", workCell, "words"],
    ["Most of it on", ({ rank, rankPart }) => rankWithPart(rank, rankPart), "words"],
    ["Time", ({ time }) => duration(time)],
    ["Of the path", ({ part }) => meter(part)],
  ],
  notes: [smallerRows(criticalPath[1].more)],
});
