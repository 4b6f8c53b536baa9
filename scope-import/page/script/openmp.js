// How well OpenMP's threads were kept at work.
import { el } from "./dom.js";
import { shortPlace } from "./report.js";
import { addressOf, regionLink } from "./selection.js";
import { capitalised, meter, shareFigures, sheet } from "./sheets.js";

/** The columns whose percentages get a bar, and its colour. */
const METERED = new Map([["of the run", "work"], ["waiting", "wait"]]);

/** @param {import("./types").OpenMp["tables"][number]} table */
function openMpSheet({ title, meaning, heads, rows, rest }) {
  /** @typedef {import("./sheets.js").SheetColumn<typeof rows[number]>} Column */
  /** @type {(head: string, at: number) => Column} */
  const figures = (head, at) => [capitalised(head), ([, cells]) => {
    const [text, kind] = [cells[at + 1], METERED.get(head)];
    return kind ? meter(parseFloat(text) / 100, heads.includes("lost") ? "wait" : kind, text) : text;
  }];
  /** @type {Column[]} */
  const columns = [
    [capitalised(heads[0]), ([region, [name]]) => (region === null ? name : regionLink(region)), "words"],
    ...heads.slice(1).map(figures),
    ["Location", ([region]) => region !== null && shortPlace(region) && el("a", { class: "place", href: addressOf(region) }, shortPlace(region)), "words"]];
  return sheet({ title, meaning: `${meaning}.`, rows, columns, notes: [rest] });
}

/**
 * @param {HTMLElement} host
 * @param {import("./types").OpenMp} openmp
 */
export function showOpenMp(host, { figures, tables: [efficiencies, ...others] }) {
  host.append(shareFigures(figures), el("div", { class: "sheets" }, ...[...others, efficiencies].map(openMpSheet)));
}
