// Turns what a sentence or a table mentions into links: regions, functions and ranks.
import { hrefOf } from "./address.js";
import { el } from "./dom.js";
import { shortName } from "./labels.js";
import { chainOf, regionOf, report } from "./report.js";
import { functionAddress, functionLink, functions } from "./samples.js";
import { addressOf, regionLink } from "./selection.js";

const NAME_IN_SENTENCE = 60;
/** The regions whose names hold a backtick themselves. */
const TICKED = [...report.regions.keys()].filter((region) => /[^`]`|`[^`]/.test(report.regions[region].name));

/** Its index, or -1. @param {string} name */
export const functionCalled = (name) => functions.findIndex((each) => each.name === name);

/** @param {string} name @param {string | null} href */
const quotedName = (name, href) => el(href ? "a" : "code", { class: "name", ...(href && { href }), ...(name.length > NAME_IN_SENTENCE && { title: name }) }, shortName(name, NAME_IN_SENTENCE));

/** @param {string} name */
function addressOfName(name) {
  const [region, index] = [report.regions.findIndex((each) => each.name === name), functionCalled(name)];
  return region >= 0 ? addressOf(region) : index >= 0 ? functionAddress(index) : null;
}

/** @param {string} text @param {(name: string) => string | null} addressOfQuoted */
export const withQuotes = (text, addressOfQuoted = () => null) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? quotedName(part, addressOfQuoted(part)) : part));

/**
 * Sentences quote names in backticks, as the terminal shows them.
 * @param {string} text
 * @param {{region: number | null, path: number | null}} [about] what it is about
 * @returns {import("./dom.js").Child[]}
 */
export function prose(text, { region, path } = { region: null, path: null }) {
  const named = region ?? TICKED.find((each) => text.includes(report.regions[each].name));
  if (named === undefined) return withQuotes(text, addressOfName);
  const { name } = report.regions[named];
  // A call path has its names without quotes.
  const written = region === null && !text.includes(`\`${name}\``) ? name : `\`${name}\``;
  return text.split(written).flatMap((part, at) => [at > 0 && quotedName(name, addressOf(named, path)), ...prose(part)]);
}

/** @param {string} name */
export function functionMention(name) {
  const index = functionCalled(name);
  return index < 0 ? el("span", { class: "region", title: name }, shortName(name)) : functionLink(index);
}

/** @param {number} rank */
export const rankAddress = (rank) => (report.timeline?.lanes.some((lane) => lane.rank === rank) ? hrefOf({ section: "timeline", rank: String(rank) }) : null);

/** Leads to the rank in the timeline, if it is there. @param {number} rank */
export function rankMention(rank, text = `rank ${rank}`) {
  const href = rankAddress(rank);
  return href ? el("a", { href, title: "Show it in the timeline" }, text) : text;
}

/** A region, and its nearest callers if it is on a call path. @param {import("./mpi-types").Named} named */
export function regionMention({ name, region, path }) {
  if (region === null) return el("em", {}, shortName(name));
  const callers = path === null ? [] : chainOf(path).slice(0, -1).map((caller) => shortName(regionOf(caller).name, 28));
  return el("span", {}, regionLink(region, path), callers.length > 0 && el("small", {}, ` in ${callers.length > 2 ? "… › " : ""}${callers.slice(-2).join(" › ")}`));
}
