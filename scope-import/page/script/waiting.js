// What the ranks of a job that has not finished are waiting for.
import { addressed, hrefOf } from "./address.js";
import { el } from "./dom.js";
import { duration } from "./format.js";
import { rankMention } from "./mentions.js";
import { lineName, lineNamed } from "./names.js";
import { report } from "./report.js";
import { sheetTable } from "./sheets.js";
import { listing } from "./source.js";

/** Leads to a line in which ranks wait. @param {[file: number, line: number]} place */
export const waitingAddress = ([file, line]) => hrefOf({ place: lineName({ file, line }) });

/** One line for each thing that they wait for. @param {import("./mpi-types").WaitingRanks} row @param {0 | 1} part */
const needLines = ({ needs }, part) => needs.some((need) => need[part]) && el("div", {}, ...needs.map((need) => el("div", {}, need[part] || "–")));

/** @param {HTMLElement} host @param {import("./mpi-types").WaitingRanks[]} rows */
export function showWaiting(host, rows) {
  host.append(el("div", { class: "sheet" }, sheetTable(rows, [
    ["Who", ({ who, rank }) => rankMention(rank, who), "words"],
    ["In", ({ routine }) => routine, "words"],
    ["For", ({ time }) => duration(time)],
    ["Waits for", (row) => needLines(row, 0), "words"],
    ["Communicator", (row) => needLines(row, 1), "words"],
    ["Called from", ({ origin, place }) => (place ? el("a", { href: waitingAddress(place) }, origin) : origin), "words"],
  ])));
}

/** The side panel of the line that the address names, in which ranks wait. */
export function waitingView() {
  const rows = (report.waiting?.rows ?? []).flatMap((row) => (row.place ? [{ ...row, file: row.place[0], line: row.place[1] }] : []));
  const chosen = lineNamed(rows, addressed("place"));
  if (chosen === null) return null;
  const { file, line, origin } = rows[chosen];
  const there = rows.filter((row) => row.file === file && row.line === line);
  return {
    title: [origin],
    node: null,
    facts: there.map(({ who, routine, time }) => el("p", { class: "muted" }, `Waiting here: ${who}, in ${routine}, for ${duration(time)}.`)),
    places: [],
    source: listing({ file, line, lastLine: line }),
  };
}
