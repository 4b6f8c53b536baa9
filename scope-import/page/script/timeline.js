// The timeline's section: its tools and keys, and the period that the address holds.
import { addressed, drift, follow, go, PERIOD, watchAddress, without } from "./address.js";
import { NO_REGION } from "./blocks.js";
import { button, choice, el, hidePointersTip, hideTip, showTip } from "./dom.js";
import { duration } from "./format.js";
import { listenForGestures } from "./gestures.js";
import { describeHit, hitAt, pathOfHit } from "./hits.js";
import { Lanes } from "./lanes.js";
import { describeStep, stepAddress, stepMarks, stepNames } from "./marks.js";
import { indexNamed } from "./names.js";
import { paintTimeline } from "./paint.js";
import { report } from "./report.js";
import { markAt, RULERS_HEIGHT, TIME_RULER } from "./rulers.js";
import { addressOf, regionLink, selected, swatch, watchSelection } from "./selection.js";
import { TALLEST_TIMELINE, Viewport } from "./viewport.js";

/** How many pixels beside a call still count as on it, for a mouse and for a finger. */
const [MOUSE_REACH, FINGER_REACH] = [2, 12];
/** A chosen step has this much of its length in view on each side. */
const STEP_MARGIN = 0.25;

/** The period in seconds, such as `0.08-0.0904`. @param {Viewport} view */
function periodName({ start, end, whole, step, rank }) {
  const seconds = (/** @type {number} */ ns) => (ns / 1e9).toFixed(9).replace(/\.?0+$/, "");
  return end - start >= whole && step === null && rank === null ? null : `${seconds(start)}-${seconds(end)}`;
}

/** Shows the period that the address names: its time, or else its step, or else the whole run. @param {Viewport} view */
function lookAsAddressed(view) {
  const before = [view.step, view.rank];
  view.rank = addressed("rank");
  view.step = indexNamed(stepNames, addressed("step"));
  const mark = view.step === null ? null : stepMarks[view.step];
  const [start, end] = (addressed("time") ?? "").split("-").map((seconds) => Math.round(1e9 * Number(seconds)));
  if (start < end) view.look(start, end - start);
  else if (mark) view.look(mark.start - STEP_MARGIN * mark.length, (1 + 2 * STEP_MARGIN) * mark.length);
  else view.look(0, view.whole);
  // Zooming leaves the lanes where the reader has put them.
  if (start < end && before[0] === view.step && before[1] === view.rank) return;
  const lane = view.lanes.lanes.findIndex(({ rank }) => String(rank) === (view.rank ?? String(mark?.rank)));
  if (lane >= 0) view.showLane(lane);
}

/** @param {string} label @param {(text: string) => void} find @param {boolean} whileTyping and not only at Enter */
function finder(label, find, whileTyping) {
  const input = el("input", { type: "search", placeholder: label, "aria-label": label });
  const search = () => find(input.value.trim().toLowerCase());
  input.addEventListener("keydown", (event) => event.key === "Enter" && search());
  if (whileTyping) input.addEventListener("input", search);
  return input;
}

/** Where steps are too many to mark each, the nearest is shown. @param {string} text */
function goToStep(text) {
  if (!/^-?\d+$/.test(text)) return;
  const distance = (/** @type {number} */ mark) => Math.abs(stepMarks[mark].number - Number(text));
  const nearest = stepMarks.reduce((best, _, mark) => (distance(mark) < distance(best) ? mark : best), 0);
  follow(stepAddress(nearest), { section: null });
}

/** @param {import("./types").Timeline} timeline */
function timelineLegend({ merged }) {
  const coloured = report.regions.slice(0, report.palette.length).map((_, region) => regionLink(region));
  return el("div", { class: "legend" }, ...coloured, el("span", {}, swatch(null), "other regions"),
    merged && el("span", {}, el("span", { class: "swatch hatched" }), "≈ merged calls"));
}

/**
 * @param {HTMLElement} host
 * @param {import("./types").Timeline} timeline
 */
export function showTimeline(host, timeline) {
  const lanes = new Lanes(timeline.lanes);
  const canvas = el("canvas");
  const crosshair = el("div", { class: "crosshair" });
  const content = el("div", {}, el("div", { class: "pinned" }, canvas, crosshair));
  const port = el("div", {
    class: "timeline", tabindex: 0, role: "application",
    "aria-label": "Timeline. Plus and minus zoom, the arrow keys move, Enter opens the region under the crosshair.",
  }, content);
  const [range, lanesShown] = ["timeline-range", "timeline-lanes"].map((id) => el("output", { id, class: "muted" }));
  const view = new Viewport(lanes, report.wall, port, content);
  /** @type {import("./paint.js").Picture | null} Null when what is on the canvas is out of date. */
  let picture = null;

  function paint() {
    view.measure();
    canvas.width = Math.round(view.width * devicePixelRatio);
    canvas.height = Math.round(view.height * devicePixelRatio);
    canvas.style.cssText = `width:${view.width}px;height:${view.height}px`;
    crosshair.style.cssText = `left:${view.crosshair.x}px;top:${view.crosshair.y}px`;
    lanesShown.value = lanes.height > view.room ? view.lanesInView.map((lane) => lanes.lanes[lane].label).join(" to ") : "";
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    return paintTimeline(context, view, selected()?.region);
  }

  const painted = () => (picture ??= paint());

  function repaint() {
    range.value = `${duration(view.end - view.start)} of ${duration(view.whole)}`;
    picture = null;
    requestAnimationFrame(painted);
  }

  /** Changes the view, and notes its period in the address. @param {() => void} change @param {(changes: import("./address.js").Address) => void} note */
  function move(change, note = drift) {
    view.measure();
    const before = periodName(view);
    change();
    if (periodName(view) !== before) note({ time: periodName(view) });
    repaint();
  }

  /**
   * What is at a point of the canvas: its tooltip, and where it leads.
   * @param {import("./gestures.js").Point} point
   * @param {number} reach
   * @returns {{lines: string[], address: () => string | null} | null}
   */
  function thingAt({ x, y }, reach) {
    const shown = painted();
    if (x < view.gutter || y < TIME_RULER) return null;
    if (y < RULERS_HEIGHT) {
      const mark = markAt(view.timeAt(x));
      return mark < 0 ? null : { lines: describeStep(mark), address: () => stepAddress(mark) };
    }
    const hit = hitAt(lanes, shown, x - view.gutter, y, reach);
    return hit && { lines: describeHit(lanes, hit), address: () => (hit.region === NO_REGION ? null : addressOf(hit.region, pathOfHit(lanes, hit))) };
  }

  /** @param {ReturnType<typeof thingAt>} thing */
  function open(thing) {
    const address = thing?.address();
    hideTip();
    if (address) follow(address, { section: null });
  }

  /** The browser draws the canvas on whole pixels of the screen, wherever its box is. @param {import("./gestures.js").Point} point */
  function onCanvas({ x, y }) {
    const { left, top } = canvas.getBoundingClientRect();
    const drawn = (/** @type {number} */ edge) => Math.round(edge * devicePixelRatio) / devicePixelRatio;
    return { x: Math.floor(x - drawn(left)), y: Math.floor(y - drawn(top)) };
  }

  /** @type {import("./gestures.js").Point | null} A finger cannot hover, so its first tap reads and its second opens. */
  let tapped = null;
  listenForGestures(canvas, {
    drag: (right, down) => move(() => {
      view.pan(-right);
      port.scrollTop -= down;
    }),
    zoom: (factor, x) => move(() => view.zoom(factor, view.timeAt(onCanvas({ x, y: 0 }).x))),
    hover(point) {
      const thing = point && thingAt(onCanvas(point), MOUSE_REACH);
      tapped = null;
      if (point && thing) showTip(thing.lines, point.x, point.y);
      else if (point) hideTip();
      else hidePointersTip();
    },
    tap(point, isTouch) {
      const isAgain = tapped && Math.hypot(point.x - tapped.x, point.y - tapped.y) <= FINGER_REACH;
      const place = onCanvas(tapped && isAgain ? tapped : point);
      const thing = thingAt(place, isTouch ? FINGER_REACH : MOUSE_REACH);
      const strip = place.y >= RULERS_HEIGHT && lanes.stripAt(place.y - RULERS_HEIGHT + view.scroll);
      if (strip) move(() => (view.aim = { lane: strip.lane, depth: strip.depth }));
      tapped = isTouch && thing && !isAgain ? point : null;
      if (thing && tapped) showTip([...thing.lines, "Tap again to open it"], point.x, point.y);
      else open(thing);
    },
  });

  const showWhole = () => go(without(PERIOD));
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    "+": () => move(() => view.zoom(2)), "=": () => move(() => view.zoom(2)), "-": () => move(() => view.zoom(0.5)), 0: showWhole,
    ArrowLeft: () => move(() => view.pan(-60)), ArrowRight: () => move(() => view.pan(60)),
    ArrowUp: () => move(() => view.moveAim(-1)), ArrowDown: () => move(() => view.moveAim(1)),
  };
  port.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    if ((!action && event.key !== "Enter") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action?.();
    view.measure();
    const [thing, box] = [thingAt(view.crosshair, MOUSE_REACH), crosshair.getBoundingClientRect()];
    if (!action) open(thing);
    else if (thing) showTip(thing.lines, box.right, box.bottom, true);
    else hideTip();
  });
  port.addEventListener("blur", hideTip);
  port.addEventListener("scroll", repaint);
  addEventListener("themechange", repaint);
  new ResizeObserver(repaint).observe(port);

  /** @param {string} text */
  function goToLane(text) {
    const query = text.replace(/^(?=\d+$)/, "rank ");
    const lane = timeline.lanes.findIndex(({ label }) => label.toLowerCase().includes(query));
    if (lane >= 0 && query) move(() => view.showLane(lane));
  }

  host.append(el("div", { class: "tools" },
    button({}, () => move(() => view.zoom(2), go), "Zoom in"), button({}, () => move(() => view.zoom(0.5), go), "Zoom out"), button({}, showWhole, "Whole run"),
    choice(["Nested", "Compact"], (mode) => move(() => view.arrange(mode === 0))),
    lanes.height > 2 * TALLEST_TIMELINE && finder("Go to a rank or thread", goToLane, true),
    stepMarks.length > 0 && finder("Go to a step", goToStep, false),
    range), port, el("div", { class: "under" }, timelineLegend(timeline), lanesShown));
  watchAddress(PERIOD, () => {
    view.measure();
    lookAsAddressed(view);
    repaint();
  });
  watchSelection(repaint);
  painted();
}
