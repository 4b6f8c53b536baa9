// The figures beside a line of source, and its shade. Only what was recorded for a line shades it.
import { briefChange, changeInWords, changeShade, fullChange, growth, regionChanges } from "./changes.js";
import { costsIn, lineHeat, measuredHeat, sampleHeat, timeOfLine, timeOfSites } from "./costs.js";
import { el } from "./dom.js";
import { countOf, duration, percent } from "./format.js";
import { shade } from "./heatmap.js";
import { report } from "./report.js";
import { about, lineAddress } from "./samples.js";
import { addressOf } from "./selection.js";
import { siteAddress } from "./sites.js";

const fullLineChange = fullChange([...(report.runs?.lines ?? []), ...(report.runs?.changes ?? [])].map(({ delta }) => delta));

/** @param {import("./costs.js").Span} span */
function regionBadge({ region, index }) {
  const { name, own, ownShare, places, allPlaces = places.length } = report.regions[region];
  // Calls do not say which of a name's places made them, so one place has at most the whole.
  const [bound, where] = allPlaces > 1 ? ["≤", ` in its ${allPlaces} places together`] : ["", ""];
  return el("a", { class: "badge", href: addressOf(region, null, index), title: `${name}: ${duration(own)} own${where}` }, bound + percent(ownShare));
}

/** @param {import("./types").Site} site */
const routineOf = ({ region }) => (region === null ? "MPI" : report.regions[region].name);

/** @param {import("./types").Site} site */
function siteBadge(site) {
  const [href, title] = [siteAddress(site), `${routineOf(site)}: ${duration(site.time)}, from ${countOf(site.calls, "call")} on all ranks`];
  return el("a", { class: "badge", title, ...(href && { href }) }, percent(site.share));
}

/** @param {import("./costs.js").LineSamples | undefined} samples @param {boolean} callsMpi */
function sampleBadge(samples, callsMpi) {
  if (!samples?.count) return null;
  const title = countOf(samples.count, "sample") + (callsMpi ? " outside its MPI calls" : "");
  return el("a", { class: "badge estimate", href: lineAddress(samples.hottest), title }, samples.share ? about(percent(samples.share)) : "<0.1%");
}

/** @param {string} name @param {import("./types").Delta} delta @param {string} doubt a mark, or nothing */
const changeBadge = (name, delta, doubt) => briefChange(delta) !== "" &&
  el("span", { class: delta.error ? "badge estimate" : "badge", title: `${name}: ${changeInWords(delta)}` }, briefChange(delta) + doubt);

/** A shade that is no measurement of its line is striped. @param {string} kind @param {string} colour @param {boolean} isSure @param {import("./dom.js").Child[]} badges */
const costCell = (kind, colour, isSure, badges) =>
  el("span", { class: `cost ${kind}${isSure ? "" : " unsure"}`, style: `background-color:${colour}` }, ...badges);

/** The titles of a file's columns, and what goes with each of its lines. @param {number} file */
export function gutterOf(file) {
  const [costs, { fits }] = [costsIn[file], report.files[file]];
  const hasSamples = costs.samples.size > 0;
  const hasMeasured = costs.spans.length > 0 || costs.sites.size > 0;
  const hasChanges = costs.changes.size > 0 || costs.spans.some(({ region }) => regionChanges.has(region));

  /** @param {number} line @param {import("./costs.js").Span[]} around */
  function changeCell(line, around) {
    const ofLine = costs.changes.get(line) ?? [];
    const ofRegions = around.flatMap((span) => {
      const delta = regionChanges.get(span.region);
      return delta ? [{ ...span, delta }] : [];
    });
    const largest = ofLine.toSorted((a, b) => Math.abs(growth(b.delta)) - Math.abs(growth(a.delta))).at(0);
    // Samples tell which of a region's lines changed, so the region then colours only its first.
    const inner = ofRegions.find((span) => span.region === around[0].region && (!hasSamples || span.line === line));
    const [delta, isSure] = largest && growth(largest.delta) ? [largest.delta, !largest.mayHaveMoved] : [inner?.delta, inner?.isSure ?? true];
    return costCell("changed", delta ? changeShade(delta, fullLineChange) : "transparent", fits && isSure, [
      ...ofRegions.filter((span) => span.line === line).map(({ region, delta: own }) => changeBadge(`${report.regions[region].name}, own time`, own, "")),
      ...ofLine.map((each) => changeBadge(each.routine ?? `This line of ${each.function}`, each.delta, each.mayHaveMoved ? "?" : ""))]);
  }

  /** @param {number} line */
  function beside(line) {
    const around = costs.spans.filter((span) => span.line <= line && line <= (span.lastLine ?? span.line));
    const [begun, sites] = [around.filter((span) => span.line === line), costs.sites.get(line) ?? []];
    const [regionHeat, siteHeat] = [around.length ? report.regions[around[0].region].own : 0, timeOfSites(sites)].map(measuredHeat);
    const isSure = (around.at(0)?.isSure ?? true) || siteHeat >= regionHeat;
    const measured = Math.max(regionHeat, siteHeat);
    const heat = hasSamples ? lineHeat(timeOfLine(costs, line)) : isSure ? measured : siteHeat;
    const samples = costs.samples.get(line);
    return {
      shade: shade(fits ? 0.36 * heat : 0),
      cells: [
        hasMeasured && costCell("measured", shade(0.7 * measured), fits && isSure, [...begun.map(regionBadge), ...sites.map(siteBadge)]),
        hasSamples && costCell("sampled", shade(0.7 * sampleHeat(samples?.count ?? 0)), fits, [sampleBadge(samples, sites.length > 0)]),
        hasChanges && changeCell(line, around)],
      remark: [
        ...begun.filter(({ lastLine }) => lastLine === null).map(({ region }) => `${report.regions[region].name} begins; its end is unknown`),
        ...sites.map((site) => `${duration(site.time)} in ${routineOf(site)}`)].join(" · "),
    };
  }

  const title = (/** @type {string} */ kind, /** @type {string} */ text) => el("span", { class: `cost ${kind}` }, text);
  return {
    beside,
    titles: [hasMeasured && title("measured", "run"), hasSamples && title("sampled", "samples"), hasChanges && title("changed", "change")],
    key: [
      hasMeasured && `Run: the share of ${[costs.spans.length > 0 && "a region's own time", costs.sites.size > 0 && "a line's MPI calls"].filter(Boolean).join(", or of ")}.`,
      hasSamples && `Samples: a line's share of all, with the libraries that it calls${costs.sites.size ? " but not MPI" : ""}.`,
      hasChanges && "Change: since the first run, orange if slower and blue if faster.",
      fits && costs.spans.some((span) => !span.isSure) && "Striped: the region's time is not known to be in these lines.",
    ].filter(Boolean).join(" "),
  };
}
