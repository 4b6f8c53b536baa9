// The data that MPI moved: by call, by size, and between each pair of ranks.
import { columnTicks, explore } from "./chart.js";
import { choice, el, span } from "./dom.js";
import { bytes, count, countOf } from "./format.js";
import { heatKey, heatMap } from "./heatmap.js";
import { regionMention } from "./mentions.js";
import { meter, sheet, smallerRows } from "./sheets.js";

/** @param {import("./mpi-types").Mpi} mpi */
export const volumeSheet = ({ volumes: { rows, more } }) => sheet({
  title: "Volumes",
  meaning: "What each call path sent, contributed, read or wrote, summed over the ranks.",
  rows,
  columns: [
    ["Call", regionMention, "words"],
    ["Kind", ({ kind }) => kind, "words"],
    ["Communicator", ({ communicator }) => communicator, "words"],
    ["Operations", (row) => count(row.count)],
    ["Bytes", (row) => bytes(row.bytes)],
  ],
  notes: [smallerRows(more)],
});

/** @param {import("./mpi-types").Mpi} mpi */
export function sizeSheet({ sizes }) {
  const most = Math.max(...sizes.map(([, messages]) => messages));
  return sheet({
    title: "Message sizes",
    meaning: "Many small messages cost latency, and a few large ones bandwidth.",
    rows: sizes,
    columns: [
      ["Size", ([least]) => (least ? `from ${bytes(least)}` : "empty"), "words"],
      ["Messages", ([, messages]) => meter(messages / most, "overhead", count(messages))],
      ["Bytes", ([, , sum]) => bytes(sum)],
    ],
  });
}

/**
 * @param {string[]} labels
 * @param {import("./mpi-types").Mpi["traffic"]} traffic
 */
export function matrixFigure(labels, traffic) {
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
      describe: (to, from) => [`Rank ${labels[from]} to rank ${labels[to]}`, `${countOf(messages[at(to, from)], "message")}, ${bytes(volume[at(to, from)])}`],
    });
    area.style.width = `min(100%, ${Math.min(420, 80 * size)}px)`;
    map.replaceChildren(area);
    key.replaceChildren(heatKey(0, "0", text(most)));
  }

  draw(volume, bytes);
  return el("figure", { class: "sheet" }, el("figcaption", {}, "Point-to-point traffic", el("small", {}, "Senders down the side, receivers along the bottom")),
    el("div", { class: "tools" }, choice(["Bytes", "Messages"], (mode) => (mode ? draw(messages, count) : draw(volume, bytes))), key), map);
}
