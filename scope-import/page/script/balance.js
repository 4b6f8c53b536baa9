// Own time by rank and region.
import { explore } from "./chart.js";
import { choice, el } from "./dom.js";
import { duration, percent, signedPercent } from "./format.js";
import { heatKey, heatMap } from "./heatmap.js";
import { report } from "./report.js";
import { regionLink, select } from "./selection.js";

/**
 * @param {HTMLElement} host
 * @param {import("./types").Balance} balance
 */
export function showBalance(host, { labels, rows: regions, outsideMpi, full }) {
  const rows = [
    ...(outsideMpi ? [{ ...outsideMpi, region: null, name: "outside MPI" }] : []),
    ...regions.map(({ region, own }) => {
      const { name, own: mean, ownImbalance } = report.regions[region];
      return { region, own, name, mean, imbalance: ownImbalance ?? 0 };
    }),
  ];
  const [key, map] = [el("span"), el("div", { class: "heat" })];
  const meanOf = (/** @type {number} */ row) => rows[row].mean;
  /** @type {(column: number, row: number) => number} */
  const own = (column, row) => rows[row].own[column];
  /** @type {(column: number, row: number) => number} */
  const above = (column, row) => own(column, row) - meanOf(row);

  /** @param {boolean} relative */
  function draw(relative) {
    const value = relative ? above : own;
    const most = relative ? full : Math.max(1, ...rows.map((row) => Math.max(...row.own)));
    const ratio = (/** @type {number} */ column, /** @type {number} */ row) => signedPercent(above(column, row) / (meanOf(row) || 1));
    const area = heatMap(labels, rows.length, (column, row) => value(column, row) / most,
      relative ? ratio : (column, row) => duration(own(column, row)));
    explore(area, {
      name: "Own time by rank and region",
      columns: labels.length,
      rows: rows.length,
      describe: (column, row) => [rows[row].name, `${labels[column].includes("–") ? "The slowest of ranks" : "Rank"} ${labels[column]}: ${duration(own(column, row))}`,
        `${ratio(column, row)} against the mean of ${duration(meanOf(row))}`],
      open: (_column, row) => {
        const { region } = rows[row];
        if (region !== null) select(region);
      },
    });
    const names = rows.map(({ region, name, imbalance }, row) => el("div", {}, region === null ? el("em", {}, name) : regionLink(region),
      el("small", {}, `${duration(meanOf(row))} · imbalance ${percent(imbalance)}`)));
    map.replaceChildren(el("div", { class: "names" }, ...names), area);
    key.replaceChildren(relative ? heatKey(-1, `${duration(most)} under the mean`, `${duration(most)} over`) : heatKey(0, "0", duration(most)));
  }

  host.append(el("div", { class: "tools" }, choice(["Against the mean", "Own time"], (mode) => draw(mode === 0)), key),
    map, el("p", { class: "axis-title" }, "rank"));
  draw(true);
}
