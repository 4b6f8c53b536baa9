// The side panel of the selected region or function. A region has its figures, its call paths with their chains of locations, and its source.
import { addressed, follow, go, SELECTION, watchAddress, without } from "./address.js";
import { button, byId, el } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { functionView } from "./function.js";
import { pathName } from "./names.js";
import { chainOf, locatedPath, pathsOf, regionOf, report } from "./report.js";
import { hotLines, lineLink, selectedFunction } from "./samples.js";
import { addressOf, selected, swatch } from "./selection.js";
import { listing } from "./source.js";

const LISTED_PATHS = 40;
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
    const view = region ? regionView(region) : sampled ? functionView(sampled) : absentView();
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
  const summary = el("summary", {}, el("small", {}, `${duration(total)} · ${percent(totalShare)} · ${count(calls)} calls`),
    callers ? `from ${callers}` : "at the top level", title && ` (${title})`);
  // Opening a path chooses it, so that "In tree" and the address follow.
  summary.addEventListener("click", (event) => {
    if (open) return;
    event.preventDefault();
    follow(addressOf(report.paths[path].region, path, selected()?.place));
  });
  return el("details", open ? { open: "" } : {}, summary, el("ol", { class: "chain" }, ...links));
}
