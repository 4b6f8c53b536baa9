// Reads figures off the page as a person would, and compares them with exact values. It shares no code with the page.
import assert from "node:assert/strict";
import { page } from "../browsers.mjs";

const UNITS = { "": 1, "%": 0.01, " ns": 1, " µs": 1e3, " ms": 1e6, " s": 1e9, " B": 1, " KiB": 2 ** 10, " MiB": 2 ** 20 };
const FIGURE = /(?<![\w.:])(\d[\d,]*(?:\.(\d+))?)(%| (?:ns|µs|ms|s|B|KiB|MiB)\b)?(?!\w)/g;

/** Each figure in a text, with how far its rounding can have moved it. */
const figuresIn = (text) => [...text.matchAll(FIGURE)].map(([, digits, decimals = "", unit = ""]) =>
  ({ value: Number(digits.replaceAll(",", "")) * UNITS[unit], slack: (0.501 * UNITS[unit]) / 10 ** decimals.length + Number(unit.endsWith("s")) }));

/** Every figure in `texts` must be the one that `expected` has under its heading, unless that is the very text. Only a zero may be left blank. */
export function assertFigures(texts, expected, where = "") {
  for (const [heading, text] of Object.entries(texts)) {
    if (text === expected[heading]) continue;
    const [found, values] = [figuresIn(text), [expected[heading] ?? []].flat()];
    const agrees = found.length === values.length && found.every(({ value, slack }, at) => Math.abs(value - values[at]) <= slack);
    assert(agrees || (!text && values.every((value) => value === 0)), `${where} ${heading}: “${text}” is not ${values}`);
  }
}

/** `expected` gives each row's figures. There must be `count` rows, or else some. */
export function assertRows(rows, expected, count) {
  assert(rows.length > 0 && rows.length === (count ?? rows.length), `${rows.length} rows, not ${count}`);
  rows.forEach((row, at) => assertFigures(row.texts, expected(row, at), row.name));
}

/** The rows of a table or the items of a list. Names, lines of source and explanations are no part of their `texts`. */
function read(holders, itemSelector) {
  const textOf = (element) => {
    if (!(element instanceof Element)) return element.textContent;
    return element.matches(".region, .place, .quote, .group small") ? " " : [...element.childNodes].map(textOf).join(" ").trim();
  };
  const nameOf = (element) => (element.matches("em, .region") ? element : element.querySelector("em, .region"))?.textContent;
  const headings = [...holders[0].querySelectorAll("thead th")].map((heading) => heading.textContent);
  return [...holders[0].querySelectorAll(itemSelector)].map((item) => ({
    name: (item.className !== "group" && nameOf(item)) || document.createTreeWalker(item, NodeFilter.SHOW_TEXT).nextNode().textContent,
    kind: item.className,
    depth: Number(item.firstChild.style.getPropertyValue("--depth")),
    isRegion: Boolean(item.dataset.region),
    isFunction: /^\d/.test(item.dataset.function),
    texts: item.cells ? Object.fromEntries([...item.cells].map((cell, at) => [headings[at], textOf(cell)])) : { item: textOf(item) },
  }));
}

export const rowsOf = (table) => page.locator(table).evaluateAll(read, "tbody tr");

/** Those of the table with this caption. */
export const sheetRows = (title) => page.locator(".sheet", { has: page.locator("figcaption", { hasText: new RegExp(`^${title}`) }) }).evaluateAll(read, "tbody tr");

export const assertList = async (list, expected, item = "li") => assertRows(await page.locator(list).evaluateAll(read, item), (row) => ({ item: expected(row) }));

/** The large figures in a part of the page, by their names. */
export async function termsOf(part) {
  const terms = await page.locator(`${part} .figures > div`).evaluateAll((all) => all.map(({ children: [name, value] }) => [name.textContent, value.textContent]));
  assert(terms.length >= 3, part);
  return Object.fromEntries(terms);
}
