// Lays out and paints the timeline's lanes. Only what is in view is unpacked or painted.
import { bisect, unpack } from "./blocks.js";
import { moment, roundStep } from "./format.js";
import { colourOf, report } from "./report.js";

export const AXIS_HEIGHT = 22;
export const ROW_HEIGHT = 17;
const LANE_GAP = 7;

/** @typedef {{start: number, end: number, scroll: number, width: number, height: number}} View */

export class Lanes {
  /** @param {import("./types").Lane[]} lanes */
  constructor(lanes) {
    this.lanes = lanes;
    /** @type {import("./blocks.js").Block[][][]} */
    this.unpacked = [];
    /** The width of the labels. */
    this.gutter = Math.min(190, 18 + 6.6 * lanes.reduce((most, { label }) => Math.max(most, label.length), 0));
    this.nested = true;
    /** Where each lane starts, and at last where they end. */
    this.tops = [0];
    this.arrange(true);
  }

  /** Gives each depth a row, or paints callees over their callers so that many lanes fit. @param {boolean} nested */
  arrange(nested) {
    const flat = Math.max(3, Math.min(ROW_HEIGHT + LANE_GAP, Math.floor(520 / this.lanes.length)));
    this.nested = nested;
    this.tops = [0];
    this.lanes.forEach(({ rows }, lane) => this.tops.push(this.tops[lane] + (nested ? rows.length * ROW_HEIGHT + LANE_GAP : flat)));
  }

  get height() {
    return this.tops[this.lanes.length];
  }

  /** @param {number} lane */
  rows(lane) {
    const { rows, unit } = this.lanes[lane];
    return (this.unpacked[lane] ??= rows.map((row) => unpack(row, unit)));
  }

  /** @param {number} y */
  laneAt(y) {
    return bisect(this.lanes.length, (lane) => this.tops[lane + 1] > y);
  }

  /**
   * The block at a height, within `slack` of a time.
   * @param {number} y
   * @param {number} time
   * @param {number} slack
   */
  blockAt(y, time, slack) {
    const lane = this.laneAt(y);
    if (y < 0 || lane >= this.lanes.length) return null;
    const depth = Math.floor((y - this.tops[lane]) / ROW_HEIGHT);
    for (const row of this.nested ? this.rows(lane).slice(depth, depth + 1) : [...this.rows(lane)].reverse()) {
      const block = row[bisect(row.length, (at) => row[at].end >= time - slack)];
      if (block && block.start <= time + slack) return { block, label: this.lanes[lane].label };
    }
    return null;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {View} view
   * @param {number | undefined} selectedRegion the others are faded
   */
  paint(context, view, selectedRegion) {
    const style = getComputedStyle(context.canvas);
    const [ink, rule, paper] = ["--muted", "--line", "--surface"].map((name) => style.getPropertyValue(name));
    const scale = (view.width - this.gutter) / (view.end - view.start);
    const xOf = (/** @type {number} */ time) => Math.max(this.gutter, Math.min(view.width, this.gutter + (time - view.start) * scale));
    context.font = `11.5px ${style.fontFamily}`;
    context.textBaseline = "middle";

    let labelled = -Infinity;
    for (let lane = this.laneAt(view.scroll); lane < this.lanes.length && this.tops[lane] < view.scroll + view.height; lane++) {
      const top = AXIS_HEIGHT + this.tops[lane] - view.scroll;
      const room = this.tops[lane + 1] - this.tops[lane];
      const height = this.nested ? ROW_HEIGHT - 1 : Math.min(ROW_HEIGHT, room > 5 ? room - 1 : room);
      this.rows(lane).forEach((row, depth) => {
        const y = this.nested ? top + depth * ROW_HEIGHT : top;
        for (let at = bisect(row.length, (index) => row[index].end >= view.start); at < row.length && row[at].start <= view.end;) {
          const { start, end, region, calls, busy } = row[at];
          const [x, width] = [xOf(start), xOf(end) - xOf(start)];
          context.globalAlpha = (0.35 + 0.65 * busy) * (selectedRegion === undefined || selectedRegion === region ? 1 : 0.4);
          context.fillStyle = colourOf(region);
          context.fillRect(x, y, width > 3 ? width - 0.75 : Math.max(width, 0.5), height);
          context.globalAlpha = 1;
          if (width > 34 && region !== null && this.nested) {
            const name = (calls > 1 ? "≈ " : "") + report.regions[region].name;
            const fits = Math.floor((width - 8) / 6.3);
            context.fillStyle = "#14181f";
            context.fillText(name.length > fits ? `${name.slice(0, fits - 1)}…` : name, x + 4, y + height / 2 + 0.5, width - 6);
          }
          // Blocks that end in the half pixel just painted add nothing, so a row costs no more than its width.
          const [drawn, covered] = [at, start + 0.5 / scale];
          at = width >= 0.5 ? at + 1 : bisect(row.length, (index) => index > drawn && row[index].end > covered);
        }
      });
      if (top - labelled >= 14) {
        context.fillStyle = ink;
        context.fillText(this.lanes[lane].label, 0, top + 8, this.gutter - 8);
        labelled = top;
      }
    }

    context.fillStyle = paper;
    context.fillRect(0, 0, view.width, AXIS_HEIGHT);
    const step = Math.max(1, roundStep(110 / scale));
    for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
      context.fillStyle = rule;
      context.fillRect(Math.round(xOf(tick * step)), 2, 1, AXIS_HEIGHT - 4);
      context.fillStyle = ink;
      context.fillText(moment(tick * step, step), xOf(tick * step) + 5, AXIS_HEIGHT / 2);
    }
  }
}
