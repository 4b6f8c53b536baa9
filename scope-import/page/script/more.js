// A long list that begins short, and says how much of it is not shown yet.
import { button, el } from "./dom.js";
import { count } from "./format.js";

const FURTHER_ITEMS = 200;

/**
 * @param {number} length of the whole list
 * @param {number} first how many to show at first
 * @param {string} things such as `call paths`
 * @param {(most: number) => import("./dom.js").Child[]} draw
 */
export function growing(length, first, things, draw) {
  const body = el("div", { tabindex: -1 });
  let shown = 0;
  const more = button({}, () => {
    grow(FURTHER_ITEMS);
    if (more.hidden) body.focus({ preventScroll: true });
  });

  /** @param {number} items */
  function grow(items) {
    shown = Math.min(length, shown + items);
    body.replaceChildren(...draw(shown).flatMap((child) => child || []));
    more.textContent = `Show more ${things} (${count(shown)} of ${count(length)})`;
    more.hidden = shown === length;
  }

  grow(first);
  return el("div", { class: "growing" }, body, more);
}
