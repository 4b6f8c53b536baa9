// The source heat map: each line is shaded by its samples, or else by the own time of the innermost region around it.
import { el, span, table } from "./dom.js";
import { duration, percent } from "./format.js";
import { shade } from "./heatmap.js";
import { report } from "./report.js";
import { about, functionLink, hotLines, hotLinesIn, lineAddress, spelledOut } from "./samples.js";
import { addressOf, regionLink } from "./selection.js";

const LISTED_FILES = 200;

// A trace can name a file but no line. The first line that quotes the region's name then stands in.
for (const { name, places } of report.regions) {
  for (const place of places.filter(({ line }) => line === 0)) {
    const quotes = (/** @type {string} */ token) => token[0] === "s" && token.slice(2, -1) === name;
    const excerpt = report.files[place.file].excerpts.at(0);
    const at = excerpt?.lines.findIndex((tokens) => tokens.some(quotes)) ?? -1;
    if (excerpt && at >= 0) place.line = place.lastLine = excerpt.first + at;
  }
}

/** @type {{region: number, index: number, line: number, lastLine: number}[][]} The places in each file, hottest first. */
const placesIn = report.files.map(() => []);
report.regions.forEach(({ places }, region) =>
  places.forEach(({ file, line, lastLine }, index) => placesIn[file].push({ region, index, line, lastLine })));

/** Lists the files by the own time of their regions. @param {HTMLElement} host */
export function showFiles(host) {
  const rows = report.fileTimes.slice(0, LISTED_FILES).map(({ files, hottest, own, ownShare }) => [
    el("div", {}, ...files.map((file) => fileLink(file, hottest)),
      files.length > 1 && el("small", {}, "These use the same name, so its time cannot be divided among them.")),
    regionLink(hottest),
    duration(own),
    el("span", { class: "share" },
      el("span", { class: "bar" }, el("span", { class: "own", style: `width:${span(ownShare)}` })), percent(ownShare)),
  ]);
  if (rows.length) host.append(table(["File", "Hottest region", "Own", "Own share"], rows));
  const sampled = hotLinesIn.flatMap((lines) => [...lines.values()].slice(0, 1)).slice(0, LISTED_FILES).map((at) => {
    const { file, function: index, own } = hotLines[at];
    const { name, problem } = report.files[file];
    return [el("div", {}, el("a", { class: "place", href: lineAddress(at) }, name), problem && el("small", {}, ` ${problem}`)),
      functionLink(index), el("span", { class: "estimate" }, about(percent(own[1])))];
  });
  if (sampled.length) host.append(table(["Sampled file", "Its hottest line is in", "That line's share of samples"], sampled));
}

/** @param {string[]} tokens */
const coloured = (tokens) => tokens.map((token) => (token[0] === " " ? token.slice(1) : el("span", { class: `token-${token[0]}` }, token.slice(1))));

/** One line's text, if the report has it. @param {number} file @param {number} line */
export function quote(file, line) {
  const excerpt = report.files[file].excerpts.findLast(({ first }) => first <= line);
  const tokens = excerpt?.lines[line - excerpt.first];
  return tokens ? el("span", {}, ...coloured(tokens)) : null;
}

/** Leads to a region's place in a file. @param {number} file @param {number} region */
function fileLink(file, region) {
  const { name, problem } = report.files[file];
  const place = report.regions[region].places.findIndex((each) => each.file === file);
  return el("div", {}, el("a", { class: "place", href: addressOf(region, null, place) }, name), problem && el("small", {}, ` ${problem}`));
}

/**
 * The text of a place's file, with the place marked.
 * @param {{file: number, line: number, lastLine: number}} current
 */
export function listing(current) {
  const { name, problem, excerpts } = report.files[current.file];
  const narrowestFirst = [...placesIn[current.file]].sort((a, b) => a.lastLine - a.line - (b.lastLine - b.line));
  const hottest = report.regions.at(0)?.own || 1;
  const sampled = hotLinesIn[current.file];
  const hasRegions = narrowestFirst.length > 0 || !sampled.size;

  /** @param {number | undefined} at in `hotLines` @param {number} heat */
  const sampleCell = (at, heat) => el("span", { class: "cost sampled", style: `background:${shade(0.7 * heat)}` }, at !== undefined &&
    el("a", { class: "badge estimate", href: lineAddress(at), title: spelledOut(hotLines[at].own) }, hotLines[at].own[1] ? about(percent(hotLines[at].own[1])) : "<0.1%"));

  /** @param {string[]} tokens @param {number} number */
  function sourceLine(tokens, number) {
    const around = narrowestFirst.filter(({ line, lastLine }) => line <= number && number <= lastLine);
    const regionHeat = around.length ? Math.sqrt(report.regions[around[0].region].own / hottest) : 0;
    const hot = sampled.get(number);
    const sampleHeat = hot === undefined ? 0 : Math.sqrt(hotLines[hot].own[0] / hotLines[0].own[0]);
    const heat = sampled.size ? sampleHeat : regionHeat;
    const badges = around.filter(({ line }) => line === number).map(({ region, index }) => {
      const { name: title, own, ownShare, places } = report.regions[region];
      // Calls do not say which of a name's places made them, so one place has at most the whole.
      const [bound, where] = places.length > 1 ? ["≤", ` in its ${places.length} places together`] : ["", ""];
      return el("a", { class: "badge", href: addressOf(region, null, index), title: `${title}: ${duration(own)} own${where}` }, bound + percent(ownShare));
    });
    const inside = current.line <= number && number <= current.lastLine;
    return el("div", { class: inside ? "line current" : "line", "data-line": number, style: `background:${shade(0.36 * heat)}` },
      hasRegions && el("span", { class: "cost", style: `background:${shade(0.7 * regionHeat)}` }, ...badges),
      sampled.size > 0 && sampleCell(hot, sampleHeat),
      el("span", { class: "number" }, String(number)),
      el("code", {}, ...coloured(tokens)));
  }

  const parts = excerpts.map(({ first, lines }) =>
    el("div", { class: "excerpt" }, ...lines.map((tokens, at) => sourceLine(tokens, first + at))));
  return [
    problem && el("p", { class: "notice" }, `${name} ${problem}.`),
    parts.length > 0 && sampled.size > 0 && el("p", { class: "muted" },
      hasRegions ? "First a region's own share of the run, then a line's share of all samples." : "Each line's share of all samples, with the libraries that it calls."),
    parts.length > 0 && el("div", { class: "listing", tabindex: 0, role: "group", "aria-label": `Source of ${name}` }, el("div", {}, ...parts)),
  ];
}
