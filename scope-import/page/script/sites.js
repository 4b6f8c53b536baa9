// The lines that call MPI. A routine has no location of its own, so these are its places.
import { el } from "./dom.js";
import { fileAndLine, locatedPath, regionOf, report, shortPlace } from "./report.js";
import { addressOf, placesOf, sitesOf } from "./selection.js";

/** The sites that a call path went through, the longest there first. @param {number} region @param {number | null} path */
export function sitesOnPath(region, path) {
  const sites = sitesOf(region);
  if (path === null || sites.length < 2) return sites;
  const { parent } = report.paths[path];
  const caller = parent === null ? null : report.paths[parent].region;
  const timeThere = (/** @type {import("./types").Site} */ { within }) => within.find(([each]) => each === caller)?.[1] ?? 0;
  return sites.filter(timeThere).sort((a, b) => timeThere(b) - timeThere(a));
}

/** Such as `halo.f90:12`, or `halo.f90:12 +2` if the path has further sites. @param {number} region @param {number | null} path */
export function calledFrom(region, path) {
  const [first, ...others] = sitesOnPath(region, path);
  return first?.place ? fileAndLine(...first.place) + (others.length ? ` +${others.length}` : "") : "";
}

/** @param {import("./types").Site} site @param {number | null} path */
export function siteAddress(site, path = null) {
  const { region, place } = site;
  return region === null || place === null ? null : addressOf(region, path, placesOf(region).findIndex((each) => each.site === site));
}

/** Leads to the line of a row of the table of call sites, if it has one. @param {number} index in `report.sites` */
export function siteLink(index) {
  const site = report.sites.at(index);
  const href = site && siteAddress(site);
  return href && site.place ? el("a", { class: "place", href }, fileAndLine(...site.place)) : null;
}

/**
 * Where to look for a region on a call path: at its own location, at its call site, or else in its caller.
 * @param {number} region
 * @param {number | null} path
 * @returns {{text: string, href: string} | null}
 */
export function leadOf(region, path) {
  const site = sitesOnPath(region, path).at(0) ?? sitesOf(region).at(0);
  const href = site && siteAddress(site, path);
  if (href && site.place) return { text: fileAndLine(...site.place), href };
  if (shortPlace(region)) return { text: shortPlace(region), href: addressOf(region, path) };
  const located = locatedPath(path);
  if (located === undefined) return null;
  const caller = report.paths[located].region;
  return { text: `within ${regionOf(located).name}, ${shortPlace(caller)}`, href: addressOf(caller, located) };
}
