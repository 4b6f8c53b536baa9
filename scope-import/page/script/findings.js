import { el, table } from "./dom.js";
import { duration, percent } from "./format.js";
import { locatedPath, pathsOf, report, shortPlace } from "./report.js";
import { lineLink } from "./samples.js";
import { addressOf, regionLink } from "./selection.js";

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

/** @param {import("./types").Finding} finding */
function findingItem({ label, headline, evidence, region, path, line, section }) {
  const located = locatedPath(path);
  const source = located === undefined ? region : report.paths[located].region;
  // Sentences quote names in backticks, as the terminal shows them.
  const name = region === null ? null : report.regions[region].name;
  const words = (name === null ? [headline] : headline.split(`\`${name}\``))
    .flatMap((text, at) => (at && region !== null ? [el("a", { class: "name", href: addressOf(region, path) }, name), text] : [text]));
  const title = document.querySelector(`#${section} h2`)?.textContent;
  return el("li", {},
    el("span", { class: "label" }, label),
    el("div", {}, el("p", { class: "headline" }, ...words), el("p", { class: "evidence" }, evidence)),
    el("div", { class: "leads" },
      line !== null ? lineLink(line) : source !== null && shortPlace(source) && el("a", { class: "place", href: addressOf(source, located) }, shortPlace(source)),
      title ? el("a", { href: `#${section}` }, `${title} ↓`) : null));
}
