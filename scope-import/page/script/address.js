// What the page shows lives in its address, so that Back, Forward and copied links work:
//
//   #region=stencil&path=advance;stencil&zoom=advance&time=0.08-0.09
//
// Each view watches its own keys. A link names only what it changes, and the other views stay as they are.

export const SELECTION = /** @type {const} */ (["region", "path", "place", "function", "line"]);
export const PERIOD = /** @type {const} */ (["time", "step", "rank"]);

/**
 * `zoom` is the flame graph's and `change` the differential one's, `row` is marked in the call tree, and `section` is scrolled to.
 * @typedef {typeof SELECTION[number] | typeof PERIOD[number] | "zoom" | "change" | "row" | "section"} Key
 */
/** @typedef {Partial<Record<Key, string | null>>} Address A null removes its key. */

/** A gesture becomes one entry of the history once it has rested for this long. */
const REST_MS = 250;

/** @type {{keys: readonly Key[], listener: () => void}[]} */
const watchers = [];
let shown = parseAddress(location.hash);
/** @type {number | undefined} */
let resting;

/** @param {string} fragment @returns {Address} */
function parseAddress(fragment) {
  return /^#\w+$/.test(fragment) ? { section: fragment.slice(1) } : Object.fromEntries(new URLSearchParams(fragment.slice(1)));
}

/** @param {Address} address */
export function hrefOf(address) {
  const legible = (/** @type {string} */ text) => encodeURIComponent(text).replace(/%(2F|3A|3B|40)/g, (code) => decodeURIComponent(code));
  const pairs = Object.entries(address).flatMap(([key, value]) => (value === null ? [] : [`${key}=${legible(value)}`]));
  // An empty fragment would mean the top of the page.
  return `#${pairs.join("&").replace(/^section=(\w+)$/, "$1") || "report"}`;
}

/** @param {Key} key */
export const addressed = (key) => shown[key] ?? null;

/** Calls `listener` now, and whenever one of `keys` changes or is set again. @param {readonly Key[]} keys @param {() => void} listener */
export function watchAddress(keys, listener) {
  watchers.push({ keys, listener });
  listener();
}

/** @param {readonly Key[]} keys @returns {Address} */
export const without = (keys) => Object.fromEntries(keys.map((key) => [key, null]));

/** @param {Address} address @param {Address} changes */
function showAddress(address, changes = {}) {
  const before = shown;
  shown = address;
  const isTouched = (/** @type {Key} */ key) => key in changes || (before[key] ?? null) !== addressed(key);
  if (changes.section) enterSection(changes.section);
  for (const { keys, listener } of watchers) if (keys.some(isTouched)) listener();
}

/** Scrolls there, and lets Tab go on from there. @param {string} id */
function enterSection(id) {
  const section = document.getElementById(id);
  section?.scrollIntoView();
  section?.setAttribute("tabindex", "-1");
  section?.focus({ preventScroll: true });
}

function stopResting() {
  clearTimeout(resting);
  resting = undefined;
}

/** @param {Address} address */
function remember(address) {
  stopResting();
  if (hrefOf(address) !== hrefOf(parseAddress(location.hash))) history.pushState(null, "", hrefOf(address));
}

/** Changes the address, as one step that Back undoes. @param {Address} changes */
export function go(changes) {
  if (resting !== undefined) remember(shown);
  const address = { ...shown, section: null, ...changes };
  remember(address);
  showAddress(address, changes);
}

/** Notes what a view already shows, during a gesture that may go on. @param {Address} changes */
export function drift(changes) {
  shown = { ...shown, section: null, ...changes };
  stopResting();
  resting = setTimeout(() => remember(shown), REST_MS);
}

/** Goes where a link leads. One key of a selection or a period replaces all of it. @param {string} href @param {Address} also */
export function follow(href, also = {}) {
  const changes = parseAddress(href);
  const replaced = [SELECTION, PERIOD].filter((keys) => keys.some((key) => key in changes));
  go({ ...without(replaced.flat()), ...changes, ...also });
}

/** Starts to follow links and the history, once every view is in place. */
export function attachAddress() {
  addEventListener("click", (event) => {
    const href = event.target instanceof Element && event.target.closest("a[href^='#']")?.getAttribute("href");
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    follow(href);
  });
  addEventListener("popstate", () => {
    stopResting();
    showAddress(parseAddress(location.hash));
  });
  const implied = shown.time || shown.step ? "timeline" : shown.zoom ? "flame" : shown.change && "runs";
  const section = shown.section ?? implied;
  if (section && !shown.row) document.getElementById(section)?.scrollIntoView();
}
