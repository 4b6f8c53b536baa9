// The selected region, as the address names it.
import { addressed, follow, hrefOf, SELECTION, watchAddress } from "./address.js";
import { el } from "./dom.js";
import { shortName } from "./labels.js";
import { indexNamed, lineName, lineNamed, nodeNamed, pathName, regionNames } from "./names.js";
import { colourOf, report } from "./report.js";

/** @typedef {{region: number, path: number | null, place: number | null}} Selected `place` is in `placesOf`. */

/** @type {import("./types").Site[][]} */
const sitesByRegion = report.regions.map(() => []);
for (const site of report.sites) if (site.region !== null) sitesByRegion[site.region].push(site);

/** Where an MPI routine is called from, the longest first. @param {number} region */
export const sitesOf = (region) => sitesByRegion[region];

/** A region's locations, or the lines that call an MPI routine. @param {number} region @returns {(import("./types").Place & {site?: import("./types").Site})[]} */
export function placesOf(region) {
  const called = sitesOf(region).flatMap((site) => {
    if (!site.place) return [];
    const [file, line] = site.place;
    return [{ file, line, lastLine: line, text: lineName({ file, line }), site }];
  });
  return called.length ? called : report.regions[region].places;
}

/**
 * @param {number} region
 * @param {number | null} path
 * @param {number | null} place
 */
export function addressOf(region, path = null, place = null) {
  // Which site of a routine comes first depends on the path.
  const isImplied = place === null || (place === 0 && !sitesOf(region).length);
  return hrefOf({ region: regionNames[region], path: pathName(path), place: isImplied ? null : lineName(placesOf(region)[place]) });
}

/** @param {number} region */
export const select = (region) => follow(addressOf(region));

/** @returns {Selected | null} */
export function selected() {
  const [region, path] = [indexNamed(regionNames, addressed("region")), nodeNamed(addressed("path"))];
  if (region === null) return null;
  const place = lineNamed(placesOf(region), addressed("place"));
  return { region, path: path !== null && report.paths[path]?.region === region ? path : null, place };
}

/** Calls `listener` now, and whenever the selection changes. @param {(selection: Selected | null) => void} listener */
export const watchSelection = (listener) => watchAddress(SELECTION, () => listener(selected()));

/** @param {number | null} region */
export const swatch = (region) => el("span", { class: "swatch", style: `background:${colourOf(region)}` });

/** Says what grey stands for, if any region is grey. */
export const greyLegend = () => (report.regions.length <= report.palette.length ? ""
  : el("p", { class: "legend grey" }, el("span", {}, swatch(null), `regions other than the ${report.palette.length} with the most own time`)));

/**
 * A region's name, which leads to its source.
 * @param {number} region
 * @param {number | null} path
 */
export function regionLink(region, path = null) {
  const { name } = report.regions[region];
  return el("a", { class: "region", href: addressOf(region, path), title: name }, swatch(region), shortName(name));
}
