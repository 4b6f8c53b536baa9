// The embedded data, and what every view derives from it.
import { byId } from "./dom.js";

/** @type {import("./types").Report} */
export const report = JSON.parse(byId("data").textContent ?? "");

/** The part of the address that asks for the tree in which the threads' parents are inferred. */
export const NESTED = "?threads=nested";
export const isNested = report.nested !== null && location.search === NESTED;
/** The call paths of the threads as they were recorded, whichever tree is shown. */
const recordedPaths = report.paths;
if (report.nested && isNested) {
  const { teams, paths, regions } = report.nested;
  Object.assign(report, { teams, paths });
  regions.forEach((figures, region) => Object.assign(report.regions[region], figures));
  if (report.samples?.nested) [report.samples.branches, report.samples.teams] = report.samples.nested;
  // These name paths of the other tree. One that this tree divides leads to its region.
  for (const each of [...report.findings, ...(report.mpi?.waits ?? []), ...(report.mpi?.volumes.rows ?? [])]) {
    const recorded = each.path;
    const found = recorded === null ? [] : pathsOf(recordedPaths[recorded].region).filter((path) => standsFor(path, recorded));
    each.path = found.length === 1 ? found[0] : null;
  }
}

/** The regions with the most own time have a colour each, and the rest are grey. @param {number | null} region */
export const colourOf = (region) => (region === null ? null : report.palette[region]) ?? "#c5cad3";

/** A call path and its callers, outermost first. @param {number} path */
export function chainOf(path) {
  const chain = [];
  for (let at = /** @type {number | null} */ (path); at !== null; at = report.paths[at].parent) chain.push(at);
  return chain.reverse();
}

/** Whether a path that is shown stands for a recorded one. Nesting by time puts callers above a worker's paths. @param {number} path @param {number} recorded */
export function standsFor(path, recorded) {
  if (!isNested) return path === recorded;
  const links = chainOf(path);
  for (let at = /** @type {number | null} */ (recorded); at !== null; at = recordedPaths[at].parent) {
    const link = links.pop();
    if (link === undefined || report.paths[link].region !== recordedPaths[at].region) return false;
  }
  return !links.length || recordedPaths[recorded].team > 0;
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

/** Such as `halo.f90:12`, or `halo.f90:12 +2` if further places use the region's name. @param {number} region */
export function shortPlace(region) {
  const { places, allPlaces = places.length } = report.regions[region];
  return allPlaces ? fileAndLine(places[0].file, places[0].line) + (allPlaces > 1 ? ` +${allPlaces - 1}` : "") : "";
}

/** @param {number} file @param {number} line 0 if it is not known */
export const fileAndLine = (file, line) => report.files[file].name.replace(/^.*[/\\]/, "") + (line > 0 ? `:${line}` : "");
