// The side panel of the selected region: its figures, its call paths with their chains of locations, and its source.
import { button, byId, el } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { chainOf, locatedPath, pathsOf, regionOf, report } from "./report.js";
import { addressOf, swatch, watchSelection } from "./selection.js";
import { listing } from "./source.js";

const LISTED_PATHS = 40;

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

  watchSelection((selection) => {
    if (!panel.contains(document.activeElement)) opener = document.activeElement;
    panel.hidden = !selection;
    if (!selection) return;
    const { name, places } = report.regions[selection.region];
    const paths = pathsOf(selection.region);
    const teams = new Set(paths.map((each) => report.paths[each].team)).size;
    const path = selection.path ?? paths.at(0) ?? null;
    const caller = places.length ? undefined : locatedPath(path);
    const place = caller === undefined ? places.at(selection.place) : regionOf(caller).places[0];
    const placeLinks = places.map(({ text }, index) =>
      el("a", { class: "place", href: addressOf(selection.region, selection.path, index), "aria-current": String(index === selection.place) }, text));
    const returns = Object.entries(views).map(([title, go]) => path !== null && button({}, () => {
      if (matchMedia("(max-width: 1099px)").matches) close();
      go(path);
    }, title));
    panel.replaceChildren(el("div", {},
      el("header", {}, el("h2", {}, swatch(selection.region), name), button({ "aria-label": "Close the source" }, close, "✕")),
      regionFigures(selection.region),
      paths.length > 1 && el("p", { class: "muted" }, `These figures are of the whole region${teams > 1 ? ", and its times of the team of threads that spent the most in it" : ""}. ` +
        `The totals of its ${count(paths.length)} call paths are:`),
      el("div", { class: "paths" }, ...paths.slice(0, LISTED_PATHS).map((each) => pathDetails(each, each === path))),
      el("div", { class: "tools" }, el("div", { class: "places" }, ...placeLinks), ...returns),
      places.length > 1 && el("p", { class: "muted" }, `The figures are for all ${places.length} places that use this name.`),
      caller !== undefined && el("p", { class: "muted" }, `It has no location of its own. Shown is its caller, at ${place?.text}.`),
      ...(place ? listing(place) : [el("p", { class: "notice" }, "No source location was recorded for this region.")])));
    const [text, line] = [panel.querySelector(".listing"), panel.querySelector(".current")];
    if (text && line instanceof HTMLElement) text.scrollTop = line.offsetTop - text.clientHeight / 4;
    if (!opener?.closest(".flame, .timeline")) panel.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => event.key === "Escape" && !panel.hidden && close());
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
