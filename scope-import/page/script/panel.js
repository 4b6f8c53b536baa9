// The side panel of the selected region or function. A region has its figures, its call paths with their chains of locations, and its source.
import { addressed, follow, go, SELECTION, watchAddress, without } from "./address.js";
import { ownChangeInWords, regionChanges } from "./changes.js";
import { button, byId, el } from "./dom.js";
import { count, countOf, duration, percent } from "./format.js";
import { functionView } from "./function.js";
import { shortName } from "./labels.js";
import { growing } from "./more.js";
import { pathName } from "./names.js";
import { chainOf, fileAndLine, locatedPath, pathsOf, regionOf, report } from "./report.js";
import { hotLines, lineLink, selectedFunction } from "./samples.js";
import { addressOf, placesOf, selected, sitesOf, swatch } from "./selection.js";
import { calledFrom, mainSite } from "./sites.js";
import { listing } from "./source.js";
import { waitingView } from "./waiting.js";

const FIRST_PATHS = 40;
const NAMED_LINES = 3;

/** How many of its heights each key scrolls the panel's text by. @type {Record<string, number | undefined>} */
const PANEL_SCROLLS = { PageDown: 0.9, PageUp: -0.9, " ": 0.9, ArrowDown: 0.06, ArrowUp: -0.06, End: 1e6, Home: -1e6 };

export function attachPanel() {
  const panel = byId("panel");
  /** @type {Element | null} Where the focus returns to. */
  let opener = null;

  function hide() {
    const hadFocus = !panel.hidden && [panel, document.body].some((part) => part === document.activeElement);
    const isReturning = hadFocus || panel.contains(document.activeElement);
    panel.hidden = true;
    // The flame graph may have drawn the box anew.
    const target = opener?.isConnected ? opener : opener?.id && document.getElementById(opener.id);
    if (isReturning && target instanceof HTMLElement) target.focus({ preventScroll: true });
  }

  watchAddress(SELECTION, () => {
    const [region, sampled, focused] = [selected(), selectedFunction(), document.activeElement];
    const view = region ? regionView(region) : sampled ? functionView(sampled) : absentView() ?? waitingView();
    if (!view) return hide();
    const isInside = panel.contains(focused);
    if (!isInside) opener = focused;
    panel.hidden = false;
    fillPanel(panel, view);
    // After a click in the timeline, its keys go on working.
    if (focused?.matches(".timeline:not(:focus-visible)")) return;
    const successor = isInside && focused?.matches("summary") && panel.querySelector("details[open] summary");
    (successor instanceof HTMLElement ? successor : panel).focus({ preventScroll: true });
  });
  // Where the panel covers the page, it makes way for the section that a link leads to.
  addEventListener("click", (event) => {
    if (!panel.hidden && coversPage() && event.target instanceof Element && event.target.closest("nav a")) closePanel();
  }, { capture: true });
  addEventListener("keydown", (event) => event.key === "Escape" && !panel.hidden && closePanel());
  panel.addEventListener("keydown", (event) => {
    const pages = PANEL_SCROLLS[event.key];
    const isOurs = event.target === panel || event.key.startsWith("Page");
    if (!pages || !isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const text = [".listing", ".paths", ":scope > div"].map((part) => panel.querySelector(part)).find((part) => part && part.scrollHeight > part.clientHeight);
    text?.scrollBy(0, pages * text.clientHeight);
  });
}

const closePanel = () => go(without(SELECTION));
const coversPage = () => getComputedStyle(byId("panel")).position === "fixed";

/**
 * @param {HTMLElement} panel
 * @param {{node: number | null} & Record<"title" | "facts" | "places" | "source", import("./dom.js").Child[]>} view
 */
function fillPanel(panel, { title, node, facts, places, source }) {
  /** @param {string} label @param {import("./address.js").Address} address */
  const wayBack = (label, address) => node !== null && button({}, () => go({ ...(coversPage() && without(SELECTION)), ...address }), label);
  panel.replaceChildren(el("div", {},
    el("header", {}, el("h2", {}, ...title), button({ "aria-label": "Close the source" }, closePanel, "✕")),
    ...facts,
    el("div", { class: "tools" }, el("div", { class: "places" }, ...places),
      wayBack("In tree", { section: "tree", row: pathName(node) }), wayBack("In flame graph", { section: "flame", zoom: pathName(node) })),
    ...source));
  for (const [list, item] of [[".listing", ".current"], [".paths", "details[open]"]]) {
    const [text, line] = [panel.querySelector(list), panel.querySelector(item)];
    if (text && line) text.scrollTop = line.getBoundingClientRect().top - text.getBoundingClientRect().top - text.clientHeight / 4;
  }
}

/** For an address from another report, which names something that this one lacks. */
function absentView() {
  const name = addressed("region") ?? addressed("function");
  return name === null ? null : { title: [name], node: null, facts: [el("p", { class: "notice" }, "This report has nothing of that name.")], places: [], source: [] };
}

/** @param {import("./selection.js").Selected} selection */
function regionView(selection) {
  const { region } = selection;
  const paths = pathsOf(region);
  const teams = new Set(paths.map((each) => report.paths[each].team)).size;
  const path = selection.path ?? paths.at(0) ?? null;
  const hottest = [...hotLines.keys()].filter((at) => hotLines[at].region?.[0] === region).slice(0, NAMED_LINES);
  const change = regionChanges.get(region);
  const firstPaths = Math.max(FIRST_PATHS, path === null ? 0 : paths.indexOf(path) + 1);
  return {
    title: [swatch(region), report.regions[region].name],
    node: path,
    facts: [
      regionFigures(region),
      change !== undefined && el("p", { class: "muted" }, ownChangeInWords(change)),
      paths.length > 1 && el("p", { class: "muted" }, `These figures are of the whole region${teams > 1 ? ", and its times of the team of threads that spent the most in it" : ""}. ` +
        `The totals of its ${count(paths.length)} call paths are:`),
      el("div", { class: "paths" }, growing(paths.length, firstPaths, "call paths", (most) => paths.slice(0, most).map((each) => pathDetails(each, each === path)))),
      hottest.length > 0 && el("p", { class: "muted" }, "Hot lines:", ...hottest.flatMap((at) => [" ", lineLink(at)]))],
    ...regionSource(selection, path),
  };
}

/** The places of a region, and the source of the chosen one. @param {import("./selection.js").Selected} selection @param {number | null} path */
function regionSource({ region, path: named, place: chosen }, path) {
  const places = placesOf(region);
  const { allPlaces = report.regions[region].places.length } = report.regions[region];
  const site = mainSite(region, path);
  // A path whose site has no line, or is left out, must not be shown at the line of another.
  const current = chosen ?? (places.at(0)?.site ? places.findIndex((each) => each.site === site) : 0);
  const own = current < 0 ? undefined : places.at(current);
  const caller = own ? undefined : locatedPath(path);
  const place = caller === undefined ? own : regionOf(caller).places[0];
  return {
    places: places.map((each, index) => el("div", { "aria-current": String(index === current) },
      el("a", { class: "place", href: addressOf(region, named, index), title: each.text }, each.site ? fileAndLine(each.file, each.line) : each.text),
      each.site !== undefined && el("small", {}, ` ${duration(each.site.time)} · ${percent(each.site.share)} · in ${shortName(each.site.function)}`))),
    source: [
      allPlaces > 1 && el("p", { class: "muted" },
        `The figures are for all ${count(allPlaces)} places that use this name${allPlaces > places.length ? `, of which the first ${places.length} are listed` : ""}.`),
      caller !== undefined && el("p", { class: "notice" }, `Its own line is not known. Shown is its caller ${regionOf(caller).name}, at ${place?.text}.`),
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
  const callers = chain.slice(0, -1).map((caller) => shortName(regionOf(caller).name)).join(" › ");
  const { total, totalShare, calls, team } = report.paths[path];
  const { title } = report.teams[team];
  const links = chain.map((link) => el("li", {},
    el("a", { href: addressOf(report.paths[link].region, link), title: regionOf(link).name }, shortName(regionOf(link).name)),
    el("span", { class: "place" }, calledFrom(report.paths[link].region, link) || (regionOf(link).places.at(0)?.text ?? ""))));
  const summary = el("summary", {}, el("small", {}, `${duration(total)} · ${percent(totalShare)} · ${countOf(calls, "call")}`),
    callers ? `from ${callers}` : "at the top level", title && ` (${title})`);
  // Opening a path chooses it, so that "In tree" and the address follow.
  summary.addEventListener("click", (event) => {
    if (open) return;
    event.preventDefault();
    const { region } = report.paths[path];
    follow(addressOf(region, path, sitesOf(region).length ? null : selected()?.place));
  });
  return el("details", open ? { open: "" } : {}, summary, el("ol", { class: "chain" }, ...links));
}
