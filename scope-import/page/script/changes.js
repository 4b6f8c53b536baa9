// How a change from the first run to the last is worded and coloured.
import { duration, signedPercent } from "./format.js";
import { shade } from "./heatmap.js";
import { report } from "./report.js";

/** @typedef {import("./types").Delta} Delta */

/** A change gets the full colour only if it is this part of the longer run, so that like runs look calm. */
const LEAST_FULL_CHANGE = 0.1;
const UNJUDGED = { new: "new", gone: "gone", throttled: "throttled", same: "same", chance: "within sampling error" };

/** The first run and the last. */
export const comparedRuns = report.runs ? [report.runs.runs[0], report.runs.runs[report.runs.runs.length - 1]] : [];

/** What it grew by, or 0 unless it got faster or slower. @param {Delta} delta */
export const growth = ({ before, after, verdict }) => (verdict === "slower" || verdict === "faster" ? (after ?? 0) - (before ?? 0) : 0);

/** The growth that gets the full colour among these. @param {Delta[]} deltas @param {number[]} wholes what they are parts of, in each run */
export const fullChange = (deltas, wholes = comparedRuns.map(({ wall }) => wall)) =>
  Math.max(1, ...wholes.map((ns) => Math.round(LEAST_FULL_CHANGE * ns)), ...deltas.map((delta) => Math.abs(growth(delta))));

/** @param {Delta} delta @param {number} full */
export const changeShade = (delta, full) => shade(growth(delta) / full);

/** One of its times, marked if it is an estimate. @param {Delta} delta @param {number | null} ns */
export const timeIn = ({ error }, ns) => (ns === null ? "–" : `${error && ns ? "~" : ""}${duration(ns)}`);

/** Such as `12.0 ms slower`, or `gone`. @param {Delta} delta */
export function verdictOf(delta) {
  const { verdict } = delta;
  return verdict === "slower" || verdict === "faster" ? `${timeIn(delta, Math.abs(growth(delta)))} ${verdict}` : UNJUDGED[verdict];
}

/** Such as `+12.0 ms`, `~+12.0 ms` from samples, or `gone`. What chance explains gets nothing. @param {Delta} delta */
export function briefChange(delta) {
  if (growth(delta)) return `${delta.error ? "~" : ""}${growth(delta) > 0 ? "+" : "−"}${duration(Math.abs(growth(delta)))}`;
  return delta.verdict === "new" || delta.verdict === "gone" ? delta.verdict : "";
}

/** @param {Delta} delta */
export const changePercent = (delta) => (growth(delta) && delta.before ? signedPercent(growth(delta) / delta.before) : "");

/** Such as `30.0 ms → 42.0 ms: 12.0 ms slower, +40%`. @param {Delta} delta */
export const changeInWords = (delta) => `${timeIn(delta, delta.before)} → ${timeIn(delta, delta.after)}: ` +
  [verdictOf(delta) + (delta.error ? ` (± ${duration(delta.error)})` : ""), changePercent(delta)].filter(Boolean).join(", ");

/** Whether the runs were sampled and marked no regions of their own, so that their functions say more. */
export const functionsLead = Boolean(report.runs?.functions.length && report.runs.changes.every(({ name }) => /^(MPI_|omp )/.test(name)));

/** The change of each region's own time. */
export const regionChanges = new Map(report.runs?.changes.map(({ region, delta }) => [region, delta]));
/** The same for the sampled functions, by name. */
export const functionChanges = new Map(report.runs?.functions.map(({ name, delta }) => [name, delta]));

/** A sentence for the panel. @param {Delta} delta */
export const ownChangeInWords = (delta) => `Own time from ${comparedRuns[0].label} to ${comparedRuns[1].label}: ${changeInWords(delta)}.`;
