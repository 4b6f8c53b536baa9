// The steps that the timeline marks, and the addresses that lead to them.
import { hrefOf } from "./address.js";
import { duration, moment } from "./format.js";
import { distinct } from "./names.js";
import { report } from "./report.js";

let lastBegun = -Infinity;
/** In order of `begun`, also where a rank missed some. A summary has steps, but no timeline to mark them in. */
export const stepMarks = (report.timeline && report.steps ? report.steps.marks : []).map(([number, begun, rank, start, length]) =>
  ({ number, begun: (lastBegun = Math.max(lastBegun, begun)), rank, start, length }));

/** Programs may count their steps from the start again. */
export const stepNames = distinct(stepMarks.map(({ number }) => String(number)));

/** @param {number} mark @param {number | null} rank if another than the step's slowest is to be in view */
export const stepAddress = (mark, rank = null) =>
  hrefOf({ section: "timeline", step: stepNames[mark], rank: rank === null || rank === stepMarks[mark].rank ? null : String(rank) });

/** @param {number} mark */
export function describeStep(mark) {
  const { number, rank, start, length } = stepMarks[mark];
  return [`Step ${number}`, `${duration(length)}, from ${moment(start, Math.max(1, length / 10))}`, report.ranks > 1 ? `on rank ${rank}, its slowest` : ""];
}
