// The side panel of a sampled function: its figures, its callers, its hottest lines and its source.
import { functionChanges, ownChangeInWords } from "./changes.js";
import { el } from "./dom.js";
import { shortName } from "./labels.js";
import { growing } from "./more.js";
import { isFunctionNode, lineageOf, nodeOfFunction, nodes } from "./nodes.js";
import { counted, functions, hotLines, lineLink, spelledOut } from "./samples.js";
import { listing } from "./source.js";
import { subjectOf } from "./subjects.js";

const FIRST_LINES = 5;

/** @param {NonNullable<ReturnType<typeof import("./samples.js").selectedFunction>>} selection */
export function functionView(selection) {
  const index = selection.function;
  const { name, library, place, own, total } = functions[index];
  const node = selection.node !== null && isFunctionNode(selection.node, index) ? selection.node : nodeOfFunction(index);
  // A library's function has no source here, so the lines that call it stand in.
  const lines = [...hotLines.keys()].filter((at) => (place ? hotLines[at].function : hotLines[at].callee?.[0]) === index);
  const line = selection.line ?? lines.at(0);
  const at = line === undefined ? place : [hotLines[line].file, hotLines[line].line];
  const callers = node === null ? [] : lineageOf(node).slice(0, -1).map((caller) => subjectOf(nodes[caller], caller));
  const change = functionChanges.get(name);
  return {
    title: [el("span", { class: "estimate" }, name), el("small", {}, ` sampled in ${library}`)],
    node,
    facts: [
      el("dl", { class: "figures" }, ...Object.entries({ "Own share of samples": own, "Total share": total }).map(([title, share]) =>
        el("div", {}, el("dt", {}, title), el("dd", { class: "estimate" }, spelledOut(share))))),
      change !== undefined && el("p", { class: "muted" }, ownChangeInWords(change)),
      callers.length > 0 && el("p", { class: "paths callers" }, selection.node === node ? "Called from " : "Called most from ",
        ...callers.flatMap((caller, depth) => [depth > 0 && " › ", el("a", { href: caller.address?.() ?? "", title: caller.name }, shortName(caller.name))]))],
    places: [growing(lines.length, Math.max(FIRST_LINES, lines.indexOf(line ?? -1) + 1), "lines", (most) => lines.slice(0, most).map((each) =>
      el("div", { "aria-current": String(each === line) }, lineLink(each), el("small", {}, ` ${counted(hotLines[each].own[0])}`))))],
    source: [
      !place && at && el("p", { class: "muted" }, "It has no source here. Shown is the hottest line that calls it."),
      ...(at ? listing({ file: at[0], line: at[1], lastLine: at[1] }) : [el("p", { class: "notice" }, "It has no source here.")])],
  };
}
