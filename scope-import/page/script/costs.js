// What is known of each line of a file: the regions around it, its MPI calls, its samples and its change.
//
// No time is in two of them. A region's own time lacks the MPI calls in it, and so do the samples of a line that has some.
import { report } from "./report.js";
import { hotLines } from "./samples.js";
import { sitesOf } from "./selection.js";

/**
 * A place `isSure` if all its region's time is known to be in its lines.
 * @typedef {import("./types").Place & {region: number, index: number, isSure: boolean}} Span
 * @typedef {{hottest: number, count: number, share: number}} LineSamples `hottest` is in `hotLines`.
 * @typedef {{spans: Span[], sites: Map<number, import("./types").Site[]>, samples: Map<number, LineSamples>,
 *   changes: Map<number, import("./types").LineChange[]>}} Costs
 */

/** @type {Costs[]} For each file. Its spans have the narrowest first. */
export const costsIn = report.files.map(() => ({ spans: [], sites: new Map(), samples: new Map(), changes: new Map() }));

/** @template Item @param {Map<number, Item[]>} lists @param {number} line @param {Item} item */
const noteOnLine = (lists, line, item) => lists.set(line, [...(lists.get(line) ?? []), item]);

report.regions.forEach(({ places }, region) => places.forEach((place, index) => {
  const isSure = places.length === 1 && place.lastLine !== null;
  if (place.line > 0 && !sitesOf(region).length) costsIn[place.file].spans.push({ ...place, region, index, isSure });
}));
const spanLength = (/** @type {Span} */ { line, lastLine }) => (lastLine ?? line) - line;
for (const { spans } of costsIn) spans.sort((a, b) => spanLength(a) - spanLength(b));

// A line is in several functions if it is generic, or the body of a parallel loop.
hotLines.forEach(({ file, line, own }, at) => {
  const { hottest, count, share } = costsIn[file].samples.get(line) ?? { hottest: at, count: 0, share: 0 };
  costsIn[file].samples.set(line, { hottest, count: count + own[0], share: share + own[1] });
});

for (const site of report.sites) {
  if (!site.place) continue;
  const [[file, line], [count, share]] = [site.place, site.otherSamples];
  noteOnLine(costsIn[file].sites, line, site);
  const sampled = costsIn[file].samples.get(line);
  if (sampled) Object.assign(sampled, { count, share });
}

for (const change of report.runs?.lines ?? []) noteOnLine(costsIn[change.file].changes, change.line, change);

/** @param {import("./types").Site[]} sites */
export const timeOfSites = (sites) => sites.reduce((sum, { time }) => sum + time, 0);

/** How much of the run one sample stands for, so that sampled and measured time can be shaded on one scale. */
const sampleTime = hotLines.length
  ? (Math.max(1, ...(report.samples?.threads ?? []).map(({ parts }) => parts[0][0])) * Math.max(0.001, hotLines[0].own[1])) / hotLines[0].own[0] : 0;

/** The time of a line's MPI calls and of its other samples. @param {Costs} costs @param {number} line */
export const timeOfLine = ({ sites, samples }, line) => timeOfSites(sites.get(line) ?? []) + (samples.get(line)?.count ?? 0) * sampleTime;

const costliestLine = costsIn.reduce((most, costs) =>
  Math.max(most, ...[...costs.sites.keys(), ...costs.samples.keys()].map((line) => timeOfLine(costs, line))), 1);
const costliestMeasured = Math.max(1, report.regions.at(0)?.own ?? 0);

/** From 0 to 1, for the own time of a region or the time of MPI calls. @param {number} ns */
export const measuredHeat = (ns) => Math.sqrt(Math.min(1, ns / costliestMeasured));

/** The same among the lines of a sampled run. @param {number} ns */
export const lineHeat = (ns) => Math.sqrt(ns / costliestLine);

/** @param {number} samples */
export const sampleHeat = (samples) => lineHeat(samples * sampleTime);
