// A grid of shaded cells. Shades are translucent, so they suit both themes.
import { columnTicks } from "./chart.js";
import { el, span } from "./dom.js";

/** Orange above zero and blue below: a pair that every kind of colour vision tells apart. @param {number} heat from -1 to 1 */
export const shade = (heat) => `rgb(${heat < 0 ? "58 138 222" : "238 119 34"} / ${(0.8 * Math.min(1, Math.abs(heat))).toFixed(3)})`;

/** A cell with too little room for its text shows none, and never a part. @param {number} heat @param {string} text */
const heatCell = (heat, text) => el("div", { class: "cell", style: `background:${shade(heat)}` }, el("span", { class: text.length > 4 ? "long" : "" }, text));

/**
 * Few columns get their figures written in; many become one pixel each of a stretched canvas.
 * @param {string[]} labels of the columns
 * @param {number} rows
 * @param {(column: number, row: number) => number} heat
 * @param {(column: number, row: number) => string} text
 */
export function heatMap(labels, rows, heat, text) {
  const columns = labels.length;
  const area = el("div", { class: "plot cells" });
  const canvas = columns > 12 ? el("canvas", { width: columns, height: rows }) : null;
  const context = canvas?.getContext("2d");
  if (canvas) area.append(canvas);
  else area.style.grid = `repeat(${rows}, 1fr) / repeat(${columns}, 1fr)`;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const value = heat(column, row);
      if (!context) area.append(heatCell(value, text(column, row)));
      else if (value !== 0) {
        context.fillStyle = shade(value);
        context.fillRect(column, row, 1, 1);
      }
    }
  }
  area.append(...columnTicks(labels, 12).map(([x, label]) => el("span", { class: "x", style: `left:${span(x)}` }, label)));
  return area;
}

/**
 * The key to the shades.
 * @param {number} from the heat at its left end
 * @param {string} low
 * @param {string} high
 */
export function heatKey(from, low, high) {
  const stops = [from, (from + 1) / 2, 1].map(shade).join();
  return el("span", { class: "key" }, low, el("span", { style: `background-image:linear-gradient(90deg,${stops})` }), high);
}
