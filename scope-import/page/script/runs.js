// Several runs: what got faster or slower, and how the program scales.
import { axis, chart, curve } from "./chart.js";
import { el, span, table } from "./dom.js";
import { duration, percent, signedPercent } from "./format.js";
import { regionLink } from "./selection.js";

/**
 * @param {HTMLElement} host
 * @param {import("./types").Runs} comparison
 */
export function showRuns(host, { runs, changes, scaling, unit }) {
  const change = (/** @type {number[]} */ times) => times[times.length - 1] - times[0];
  const walls = runs.map(({ wall }) => wall);
  const most = Math.max(1, Math.abs(change(walls)), ...changes.map(({ own }) => Math.abs(change(own))));

  /** @param {import("./dom.js").Child} name @param {number[]} times */
  function row(name, times) {
    const delta = change(times);
    const verdict = delta === 0 ? "same" : `${duration(Math.abs(delta))} ${delta > 0 ? "slower" : "faster"}`;
    const bar = el("span", { class: delta > 0 ? "slower" : "faster", style: `width:${span(Math.abs(delta) / most / 2)}` });
    return [name, ...times.map(duration), verdict, times[0] ? signedPercent(delta / times[0]) : "new", el("span", { class: "change" }, bar)];
  }

  host.append(table(["Own time per rank", ...runs.map(({ label }) => label), "Last against first", "", ""], [
    [el("strong", {}, "Ranks"), ...runs.map(({ ranks }) => String(ranks)), "", "", ""],
    ...(runs.some(({ threads }) => threads > 1) ? [[el("strong", {}, "Threads per rank"), ...runs.map(({ threads }) => String(threads)), "", "", ""]] : []),
    row(el("strong", {}, "Wall time"), walls),
    ...changes.map(({ name, region, own }) => row(region === null ? name : regionLink(region), own)),
  ]));
  if (scaling.length > 1) host.append(...scalingFigures(scaling, unit));
}

/** @param {import("./types").Runs["scaling"]} scaling @param {string} unit */
function scalingFigures(scaling, unit) {
  const widest = Math.log(scaling[scaling.length - 1].ideal);
  const xs = scaling.map(({ ideal }) => 0.05 + (0.9 * Math.log(ideal)) / widest);

  /** @param {string} title @param {string} hint @param {number[]} measured @param {number[]} ideal @param {(value: number) => string} text */
  function plot(title, hint, measured, ideal, text) {
    const y = axis(0, Math.max(...measured, ...ideal), text);
    /** @type {(values: number[], kind: string) => SVGElement} */
    const line = (values, kind) => curve(values.map((value, at) => [xs[at], y.position(value)]), kind);
    const { frame } = chart(scaling.map(({ size }, at) => [xs[at], String(size)]), y.ticks, 170, [line(ideal, "ideal"), line(measured, "measured")]);
    return el("figure", {}, el("figcaption", {}, title, el("small", {}, hint)), frame, el("p", { class: "axis-title" }, unit));
  }

  const times = (/** @type {number} */ factor) => `${Number(factor.toPrecision(3))}×`;
  return [
    el("div", { class: "multiples wide" },
      plot("Strong scaling", "Speed-up without MPI's start and end, if the runs solved the same problem. Dashed is ideal.",
        scaling.map(({ speedup }) => speedup), scaling.map(({ ideal }) => ideal), times),
      plot("Weak scaling", `Efficiency, if each ${unit === "ranks" ? "rank" : "thread"} had the same work. Dashed is ideal.`,
        scaling.map(({ weak }) => weak), scaling.map(() => 1), (share) => `${Math.round(100 * share)}%`)),
    table([unit[0].toUpperCase() + unit.slice(1), "Speed-up", "Strong efficiency", "Weak efficiency"],
      scaling.map(({ ranks, threads, size, speedup, strong, weak }) =>
        [unit.includes("×") ? `${ranks} × ${threads}` : String(size), times(speedup), percent(strong), percent(weak)])),
  ];
}
