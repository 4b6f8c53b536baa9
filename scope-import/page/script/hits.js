// Says what a point of the timeline shows. The painted pixel decides, so the answer has the colour that is there.
import { bisect, NO_REGION } from "./blocks.js";
import { count, duration, moment } from "./format.js";
import { NO_INK } from "./paint.js";
import { chainOf, pathsOf, report, shortPlace } from "./report.js";
import { eachBlock, shareColumns } from "./shares.js";

/** Each region as a kind of its own. */
const REGION_KINDS = { count: report.regions.length + 1, of: (/** @type {number} */ region) => region - NO_REGION };

/**
 * `share` is the region's part of the column, whose time is `period`. `blocks` are those in it that hold the region.
 * @typedef {{region: number, lane: number, share: number, period: Period, blocks: Found[], isOwn: boolean}} Hit
 */
/** @typedef {{start: number, end: number}} Period */
/** @typedef {{block: import("./blocks.js").Block, depth: number}} Found */

/**
 * @param {import("./lanes.js").Lanes} lanes
 * @param {import("./paint.js").Picture} picture
 * @param {number} x in the picture
 * @param {number} y
 * @param {number} reach how far to each side to look if nothing is painted there
 * @returns {Hit | null}
 */
export function hitAt(lanes, picture, x, y, reach) {
  const strip = lanes.stripAt(y - picture.top);
  if (!strip) return null;
  for (let turn = 0; turn <= 2 * reach; turn++) {
    const column = x + (turn % 2 ? -1 : 1) * Math.ceil(turn / 2);
    // Bands hang from the top of the strip, so under a short one the nearest is above.
    for (let line = y; line >= picture.top + strip.top; line--) {
      const ink = picture.inkAt(column, line);
      if (ink !== NO_INK) return hitInColumn(strip, picture, column, ink);
    }
  }
  return null;
}

/** @param {import("./lanes.js").Strip} strip @param {import("./paint.js").Picture} picture @param {number} x @param {number} ink @returns {Hit} */
function hitInColumn({ lane, depth: outermost, rows }, { lens, inks }, x, ink) {
  const { shares } = shareColumns(rows, lens, x, 1, REGION_KINDS);
  // Many regions are grey, and the largest of them is named.
  let [region, share] = [NO_REGION, -1];
  shares.forEach((each, kind) => {
    if (each > share && inks.of(kind + NO_REGION) === ink) [region, share] = [kind + NO_REGION, each];
  });
  /** @type {Found[]} */
  let blocks = [];
  rows.forEach((row, depth) => eachBlock(row, lens, x, x + 1, (block, from, to) => {
    if (!block.parts.some((part) => part.region === region)) return;
    // In a recursion, a call that fills the column hides those around it.
    if (block.calls === 1 && from <= x && to >= x + 1) blocks = [];
    blocks.push({ block, depth: outermost + depth });
  }));
  const period = { start: lens.start + x / lens.scale, end: lens.start + (x + 1) / lens.scale };
  return { region, lane, share, period, blocks, isOwn: rows.length > 1 };
}

/** @param {Period} period */
const periodText = ({ start, end }) => `${duration(end - start)}, from ${moment(start, Math.max(1, (end - start) / 10))}`;

/** @param {number} share */
const roughly = (share) => (share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`);

/** The lines of a tooltip. @param {import("./lanes.js").Lanes} lanes @param {Hit} hit */
export function describeHit(lanes, { region, lane, share, period, blocks, isOwn }) {
  const [name, place] = region === NO_REGION ? ["other regions", ""] : [report.regions[region].name, shortPlace(region)];
  const { label } = lanes.lanes[lane];
  const { block } = blocks[0];
  if (blocks.length === 1 && block.calls === 1) return [name, periodText(block), label, place];
  const isMerged = blocks.some((found) => found.block.calls > 1);
  const part = block.parts.find((each) => each.region === region);
  const [time, within] = blocks.length === 1 && part ? [part.share * (isOwn ? part.own : 1), block] : [share, period];
  const calls = blocks.length === 1 ? `≈ ${count(block.calls)} merged calls, whose order is not kept`
    : isMerged ? "≈ merged calls, whose order is not kept" : `${count(blocks.length)} calls in this pixel: zoom in to see each`;
  return [name, `${roughly(time)} of ${periodText(within)}${isOwn ? ", is its own time" : ""}`, calls, label, place];
}

/** The call path of what was hit, if the blocks above it leave only one. @param {import("./lanes.js").Lanes} lanes @param {Hit} hit */
export function pathOfHit(lanes, { region, lane, blocks, period }) {
  const { block, depth } = blocks[0];
  const [start, end] = [Math.max(block.start, period.start), Math.min(block.end, period.end)];
  const time = blocks.length === 1 ? (block.start + block.end) / 2 : (start + end) / 2;
  const callers = lanes.rows(lane).slice(0, depth).map((row) => row.at(bisect(row.length, (at) => row[at].end >= time))?.parts ?? []);
  // A worker's path may begin in another thread, so only its end is compared.
  const fitting = pathsOf(region).filter((path) => {
    const chain = chainOf(path).slice(-depth - 1, -1);
    return chain.length === depth && chain.every((link, at) => callers[at].some((part) => part.region === report.paths[link].region));
  });
  const isFirstOfRank = lanes.lanes[lane].rank !== lanes.lanes[lane - 1]?.rank;
  const isWhole = (/** @type {number} */ path) => chainOf(path).length === depth + 1;
  const whole = fitting.filter((path) => isWhole(path) && (report.paths[path].team === 0) === isFirstOfRank);
  return [whole, fitting].find((paths) => paths.length === 1)?.[0] ?? null;
}
