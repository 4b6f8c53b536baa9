// Several runs: what got faster or slower from the first to the last.
import { changePercent, comparedRuns, fullChange, functionsLead, growth, timeIn, verdictOf } from "./changes.js";
import { costsIn } from "./costs.js";
import { changeAddress, differentialFigures } from "./differential.js";
import { choice, el, span, table } from "./dom.js";
import { duration } from "./format.js";
import { shortName } from "./labels.js";
import { growing } from "./more.js";
import { fileAndLine, report } from "./report.js";
import { lineAddress } from "./samples.js";
import { scalingFigures } from "./scaling.js";
import { regionLink } from "./selection.js";
import { siteAddress } from "./sites.js";
import { quote } from "./source.js";

const FIRST_CHANGES = 12;
const ONE_RUN_EACH = "Each side is one run, so a small change may be noise. “diff” with repeated --base and --candidate can tell.";

/** @typedef {{name: () => import("./dom.js").Child, times: (number | null)[], delta: import("./types").Delta}} ChangeRow */

/** @param {import("./types").Change} change @param {boolean} isFunction */
function changedName(change, isFunction) {
  if (change.region !== null) return regionLink(change.region);
  const href = changeAddress(change, isFunction);
  return el(href ? "a" : "span", { class: isFunction ? "region estimate" : "region", title: change.name, ...(href && { href }) }, shortName(change.name));
}

/** @param {import("./types").LineChange} change */
function changedLine({ file, line, function: name, routine, mayHaveMoved }) {
  const { sites, samples } = costsIn[file];
  const [site, sampled] = [sites.get(line)?.find(({ region }) => region !== null && report.regions[region].name === routine), samples.get(line)];
  const href = site ? siteAddress(site) : sampled && lineAddress(sampled.hottest);
  const text = quote(file, line);
  return el("div", { class: "quoted" }, text && el("span", { class: "quote" }, text),
    el("div", {}, el(href ? "a" : "span", { class: "place", ...(href && { href }) }, fileAndLine(file, line)), ` in ${shortName(name)}`,
      routine && ` · its calls of ${routine}`, mayHaveMoved && " · may have moved in an edit"));
}

/** @param {string} title @param {string} things @param {import("./types").Runs["runs"]} runs @param {ChangeRow[]} rows */
function changeTable(title, things, runs, rows) {
  const walls = runs.map(({ wall }) => wall);
  const [before, after] = comparedRuns.map(({ wall }) => wall);
  /** @type {ChangeRow} */
  const wall = { name: () => el("strong", {}, "Wall time"), times: walls, delta: { before, after, error: 0, verdict: before === after ? "same" : before < after ? "slower" : "faster" } };
  const lengthOf = (/** @type {import("./types").Delta} */ delta) =>
    (delta.verdict === "new" || delta.verdict === "gone" ? (delta.after ?? delta.before ?? 0) : Math.abs(growth(delta)));
  const full = Math.max(fullChange([]), ...[wall, ...rows].map(({ delta }) => lengthOf(delta)));
  /** @param {ChangeRow} row */
  const cells = ({ name, times, delta }) => [name(), ...times.map((ns) => timeIn(delta, ns)),
    el("span", { class: growth(delta) ? "" : "muted" }, verdictOf(delta)), delta.error > 0 && el("small", {}, `± ${duration(delta.error)}`), changePercent(delta),
    el("span", { class: "change" }, lengthOf(delta) > 0 && el("span", { class: delta.verdict, style: `width:${span(lengthOf(delta) / full / 2)}` }))];
  /** @param {string} name @param {number[]} counts */
  const size = (name, counts) => (counts.some((each) => each > 1) ? [[el("strong", {}, name), ...counts.map(String), "", "", "", ""]] : []);
  return growing(rows.length, FIRST_CHANGES, things, (most) => [table([title, ...runs.map(({ label }) => label), "Last against first", "", "", ""], [
    ...size("Ranks", runs.map(({ ranks }) => ranks)), ...size("Threads per rank", runs.map(({ threads }) => threads)), ...[wall, ...rows.slice(0, most)].map(cells)])]);
}

/**
 * @param {HTMLElement} host
 * @param {import("./types").Runs} comparison
 */
export function showRuns(host, comparison) {
  const { runs, changes, functions, lines, notices, scaling, unit } = comparison;
  const perRank = runs.some(({ ranks }) => ranks > 1) ? " per rank" : "";
  /** @type {(list: import("./types").Change[], isFunction: boolean) => ChangeRow[]} */
  const rowsOf = (list, isFunction) => list.map((change) => ({ name: () => changedName(change, isFunction), times: change.own, delta: change.delta }));
  const lineRows = lines.map((change) => ({ name: () => changedLine(change), times: [change.delta.before, change.delta.after], delta: change.delta }));
  const views = [
    { label: "Changed regions", title: `Own time${perRank}`, things: "regions", runs, rows: rowsOf(changes, false) },
    { label: "Changed functions", title: `Own CPU time${perRank}`, things: "functions", runs, rows: rowsOf(functions, true) },
    { label: "Changed lines", title: `A line's time${perRank}`, things: "lines", runs: comparedRuns, rows: lineRows },
  ].filter(({ rows }, at) => rows.length > 0 || (at === 0 && !functions.length));
  if (functionsLead) views.sort((a, b) => Number(a.things === "regions") - Number(b.things === "regions"));
  const body = el("div", { class: "changes" });
  const draw = (/** @type {number} */ at) => body.replaceChildren(changeTable(views[at].title, views[at].things, views[at].runs, views[at].rows));
  draw(0);
  host.append(...notices.map((text) => el("p", { class: "notice" }, text)),
    views.length > 1 ? el("div", { class: "tools" }, choice(views.map(({ label }) => label), draw)) : "", body, el("p", { class: "muted" }, ONE_RUN_EACH),
    ...(scaling.length > 1 ? scalingFigures(scaling, unit) : []), ...differentialFigures(comparison));
}
