// How long single calls took, on a logarithmic axis.
import { bars, chart, explore } from "./chart.js";
import { button, el } from "./dom.js";
import { countOf, duration, moment } from "./format.js";
import { colourOf, report } from "./report.js";
import { regionLink, select } from "./selection.js";

const HISTOGRAM_BATCH = 12;

/** @param {HTMLElement} host */
export function showDurations(host) {
  const waiting = report.regions.flatMap(({ histogram }, region) => (histogram ? [{ region, histogram }] : []));
  const grid = el("div", { class: "multiples" });
  const more = button({}, addBatch, "Show more regions");
  function addBatch() {
    grid.append(...waiting.splice(0, HISTOGRAM_BATCH).map(({ region, histogram }) => histogramFigure(region, histogram)));
    more.hidden = !waiting.length;
  }
  host.append(grid, more);
  addBatch();
}

/**
 * @param {number} region
 * @param {import("./types").Histogram} histogram
 */
function histogramFigure(region, { first, perOctave, counts }) {
  const { name, shortest, longest, perCall } = report.regions[region];
  // Empty bars on both sides keep a narrow distribution looking narrow.
  const margin = Array(Math.max(1, Math.ceil((4 * perOctave - counts.length) / 2))).fill(0);
  const padded = [...margin, ...counts, ...margin];
  const edge = (/** @type {number} */ bar) => 2 ** ((first - margin.length + bar) / perOctave);
  const most = Math.max(...counts);
  const { frame, plot } = chart(
    logTicks(edge(0), edge(padded.length)), [], 64,
    // A lone slow call is what one looks for, so no bar is too low to see.
    [bars([], padded.map((inBar) => inBar && Math.max(0.04, inBar / most)), colourOf(region))]);
  explore(plot, {
    name: `Durations of ${name}`,
    columns: padded.length,
    describe: (bar) => [`${duration(edge(bar))} to ${duration(edge(bar + 1))}`, countOf(padded[bar], "call")],
    open: () => select(region),
  });
  const summary = `${duration(shortest)} – ${duration(longest)}, mean ${duration(perCall)}`;
  return el("figure", {}, el("figcaption", {}, regionLink(region), el("small", {}, summary)), frame);
}

/**
 * A few round durations on a logarithmic axis.
 * @param {number} low
 * @param {number} high
 * @returns {import("./chart.js").Tick[]}
 */
function logTicks(low, high) {
  const decades = Math.log10(high / low);
  const factors = decades < 1.5 ? [1, 2, 5] : decades < 2.5 ? [1, 3] : [1];
  const powers = Array.from({ length: 19 }, (_, power) => power).filter((power) => power % Math.ceil(decades / 5) === 0);
  const rounds = powers.flatMap((power) => factors.map((factor) => factor * 10 ** power));
  return rounds.flatMap((ns) => {
    const x = Math.log10(ns / low) / decades;
    return x > 0.04 && x < 0.96 ? [[x, moment(ns, ns)]] : [];
  });
}
