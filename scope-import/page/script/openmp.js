// How well OpenMP's threads were kept at work.
import { el, table } from "./dom.js";
import { percent } from "./format.js";
import { regionLink } from "./selection.js";

/**
 * @param {HTMLElement} host
 * @param {import("./types").OpenMp} openmp
 */
export function showOpenMp(host, { figures, tables }) {
  host.append(el("dl", { class: "figures" }, ...figures.map(([name, share]) => el("div", {}, el("dt", {}, name), el("dd", {}, percent(share))))));
  for (const { heads, rows, rest } of tables) {
    const cells = rows.map(([region, [name, ...others]]) => [region === null ? name : regionLink(region), ...others]);
    const titles = heads.map((head) => head[0].toUpperCase() + head.slice(1));
    host.append(el("figure", {}, table(titles, cells), rest !== null && el("p", { class: "muted" }, rest)));
  }
}
