// The part of the timeline that is in view: a period, and the lanes around the one that the reader is at.
import { ROW_HEIGHT } from "./lanes.js";
import { RULERS_HEIGHT } from "./rulers.js";

export const TALLEST_TIMELINE = 560;
const SHORTEST_VIEW_NS = 50;
/** The most of a narrow screen that the lanes' labels take. */
const WIDEST_GUTTER = 0.3;

export class Viewport {
  /**
   * @param {import("./lanes.js").Lanes} lanes
   * @param {number} length of the run
   * @param {HTMLElement} port scrolls
   * @param {HTMLElement} content is as high as all lanes
   */
  constructor(lanes, length, port, content) {
    this.lanes = lanes;
    this.port = port;
    this.content = content;
    this.whole = Math.max(length, SHORTEST_VIEW_NS);
    this.start = 0;
    this.end = this.whole;
    this.width = this.height = this.gutter = this.scroll = 0;
    /** The strip that the keyboard is at. Its lane stays in view when the lanes are laid out anew. */
    this.aim = { lane: 0, depth: 0 };
    /** @type {number | null} The marked step that was chosen. */
    this.step = null;
    /** @type {string | null} The rank that a link asked for. */
    this.rank = null;
  }

  /** Takes the size and the scrolling from the page. */
  measure() {
    const scroll = Math.round(this.port.scrollTop);
    if (scroll !== this.scroll) {
      // The reader has scrolled, and is now at the first whole lane.
      const lane = this.lanes.laneAt(scroll);
      const isCut = this.lanes.tops[lane] < scroll && this.lanes.tops[lane + 1] < scroll + this.room - ROW_HEIGHT;
      this.aim = { lane: Math.min(this.lanes.lanes.length - 1, lane + Number(isCut)), depth: 0 };
      this.scroll = scroll;
    }
    this.height = Math.min(TALLEST_TIMELINE, RULERS_HEIGHT + this.lanes.height);
    this.content.style.height = `${RULERS_HEIGHT + this.lanes.height}px`;
    this.port.style.height = `${this.height}px`;
    this.width = Math.max(this.port.clientWidth, 2);
    this.gutter = Math.min(this.lanes.gutter, Math.floor(WIDEST_GUTTER * this.width));
  }

  /** The height that the lanes have. */
  get room() {
    return this.height - RULERS_HEIGHT;
  }

  /** Pixels for a nanosecond. */
  get scale() {
    return (this.width - this.gutter) / (this.end - this.start);
  }

  get lanesInView() {
    return [this.scroll, this.scroll + this.room - 1].map((y) => this.lanes.laneAt(y));
  }

  /** The crosshair's place on the canvas. */
  get crosshair() {
    const { top, height } = this.aimedStrip();
    return { x: Math.floor((this.gutter + this.width) / 2), y: RULERS_HEIGHT + top + Math.floor(height / 2) - this.scroll };
  }

  aimedStrip() {
    const strips = this.lanes.strips(this.aim.lane);
    return strips[Math.min(this.aim.depth, strips.length - 1)] ?? { depth: 0, top: this.lanes.tops[this.aim.lane], height: 1 };
  }

  /** @param {number} time */
  xOf(time) {
    return this.gutter + Math.round((time - this.start) * this.scale);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.start + (x - this.gutter) / this.scale;
  }

  /** @param {number} start @param {number} length */
  look(start, length) {
    const shown = Math.max(SHORTEST_VIEW_NS, Math.min(this.whole, length));
    this.start = Math.max(0, Math.min(this.whole - shown, start));
    this.end = this.start + shown;
  }

  /** @param {number} factor @param {number} fixed the time that stays where it is */
  zoom(factor, fixed = (this.start + this.end) / 2) {
    const before = this.end - this.start;
    const length = Math.max(SHORTEST_VIEW_NS, Math.min(this.whole, before / factor));
    this.look(fixed - ((fixed - this.start) * length) / before, length);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.look(this.start + pixels / this.scale, this.end - this.start);
  }

  /** @param {number} y */
  scrollTo(y) {
    this.port.scrollTop = y;
    this.scroll = Math.round(this.port.scrollTop);
  }

  /** Brings a lane to the top, or as near as the lanes below allow. @param {number} lane */
  showLane(lane) {
    this.aim = { lane, depth: 0 };
    this.scrollTo(this.lanes.tops[lane]);
  }

  /** @param {boolean} nested */
  arrange(nested) {
    this.measure();
    const { lane } = this.aim;
    this.lanes.arrange(nested);
    this.measure();
    this.showLane(lane);
  }

  /** Moves the aim a strip down or up, and scrolls only if it would leave the view. @param {1 | -1} direction */
  moveAim(direction) {
    const { lanes, aim: { lane } } = this;
    const depth = this.aimedStrip().depth + direction;
    if (lanes.strips(lane)[depth]) this.aim = { lane, depth };
    else if (lanes.lanes[lane + direction]) this.aim = { lane: lane + direction, depth: direction > 0 ? 0 : Infinity };
    const { top, height } = this.aimedStrip();
    this.scrollTo(Math.max(top + height - this.room, Math.min(this.scroll, top)));
  }
}
