// The hottest lines with their text, the hottest functions, and the time that has no lines.
import { THREAD_PARTS } from "./breakdown.js";
import { button, choice, el, span, table } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { shortName } from "./labels.js";
import { report } from "./report.js";
import { about, functionAddress, functionLink, functionPlace, functions, hotLines, lineAddress, lineLink, points } from "./samples.js";
import { regionLink } from "./selection.js";
import { quote } from "./source.js";

const FIRST_HOT_ROWS = 6;
const MORE_HOT_ROWS = 50;
/** A line names the library function that it calls from this part of its samples. */
const NAMED_CALLEE = 0.25;

/** @param {import("./types").Share} share */
const shareCells = ([samples, share, margin]) => [
  el("span", { class: "share estimate" }, el("span", { class: "bar" }, el("span", { class: "hot", style: `width:${span(share)}` })), about(percent(share))),
  points(margin), count(samples)];

/** @param {number} most */
function lineTable(most) {
  const shown = hotLines.slice(0, most);
  const hasRegions = shown.some(({ region }) => region);
  const rows = shown.map(({ file, line, function: index, own, region, callee }, at) => {
    const text = quote(file, line);
    return [
      el("div", { class: "quoted" },
        text && el("a", { class: "quote", tabindex: -1, href: lineAddress(at) }, text),
        el("div", {}, lineLink(at), " in ", functionLink(index),
          callee && callee[1] >= NAMED_CALLEE && el("small", {}, ` · ${about(percent(callee[1]))} of it in ${shortName(functions[callee[0]].name)}`))),
      ...(hasRegions ? [region && el("span", {}, regionLink(region[0]), region[1] < 1 && el("small", { title: "The part of the line's samples that is in this region" }, ` ${about(percent(region[1]))}`))] : []),
      ...shareCells(own)];
  });
  const doubts = [...new Set(shown.map(({ file }) => report.files[file]))].filter(({ problem }) => problem).slice(0, FIRST_HOT_ROWS);
  return [table(["Line", ...(hasRegions ? ["Region"] : []), "Share of samples", "±", "Samples"], rows),
    ...doubts.map(({ name, problem }) => el("p", { class: "notice" }, `${name} ${problem}.`))];
}

/** @param {number} most */
function functionTable(most) {
  const rows = functions.slice(0, most).map(({ own, total }, index) => [
    functionLink(index), el("a", { class: "place", tabindex: -1, href: functionAddress(index) }, functionPlace(index)),
    ...shareCells(own), el("span", { class: "estimate" }, about(percent(total[1])))]);
  return [table(["Function", "Location", "Own share of samples", "±", "Samples", "Total share"], rows)];
}

/** @param {import("./types").Samples["threads"]} threads */
function threadTable(threads) {
  const rows = threads.map(({ title, parts }) => [
    title,
    el("span", { class: "use" }, ...parts.map(([, share], at) => el("span", { class: THREAD_PARTS[at][1], style: `width:${span(share)}` }))),
    ...parts.map(([ns, share], at) => el("span", {}, el("span", { class: `swatch ${THREAD_PARTS[at][1]}` }), `${duration(ns)} · ${percent(share)}`))]);
  return el("div", { class: "threads" }, table(["Threads, with shares of the run", "", ...THREAD_PARTS.map(([title]) => title)], rows));
}

/** @param {HTMLElement} host @param {import("./types").Samples} samples */
export function showHot(host, { listed, threads }) {
  const views = [{ title: "Lines", length: hotLines.length, draw: lineTable }, { title: "Functions", length: listed, draw: functionTable }]
    .filter(({ length }) => length > 0);
  const body = el("div", { class: "hot-rows" });
  const more = button({}, () => draw(view, limit + MORE_HOT_ROWS), "Show more");
  let [view, limit] = [0, FIRST_HOT_ROWS];

  /** @param {number} index @param {number} most */
  function draw(index, most) {
    [view, limit] = [index, most];
    body.replaceChildren(...views[view].draw(Math.min(limit, views[view].length)));
    more.hidden = views[view].length <= limit;
  }

  if (views.length) {
    host.append(body, el("div", { class: "tools" }, views.length > 1 && choice(views.map(({ title }) => title), (index) => draw(index, limit)), more));
    draw(view, limit);
  }
  // What the figures lack is read after them.
  host.append(...host.querySelectorAll(":scope > .notice"), threadTable(threads));
}
