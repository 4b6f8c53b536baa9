// Divides each column of pixels among the regions that ran in its time.
// The painter and the tooltip both ask here, so that they cannot disagree.
import { bisect } from "./blocks.js";

/** @typedef {{start: number, scale: number}} Lens The time at the left edge, and the pixels for a nanosecond. */

/** From this many pixels a block's edges are rounded, to look sharp. */
const SHARP_WIDTH = 2;
/** What a call counts for that has next to no time, so that it is not lost. */
const TRACE = 1e-4;

/**
 * Visits the blocks that touch the columns from `first` to before `last`, with their edges in pixels.
 * @param {import("./blocks.js").Block[]} row
 * @param {Lens} lens
 * @param {number} first
 * @param {number} last
 * @param {(block: import("./blocks.js").Block, from: number, to: number) => void} visit
 */
export function eachBlock(row, { start, scale }, first, last, visit) {
  for (let at = bisect(row.length, (index) => (row[index].end - start) * scale >= first - 1); at < row.length; at++) {
    let from = (row[at].start - start) * scale;
    let to = Math.max(from + TRACE, (row[at].end - start) * scale);
    if (from > last + 1) return;
    if (to - from >= SHARP_WIDTH) [from, to] = [Math.round(from), Math.round(to)];
    if (to > first && from < last) visit(row[at], from, to);
  }
}

/**
 * For each of `width` columns from `first`: the fraction of its time in which the innermost call of `rows` is of each kind,
 * the sum of those, and whether merged calls are among them.
 * @param {import("./blocks.js").Block[][]} rows
 * @param {Lens} lens
 * @param {number} first
 * @param {number} width
 * @param {{count: number, of: (region: number) => number}} kinds
 */
export function shareColumns(rows, lens, first, width, kinds) {
  const [shares, filled, merged] = [new Float32Array(width * kinds.count), new Float32Array(width), new Uint8Array(width)];
  const [claims, claimed, covered] = [new Float32Array(shares.length), new Float32Array(width), new Float32Array(width)];
  for (const row of rows.toReversed()) {
    eachBlock(row, lens, first, first + width, ({ calls, parts }, from, to) => {
      for (let x = Math.max(0, Math.floor(from) - first); x < width && first + x < to; x++) {
        const overlap = Math.min(to, first + x + 1) - Math.max(from, first + x);
        if (calls > 1) merged[x] = 1;
        for (const { region, share, own } of parts) {
          const time = overlap * Math.max(share, TRACE);
          const claim = rows.length > 1 ? time * Math.max(own, TRACE) : time;
          covered[x] += time;
          claimed[x] += claim;
          claims[x * kinds.count + kinds.of(region)] += claim;
        }
      }
    });
    // What the deeper rows leave of a column goes to this row's regions, by their own times.
    for (let x = 0; x < width; x++) {
      const left = Math.min(1, covered[x]) - filled[x];
      if (left <= 0) continue;
      for (let at = x * kinds.count; at < (x + 1) * kinds.count; at++) shares[at] += (left * claims[at]) / claimed[x];
      filled[x] += left;
    }
    for (const sums of [claims, claimed, covered]) sums.fill(0);
  }
  return { shares, filled, merged };
}
