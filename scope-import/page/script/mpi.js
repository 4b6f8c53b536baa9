// The efficiencies, the waits and their causes, and who sends how much to whom.
import { columnTicks, explore } from "./chart.js";
import { choice, el, span, table } from "./dom.js";
import { bytes, count, duration, percent } from "./format.js";
import { heatKey, heatMap } from "./heatmap.js";
import { chainOf, regionOf, report } from "./report.js";
import { regionLink } from "./selection.js";

/**
 * @param {HTMLElement} host
 * @param {import("./types").Mpi} mpi
 */
export function showMpi(host, { figures, labels, traffic, waits, tables }) {
  const waitRows = waits.map(({ kind, path, name, time, share, cause, causedPart, root, rootPart }) => [
    path === null ? name : el("span", {}, regionLink(report.paths[path].region, path), el("small", {}, callersOf(path))),
    kind, duration(time), percent(share), `rank ${cause} (${percent(causedPart)})`, `rank ${root} (${percent(rootPart)})`,
  ]);
  host.append(
    el("dl", { class: "figures" }, ...figures.map(([name, share]) => el("div", {}, el("dt", {}, name), el("dd", {}, percent(share))))),
    el("div", { class: "sheets" },
      ...tables.slice(0, 1).map(sheetFigure),
      waits.length > 0 && el("figure", {}, el("figcaption", {}, "Waits"), table(["Call", "Kind", "Time", "Of the run", "Waits for", "Root cause"], waitRows)),
      ...tables.slice(1).map(sheetFigure),
      traffic.length > 0 && matrixFigure(labels, traffic)));
}

/** @param {string} text */
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {import("./types").Sheet} sheet */
function sheetFigure({ title, hint, columns, rows, more }) {
  const drawn = table(columns.map(([heading]) => capitalised(heading)), rows);
  for (const row of drawn.querySelectorAll("tr")) {
    columns.forEach(([, isFigure], column) => row.children[column].classList.add(isFigure ? "figure" : "words"));
  }
  return el("figure", {}, el("figcaption", {}, title, el("small", {}, capitalised(hint))), drawn, more && el("small", {}, more));
}

/** @param {number} path */
function callersOf(path) {
  const callers = chainOf(path).slice(0, -1).map((caller) => regionOf(caller).name);
  return callers.length ? ` in ${callers.length > 2 ? "… › " : ""}${callers.slice(-2).join(" › ")}` : "";
}

/**
 * @param {string[]} labels
 * @param {import("./types").Mpi["traffic"]} traffic
 */
function matrixFigure(labels, traffic) {
  const size = labels.length;
  const [messages, volume] = [new Float64Array(size * size), new Float64Array(size * size)];
  for (const [from, to, sent, amount] of traffic) [messages[from * size + to], volume[from * size + to]] = [sent, amount];
  const [key, map] = [el("span"), el("div", { class: "chart with-y matrix" })];

  /** @param {Float64Array} values @param {(value: number) => string} text */
  function draw(values, text) {
    const most = values.reduce((a, b) => Math.max(a, b), 1);
    /** @type {(to: number, from: number) => number} */
    const at = (to, from) => from * size + to;
    // A pair that talks at all stays visible beside the busiest.
    const area = heatMap(labels, size, (to, from) => messages[at(to, from)] && 0.12 + (0.88 * values[at(to, from)]) / most,
      (to, from) => (messages[at(to, from)] && size <= 6 ? text(values[at(to, from)]) : ""));
    area.append(...columnTicks(labels, 12).map(([y, label]) => el("span", { class: "y", style: `bottom:${span(1 - y)}` }, label)));
    explore(area, {
      name: "Point-to-point traffic from each rank to each other",
      columns: size,
      rows: size,
      describe: (to, from) => [`Rank ${labels[from]} to rank ${labels[to]}`, `${count(messages[at(to, from)])} messages, ${bytes(volume[at(to, from)])}`],
    });
    map.replaceChildren(area);
    key.replaceChildren(heatKey(0, "0", text(most)));
  }

  draw(volume, bytes);
  return el("figure", {}, el("figcaption", {}, "Point-to-point traffic", el("small", {}, "Senders down the side, receivers along the bottom")),
    el("div", { class: "tools" }, choice(["Bytes", "Messages"], (mode) => (mode ? draw(messages, count) : draw(volume, bytes))), key), map);
}
