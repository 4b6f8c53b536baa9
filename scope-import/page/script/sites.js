// The lines that call MPI. A routine has no location of its own, so these are its places.
import { el } from "./dom.js";
import { fileAndLine, locatedPath, pathsOf, regionOf, report, shortPlace, standsFor } from "./report.js";
import { addressOf, placesOf, sitesOf } from "./selection.js";

/** Whether it is known which of a routine's sites each of its paths went through. @param {number} region */
const hasSitesByPath = (region) => sitesOf(region).some(({ paths }) => paths);

/** The sites that a call path went through, the longest there first. @param {number} region @param {number | null} path */
export function sitesOnPath(region, path) {
  const sites = sitesOf(region);
  if (path === null || !sites.length) return sites;
  if (!hasSitesByPath(region)) return sites.length < 2 || pathsOf(region).length < 2 ? sites : [];
  const found = sites.flatMap((site) => {
    const times = (site.paths ?? []).filter(([recorded]) => standsFor(path, recorded));
    return times.length ? [{ site, time: times.reduce((sum, [, time]) => sum + time, 0) }] : [];
  });
  return found.sort((a, b) => b.time - a.time).map(({ site }) => site);
}

/** The longest site on a path, or of the whole routine if sites are not known by path. @param {number} region @param {number | null} path */
export const mainSite = (region, path) => sitesOnPath(region, hasSitesByPath(region) ? path : null).at(0);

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
  const site = mainSite(region, path);
  const href = site && siteAddress(site, path);
  if (href && site.place) return { text: fileAndLine(...site.place), href };
  if (shortPlace(region)) return { text: shortPlace(region), href: addressOf(region, path) };
  const located = locatedPath(path);
  if (located === undefined) return null;
  const caller = report.paths[located].region;
  return { text: `within ${regionOf(located).name}, ${shortPlace(caller)}`, href: addressOf(caller, located) };
}
