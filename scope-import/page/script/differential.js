// The differential flame graph: the call paths of both runs, each coloured by the change of its own time.
import { addressed, follow, go, watchAddress } from "./address.js";
import { BOX_HEIGHT, boxesOf, boxStyle, depthBelow, onNewWidth, roomIn } from "./boxes.js";
import { briefChange, changeInWords, changeShade, comparedRuns, fullChange, functionsLead } from "./changes.js";
import { button, choice, el, hidePointersTip, hideTip, showTip } from "./dom.js";
import { duration } from "./format.js";
import { heatKey } from "./heatmap.js";
import { shortName } from "./labels.js";
import { functionAddress, functions } from "./samples.js";
import { addressOf } from "./selection.js";

const NARROWEST_CHANGE = 0.004;
/** What a box is as wide as. Only the first has room for both what is new and what is gone. @type {((total: import("./types").Delta) => number)[]} */
const BOX_WIDTHS = [({ before, after }) => (before ?? 0) + (after ?? 0), ({ before }) => before ?? 0, ({ after }) => after ?? 0];

/** Leads to a region or a sampled function, if the last run has it. @param {{name: string, region: number | null}} row @param {boolean} isFunction */
export function changeAddress({ name, region }, isFunction) {
  const index = isFunction ? functions.findIndex((each) => each.name === name) : -1;
  return region !== null ? addressOf(region) : index >= 0 ? functionAddress(index) : null;
}

/** @param {import("./types").PathChange[]} paths @param {boolean} isFunctions */
function differentialFigure(paths, isFunctions) {
  const graph = el("div", { class: "differential" });
  // Samples are CPU time, which can be far more or less than the run.
  const sampled = BOX_WIDTHS.slice(1).map((time) => paths.reduce((sum, { parent, total }) => sum + (parent === null ? time(total) : 0), 0));
  const full = fullChange(paths.map(({ own }) => own), isFunctions ? sampled : undefined);
  let widthOf = BOX_WIDTHS[0];
  const size = (/** @type {number} */ path) => widthOf(paths[path].total);
  /** @type {[number[], number[][], string[]]} */
  const [top, below, names] = [[], paths.map(() => []), []];
  paths.forEach(({ parent, name }) => names.push((parent === null ? "" : `${names[parent]};`) + name + (isFunctions ? "()" : "")));
  for (const path of [...paths.keys()].sort((a, b) => size(b) - size(a))) {
    const { parent } = paths[path];
    (parent === null ? top : below[parent]).push(path);
  }

  /** @param {import("./boxes.js").Box} box @param {number} pixels */
  function changeBox(box, pixels) {
    const { name, own, total } = paths[box.node];
    const lines = [name, `Own ${changeInWords(own)}`, `Total ${changeInWords(total)}`];
    const style = `${boxStyle(box)}--shade:${changeShade(own, full)}`;
    const element = button({ id: `change-${Number(isFunctions)}-${box.node}`, class: own.verdict, style, "aria-label": lines.join(", ") }, () => {
      const [href, zoomed] = [changeAddress(paths[box.node], isFunctions), { change: names[box.node] }];
      if (href) follow(href, zoomed);
      else go(zoomed);
    }, box.width > 0.02 && el("span", {}, shortName(name, roomIn(box, pixels)), briefChange(own) && el("small", {}, `· ${briefChange(own)}`)));
    element.addEventListener("pointermove", (event) => showTip(lines, event.clientX, event.clientY));
    return element;
  }

  /** @returns {number} which button is that of the path zoomed to */
  function draw() {
    const focus = names.indexOf(addressed("change") ?? "");
    const above = [];
    for (let at = focus < 0 ? null : focus; at !== null; at = paths[at].parent) above.unshift(at);
    const whole = focus < 0 ? top.reduce((sum, path) => sum + size(path), 0) : size(focus);
    const boxes = [...above.map((node, depth) => ({ node, left: 0, width: 1, depth: depth + 1 })),
      ...boxesOf({ below, size, narrowest: NARROWEST_CHANGE }, focus < 0 ? top : below[focus], whole, above.length + 1)];
    const pixels = graph.clientWidth;
    graph.replaceChildren(button({ class: "all", style: "width:100%;top:0" }, () => go({ change: null }), isFunctions ? "All sampled functions" : "All regions"),
      ...boxes.map((box) => changeBox(box, pixels)));
    graph.style.height = `${depthBelow(boxes, 1) * BOX_HEIGHT}px`;
    return above.length;
  }

  function zoom() {
    const [hadFocus, zoomed] = [graph.contains(document.activeElement), draw()];
    if (hadFocus) graph.querySelectorAll("button")[zoomed].focus();
    hideTip();
  }

  graph.addEventListener("pointerleave", hidePointersTip);
  onNewWidth(graph, draw);
  watchAddress(["change"], zoom);
  const widths = choice(["Both runs", ...comparedRuns.map(({ label }) => shortName(label, 24))], (index) => {
    widthOf = BOX_WIDTHS[index];
    draw();
  });
  const mark = (/** @type {string} */ verdict) => paths.some(({ own }) => own.verdict === verdict) && el("small", {}, el("span", { class: `swatch ${verdict}` }), verdict);
  return el("figure", { class: "compared" },
    el("figcaption", {}, `${isFunctions ? "Functions" : "Regions"}, by call path`,
      el("small", {}, `Width is total time, and colour is the change of own time.${isFunctions ? " A change that chance in the samples can explain has no colour." : ""}`)),
    el("div", { class: "tools" }, el("small", {}, "Width in"), widths, heatKey(-1, `${duration(full)} faster`, `${duration(full)} slower`), mark("new"), mark("gone")),
    graph);
}

/** @param {import("./types").Runs} comparison */
export const differentialFigures = ({ regionPaths, functionPaths }) =>
  (functionsLead ? [functionPaths, regionPaths] : [regionPaths, functionPaths])
    .flatMap((paths) => (paths.length ? [differentialFigure(paths, paths === functionPaths)] : []));
