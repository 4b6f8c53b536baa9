// The selected region lives in the address, so that Back, Forward and copied links work.
import { el } from "./dom.js";
import { colourOf, report } from "./report.js";

/** @typedef {{region: number, path: number | null, place: number}} Selected */

/**
 * @param {number} region
 * @param {number | null} path
 * @param {number} place
 */
export function addressOf(region, path = null, place = 0) {
  return `#region=${region}${path === null ? "" : `&path=${path}`}${place ? `&place=${place}` : ""}`;
}

/** @param {number} region */
export function select(region) {
  location.hash = addressOf(region);
}

/** @returns {Selected | null} */
export function selected() {
  const match = /^#region=(\d+)(?:&path=(\d+))?(?:&place=(\d+))?$/.exec(location.hash);
  if (!match || !report.regions[Number(match[1])]) return null;
  const [region, path, place] = match.slice(1).map(Number);
  return { region, path: report.paths[path]?.region === region ? path : null, place: place || 0 };
}

/** Calls `listener` now, and whenever the selection changes. @param {(selection: Selected | null) => void} listener */
export function watchSelection(listener) {
  addEventListener("hashchange", () => listener(selected()));
  listener(selected());
}

/** @param {number | null} region */
export const swatch = (region) => el("span", { class: "swatch", style: `background:${colourOf(region)}` });

/**
 * A region's name, which leads to its source.
 * @param {number} region
 * @param {number | null} path
 */
export function regionLink(region, path = null) {
  const { name } = report.regions[region];
  return el("a", { class: "region", href: addressOf(region, path), title: name }, swatch(region), name);
}
