// The embedded data, and what every view derives from it.
import { byId } from "./dom.js";

/** @type {import("./types").Report} */
export const report = JSON.parse(byId("data").textContent ?? "");

/** The part of the address that asks for the tree in which the threads' parents are inferred. */
export const NESTED = "?threads=nested";
export const isNested = report.nested !== null && location.search === NESTED;
if (report.nested && isNested) {
  const { teams, paths, regions } = report.nested;
  Object.assign(report, { teams, paths });
  regions.forEach((figures, region) => Object.assign(report.regions[region], figures));
  if (report.samples?.nested) [report.samples.branches, report.samples.teams] = report.samples.nested;
  // These name paths of the other tree, and still lead to their regions.
  for (const each of [...report.findings, ...(report.mpi?.waits ?? []), ...(report.mpi?.volumes.rows ?? [])]) each.path = null;
}

/** The regions with the most own time have a colour each, and the rest are grey. @param {number | null} region */
export const colourOf = (region) => (region === null ? null : report.palette[region]) ?? "#c5cad3";

/** A call path and its callers, outermost first. @param {number} path */
export function chainOf(path) {
  const chain = [];
  for (let at = /** @type {number | null} */ (path); at !== null; at = report.paths[at].parent) chain.push(at);
  return chain.reverse();
}

/** @param {number} path */
export const regionOf = (path) => report.regions[report.paths[path].region];

/** A region's call paths, the most costly first. @param {number} region */
export function pathsOf(region) {
  const paths = [...report.paths.keys()].filter((path) => report.paths[path].region === region);
  return paths.sort((a, b) => report.paths[b].total - report.paths[a].total);
}

/** The innermost of a call path and its callers that has a location, as MPI calls have none. @param {number | null} path */
export const locatedPath = (path) => (path === null ? undefined : chainOf(path).findLast((link) => regionOf(link).places.length));

/** `file:line` of a region's first place, without the directories. @param {number} region */
export function shortPlace(region) {
  const place = report.regions[region].places.at(0);
  return place ? fileAndLine(place.file, place.line) : "";
}

/** @param {number} file @param {number} line 0 if it is not known */
export const fileAndLine = (file, line) => report.files[file].name.replace(/^.*[/\\]/, "") + (line > 0 ? `:${line}` : "");
