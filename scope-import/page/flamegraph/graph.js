// Zoom, search and keys for graph.svg. Names are read and written as text, never as markup.

/**
 * @typedef {object} Frame
 * @property {number} index its place among the frames, which are in depth-first order
 * @property {number} end the index after its last descendant
 * @property {Frame | undefined} caller
 * @property {number} depth
 * @property {number} start nanoseconds to the left of it
 * @property {number} ns
 * @property {string} name
 * @property {SVGElement} element
 */

/** @template {Element} T @param {string} id @param {new () => T} kind @returns {T} */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the graph has no ${id}`);
}

const graph = byId("frames", SVGSVGElement);
const bar = byId("bar", SVGForeignObjectElement);
const reset = byId("reset", HTMLButtonElement);
const pattern = byId("pattern", HTMLInputElement);
const details = byId("details", HTMLParagraphElement);
const hint = details.textContent;
const barTop = bar.y.baseVal.value;

const frames = readFrames();
const frameOf = new Map(frames.map((frame) => [/** @type {unknown} */ (frame.element), frame]));
const root = frames[0];
/** The frame that fills the width. */
let zoomed = root;
/** The one frame that Tab stops at. */
let current = root;

function readFrames() {
  /** @type {Frame[]} */
  const stack = [];
  const elements = [...graph.querySelectorAll("svg")];
  return elements.map((element, index) => {
    const [depth, start, ns] = [element.dataset.depth, element.dataset.start, element.dataset.ns].map(Number);
    for (const ended of stack.splice(depth)) ended.end = index;
    const name = element.querySelector("text")?.textContent ?? "";
    element.setAttribute("role", "button");
    stack.push({ index, end: elements.length, caller: stack.at(-1), depth, start, ns, name, element });
    return stack[depth];
  });
}

/** Whether `inner` is `outer` or below it. @param {Frame} outer @param {Frame} inner */
const holds = (outer, inner) => outer.index <= inner.index && inner.index < outer.end;

/** @param {Frame} frame */
const isShown = (frame) => !frame.element.classList.contains("hidden");

/** @param {Frame} target */
function zoom(target) {
  zoomed = target;
  const [narrowestFrame, narrowestLabel] = [graph.dataset.narrowestFrame, graph.dataset.narrowestLabel].map(Number);
  for (const frame of frames) {
    const { element } = frame;
    const [fills, isInside] = [holds(frame, target), holds(target, frame)];
    const width = fills ? 100 : isInside ? (100 * frame.ns) / target.ns : 0;
    if (element.classList.toggle("hidden", width < narrowestFrame)) continue;
    element.classList.toggle("narrow", width < narrowestLabel);
    element.classList.toggle("caller", !isInside);
    element.setAttribute("x", `${fills ? 0 : (100 * (frame.start - target.start)) / target.ns}%`);
    element.setAttribute("width", `${width}%`);
  }
  reset.disabled = target === root;
  if (!isShown(current)) makeCurrent(target);
  search();
}

/**
 * A name matches if it holds the text, or fits it as a regular expression. Case counts once the
 * text has a capital.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
  const ignoresCase = text === text.toLowerCase();
  const holdsText = (/** @type {string} */ name) => (ignoresCase ? name.toLowerCase() : name).includes(text);
  try {
    const expression = new RegExp(text, ignoresCase ? "i" : "");
    return (name) => holdsText(name) || expression.test(name);
  } catch {
    return holdsText;
  }
}

function search() {
  const matches = pattern.value ? matcher(pattern.value) : () => false;
  let [ns, countedUpTo] = [0, 0];
  for (const frame of frames) {
    const isMatch = frame.element.classList.toggle("match", frame !== root && matches(frame.name));
    // A match below another is already in that one's time.
    if (isMatch && holds(zoomed, frame) && frame.index >= countedUpTo) {
      ns += frame.ns;
      countedUpTo = frame.end;
    }
  }
  const bound = document.getElementById("omission") ? "at least " : "";
  const share = ns > 0 && ns < zoomed.ns / 20000 && !bound ? "<0.01" : ((100 * ns) / zoomed.ns).toFixed(2);
  const base = zoomed === root ? "all thread time" : zoomed.name;
  byId("matched", HTMLOutputElement).value = pattern.value && `Matched: ${bound}${share}% of ${base}`;
  keepInAddress();
}

/** So that a link, or a reload, shows the same view. */
function keepInAddress() {
  const address = new URL(location.href);
  for (const [key, value] of Object.entries({ s: pattern.value, zoom: zoomed.index })) {
    if (value) address.searchParams.set(key, String(value));
    else address.searchParams.delete(key);
  }
  try {
    history.replaceState(null, "", address);
  } catch {
    // An embedded graph may not change its address, and works without.
  }
}

/** @param {Frame} frame */
function makeCurrent(frame) {
  current.element.removeAttribute("tabindex");
  frame.element.setAttribute("tabindex", "0");
  current = frame;
}

/** @param {Frame | undefined} frame */
function moveTo(frame) {
  if (!frame) return;
  // Before the other loses its place in the tab order, which would drop the focus.
  frame.element.setAttribute("tabindex", "0");
  frame.element.focus();
  makeCurrent(frame);
  const covered = bar.getBoundingClientRect().bottom - frame.element.getBoundingClientRect().top;
  if (covered > 0) scrollBy(0, -covered);
}

/** @param {number} steps to the right, in the current frame's row */
function beside(steps) {
  const row = frames.filter((frame) => frame.depth === current.depth && isShown(frame)).sort((a, b) => a.start - b.start);
  return row[row.indexOf(current) + steps];
}

/** @type {Record<string, (() => void) | undefined>} */
const FRAME_KEYS = {
  ArrowLeft: () => moveTo(beside(-1)),
  ArrowRight: () => moveTo(beside(1)),
  ArrowUp: () => moveTo(current.caller),
  ArrowDown: () => moveTo(frames.filter((frame) => frame.caller === current && isShown(frame)).sort((a, b) => b.ns - a.ns)[0]),
  Enter: () => zoom(current),
  " ": () => zoom(current),
};

/** @param {Event} event */
const frameAt = ({ target }) => frameOf.get(target instanceof Element && target.closest(".frame"));

/** @param {Frame | undefined} frame */
function describe(frame) {
  details.textContent = frame ? `Region: ${frame.element.querySelector("title")?.textContent}` : hint;
}

function startSearch() {
  pattern.focus();
  pattern.select();
}

// On the document: Chromium makes a stop for Tab of any SVG element that listens for the focus.
document.addEventListener("focusin", (event) => describe(frameAt(event)));
document.addEventListener("pointerover", (event) => describe(frameAt(event)));
document.addEventListener("click", (event) => {
  const frame = frameAt(event);
  if (frame) zoom(frame);
  moveTo(frame);
});
document.addEventListener("keydown", (event) => {
  const isCommand = event.ctrlKey || event.metaKey;
  const frameKey = frameAt(event) && !isCommand && !event.altKey && FRAME_KEYS[event.key];
  if (event.key === "F3" || (isCommand && event.key.toLowerCase() === "f")) startSearch();
  else if (event.key === "Escape" && event.target === pattern) {
    pattern.value = "";
    search();
    moveTo(current);
  } else if (event.key === "Escape") zoom(root);
  else if (frameKey) frameKey();
  else return;
  event.preventDefault();
});
reset.addEventListener("click", () => {
  zoom(root);
  moveTo(root);
});
byId("search", HTMLButtonElement).addEventListener("click", startSearch);
pattern.addEventListener("input", search);
// The controls stay in view above a deep graph.
addEventListener("scroll", () => bar.setAttribute("y", String(Math.max(barTop, scrollY))));

const asked = new URLSearchParams(location.search);
bar.classList.remove("hidden");
pattern.value = asked.get("s") ?? "";
makeCurrent(root);
zoom(frames[Number(asked.get("zoom"))] ?? root);
