// A file's text with its costs, and what is not known of it.
import { costsIn } from "./costs.js";
import { el } from "./dom.js";
import { count } from "./format.js";
import { gutterOf } from "./gutter.js";
import { report } from "./report.js";

/** @typedef {Pick<import("./types").Place, "file" | "line" | "lastLine">} Stretch */

/** @param {string[]} tokens */
const coloured = (tokens) => tokens.map((token) => (token[0] === " " ? token.slice(1) : el("span", { class: `token-${token[0]}` }, token.slice(1))));

/** One line's text, if the report has it. @param {number} file @param {number} line */
export function quote(file, line) {
  const { fits, excerpts } = report.files[file];
  const excerpt = excerpts.findLast(({ first }) => first <= line);
  const tokens = fits && excerpt?.lines[line - excerpt.first];
  return tokens ? el("span", {}, ...coloured(tokens)) : null;
}

/** @param {number} first @param {number} last */
const linesInWords = (first, last) => (first === last ? `Line ${count(first)} is` : `Lines ${count(first)} to ${count(last)} are`);

/** The lines before each excerpt that the report lacks, and then those after the last. @param {import("./types").SourceFile} file */
function gapsIn({ excerpts, length }) {
  const ends = [0, ...excerpts.map(({ first, lines }) => first + lines.length - 1)];
  return ends.map((end, at) => ({ first: end + 1, last: (excerpts.at(at)?.first ?? length + 1) - 1 }));
}

/** Why what is marked may be less than the reader expects. @param {Stretch} current */
function doubtsOn({ file, line, lastLine }) {
  const { name, problem, fits, excerpts } = report.files[file];
  const hasText = excerpts.length > 0;
  const lacking = gapsIn(report.files[file]).map(({ first, last }) => [Math.max(first, line), Math.min(last, lastLine ?? line)]).filter(([first, last]) => first <= last);
  const edited = new Set([...costsIn[file].changes.values()].flat().filter(({ mayHaveMoved }) => mayHaveMoved).map((change) => change.function));
  return [
    problem && `${name} ${problem}.${hasText && !fits ? " So no line is shaded, and a figure may stand beside the wrong one." : ""}`,
    line === 0 && "Only its file was recorded, and not its line, so nothing is marked or shaded for it.",
    line > 0 && lastLine === null && "Where it ends was not recorded, so only its first line is marked.",
    ...lacking.map(([first, last]) => hasText && `${linesInWords(first, last)} left out, as the report has no room for more source.`),
    edited.size > 0 && `${[...edited].join(", ")} may have been edited between the runs. A change marked ? may hold a line against another.`,
  ].map((text) => text && el("p", { class: "notice" }, text));
}

/** The text of a file, with some of its lines marked. @param {Stretch} current */
export function listing(current) {
  const { name, excerpts } = report.files[current.file];
  if (!excerpts.length) return doubtsOn(current);
  const { beside, titles, key } = gutterOf(current.file);

  /** @param {string[]} tokens @param {number} number */
  function sourceLine(tokens, number) {
    const { shade, cells, remark } = beside(number);
    const inside = current.line <= number && number <= (current.lastLine ?? current.line);
    return el("div", { class: inside ? "line current" : "line", "data-line": number, style: `background:${shade}` },
      ...cells, el("span", { class: "number" }, String(number)), el("code", {}, ...coloured(tokens)), remark && el("span", { class: "remark" }, remark));
  }

  const parts = gapsIn(report.files[current.file]).flatMap(({ first, last }, at) => [
    first <= last && el("div", { class: "gap" }, `${linesInWords(first, last)} left out`),
    at < excerpts.length && el("div", {}, ...excerpts[at].lines.map((tokens, index) => sourceLine(tokens, excerpts[at].first + index)))]);
  return [
    ...doubtsOn(current),
    key && el("p", { class: "muted" }, key),
    el("div", { class: "listing", tabindex: 0, role: "group", "aria-label": `Source of ${name}` },
      el("div", {}, key && el("div", { class: "column-titles" }, ...titles), ...parts)),
  ];
}
