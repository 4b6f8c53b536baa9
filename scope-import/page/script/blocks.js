// Unpacks a lane of the timeline; `src/output/report/pack.rs` has the layout.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** Stands for the regions that the report does not list. */
export const NO_REGION = -1;

/**
 * A region's calls in a block: the fraction of the block that they fill, and the fraction of that which is own time.
 * @typedef {{region: number, share: number, own: number}} Part
 */
/**
 * One call, or a run of short calls. Its largest part comes first.
 * @typedef {{start: number, end: number, calls: number, parts: Part[]}} Block
 */

/** The blocks of each depth. @param {import("./types").Lane} lane */
export function unpackLane({ rows, unit }) {
  const unpacked = rows.map((row) => unpackRow(row, unit));
  unpacked.slice(1).forEach((row, depth) => subtractCallees(unpacked[depth], row));
  return unpacked;
}

/**
 * @param {string} packed
 * @param {number} unit
 */
function unpackRow(packed, unit) {
  let at = 0;
  function next() {
    // Times exceed the 32 bits that shifts work on.
    for (let value = 0, weight = 1; ; weight *= 32) {
      const digit = DIGITS.indexOf(packed[at++]);
      value += (digit % 32) * weight;
      if (digit < 32) return value;
    }
  }
  /** @type {Block[]} */
  const blocks = [];
  for (let end = 0; at < packed.length;) {
    const start = end + next() * unit;
    end = start + next() * unit;
    const tag = next();
    const calls = tag % 2 ? next() : 1;
    const parts = calls === 1 ? [{ region: (tag >> 1) - 1, share: 1, own: 1 }] : [];
    while (calls > 1 && parts.length < tag >> 1) parts.push({ region: next() - 1, share: next() / 100, own: next() / 31 });
    blocks.push({ start, end, calls, parts });
  }
  return blocks;
}

/** Works out the own time of single calls, for which the page has no room. @param {Block[]} callers @param {Block[]} inner */
function subtractCallees(callers, inner) {
  let first = 0;
  for (const { start, end, calls, parts: [part] } of callers) {
    if (calls > 1 || start === end) continue;
    while (first < inner.length && inner[first].end <= start) first++;
    for (let at = first; at < inner.length && inner[at].start < end; at++) {
      const filled = inner[at].parts.reduce((sum, { share }) => sum + share, 0);
      part.own = Math.max(0, part.own - (filled * (Math.min(end, inner[at].end) - Math.max(start, inner[at].start))) / (end - start));
    }
  }
}

/**
 * The first index below `length` for which `reached` holds, else `length`.
 * @param {number} length
 * @param {(index: number) => boolean} reached
 */
export function bisect(length, reached) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
