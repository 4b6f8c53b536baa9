// The rulers above the timeline: time, and under it the steps.
import { bisect } from "./blocks.js";
import { moment, roundStep } from "./format.js";
import { stepMarks } from "./marks.js";

export const TIME_RULER = 22;
const STEP_RULER = 18;
export const RULERS_HEIGHT = TIME_RULER + (stepMarks.length ? STEP_RULER + 3 : 0);

/** The last marked step that every rank had begun by then, or -1. @param {number} time */
export const markAt = (time) => bisect(stepMarks.length, (mark) => stepMarks[mark].begun > time) - 1;

/** @param {number} mark */
const markEnd = (mark) => stepMarks.at(mark + 1)?.begun ?? stepMarks[mark].begun + stepMarks[mark].length;

/** @param {CanvasRenderingContext2D} context @param {import("./viewport.js").Viewport} view @param {CSSStyleDeclaration} style */
export function paintRulers(context, view, style) {
  context.clearRect(0, 0, view.width, RULERS_HEIGHT);
  context.fillStyle = style.getPropertyValue("--muted");
  const step = Math.max(1, roundStep(110 / view.scale));
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const [x, text] = [view.xOf(tick * step), moment(tick * step, step)];
    context.fillRect(x, 6, 1, TIME_RULER - 8);
    if (x + 5 + context.measureText(text).width <= view.width) context.fillText(text, x + 5, TIME_RULER / 2);
  }
  if (stepMarks.length) paintSteps(context, view, style);
}

/** @param {CanvasRenderingContext2D} context @param {import("./viewport.js").Viewport} view @param {CSSStyleDeclaration} style */
function paintSteps(context, view, style) {
  const middle = TIME_RULER + STEP_RULER / 2;
  const [first, last] = [Math.max(0, markAt(view.start)), markAt(view.end)];
  const room = 12 + Math.max(...[first, Math.max(first, last)].map((mark) => context.measureText(String(stepMarks[mark].number)).width));
  const lengths = Float64Array.from(stepMarks.slice(first, last + 1), (_, at) => markEnd(first + at) - stepMarks[first + at].begun).sort();
  const usualWidth = view.scale * (lengths[lengths.length >> 1] || 1);
  const every = Math.max(1, roundStep(room / usualWidth));
  const chosen = view.step === null ? null : stepMarks[view.step];
  const [from, to] = chosen ? [view.xOf(chosen.start), view.xOf(chosen.start + chosen.length)] : [-Infinity, -Infinity];
  context.fillText("step", 0, middle);

  for (let mark = first, free = view.gutter; mark <= last; mark++) {
    const { number, begun } = stepMarks[mark];
    const [x, next] = [Math.max(view.gutter, view.xOf(begun)), view.xOf(markEnd(mark))];
    // A step that is wide enough has its number whatever its neighbours are, so a slow one stands out.
    const isWanted = next - x >= room || (every > 1 && (stepMarks[0].number + mark) % every === 0 && begun >= view.start);
    const isNumbered = isWanted && x >= free && x + room <= view.width && (x + room <= from || x >= to);
    if (begun >= view.start && (isNumbered || every === 1)) context.fillRect(x, TIME_RULER + 2, 1, STEP_RULER - 2);
    if (!isNumbered) continue;
    context.fillText(String(number), x + 4, middle);
    free = x + room;
  }

  const [left, right] = [Math.max(view.gutter, from), Math.min(view.width, Math.max(to, from + 2))];
  if (!chosen || left >= right) return;
  context.fillStyle = style.getPropertyValue("--accent");
  context.fillRect(left, TIME_RULER, right - left, STEP_RULER);
  context.fillStyle = style.getPropertyValue("--surface");
  const title = `step ${chosen.number}`;
  if (context.measureText(title).width + 8 <= right - left) context.fillText(title, left + 4, middle);
}
