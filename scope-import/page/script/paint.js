// Paints the timeline. Blocks go straight into pixels: a canvas call for each would be too slow to drag.
import { bisect } from "./blocks.js";
import { moment, roundStep } from "./format.js";
import { AXIS_HEIGHT, ROW_HEIGHT } from "./lanes.js";
import { colourOf, report } from "./report.js";

/** @typedef {{start: number, end: number, scroll: number, width: number, height: number}} View */

/** The red, green and blue of each region's colour, and last of the grey. */
const CHANNELS = [...report.palette, colourOf(null)].map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("./lanes.js").Lanes} lanes
 * @param {View} view
 * @param {number | undefined} selectedRegion the others are faded
 */
export function paintTimeline(context, lanes, view, selectedRegion) {
  const width = view.width - lanes.gutter;
  const scale = width / (view.end - view.start);
  const image = new ImageData(width, view.height);
  const line = new Uint8ClampedArray(4 * width);
  /** @type {[text: string, x: number, y: number, room: number][][]} */
  const [names, labels] = [[], []];

  /** @param {number} from @param {number} to @param {number | null} region @param {number} busy the part inside calls */
  function shadePixels(from, to, region, busy) {
    // Over its callers, what is mostly gaps would hide more than it shows.
    if (!lanes.nested && busy < 0.5 && line[4 * from + 3]) return;
    const colour = CHANNELS[Math.min(region ?? Infinity, CHANNELS.length - 1)];
    const alpha = 255 * (0.25 + 0.75 * busy) * (selectedRegion === undefined || selectedRegion === region ? 1 : 0.55);
    for (let byte = 4 * from; byte < 4 * Math.min(to, width); byte += 4) {
      line[byte] = colour[0];
      line[byte + 1] = colour[1];
      line[byte + 2] = colour[2];
      line[byte + 3] = alpha;
    }
  }

  /** @param {import("./blocks.js").Block[]} row @param {number} y */
  function paintRow(row, y) {
    // Blocks that share a pixel shade it by how much they cover, in the colour of the largest.
    const shared = { x: -1, covered: 0, largest: 0, region: /** @type {number | null} */ (null) };
    const settle = () => shared.covered > 0 && shadePixels(shared.x, shared.x + 1, shared.region, shared.covered);
    /** @param {number} x @param {number | null} region @param {number} part */
    function share(x, region, part) {
      if (x !== shared.x) {
        settle();
        shared.x = x;
        shared.covered = shared.largest = 0;
      }
      shared.covered += part;
      if (part > shared.largest) {
        shared.largest = part;
        shared.region = region;
      }
    }

    for (let at = bisect(row.length, (index) => row[index].end >= view.start); at < row.length && row[at].start <= view.end; at++) {
      const { start, end, region, calls, busy } = row[at];
      const from = Math.max(0, (start - view.start) * scale);
      const to = Math.min(width, (end - view.start) * scale);
      const [left, right] = [Math.floor(from), Math.floor(to)];
      share(left, region, Math.max(1e-9, busy * (Math.min(to, left + 1) - from)));
      if (right === left) continue;
      shadePixels(left + 1, right - (lanes.nested && calls === 1 && right - left > 4 ? 1 : 0), region, busy);
      share(right, region, busy * (to - right));
      if (right - left > 34 && region !== null && lanes.nested) {
        const [full, fits] = [report.regions[region].name, Math.floor((right - left - 8) / 6)];
        const name = (calls > 1 ? "≈ " : "") + (full.length > fits ? full.replace(/^.*::/, "") : full);
        names.push([name.length > fits ? `${name.slice(0, fits - 1)}…` : name, lanes.gutter + left + 4, y + ROW_HEIGHT / 2, right - left - 6]);
      }
    }
    settle();
  }

  /** Repeats the line downwards, and clears it. @param {number} top @param {number} height */
  function stamp(top, height) {
    for (let y = Math.max(AXIS_HEIGHT, top); y < Math.min(view.height, top + height); y++) image.data.set(line, 4 * width * y);
    line.fill(0);
  }

  for (let lane = lanes.laneAt(view.scroll); lane < lanes.lanes.length && lanes.tops[lane] < view.scroll + view.height; lane++) {
    const top = AXIS_HEIGHT + lanes.tops[lane] - Math.round(view.scroll);
    lanes.rows(lane).forEach((row, depth) => {
      paintRow(row, top + depth * ROW_HEIGHT);
      if (lanes.nested) stamp(top + depth * ROW_HEIGHT, ROW_HEIGHT - 1);
    });
    if (!lanes.nested) stamp(top, Math.min(ROW_HEIGHT, lanes.tops[1] > 5 ? lanes.tops[1] - 1 : lanes.tops[1]));
    if (top + 8 - (labels.at(-1)?.[2] ?? -Infinity) >= 14) labels.push([lanes.lanes[lane].label, 0, top + 8, lanes.gutter - 8]);
  }

  const pixels = new OffscreenCanvas(width, view.height);
  pixels.getContext("2d")?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(pixels, lanes.gutter, 0);

  const style = getComputedStyle(context.canvas);
  context.font = `11.5px ${style.fontFamily}`;
  context.textBaseline = "middle";
  context.fillStyle = "#14181f";
  for (const name of names) context.fillText(...name);
  context.fillStyle = style.getPropertyValue("--muted");
  for (const label of labels) context.fillText(...label);

  context.clearRect(0, 0, view.width, AXIS_HEIGHT);
  const step = Math.max(1, roundStep(110 / scale));
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const [x, text] = [lanes.gutter + Math.round((tick * step - view.start) * scale), moment(tick * step, step)];
    context.fillRect(x, 6, 1, AXIS_HEIGHT - 8);
    if (x + 5 + context.measureText(text).width <= view.width) context.fillText(text, x + 5, AXIS_HEIGHT / 2);
  }
}
