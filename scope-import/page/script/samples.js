// The sampled lines and functions, and how an estimate is written.
import { addressed, hrefOf } from "./address.js";
import { el } from "./dom.js";
import { countOf, percent } from "./format.js";
import { shortName } from "./labels.js";
import { functionNames, indexNamed, lineName, lineNamed, nodeNamed, pathName } from "./names.js";
import { fileAndLine, report } from "./report.js";

export const hotLines = report.samples?.lines ?? [];
export const functions = report.samples?.functions ?? [];

/** Marks a figure as an estimate. @param {string} figure */
export const about = (figure) => (figure === "0" ? figure : `~${figure}`);

/** Such as `~41.0% ± 3.1, 410 samples`. @param {import("./types").Share} share */
export const spelledOut = ([samples, share, margin]) => `${about(percent(share))} ± ${points(margin)}, ${counted(samples)}`;

/** @param {number} margin */
export const points = (margin) => percent(margin).slice(0, -1);

/** @param {number} samples */
export const counted = (samples) => countOf(samples, "sample");

/** Where it is declared, or else its library. @param {number} index */
export function functionPlace(index) {
  const { place, library } = functions[index];
  return place ? fileAndLine(...place) : library;
}

/** @param {number} index @param {number | null} node where it was reached in the call tree */
export const functionAddress = (index, node = null) => hrefOf({ function: functionNames[index], path: pathName(node) });

/** @param {number} index in `hotLines` */
export const lineAddress = (index) => hrefOf({ function: functionNames[hotLines[index].function], line: lineName(hotLines[index]) });

/** @returns {{function: number, node: number | null, line: number | null} | null} */
export function selectedFunction() {
  const index = indexNamed(functionNames, addressed("function"));
  if (index === null) return null;
  const own = [...hotLines.keys()].filter((at) => hotLines[at].function === index);
  const line = lineNamed(own.map((at) => hotLines[at]), addressed("line"));
  return { function: index, node: nodeNamed(addressed("path")), line: line === null ? null : own[line] };
}

/** A function's name, which leads to its source. @param {number} index @param {number | null} node */
export function functionLink(index, node = null) {
  const { name } = functions[index];
  return el("a", { class: "region estimate", href: functionAddress(index, node), title: name }, shortName(name));
}

/** @param {number} index in `hotLines` */
export function lineLink(index) {
  const { file, line } = hotLines[index];
  return el("a", { class: "place", href: lineAddress(index) }, fileAndLine(file, line));
}
