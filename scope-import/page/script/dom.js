// Builds elements. Strings only ever become text nodes, so no name or source line can become markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} Filled
 * @param {Filled} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {Record<string, string | number>} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * A row of buttons of which one is pressed, at first the first.
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 */
export function choice(labels, choose) {
  const buttons = labels.map((label, index) =>
    button({ "aria-pressed": String(index === 0) }, () => {
      buttons.forEach((other, at) => other.setAttribute("aria-pressed", String(at === index)));
      choose(index);
    }, label));
  return el("div", { class: "choice", role: "group" }, ...buttons);
}

/**
 * A table whose first column is a name and whose others are figures.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = el("tr", {}, ...headings.map((text) => el("th", { scope: "col" }, text)));
  const body = rows.map((cells) => el("tr", {}, ...cells.map((cell) => el("td", {}, cell))));
  return el("div", { class: "scroll" }, el("table", {}, el("thead", {}, head), el("tbody", {}, ...body)));
}

/** A fraction as a CSS length. @param {number} fraction */
export const span = (fraction) => `${(100 * fraction).toFixed(4)}%`;

/** How far the page was scrolled when the tooltip was shown, and whether a key asked for it. */
let tipOrigin = { scroll: 0, isByKey: false };

/**
 * Shows the tooltip beside a point of the window. Its first line is the title.
 * @param {string[]} lines
 * @param {number} x
 * @param {number} y
 */
export function showTip(lines, x, y, isByKey = false) {
  const tip = byId("tip");
  tip.replaceChildren(...lines.map((line) => el("div", {}, line)));
  tip.hidden = false;
  tipOrigin = { scroll: scrollY, isByKey };
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = `${Math.max(4, x + 14 + width > innerWidth - 20 ? x - 14 - width : x + 14)}px`;
  tip.style.top = `${Math.max(4, y + 14 + height > innerHeight ? y - 14 - height : y + 14)}px`;
}

export function hideTip() {
  byId("tip").hidden = true;
}

/** A chart that scrolls from under a resting pointer must not take along what the keys are reading. */
export function hidePointersTip() {
  if (!tipOrigin.isByKey) hideTip();
}

/** The event comes a frame after the scrolling, by when the tooltip may be of what is there now. Firefox then settles by a pixel. */
export function hideTipOnScroll() {
  addEventListener("scroll", () => Math.abs(scrollY - tipOrigin.scroll) > 2 && hideTip());
}
