// Where each step's time went, and the scalars that the program recorded.
import { follow } from "./address.js";
import { axis, bars, chart, columnTicks, curve, explore } from "./chart.js";
import { el } from "./dom.js";
import { bytes, duration, figure } from "./format.js";
import { shortName } from "./labels.js";
import { stepAddress, stepMarks } from "./marks.js";
import { colourOf, report } from "./report.js";
import { addressOf, select, swatch } from "./selection.js";

const LISTED_STEPS = 5;

/**
 * @param {HTMLElement} host
 * @param {import("./types").Steps} steps
 */
export function showSteps(host, { labels, longest, slowest, layers, scalars }) {
  const edges = [labels.map(() => 0)];
  layers.forEach(({ own }, layer) => edges.push(own.map((time, at) => edges[layer][at] + time)));
  const y = axis(0, Math.max(...longest, ...edges[layers.length]), duration);
  const heights = edges.map((edge) => edge.map(y.position));
  const { frame, plot } = chart(columnTicks(labels, 12), y.ticks, 220, [
    ...layers.map(({ colour }, layer) => bars(heights[layer], heights[layer + 1], colourOf(colour))),
    curve(longest.map((time, at) => [(at + 0.5) / labels.length, y.position(time)]), "outline"),
  ]);
  const largestFirst = (/** @type {number} */ at) => layers.filter(({ own }) => own[at] > 0).sort((a, b) => b.own[at] - a.own[at]);
  explore(plot, {
    name: "Time per step",
    columns: labels.length,
    describe: (at) => [
      `${labels[at].includes("–") ? `Steps ${labels[at]}, at most` : `Step ${labels[at]}:`} ${duration(longest[at])}`,
      ...largestFirst(at).map(({ name, own }) => `${name}: ${duration(own[at])}`),
      stepMarks.length ? `Leads to step ${stepMarks[slowest[at]].number} in the timeline` : ""],
    open(at, _row, height) {
      if (stepMarks.length) return follow(stepAddress(slowest[at]));
      const layer = height === null ? largestFirst(at).at(0) : layers.find((_, index) => height <= heights[index + 1][at]);
      if (layer && layer.region !== null) select(layer.region);
    },
  });
  host.append(
    el("div", { class: "legend" },
      ...layers.map(({ region, colour, name }) =>
        (region === null ? el("span", {}, swatch(colour), name) : el("a", { class: "region", href: addressOf(region), title: name }, swatch(colour), shortName(name)))),
      el("span", {}, el("span", { class: "swatch stroke" }), report.ranks > 1 ? "wall time on the slowest rank" : "wall time")),
    frame,
    ...(stepMarks.length > 1 ? [slowestSteps()] : []),
    el("div", { class: "multiples wide" }, ...scalars.map((scalar) => scalarChart(labels, scalar))));
}

/** Among thousands of steps a bar is too thin to hit, so the slowest have links. */
function slowestSteps() {
  const marks = [...stepMarks.keys()].sort((a, b) => stepMarks[b].length - stepMarks[a].length).slice(0, LISTED_STEPS);
  return el("p", { class: "legend slowest" }, el("span", { class: "muted" }, "Slowest, in the timeline:"),
    ...marks.map((mark) => el("a", { href: stepAddress(mark) }, `step ${stepMarks[mark].number} (${duration(stepMarks[mark].length)})`)));
}

/**
 * @param {string[]} labels
 * @param {import("./types").Steps["scalars"][number]} scalar
 */
function scalarChart(labels, { name, values }) {
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const text = name.endsWith("_bytes") ? bytes : figure;
  // Residuals fall by orders of magnitude, which a linear axis would flatten to zero.
  const logarithmic = low > 0 && high / low > 1000;
  const warp = logarithmic ? Math.log10 : Number;
  const y = axis(warp(low), warp(high), (value) => text(logarithmic ? 10 ** value : value));
  const { frame, plot } = chart(columnTicks(labels, 6), y.ticks, 100, [
    curve(values.flatMap((value, at) => (value === null ? [] : [[(at + 0.5) / labels.length, y.position(warp(value))]])), "measured"),
  ]);
  explore(plot, {
    name,
    columns: labels.length,
    describe(at) {
      const value = values[at];
      return [`Step ${labels[at]}`, `${name}: ${value === null ? "not set" : text(value)}`];
    },
  });
  return el("figure", {}, el("figcaption", {}, name), frame);
}
