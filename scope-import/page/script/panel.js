// The side panel of the selected region or function. A region has its figures, its call paths with their chains of locations, and its source.
import { button, byId, el } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { functionView } from "./function.js";
import { chainOf, locatedPath, pathsOf, regionOf, report } from "./report.js";
import { hotLines, lineLink, selectedFunction } from "./samples.js";
import { addressOf, swatch, watchSelection } from "./selection.js";
import { listing } from "./source.js";

const LISTED_PATHS = 40;
const NAMED_LINES = 3;

/** @param {Record<string, (path: number) => void>} views each leads from the source back to a call path */
export function attachPanel(views) {
  const panel = byId("panel");
  /** @type {Element | null} Where the focus returns to. */
  let opener = null;

  function close() {
    // Any fragment that names no element leaves the page where it is.
    location.hash = "#report";
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }

  watchSelection((region) => {
    if (!panel.contains(document.activeElement)) opener = document.activeElement;
    const sampled = selectedFunction();
    const view = region ? regionView(region) : sampled && functionView(sampled);
    panel.hidden = !view;
    if (!view) return;
    const { title, node, facts, places, source } = view;
    const returns = Object.entries(views).map(([label, go]) => node !== null && button({}, () => {
      if (matchMedia("(max-width: 1099px)").matches) close();
      go(node);
    }, label));
    panel.replaceChildren(el("div", {},
      el("header", {}, el("h2", {}, ...title), button({ "aria-label": "Close the source" }, close, "✕")),
      ...facts,
      el("div", { class: "tools" }, el("div", { class: "places" }, ...places), ...returns),
      ...source));
    const [text, line] = [panel.querySelector(".listing"), panel.querySelector(".current")];
    if (text && line instanceof HTMLElement) text.scrollTop = line.offsetTop - text.clientHeight / 4;
    if (!opener?.closest(".flame, .timeline")) panel.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => event.key === "Escape" && !panel.hidden && close());
}

/** @param {import("./selection.js").Selected} selection */
function regionView(selection) {
  const { name, places } = report.regions[selection.region];
  const paths = pathsOf(selection.region);
  const teams = new Set(paths.map((each) => report.paths[each].team)).size;
  const path = selection.path ?? paths.at(0) ?? null;
  const caller = places.length ? undefined : locatedPath(path);
  const place = caller === undefined ? places.at(selection.place) : regionOf(caller).places[0];
  const hottest = [...hotLines.keys()].filter((at) => hotLines[at].region?.[0] === selection.region).slice(0, NAMED_LINES);
  return {
    title: [swatch(selection.region), name],
    node: path,
    facts: [
      regionFigures(selection.region),
      paths.length > 1 && el("p", { class: "muted" }, `These figures are of the whole region${teams > 1 ? ", and its times of the team of threads that spent the most in it" : ""}. ` +
        `The totals of its ${count(paths.length)} call paths are:`),
      el("div", { class: "paths" }, ...paths.slice(0, LISTED_PATHS).map((each) => pathDetails(each, each === path))),
      hottest.length > 0 && el("p", { class: "muted" }, "Hot lines:", ...hottest.flatMap((at) => [" ", lineLink(at)]))],
    places: places.map(({ text }, index) =>
      el("a", { class: "place", href: addressOf(selection.region, selection.path, index), "aria-current": String(index === selection.place) }, text)),
    source: [
      places.length > 1 && el("p", { class: "muted" }, `The figures are for all ${places.length} places that use this name.`),
      caller !== undefined && el("p", { class: "muted" }, `It has no location of its own. Shown is its caller, at ${place?.text}.`),
      ...(place ? listing(place) : [el("p", { class: "notice" }, "No source location was recorded for this region.")])],
  };
}

/** @param {number} region */
function regionFigures(region) {
  const { total, totalShare, own, ownShare, ownImbalance, threadTime, calls, perCall } = report.regions[region];
  const figures = {
    "Total": `${duration(total)} · ${percent(totalShare)}`,
    "Own": `${duration(own)} · ${percent(ownShare)}`,
    "Own imbalance": ownImbalance !== null && percent(ownImbalance),
    "Thread time": report.threaded && duration(threadTime),
    "Calls": count(calls),
    "Per call": duration(perCall),
  };
  return el("dl", { class: "figures" }, ...Object.entries(figures).map(([name, text]) => text && el("div", {}, el("dt", {}, name), el("dd", {}, text))));
}

/**
 * One way to reach the region, with its cost and the location of each caller.
 * @param {number} path
 * @param {boolean} open
 */
function pathDetails(path, open) {
  const chain = chainOf(path);
  const callers = chain.slice(0, -1).map((caller) => regionOf(caller).name).join(" › ");
  const { total, totalShare, calls, team } = report.paths[path];
  const { title } = report.teams[team];
  const links = chain.map((link) => el("li", {},
    el("a", { href: addressOf(report.paths[link].region, link) }, regionOf(link).name),
    el("span", { class: "place" }, regionOf(link).places.at(0)?.text ?? "")));
  return el("details", open ? { open: "" } : {},
    el("summary", {}, el("small", {}, `${duration(total)} · ${percent(totalShare)} · ${count(calls)} calls`),
      callers ? `from ${callers}` : "at the top level", title && ` (${title})`),
    el("ol", { class: "chain" }, ...links));
}
