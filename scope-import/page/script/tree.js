// The call tree, and the same figures by region: sortable, searchable and foldable.
import { addressed, SELECTION, watchAddress } from "./address.js";
import { button, choice, el, span } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { nodeNamed } from "./names.js";
import { callees, lineageOf, nodes, roots, teamTitles } from "./nodes.js";
import { NESTED, isNested, report } from "./report.js";
import { selectedFunction } from "./samples.js";
import { greyLegend, selected } from "./selection.js";
import { subjectOf } from "./subjects.js";

/**
 * A region has no samples of its own, and a function has no calls.
 * @typedef {Pick<import("./types").Figures, "total" | "own" | "totalShare" | "ownShare"> & Partial<import("./types").Figures>
 *   & ReturnType<typeof subjectOf> & {region?: number, spent?: import("./types").Spent, samples?: number, path: number | null}} Row
 */
/** @typedef {{title: string, key: (row: Row) => number | string, cell: (row: Row) => import("./dom.js").Child, hidden?: boolean}} Column */

/** Rows are added in batches of this many, so that a huge tree stays quick. */
const ROW_BATCH = 300;

const INFERRED = "This nesting is inferred, here and in the flame graph: a thread's calls that have no parent are under the main thread's call that contains them in time. The findings do not rest on it.";

/** As people sort: `accelerate` before `PdV`, and `file2` before `file10`. */
const ALPHABET = new Intl.Collator("en", { numeric: true });

/** @param {number | string} a @param {number | string} b */
const inOrder = (a, b) => (typeof a === "string" ? ALPHABET.compare(a, String(b)) : a - Number(b));

const hasImbalance = report.paths.some(({ ownImbalance }) => ownImbalance !== null);

/** @param {string} title @param {"totalImbalance" | "ownImbalance"} figure @returns {Column} */
const imbalanceColumn = (title, figure) =>
  ({ title, key: (row) => row[figure] ?? -1, cell: (row) => typeof row[figure] === "number" && percent(row[figure]), hidden: !hasImbalance });

/** @param {string} title @param {"threadTime" | "calls" | "perCall" | "samples"} figure @param {(value: number) => string} format @param {boolean} hidden @returns {Column} */
const optionalColumn = (title, figure, format, hidden) =>
  ({ title, key: (row) => row[figure] ?? -1, cell: (row) => row[figure] !== undefined && format(row[figure]), hidden });

/** @param {string} title @param {number} at @returns {Column} */
const counterColumn = (title, at) =>
  ({ title, key: (row) => row.counts?.[at][0] ?? -1, cell: (row) => row.counts?.[at][1].replace(" us", " µs").replace(">=", "≥") ?? "" });

/** @param {Row} row */
const shareBar = ({ totalShare, ownShare, mark }) => el("span", { class: "share" },
  el("span", { class: "bar" },
    el("span", { style: `width:${span(totalShare)}` }),
    el("span", { class: "own", style: `width:${span(ownShare)}` })),
  mark(percent(totalShare)));

/** @type {Column[]} */
const COLUMNS = [
  { title: !report.samples ? "Region" : report.paths.length ? "Region or function" : "Function", key: (row) => row.name, cell: (row) => row.link() },
  { title: "Total share", key: (row) => row.total, cell: shareBar },
  { title: "Total", key: (row) => row.total, cell: (row) => row.mark(duration(row.total)) },
  { title: "Own", key: (row) => row.own, cell: (row) => row.mark(duration(row.own)) },
  { title: "Own share", key: (row) => row.own, cell: (row) => row.mark(percent(row.ownShare)) },
  imbalanceColumn("Total imbalance", "totalImbalance"),
  imbalanceColumn("Own imbalance", "ownImbalance"),
  optionalColumn("Thread time", "threadTime", duration, !report.threaded),
  optionalColumn("Calls", "calls", count, !report.paths.length),
  optionalColumn("Per call", "perCall", duration, !report.paths.length),
  optionalColumn("Samples", "samples", (samples) => (samples ? count(samples) : ""), !report.samples),
  ...report.counters.map(counterColumn),
  { title: "Location", key: (row) => row.place, cell: ({ address, place }) => address && el("a", { class: "place", tabindex: -1, href: address() }, place) },
];

/** @param {number} path @returns {Row} */
const pathRow = (path) => ({ ...nodes[path], ...subjectOf(nodes[path], path), path });

/** The paths that match, and their callers. @param {(subject: {terms: () => string}) => boolean} matches */
function pathsLeadingTo(matches) {
  const kept = nodes.map((node, path) => matches(subjectOf(node, path)));
  for (let path = kept.length - 1; path >= 0; path--) {
    const { parent } = nodes[path];
    if (kept[path] && parent !== null) kept[parent] = true;
  }
  return kept;
}

/** Every view holds the call paths, so the page is loaded afresh with the other tree. */
function nestingSwitch() {
  const to = (/** @type {string} */ search) => location.assign(Object.assign(new URL(location.href), { search, hash: "tree" }));
  const side = (/** @type {boolean} */ nested, /** @type {string} */ label) =>
    button({ "aria-pressed": String(nested === isNested) }, () => to(nested ? NESTED : ""), label);
  return el("div", { class: "choice", role: "group", id: "nesting" }, side(false, "Threads as recorded"), side(true, "Nested by time"));
}

/** @param {HTMLElement} host */
export function showTree(host) {
  const small = nodes.length <= 60;
  const unfolded = nodes.map(({ totalShare }) => small || totalShare >= 0.05);
  const search = el("input", { type: "search", placeholder: "Search names and files", "aria-label": "Search the call tree" });
  const [head, body] = [el("tr"), el("tbody")];
  const more = button({}, () => draw(limit + ROW_BATCH), "Show more rows");
  const modes = choice(["By call path", "By region"], (mode) => {
    flat = mode === 1;
    sorting = { column: COLUMNS[flat ? 3 : 2], descending: true };
    draw();
  });
  let flat = false;
  let limit = ROW_BATCH;
  let sorting = { column: COLUMNS[2], descending: true };

  /** @param {Row[]} rows */
  function sorted(rows) {
    const { column: { key }, descending } = sorting;
    return rows.sort((a, b) => inOrder(key(a), key(b)) * (descending ? -1 : 1));
  }

  /** @returns {[row: Row, depth: number][]} */
  function visibleRows() {
    const query = search.value.trim().toLowerCase();
    const matches = (/** @type {{terms: () => string}} */ { terms }) => !query || terms().toLowerCase().includes(query);
    if (flat) {
      const rows = report.regions.map((region, at) => ({ ...region, ...subjectOf({ region: at }, null), region: at, path: null }));
      return sorted(rows.filter(matches)).map((row) => [row, 0]);
    }
    const kept = pathsLeadingTo(matches);
    /** @type {(paths: number[], depth: number) => [Row, number][]} */
    const walk = (paths, depth) => sorted(paths.filter((path) => kept[path]).map(pathRow)).flatMap((row) =>
      [[row, depth], ...(row.path !== null && (query || unfolded[row.path]) ? walk(callees[row.path], depth + 1) : [])]);
    return roots.flatMap((paths) => walk(paths, 0));
  }

  /** @param {number | null} path */
  function folder(path) {
    if (path === null || !callees[path].length || search.value.trim()) return el("span", { class: "fold" });
    return button({ class: "fold", "aria-expanded": String(unfolded[path]), "aria-label": `Calls under ${pathRow(path).name}` }, () => {
      unfolded[path] = !unfolded[path];
      draw(limit);
      focusIn(body, `[data-path="${path}"] .fold`);
    });
  }

  /** @param {Column} column */
  function heading(column) {
    const current = column === sorting.column;
    const sort = button({}, () => {
      sorting = { column, descending: current ? !sorting.descending : column !== COLUMNS[0] && column !== COLUMNS.at(-1) };
      draw();
      focusIn(head, "[aria-sort] button");
    }, column.title);
    return el("th", { scope: "col", ...(current && { "aria-sort": sorting.descending ? "descending" : "ascending" }) }, sort);
  }

  function draw(most = ROW_BATCH) {
    limit = most;
    const columns = COLUMNS.filter(({ hidden }) => !hidden);
    const rows = visibleRows();
    head.replaceChildren(...columns.map(heading));
    body.replaceChildren();
    let previous = "";
    for (const [row, depth] of rows.slice(0, limit)) {
      const team = row.path === null ? "" : teamTitles[nodes[row.path].team];
      if (team !== previous) body.append(el("tr", { class: "team" }, el("th", { scope: "rowgroup", colspan: columns.length }, team)));
      previous = team;
      body.append(el("tr", { class: row.mark("") ? "estimate" : "", "data-region": row.region ?? "", "data-function": row.spent ?? "", "data-path": row.path ?? "" },
        el("td", { style: `--depth:${Math.min(depth, 24)}` }, folder(row.path), columns[0].cell(row)),
        ...columns.slice(1).map(({ cell }) => el("td", {}, cell(row)))));
    }
    if (!rows.length) body.append(el("tr", {}, el("td", { colspan: columns.length }, report.samples ? "Nothing matches." : "No region matches.")));
    more.hidden = rows.length <= limit;
    mark();
  }

  function mark() {
    const [region, index] = [selected()?.region, selectedFunction()?.function].map(String);
    const chosen = String(nodeNamed(addressed("row")));
    for (const row of body.rows) {
      row.classList.toggle("selected", row.dataset.region === region || row.dataset.function === index || row.dataset.path === chosen);
      row.ariaCurrent = row.dataset.path === chosen ? "true" : null;
    }
  }

  /** @param {boolean} open */
  function foldAll(open) {
    unfolded.fill(open);
    draw();
  }

  // On a phone, the first figures fit whole, and the others would have to be scrolled to.
  const tree = el("table", { class: "tree few" }, el("thead", {}, head), body);
  const widths = choice(["Few columns", "All"], (mode) => tree.classList.toggle("few", mode === 0));
  widths.classList.add("on-phones");

  search.addEventListener("input", () => draw());
  host.append(
    el("div", { class: "tools" }, search, report.paths.length > 0 && modes, report.nested && nestingSwitch(),
      button({}, () => foldAll(true), "Unfold all"), button({}, () => foldAll(false), "Fold all"), widths),
    isNested ? el("p", { class: "muted", id: "inferred" }, INFERRED) : "",
    el("div", { class: "scroll" }, tree), more, greyLegend());
  draw();
  watchAddress(SELECTION, mark);
  watchAddress(["row"], () => {
    const path = nodeNamed(addressed("row"));
    if (path === null) return mark();
    search.value = "";
    for (const node of lineageOf(path)) unfolded[node] = true;
    if (flat) modes.querySelector("button")?.click();
    draw(Math.max(limit, visibleRows().findIndex(([row]) => row.path === path) + 1));
    body.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
    focusIn(body, "[aria-current] a");
  });
}

/**
 * Drawing replaces the element that had the focus, so its successor takes it.
 * @param {HTMLElement} parent
 * @param {string} selector
 */
function focusIn(parent, selector) {
  /** @type {HTMLElement | null} */ (parent.querySelector(selector))?.focus();
}
