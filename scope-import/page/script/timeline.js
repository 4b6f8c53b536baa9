// Pans and zooms the timeline, by pointer and by keyboard.
import { button, choice, el, hideTip, showTip } from "./dom.js";
import { count, duration, moment } from "./format.js";
import { AXIS_HEIGHT, Lanes, ROW_HEIGHT } from "./lanes.js";
import { paintTimeline } from "./paint.js";
import { report, shortPlace } from "./report.js";
import { regionLink, select, selected, watchSelection } from "./selection.js";

const TALLEST_TIMELINE = 560;
const SHORTEST_VIEW_NS = 50;

/** @param {{block: import("./blocks.js").Block, label: string}} hit */
function describeBlock({ block: { start, end, region, calls }, label }) {
  const name = region === null ? "other regions" : report.regions[region].name;
  const when = `${duration(end - start)}, from ${moment(start, Math.max(1, (end - start) / 10))}`;
  return [calls > 1 ? `${count(calls)} merged calls, led by ${name}` : name, when, label, region === null ? "" : shortPlace(region)];
}

/**
 * @param {HTMLElement} host
 * @param {import("./types").Timeline} timeline
 */
export function showTimeline(host, timeline) {
  const lanes = new Lanes(timeline.lanes);
  const whole = Math.max(report.wall, SHORTEST_VIEW_NS);
  const view = { start: 0, end: whole, scroll: 0, width: 0, height: 0 };
  const canvas = el("canvas");
  const crosshair = el("div", { class: "crosshair" });
  const content = el("div", {}, el("div", { class: "pinned" }, canvas, crosshair));
  const port = el("div", {
    class: "timeline", tabindex: 0, role: "application",
    "aria-label": "Timeline. Plus and minus zoom, the arrow keys move, Enter opens the region under the crosshair.",
  }, content);
  const range = el("output", { id: "timeline-range", class: "muted" });
  /** The height of the keyboard's crosshair among the lanes. */
  let aim = ROW_HEIGHT / 2;
  let painting = false;

  const perPixel = () => (view.end - view.start) / (view.width - lanes.gutter);
  const timeAt = (/** @type {number} */ x) => view.start + (x - lanes.gutter) * perPixel();
  const centre = () => (view.start + view.end) / 2;
  const underCrosshair = () => lanes.blockAt(aim, centre(), perPixel());
  const underPointer = (/** @type {MouseEvent} */ { offsetX, offsetY }) =>
    (offsetX < lanes.gutter || offsetY < AXIS_HEIGHT ? null : lanes.blockAt(offsetY - AXIS_HEIGHT + view.scroll, timeAt(offsetX), perPixel()));

  function paint() {
    painting = false;
    content.style.height = `${AXIS_HEIGHT + lanes.height}px`;
    view.height = Math.min(TALLEST_TIMELINE, AXIS_HEIGHT + lanes.height);
    port.style.height = canvas.style.height = `${view.height}px`;
    view.width = Math.max(port.clientWidth, lanes.gutter + 1);
    view.scroll = port.scrollTop;
    canvas.width = view.width * devicePixelRatio;
    canvas.height = view.height * devicePixelRatio;
    const context = canvas.getContext("2d");
    if (!context) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    paintTimeline(context, lanes, view, selected()?.region);
    crosshair.style.left = `${(lanes.gutter + view.width) / 2}px`;
    crosshair.style.top = `${AXIS_HEIGHT + aim - view.scroll}px`;
  }

  function repaint() {
    if (!painting) requestAnimationFrame(paint);
    painting = true;
  }

  /** @param {number} start @param {number} length */
  function look(start, length) {
    view.start = Math.max(0, Math.min(whole - length, start));
    view.end = view.start + length;
    range.value = `${duration(length)} of ${duration(whole)}`;
    repaint();
  }

  /** @param {number} factor @param {number} fixed the time that stays where it is */
  function zoom(factor, fixed = centre()) {
    const before = view.end - view.start;
    const length = Math.max(SHORTEST_VIEW_NS, Math.min(whole, before / factor));
    look(fixed - ((fixed - view.start) * length) / before, length);
  }

  const pan = (/** @type {number} */ pixels) => look(view.start + pixels * perPixel(), view.end - view.start);

  /** @param {number} rows */
  function moveAim(rows) {
    aim = Math.max(1, Math.min(lanes.height - 1, aim + rows * (lanes.nested ? ROW_HEIGHT : lanes.tops[1])));
    port.scrollTop = Math.max(aim + AXIS_HEIGHT + ROW_HEIGHT - view.height, Math.min(port.scrollTop, aim - ROW_HEIGHT));
    repaint();
  }

  /** @param {ReturnType<Lanes["blockAt"]>} hit */
  function open(hit) {
    if (hit && hit.block.region !== null) select(hit.block.region);
  }

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), 0: () => look(0, whole),
    ArrowLeft: () => pan(-60), ArrowRight: () => pan(60), ArrowUp: () => moveAim(-1), ArrowDown: () => moveAim(1),
    Enter: () => open(underCrosshair()),
  };
  port.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    const [hit, box] = [underCrosshair(), crosshair.getBoundingClientRect()];
    if (hit) showTip(describeBlock(hit), box.right, box.bottom);
    else hideTip();
  });

  // A plain wheel is left to scroll, or the timeline would trap whoever scrolls past it.
  canvas.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 100), timeAt(event.offsetX));
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX || event.deltaY);
    else return;
    event.preventDefault();
  }, { passive: false });

  let dragged = 0;
  canvas.addEventListener("pointerdown", (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const hit = event.buttons ? null : underPointer(event);
    if (hit) showTip(describeBlock(hit), event.clientX, event.clientY);
    else hideTip();
    if (!event.buttons) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    port.scrollTop -= event.movementY;
    pan(-event.movementX);
  });
  canvas.addEventListener("click", (event) => dragged < 4 && open(underPointer(event)));
  canvas.addEventListener("pointerleave", hideTip);
  port.addEventListener("blur", hideTip);
  port.addEventListener("scroll", repaint);
  addEventListener("themechange", repaint);
  new ResizeObserver(repaint).observe(port);

  const arrangement = choice(["Nested", "Compact"], (mode) => {
    lanes.arrange(mode === 0);
    moveAim(0);
  });
  const finder = el("input", { type: "search", placeholder: "Go to a rank or thread", "aria-label": "Go to a rank or thread" });
  finder.addEventListener("input", () => {
    const query = finder.value.trim().toLowerCase().replace(/^(?=\d+$)/, "rank ");
    const lane = timeline.lanes.findIndex(({ label }) => label.toLowerCase().includes(query));
    if (lane >= 0) [port.scrollTop, aim] = [lanes.tops[lane], lanes.tops[lane] + 1];
  });
  const coloured = report.regions.slice(0, report.palette.length).map((_, region) => regionLink(region));
  host.append(el("div", { class: "tools" },
    button({}, () => zoom(2), "Zoom in"), button({}, () => zoom(0.5), "Zoom out"), button({}, () => look(0, whole), "Whole run"),
    arrangement, lanes.height > 2 * TALLEST_TIMELINE && finder, range), port, el("div", { class: "legend" }, ...coloured));
  look(0, whole);
  paint();
  watchSelection(repaint);
}
