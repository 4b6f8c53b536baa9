// Unpacks a row of the timeline; `src/output/report/pack.rs` has the layout.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/**
 * One call, or a run of short calls of which `region` took the most time. `busy` is the part of the block inside calls.
 * @typedef {{start: number, end: number, region: number | null, calls: number, busy: number}} Block
 */

/**
 * @param {string} packed
 * @param {number} unit
 */
export function unpack(packed, unit) {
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
    const [calls, busy] = tag % 2 ? [next(), next() / 31] : [1, 1];
    blocks.push({ start, end, region: tag < 2 ? null : (tag >> 1) - 1, calls, busy });
  }
  return blocks;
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
