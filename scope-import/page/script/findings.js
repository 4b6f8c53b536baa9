import { el } from "./dom.js";
import { locatedPath, report, shortPlace } from "./report.js";
import { addressOf } from "./selection.js";

/** @param {HTMLElement} host */
export function showFindings(host) {
  if (report.findings.length) host.append(el("ol", { class: "findings" }, ...report.findings.map(findingItem)));
}

/** @param {import("./types").Finding} finding */
function findingItem({ label, headline, evidence, region, path, section }) {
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
      source !== null && shortPlace(source) && el("a", { class: "place", href: addressOf(source, located) }, shortPlace(source)),
      title ? el("a", { href: `#${section}` }, `${title} ↓`) : null));
}
