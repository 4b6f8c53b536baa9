// The selected region, as the address names it.
import { addressed, follow, hrefOf, SELECTION, watchAddress } from "./address.js";
import { el } from "./dom.js";
import { indexNamed, lineName, lineNamed, nodeNamed, pathName, regionNames } from "./names.js";
import { colourOf, report } from "./report.js";

/** @typedef {{region: number, path: number | null, place: number}} Selected */

/**
 * @param {number} region
 * @param {number | null} path
 * @param {number} place
 */
export function addressOf(region, path = null, place = 0) {
  return hrefOf({ region: regionNames[region], path: pathName(path), place: place > 0 ? lineName(report.regions[region].places[place]) : null });
}

/** @param {number} region */
export const select = (region) => follow(addressOf(region));

/** @returns {Selected | null} */
export function selected() {
  const [region, path] = [indexNamed(regionNames, addressed("region")), nodeNamed(addressed("path"))];
  if (region === null) return null;
  const place = lineNamed(report.regions[region].places, addressed("place")) ?? 0;
  return { region, path: path !== null && report.paths[path]?.region === region ? path : null, place };
}

/** Calls `listener` now, and whenever the selection changes. @param {(selection: Selected | null) => void} listener */
export const watchSelection = (listener) => watchAddress(SELECTION, () => listener(selected()));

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
