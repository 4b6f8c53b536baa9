// The section about MPI, in the order in which one asks: how bad is it, where, whose work is behind it, and what was moved.
import { causeSheet, criticalSheet } from "./causes.js";
import { el } from "./dom.js";
import { shareFigures } from "./sheets.js";
import { matrixFigure, sizeSheet, volumeSheet } from "./traffic.js";
import { siteSheet, waitSheet } from "./waits.js";

/**
 * @param {HTMLElement} host
 * @param {import("./mpi-types").Mpi} mpi
 */
export function showMpi(host, mpi) {
  const rows = [
    [waitSheet(mpi)],
    [causeSheet(mpi), criticalSheet(mpi)],
    [siteSheet(mpi)],
    [volumeSheet(mpi), sizeSheet(mpi), mpi.traffic.length > 0 && matrixFigure(mpi.labels, mpi.traffic)],
  ];
  host.append(shareFigures(mpi.figures), ...rows.map((sheets) => el("div", { class: "sheets" }, ...sheets)));
}
