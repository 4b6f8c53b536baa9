// Lays out the timeline's lanes. A lane is unpacked when it first comes into view.
import { bisect, unpack } from "./blocks.js";

export const AXIS_HEIGHT = 22;
export const ROW_HEIGHT = 17;
const LANE_GAP = 7;

export class Lanes {
  /** @param {import("./types").Lane[]} lanes */
  constructor(lanes) {
    this.lanes = lanes;
    /** @type {import("./blocks.js").Block[][][]} */
    this.unpacked = [];
    /** The width of the labels. */
    this.gutter = Math.min(190, 18 + 7 * lanes.reduce((most, { label }) => Math.max(most, label.length), 0));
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
}
