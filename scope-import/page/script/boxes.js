// Where the boxes of a flame graph go.
import { span } from "./dom.js";

export const BOX_HEIGHT = 24;
/** Boxes narrower than this part of the graph appear only after zooming in. */
export const NARROWEST_BOX = 0.001;
/** About how many pixels a character of a box's label takes. */
const BOX_CHARACTER = 6.5;

/** @typedef {{node: number, left: number, width: number, depth: number}} Box Across, the graph is 1 wide. */

/**
 * The boxes of the nodes in `top`, each followed by those below it.
 * @param {{below: number[][], size: (node: number) => number, narrowest?: number}} tree
 * @param {number[]} top
 * @param {number} whole the size that fills the graph
 * @param {number} topDepth
 */
export function boxesOf({ below, size, narrowest = NARROWEST_BOX }, top, whole, topDepth) {
  /** @type {Box[]} */
  const boxes = [];

  /**
   * Threads that outlast their parent, or work beside its thread, are squeezed into its `room`.
   * @param {number[]} siblings @param {number} left @param {number} room @param {number} depth
   */
  function layOut(siblings, left, room, depth) {
    const scale = Math.min(1 / whole, room / siblings.reduce((sum, node) => sum + size(node), 0));
    for (const node of siblings) {
      const width = size(node) * scale || 0;
      if (width >= narrowest) {
        boxes.push({ node, left, width, depth });
        layOut(below[node], left, width, depth + 1);
      }
      left += width;
    }
  }

  layOut(top, 0, 1, topDepth);
  return boxes;
}

/** The first depth under all of them. @param {Box[]} boxes @param {number} least */
export const depthBelow = (boxes, least) => boxes.reduce((most, { depth }) => Math.max(most, depth + 1), least);

/** @param {Box} box */
export const boxStyle = ({ left, width, depth }) => `left:${span(left)};width:${span(width)};top:${depth * BOX_HEIGHT}px;`;

/** How many characters fit in a box. @param {Box} box @param {number} pixels the graph's width */
export const roomIn = ({ width }, pixels) => Math.max(4, Math.floor((width * pixels - 6) / BOX_CHARACTER));

/**
 * Labels are cut to their boxes, so a graph is drawn anew when its width changes. The focus stays on its box.
 * @param {HTMLElement} graph
 * @param {() => void} draw makes the same boxes again
 */
export function onNewWidth(graph, draw) {
  let drawn = graph.clientWidth;
  new ResizeObserver(() => {
    if (graph.clientWidth === drawn) return;
    drawn = graph.clientWidth;
    const focused = [...graph.children].findIndex((box) => box === document.activeElement);
    draw();
    graph.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }).observe(graph);
}
