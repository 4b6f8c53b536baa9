// What the ranks of a job that has not finished are waiting for.
import { el } from "./dom.js";
import { duration } from "./format.js";
import { rankMention } from "./mentions.js";
import { sheetTable } from "./sheets.js";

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
    ["Called from", ({ origin }) => origin, "words"],
  ])));
}
