// Paints the timeline. Blocks go straight into pixels: a canvas call for each would be too slow to drag.
//
// Each column of a strip is a stacked bar of the regions that ran in its time. A long call fills its columns, and short
// calls that take turns become bands, each as high as its share. Columns that hold merged calls are hatched.
import { NO_REGION } from "./blocks.js";
import { mixInks } from "./inks.js";
import { shortName } from "./labels.js";
import { report } from "./report.js";
import { paintRulers, RULERS_HEIGHT } from "./rulers.js";
import { eachBlock, shareColumns } from "./shares.js";

export const NO_INK = 255;
/** Moves each column's rounding on by an amount that never repeats, so that a strip three pixels high is still in proportion. */
const GOLDEN_RATIO = 0.618034;
const HATCH_PITCH = 5;
const LABEL_HEIGHT = 14;
/** The widths from which a block has a line at its end, and a name. */
const [LINED_WIDTH, NAMED_WIDTH] = [5, 35];
const MERGED_MARK = { width: 13, apart: 240 };

/** What was painted: the ink of each pixel right of the labels, and the lens that it was seen through. */
export class Picture {
  /** @param {import("./viewport.js").Viewport} view @param {import("./inks.js").Inks} inks */
  constructor(view, inks) {
    this.inks = inks;
    this.lens = { start: view.start, scale: view.scale };
    this.width = view.width - view.gutter;
    /** Where the first lane starts. */
    this.top = RULERS_HEIGHT - view.scroll;
    this.image = new ImageData(this.width, view.height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.inked = new Uint8Array(this.pixels.length).fill(NO_INK);
  }

  /** @param {number} x @param {number} y */
  inkAt(x, y) {
    return x < 0 || x >= this.width ? NO_INK : this.inked[y * this.width + x] ?? NO_INK;
  }

  /**
   * @param {import("./lanes.js").Strip} strip
   * @param {Set<number>} ends the columns in which a block ends
   * @returns {Uint8Array} which columns hold merged calls
   */
  paintStrip({ rows, top, height }, ends) {
    const { inks, width, pixels, inked } = this;
    const { shares, filled, merged } = shareColumns(rows, this.lens, 0, width, inks);
    const [start, least] = [this.top + top, Math.ceil(height / 6)];
    const [first, last] = [Math.max(start, RULERS_HEIGHT), Math.min(start + height, this.image.height)];
    for (let x = 0; x < width; x++) {
      if (!filled[x]) continue;
      // However little ran, it can be seen.
      const stretch = Math.max(height, least / filled[x]);
      const isEnd = ends.has(x);
      let [y, edge] = [first, start - 0.001 - 0.998 * ((x * GOLDEN_RATIO) % 1)];
      for (let ink = 0; ink < inks.count; ink++) {
        for (edge += stretch * shares[x * inks.count + ink]; y < edge && y < last; y++) {
          inked[y * width + x] = ink;
          pixels[y * width + x] = (isEnd || (merged[x] && (x + y) % HATCH_PITCH === 0) ? inks.lined : inks.plain)[ink];
        }
      }
    }
    return merged;
  }
}

/** Where stretches of merged calls begin that are wide enough for a mark. @param {Uint8Array} merged */
function mergedMarks(merged) {
  const marks = [];
  for (let x = 0, run = 0; x < merged.length; x++) {
    run = merged[x] ? run + 1 : 0;
    const left = x - MERGED_MARK.width;
    if (run === MERGED_MARK.width + 2 && left - (marks.at(-1) ?? -Infinity) >= MERGED_MARK.apart) marks.push(left);
  }
  return marks;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("./viewport.js").Viewport} view
 * @param {number | undefined} selection a region, beside which the others are faded
 */
export function paintTimeline(context, view, selection) {
  const { lanes, gutter } = view;
  const style = getComputedStyle(context.canvas);
  const picture = new Picture(view, mixInks(style, selection));
  /** @type {(() => void)[]} What is written over the pixels. */
  const writing = [];
  /** @type {(colour: string, ...text: [text: string, x: number, y: number, room: number]) => number} */
  const write = (colour, ...text) => writing.push(() => {
    context.fillStyle = colour;
    context.fillText(...text);
  });
  const [text, muted, surface, accent] = ["--text", "--muted", "--surface", "--accent"].map((name) => style.getPropertyValue(name));

  /** @param {import("./lanes.js").Strip} strip @returns {boolean} whether it shows merged calls */
  function paintAndName(strip) {
    const [ends, middle] = [new Set(), picture.top + strip.top + strip.height / 2 + 0.5];
    eachBlock(lanes.nested ? strip.rows[0] : [], picture.lens, 0, picture.width, ({ calls, parts: [{ region }] }, from, to) => {
      if (to - from >= LINED_WIDTH) ends.add(to - 1);
      const room = Math.min(to, picture.width) - Math.max(0, from);
      if (room < NAMED_WIDTH || calls > 1 || region === NO_REGION) return;
      write(picture.inks.text[picture.inks.of(region)], shortName(report.regions[region].name, (room - 8) / 6), gutter + Math.max(0, from) + 4, middle, room - 6);
    });
    const merged = picture.paintStrip(strip, ends);
    for (const x of strip.height < LABEL_HEIGHT ? [] : mergedMarks(merged)) {
      writing.push(() => {
        context.fillStyle = surface;
        context.fillRect(gutter + x, Math.round(middle) - 6, MERGED_MARK.width, 11);
      });
      write(text, "≈", gutter + x + 3, middle, MERGED_MARK.width);
    }
    return merged.includes(1);
  }

  const labelAt = (/** @type {number} */ lane) =>
    Math.min(view.height - LABEL_HEIGHT / 2, picture.top + lanes.tops[lane] + Math.min(8, lanes.tops[1] / 2));
  const [first, last] = view.lanesInView;
  // A lane that has scrolled partly away keeps its label.
  const shownAt = (/** @type {number} */ lane) => Math.max(labelAt(lane), RULERS_HEIGHT + LABEL_HEIGHT / 2);
  for (let lane = first, free = 0; lane <= last; lane++) {
    const isMerged = lanes.strips(lane).map(paintAndName).includes(true);
    const [y, isAimed] = [shownAt(lane), lane === view.aim.lane];
    if (!isAimed && (y < free || Math.abs(y - shownAt(view.aim.lane)) < LABEL_HEIGHT)) continue;
    write(String(lanes.lanes[lane].rank) === view.rank ? accent : isAimed ? text : muted, lanes.lanes[lane].label + (isMerged ? " ≈" : ""), 0, y, gutter - 6);
    free = y + LABEL_HEIGHT;
  }

  const pixels = new OffscreenCanvas(picture.width, view.height);
  pixels.getContext("2d")?.putImageData(picture.image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(pixels, gutter, 0);
  context.font = `11.5px ${style.fontFamily}`;
  context.textBaseline = "middle";
  for (const draw of writing) draw();
  paintRulers(context, view, style);
  return picture;
}
