// The findings: each with its evidence, the line to look at, what to try, and the ways on.
import { hrefOf } from "./address.js";
import { el, table } from "./dom.js";
import { duration, percent } from "./format.js";
import { stepAddress, stepMarks } from "./marks.js";
import { functionCalled, prose, rankAddress, withQuotes } from "./mentions.js";
import { pathName } from "./names.js";
import { nodeOfFunction } from "./nodes.js";
import { locatedPath, pathsOf, report, shortPlace } from "./report.js";
import { hotLines, lineAddress, lineLink } from "./samples.js";
import { addressOf, regionLink } from "./selection.js";
import { quote } from "./source.js";

/** @param {HTMLElement} host */
export function showFindings(host) {
  if (report.findings.length) host.append(el("ol", { class: "findings" }, ...report.findings.map(findingItem)));
  // A finding quotes the figures of a whole region, which the tree divides among its call paths.
  const named = new Set(report.findings.flatMap(({ region }) => region ?? []));
  const divided = [...named].filter((region) => pathsOf(region).length > 1);
  if (divided.length) host.append(regionTable(divided));
}

/** @param {number[]} regions */
function regionTable(regions) {
  const varies = regions.some((region) => report.regions[region].ownImbalance !== null);
  return table(["Over all its call paths", "Total", "Total share", "Own", "Own share", ...(varies ? ["Own imbalance"] : [])], regions.map((region) => {
    const { total, totalShare, own, ownShare, ownImbalance } = report.regions[region];
    return [regionLink(region), duration(total), percent(totalShare), duration(own), percent(ownShare),
      ...(varies ? [ownImbalance !== null && percent(ownImbalance)] : [])];
  }));
}

/** Leads to the finding's section: in the call tree to its row, and in the timeline to its rank. @param {import("./types").Finding} finding */
function evidenceAddress({ section, headline, region, path, rank }) {
  if (section === "timeline" && rank !== null) return hrefOf({ section, rank: String(rank) });
  if (section !== "tree") return hrefOf({ section });
  const row = path ?? (region === null ? nodeOfFunction(functionCalled(headline.split("`")[1])) : pathsOf(region).at(0));
  return hrefOf({ section, row: pathName(row ?? null) });
}

/** @param {import("./types").Finding} finding */
function findingItem(finding) {
  const { label, headline, evidence, advice, region, path, line, rank, step, section } = finding;
  const located = locatedPath(path);
  const source = located === undefined ? region : report.paths[located].region;
  const title = document.querySelector(`#${section} h2`)?.textContent;
  const text = line !== null && quote(hotLines[line].file, hotLines[line].line);
  const hasStep = step !== null && stepMarks.length > 0;
  const ofRank = rank !== null && report.ranks > 1 && !hasStep && section !== "timeline" && rankAddress(rank);
  return el("li", {},
    el("p", { class: "headline" }, ...prose(headline, finding)),
    el("span", { class: "label" }, label),
    text && el("a", { class: "quote", tabindex: -1, href: lineAddress(line) }, text),
    el("p", { class: "evidence" }, ...prose(evidence, finding)),
    el("div", { class: "leads" },
      advice && el("p", { class: "advice" }, el("strong", {}, "Try: "), ...withQuotes(advice)),
      line !== null ? lineLink(line) : source !== null && shortPlace(source) && el("a", { class: "place", href: addressOf(source, located) }, shortPlace(source)),
      hasStep && el("a", { href: stepAddress(step, rank) }, `Step ${stepMarks[step].number} in the timeline ↓`),
      title ? el("a", { href: evidenceAddress(finding) }, `${title} ↓`) : null,
      ofRank && el("a", { href: ofRank, title: "Show it in the timeline" }, `Rank ${rank} ↓`)));
}
