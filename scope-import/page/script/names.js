// The names by which an address knows things. Unlike their numbers, they hold in another report of the same program.
import { callees, lineageOf, nodes, roots, teamTitles } from "./nodes.js";
import { report } from "./report.js";

/** Tells equal names apart: the second `solve` is `solve~2`. @param {string[]} names */
export function distinct(names) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return names.map((name) => {
    const times = (seen.get(name) ?? 0) + 1;
    seen.set(name, times);
    return times > 1 ? `${name}~${times}` : name;
  });
}

/** @param {string[]} names @param {string | null} name */
export function indexNamed(names, name) {
  const index = name === null ? -1 : names.indexOf(name);
  return index < 0 ? null : index;
}

export const regionNames = distinct(report.regions.map(({ name }) => name));

const sampledFunctions = report.samples?.functions ?? [];
const namesakes = new Set(distinct(sampledFunctions.map(({ name }) => name)));
/** Functions are in order of cost, which differs between runs, so their files tell namesakes apart first. */
export const functionNames = distinct(sampledFunctions.map(({ name, place, library }) =>
  (namesakes.has(`${name}~2`) ? `${name}@${place ? report.files[place[0]].name : library}` : name)));

/** Without the counts of ranks and threads that follow in a title. */
const teamNames = distinct(teamTitles.map((title) => title.replace(/,.*/, "")));

/** @param {number} node */
function stepName(node) {
  const each = nodes[node];
  if ("region" in each) return regionNames[each.region];
  return typeof each.spent === "number" ? `${functionNames[each.spent]}()` : `(${each.spent})`;
}

/** Such as `advance;stencil`, or `[writer]save` outside the first team. @param {number | null} node */
export function pathName(node) {
  if (node === null) return null;
  const { team } = nodes[node];
  return (team ? `[${teamNames[team]}]` : "") + lineageOf(node).map(stepName).join(";");
}

/** The node that `pathName` gives this name, if there is one. @param {string | null} name */
export function nodeNamed(name) {
  /** Names may hold a semicolon themselves, so the text is matched and not split. @type {(among: number[], rest: string) => number[]} */
  const matching = (among, rest) => among.flatMap((node) => {
    const step = stepName(node);
    return rest === step ? [node] : rest.startsWith(`${step};`) ? matching(callees[node], rest.slice(step.length + 1)) : [];
  });
  return roots.flatMap((among, team) => {
    const prefix = team ? `[${teamNames[team]}]` : "";
    return name?.startsWith(prefix) ? matching(among, name.slice(prefix.length)) : [];
  }).at(0) ?? null;
}

/** @typedef {{file: number, line: number}} Line */

/** @param {Line} line */
export const lineName = ({ file, line }) => `${report.files[file].name}:${line}`;

/** The one of `lines` that has this name, or the nearest in its file, since lines move between versions. @param {Line[]} lines @param {string | null} name */
export function lineNamed(lines, name) {
  const [, file, line] = /^(.*):(\d+)$/.exec(name ?? "") ?? [];
  const distance = (/** @type {number} */ at) => Math.abs(lines[at].line - Number(line));
  return [...lines.keys()].filter((at) => report.files[lines[at].file].name === file).sort((a, b) => distance(a) - distance(b)).at(0) ?? null;
}
