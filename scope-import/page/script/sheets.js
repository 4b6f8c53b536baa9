// Tables with a caption, and the small figures that go into them.
import { el, span } from "./dom.js";
import { countOf, percent } from "./format.js";

/**
 * A column is left out if no row has anything in it. It holds figures, unless it is marked as words.
 * @template Row
 * @typedef {[heading: string, cell: (row: Row) => import("./dom.js").Child, kind?: "words"]} SheetColumn
 */

/** @template Row @param {Row[]} rows @param {SheetColumn<Row>[]} columns @param {(row: Row) => string} [classOf] */
export function sheetTable(rows, columns, classOf) {
  const filled = columns.map(([heading, cell, kind = "figure"]) => ({ heading, kind, cells: rows.map(cell) })).filter(({ cells }) => cells.some(Boolean));
  const head = el("tr", {}, ...filled.map(({ heading, kind }) => el("th", { scope: "col", class: kind }, heading)));
  const body = rows.map((row, at) => el("tr", { class: classOf?.(row) ?? "" }, ...filled.map(({ kind, cells }) => el("td", { class: kind }, cells[at]))));
  return el("div", { class: "scroll" }, el("table", {}, el("thead", {}, head), el("tbody", {}, ...body)));
}

/**
 * @template Row
 * @param {object} sheet
 * @param {string} sheet.title
 * @param {string} sheet.meaning
 * @param {Row[]} sheet.rows
 * @param {SheetColumn<Row>[]} sheet.columns
 * @param {(row: Row) => string} [sheet.classOf]
 * @param {import("./dom.js").Child[]} [sheet.notes]
 */
export function sheet({ title, meaning, rows, columns, classOf, notes = [] }) {
  if (!rows.length) return null;
  return el("figure", { class: "sheet" },
    el("figcaption", {}, title, el("small", {}, meaning)),
    sheetTable(rows, columns, classOf),
    ...notes.map((note) => note && el("p", { class: "muted" }, note)));
}

/** @param {number} more how many rows are left out */
export const smallerRows = (more) => more > 0 && `and ${countOf(more, "smaller row")}`;

/** A fraction as a bar, with its figure. @param {number} fraction @param {string} kind a class of `overview.css` */
export const meter = (fraction, kind = "work", text = percent(fraction)) =>
  el("span", { class: "meter" }, el("span", { class: "bar" }, el("span", { class: kind, style: `width:${span(Math.min(1, fraction))}` })), text);

/** @param {[name: string, share: number][]} figures */
export const shareFigures = (figures) =>
  el("dl", { class: "figures" }, ...figures.map(([name, share]) => el("div", {}, el("dt", {}, name), el("dd", {}, percent(share)))));

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
