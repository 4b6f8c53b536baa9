// A period as one bar, divided by what it was spent on.
import { el } from "./dom.js";
import { duration, percent } from "./format.js";

/** @param {import("./dom.js").Child} caption @param {import("./types").Breakdown} breakdown */
export function breakdownFigure(caption, { title, slices }) {
  const described = slices.map(({ name, kind, time, share }) =>
    el("li", {}, el("span", { class: `swatch ${kind}` }), el("span", {}, name), el("small", {}, duration(time)), el("span", {}, percent(share))));
  return el("figure", { class: "breakdown" },
    el("figcaption", {}, caption, el("small", {}, title)),
    el("div", { class: "use" }, ...slices.map(({ name, kind, time }) => el("span", { class: kind, style: `flex:${time}`, title: name }))),
    el("ul", {}, ...described));
}

/** @type {[name: string, kind: import("./types").Use][]} The parts of a sampled thread's time. */
export const THREAD_PARTS = [["In user code", "work"], ["In the kernel", "overhead"], ["Off the CPU", "unknown"]];
