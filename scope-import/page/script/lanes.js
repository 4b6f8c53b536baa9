// Lays out the timeline's lanes. A lane is unpacked when it first comes into view.
import { bisect, unpackLane } from "./blocks.js";

export const ROW_HEIGHT = 17;
const LANE_GAP = 7;

/**
 * A band across the timeline: one depth of a lane, or in Compact all its depths, of which the innermost call shows.
 * `top` counts from the first lane.
 * @typedef {{lane: number, depth: number, rows: import("./blocks.js").Block[][], top: number, height: number}} Strip
 */

export class Lanes {
  /** @param {import("./types").Lane[]} lanes */
  constructor(lanes) {
    this.lanes = lanes;
    /** @type {import("./blocks.js").Block[][][]} */
    this.unpacked = [];
    /** The width that the labels would like. */
    this.gutter = Math.min(190, 26 + 7 * lanes.reduce((most, { label }) => Math.max(most, label.length), 0));
    this.nested = true;
    /** Where each lane starts, and at last where they end. */
    this.tops = [0];
    this.arrange(true);
  }

  /** Gives each depth a strip, or each lane one, so that many lanes fit. @param {boolean} nested */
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
    return (this.unpacked[lane] ??= unpackLane(this.lanes[lane]));
  }

  /** @param {number} lane @returns {Strip[]} */
  strips(lane) {
    const [rows, top, pitch] = [this.rows(lane), this.tops[lane], this.tops[1]];
    if (!this.nested) return [{ lane, depth: 0, rows, top, height: pitch > 5 ? pitch - Math.ceil(pitch / 8) : pitch }];
    return rows.map((row, depth) => ({ lane, depth, rows: [row], top: top + depth * ROW_HEIGHT, height: ROW_HEIGHT - 1 }));
  }

  /** The lane at a height, or the last. @param {number} y */
  laneAt(y) {
    return bisect(this.lanes.length - 1, (lane) => this.tops[lane + 1] > y);
  }

  /** @param {number} y */
  stripAt(y) {
    return this.strips(this.laneAt(y)).find(({ top, height }) => top <= y && y < top + height);
  }
}
