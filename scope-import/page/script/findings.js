// The findings: each with its evidence, the line to look at, what to try, and the ways on.
import { hrefOf } from "./address.js";
import { el, table } from "./dom.js";
import { duration, percent } from "./format.js";
import { stepAddress, stepMarks } from "./marks.js";
import { functionCalled, prose, rankAddress, withQuotes } from "./mentions.js";
import { pathName } from "./names.js";
import { nodeOfFunction } from "./nodes.js";
import { fileAndLine, pathsOf, report } from "./report.js";
import { hotLines, lineAddress } from "./samples.js";
import { regionLink, sitesOf } from "./selection.js";
import { leadOf, sitesOnPath } from "./sites.js";
import { quote } from "./source.js";
import { waitingAddress } from "./waiting.js";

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

/** Where to look, and the text there if it is one line: a hot line, or an MPI call. @param {import("./types").Finding} finding */
function findingSource({ region, path, line, section, rank }) {
  const waiting = section === "waiting" && report.waiting?.rows.find((row) => row.rank === rank)?.place;
  if (waiting) return { text: fileAndLine(...waiting), href: waitingAddress(waiting), quoted: quote(...waiting) };
  if (line !== null) {
    const hot = hotLines[line];
    return { text: fileAndLine(hot.file, hot.line), href: lineAddress(line), quoted: quote(hot.file, hot.line) };
  }
  if (region === null) return null;
  const [lead, place] = [leadOf(region, path), sitesOnPath(region, path).at(0)?.place];
  return lead && { ...lead, quoted: place ? quote(...place) : null };
}

/** @param {import("./types").Finding} finding */
function findingItem(finding) {
  const { label, headline, evidence, advice, region, rank, step, section } = finding;
  const source = findingSource(finding);
  const title = document.querySelector(`#${section} h2`)?.textContent;
  const isMpiCall = region !== null && sitesOf(region).length > 0 && report.mpi !== null;
  const hasStep = step !== null && stepMarks.length > 0;
  const ofRank = rank !== null && report.ranks > 1 && !hasStep && section !== "timeline" && rankAddress(rank);
  return el("li", {},
    // A routine's name leads to its completed calls, which are not those that hang.
    el("p", { class: "headline" }, ...(section === "waiting" ? withQuotes(headline) : prose(headline, finding))),
    el("span", { class: "label" }, label),
    source?.quoted ? el("a", { class: "quote", tabindex: -1, href: source.href }, source.quoted) : null,
    el("p", { class: "evidence" }, ...prose(evidence, finding)),
    el("div", { class: "leads" },
      advice && el("p", { class: "advice" }, el("strong", {}, "Try: "), ...withQuotes(advice)),
      el("p", { class: "onward" },
        source && el("a", { class: "place", href: source.href }, source.text),
        hasStep && el("a", { href: stepAddress(step, rank) }, `Step ${stepMarks[step].number} in the timeline ↓`),
        title ? el("a", { href: evidenceAddress(finding) }, `${title} ↓`) : null,
        isMpiCall && section !== "mpi" && el("a", { href: hrefOf({ section: "mpi" }) }, "MPI ↓"),
        ofRank && el("a", { href: ofRank, title: "Show it in the timeline" }, `Rank ${rank} ↓`))));
}
