// Turns the wheel, the mouse and fingers into pans, zooms and taps. Points are in the window's coordinates.

/** How far a mouse and a finger may slip in a click. */
const [CLICK_SLIP, TAP_SLIP] = [4, 10];

/** @typedef {{x: number, y: number}} Point */

/**
 * @param {HTMLElement} area
 * @param {object} on
 * @param {(right: number, down: number) => void} on.drag
 * @param {(factor: number, x: number) => void} on.zoom
 * @param {(point: Point | null) => void} on.hover
 * @param {(point: Point, isTouch: boolean) => void} on.tap
 */
export function listenForGestures(area, on) {
  /** @type {Map<number, Point>} The pointers that are down. */
  const pointers = new Map();
  let press = { point: { x: 0, y: 0 }, isTouch: false, isDrag: false };
  const pointOf = (/** @type {MouseEvent} */ event) => ({ x: event.clientX, y: event.clientY });

  /** The middle of the pointers, and how far they are apart. */
  function grip() {
    const [one, other = one] = pointers.values();
    return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, spread: Math.max(TAP_SLIP, Math.hypot(one.x - other.x, one.y - other.y)) };
  }

  // A plain wheel is left to scroll, or the timeline would trap whoever scrolls past it.
  area.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) on.zoom(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 100), event.clientX);
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) on.drag(-(event.deltaX || event.deltaY), 0);
    else return;
    event.preventDefault();
  }, { passive: false });

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, pointOf(event));
    press = { point: pointOf(event), isTouch: event.pointerType === "touch", isDrag: pointers.size > 1 };
    // A finger is captured without asking.
    if (!press.isTouch) area.setPointerCapture(event.pointerId);
  });
  area.addEventListener("pointermove", (event) => {
    const point = pointOf(event);
    if (!pointers.has(event.pointerId)) return on.hover(point);
    press.isDrag ||= Math.hypot(point.x - press.point.x, point.y - press.point.y) >= (press.isTouch ? TAP_SLIP : CLICK_SLIP);
    if (!press.isDrag) return;
    const before = grip();
    pointers.set(event.pointerId, point);
    const after = grip();
    on.hover(null);
    // The browser itself scrolls for a finger that moves up or down.
    on.drag(after.x - before.x, press.isTouch ? 0 : after.y - before.y);
    if (pointers.size > 1) on.zoom(after.spread / before.spread, after.x);
  });
  area.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  area.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  // What a tap showed stays when the finger has gone.
  area.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && on.hover(null));
  area.addEventListener("click", () => !press.isDrag && on.tap(press.point, press.isTouch));
  // Two fingers are a pinch, even when they move up and down.
  area.addEventListener("touchmove", (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });
}
