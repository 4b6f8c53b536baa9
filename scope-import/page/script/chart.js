// What the charts share: axes around a plot that stretches, and a cursor for pointer and keyboard alike.
import { el, hidePointersTip, hideTip, showTip, span, svg } from "./dom.js";
import { roundStep } from "./format.js";

/** @typedef {[position: number, label: string]} Tick A position runs from 0 to 1, rightwards or upwards. */

/**
 * Round values that enclose `low` to `high`.
 * @param {number} low
 * @param {number} high
 * @param {(value: number) => string} label
 */
export function axis(low, high, label) {
  const step = roundStep((high - low || Math.abs(high) || 1) / 4);
  const first = Math.floor(low / step);
  const steps = Math.min(8, Math.max(1, Math.ceil(high / step) - first));
  /** @type {Tick[]} */
  const ticks = Array.from({ length: steps + 1 }, (_, at) => [at / steps, label((first + at) * step)]);
  return { ticks, position: (/** @type {number} */ value) => (value / step - first) / steps };
}

/**
 * Ticks under the middles of at most `most` evenly spaced columns.
 * @param {string[]} labels
 * @param {number} most
 * @returns {Tick[]}
 */
export function columnTicks(labels, most) {
  const every = Math.max(1, roundStep(labels.length / most));
  return labels.flatMap((label, at) => (at % every ? [] : [[(at + 0.5) / labels.length, label.replace(/–.*/, "")]]));
}

/**
 * Frames `shapes`, which are drawn in a unit square with y upwards.
 * @param {Tick[]} xTicks
 * @param {Tick[]} yTicks
 * @param {number} height in pixels
 * @param {SVGElement[]} shapes
 */
export function chart(xTicks, yTicks, height, shapes) {
  const rules = yTicks.map(([y]) => svg("path", { class: "rule", d: `M0 ${y}H1` }));
  const drawing = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("g", { transform: "matrix(1 0 0 -1 0 1)" }, ...rules, ...shapes));
  const plot = el("div", { class: "plot", style: `height:${height}px` }, drawing,
    ...xTicks.map(([x, text]) => el("span", { class: "x", style: `left:${span(x)}` }, text)),
    ...yTicks.map(([y, text]) => el("span", { class: "y", style: `bottom:${span(y)}` }, text)));
  return { frame: el("div", { class: yTicks.length ? "chart with-y" : "chart" }, plot), plot };
}

/**
 * One bar for each column, as a single shape.
 * @param {number[]} bottoms
 * @param {number[]} tops
 * @param {string} fill
 */
export function bars(bottoms, tops, fill) {
  const width = 1 / tops.length;
  const gap = tops.length <= 120 ? 0.06 * width : 0;
  const outline = tops.map((top, at) => `M${at * width + gap} ${bottoms[at] ?? 0}V${top}h${width - 2 * gap}V${bottoms[at] ?? 0}z`);
  return svg("path", { d: outline.join(""), fill });
}

/**
 * A line through the points, with a dot on each when they are few.
 * @param {[x: number, y: number][]} points
 * @param {string} kind a class of `charts.css`
 */
export function curve(points, kind) {
  const dots = points.length <= 16 ? points.map(([x, y]) => `M${x} ${y}h0`).join("") : "";
  const line = points.map(([x, y], at) => `${at ? "L" : "M"}${x} ${y}`).join("");
  return svg("g", { class: `curve ${kind}` }, svg("path", { d: line }), svg("path", { class: "dots", d: dots }));
}

/**
 * Lets the pointer and the arrow keys visit the cells of an even grid over `area`, or the points of a curve.
 * @param {HTMLElement} area
 * @param {object} grid
 * @param {string} grid.name
 * @param {number} grid.columns
 * @param {number} [grid.rows]
 * @param {[x: number, y: number][]} [grid.points] one for each column, as for `curve`
 * @param {(column: number, row: number) => string[]} grid.describe
 * @param {(column: number, row: number, height: number | null) => void} [grid.open] `height` is the pointer's, from 0 to 1
 */
export function explore(area, { name, columns, rows = 1, points, describe, open }) {
  const [width, height] = points ? ["13px", "13px"] : [span(1 / columns), span(1 / rows)];
  const cursor = el("div", { class: points ? "cursor point" : "cursor", hidden: "", style: `width:${width};height:${height}` });
  let [column, row] = [0, 0];

  /** @param {number} toColumn @param {number} toRow @param {MouseEvent} [pointer] */
  function visit(toColumn, toRow, pointer) {
    column = Math.max(0, Math.min(columns - 1, Math.floor(toColumn)));
    row = Math.max(0, Math.min(rows - 1, Math.floor(toRow)));
    cursor.hidden = false;
    cursor.style.left = span(points ? points[column][0] : column / columns);
    cursor.style.top = span(points ? 1 - points[column][1] : row / rows);
    const cell = cursor.getBoundingClientRect();
    showTip(describe(column, row), pointer?.clientX ?? cell.right, pointer?.clientY ?? cell.top, !pointer);
  }

  /** @param {MouseEvent} pointer */
  function point(pointer) {
    const box = area.getBoundingClientRect();
    const [across, down] = [(pointer.clientX - box.left) / box.width, (pointer.clientY - box.top) / box.height];
    const distances = points?.map(([x, y]) => Math.abs(x - across) + Math.abs(1 - y - down) / 100);
    visit(distances ? distances.indexOf(Math.min(...distances)) : columns * across, rows * down, pointer);
    return 1 - down;
  }

  /** @param {Event} event */
  function leave({ type }) {
    cursor.hidden = true;
    if (type === "blur") hideTip();
    else hidePointersTip();
  }

  area.append(cursor);
  area.tabIndex = 0;
  area.setAttribute("role", "application");
  area.setAttribute("aria-label", `${name}. The arrow keys read its values.`);
  area.classList.toggle("opens", Boolean(open));
  area.addEventListener("pointermove", point);
  area.addEventListener("pointerleave", leave);
  area.addEventListener("blur", leave);
  area.addEventListener("click", (event) => {
    const up = point(event);
    open?.(column, row, up);
  });
  area.addEventListener("keydown", (event) => {
    /** @type {Record<string, number[] | undefined>} */
    const moves = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Home: [-columns, 0], End: [columns, 0] };
    const move = moves[event.key];
    if (move) visit(column + move[0], row + move[1]);
    else if (event.key === "Enter") open?.(column, row, null);
    else return;
    event.preventDefault();
  });
}
