// How the program scales with its ranks and threads.
import { axis, chart, curve, explore } from "./chart.js";
import { el, table } from "./dom.js";
import { percent } from "./format.js";

/** @typedef {import("./types").Runs["scaling"][number]} ScalingPoint */

/** @param {number} factor */
const timesAsFast = (factor) => `${Number(factor.toPrecision(3))}×`;

/** @param {ScalingPoint[]} points @param {string} unit */
export function scalingFigures(points, unit) {
  const [isStrong, isWeak] = [points[0].strong !== null, points[0].weak !== null];
  const widest = Math.log(points[points.length - 1].ideal);
  const xs = points.map(({ ideal }) => 0.05 + (0.9 * Math.log(ideal)) / widest);
  const sizeOf = (/** @type {ScalingPoint} */ { ranks, threads, size }) => (unit.includes("×") ? `${ranks} × ${threads}` : String(size));
  const heading = unit[0].toUpperCase() + unit.slice(1);

  /**
   * @param {string} title @param {string} hint @param {(value: number) => string} text
   * @param {(point: ScalingPoint) => number} ideal @param {(point: ScalingPoint) => string[]} describe
   */
  function plot(title, hint, text, ideal, describe) {
    const [measured, ideals] = [points.map(({ speedup }) => speedup), points.map(ideal)];
    const y = axis(0, Math.max(...measured, ...ideals), text);
    /** @type {(values: number[], kind: string) => SVGElement} */
    const line = (values, kind) => curve(values.map((value, at) => [xs[at], y.position(value)]), kind);
    const { frame, plot: area } = chart(points.map(({ size }, at) => [xs[at], String(size)]), y.ticks, 170, [line(ideals, "ideal"), line(measured, "measured")]);
    explore(area, {
      name: title,
      columns: points.length,
      points: measured.map((value, at) => [xs[at], y.position(value)]),
      describe: (at) => [`${heading}: ${sizeOf(points[at])}`, ...describe(points[at])],
    });
    const key = ["measured", "ideal"].map((kind) => el("span", {}, el("span", { class: `swatch sample-line ${kind}` }), kind));
    return el("figure", {}, el("figcaption", {}, title, el("small", {}, hint)), el("p", { class: "legend" }, ...key), frame, el("p", { class: "axis-title" }, unit));
  }

  const figures = el("div", { class: "multiples wide" },
    isStrong && plot("Strong scaling", "Speed-up without MPI's start and end, if the runs solved the same problem.", timesAsFast, ({ ideal }) => ideal,
      ({ speedup, ideal, strong }) => [`Speed-up ${timesAsFast(speedup)}, of an ideal ${timesAsFast(ideal)}`, `Efficiency ${percent(strong ?? 0)}`]),
    isWeak && plot("Weak scaling", `Efficiency, if each ${unit === "ranks" ? "rank" : "thread"} had the same work.`, (share) => `${Math.round(100 * share)}%`, () => 1,
      ({ weak }) => [`Efficiency ${percent(weak ?? 0)}`]));
  return [
    figures,
    ...(isStrong && isWeak ? [el("p", { class: "muted" }, "The runs do not say whether the problem grew with them, and only one of these applies. --scaling strong or weak chooses it.")] : []),
    table([heading, ...(isStrong ? ["Speed-up", "Strong efficiency"] : []), ...(isWeak ? ["Weak efficiency"] : [])], points.map((point) =>
      [sizeOf(point), ...(point.strong === null ? [] : [timesAsFast(point.speedup), percent(point.strong)]), ...(point.weak === null ? [] : [percent(point.weak)])])),
  ];
}
