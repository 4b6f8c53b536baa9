// Drives the browser that SCOPE_TEST_BROWSER names, `chromium` or `firefox`, and reads what it draws.
// `browser-server.mjs` has started it, and SCOPE_TEST_BROWSER_AT is the address that it printed.
import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";
import { PNG } from "pngjs";

/** Long enough for a loaded machine. */
const PATIENCE_MS = 60_000;

export const isFirefox = process.env.SCOPE_TEST_BROWSER === "firefox";
export let browser, page;

/** Runs `tests` on one `page`. A console message, an error, a dialog or a request fails the test: a page of ours makes none. */
export function describePage(title, viewport, tests) {
  describe(title, () => {
    let trouble = [];
    before(async () => {
      browser = await (isFirefox ? firefox : chromium).connect(process.env.SCOPE_TEST_BROWSER_AT);
      page = await browser.newPage({ viewport, hasTouch: true });
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("console", (message) => trouble.push(message.text()));
      page.on("pageerror", (error) => trouble.push(error.message));
      page.on("dialog", (dialog) => trouble.push(dialog.message()));
      page.on("request", (request) => request.isNavigationRequest() || request.url().startsWith("data:") || trouble.push(request.url()));
    });
    beforeEach(() => (trouble = []));
    afterEach(() => assert.deepEqual(trouble, [], "no console message and no request"));
    after(() => browser.close());
    tests();
  });
}

/** The address of a file in the working directory. */
export const address = (name) => pathToFileURL(name).href;

/** Loads a file afresh, also if only the fragment differs from the page's. */
export async function open(name, fragment = "") {
  if (fragment) await page.goto("about:blank");
  await page.goto(address(name) + fragment);
  await painted();
}

export const press = (name) => page.getByRole("button", { name, exact: true }).click();

/** Waits until the panel shows a region or a function, and the graphs have been drawn anew in the width that it leaves. */
export async function opened(name) {
  await page.locator("#panel h2").getByText(name, { exact: true }).waitFor();
  await painted();
}

/** Waits until what the page has asked to paint is painted. */
export const painted = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Photographs the window, and gives the red, green and blue at any point of it. */
export async function screen() {
  await painted();
  const { width, data } = PNG.sync.read(await page.screenshot());
  return (x, y) => {
    const at = 4 * (Math.floor(y) * width + Math.floor(x));
    return [...data.subarray(at, at + 3)];
  };
}

/** The red, green and blue of an element's background, or of another of its colours. */
export const colourOf = async (locator, property = "backgroundColor") =>
  (await locator.evaluate((element, name) => getComputedStyle(element)[name], property)).match(/[\d.]+/g).slice(0, 3).map(Number);

/** The contrast ratio of two colours, from 1 to 21, as WCAG 2 defines it. */
export function contrast(...colours) {
  const linear = (channel) => (channel <= 10 ? channel / 3294.6 : ((channel / 255 + 0.055) / 1.055) ** 2.4);
  const [one, other] = colours.map((colour) => colour.map(linear)).map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
  return Math.max(one / other, other / one);
}

/** The lines of the tooltip, or none if it is hidden. */
export const tip = () => page.evaluate(() => [...document.querySelectorAll("#tip:not([hidden]) > *")].map((line) => line.textContent));

/** Moves the mouse to a point of the window, and gives the lines of the tooltip there. */
export async function tipAt(x, y) {
  await page.mouse.move(x, y);
  return tip();
}

/**
 * Puts fingers on the screen, moves them, and lifts them. Each of `stages` has an `[x, y]` for each finger.
 * Playwright has no touch input for Firefox, so there the page is sent the events that the touch would cause.
 */
export async function touch(...stages) {
  if (isFirefox) return page.evaluate(sendTouch, stages);
  const session = await page.context().newCDPSession(page);
  for (const [stage, fingers] of stages.entries()) {
    const touchPoints = fingers.map(([x, y], id) => ({ x, y, id }));
    await session.send("Input.dispatchTouchEvent", { type: stage ? "touchMove" : "touchStart", touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await session.detach();
  return painted();
}

function sendTouch(stages) {
  const target = document.elementFromPoint(...stages[0][0]);
  const send = (type, fingers, buttons) => fingers.forEach(([clientX, clientY], id) => target.dispatchEvent(
    new PointerEvent(type, { pointerId: 10 + id, pointerType: "touch", isPrimary: id === 0, clientX, clientY, buttons, bubbles: true })));
  stages.forEach((fingers, stage) => send(stage ? "pointermove" : "pointerdown", fingers, 1));
  for (const type of ["pointerup", "pointerleave"]) send(type, stages.at(-1), 0);
  if (stages.flat().length === 1) send("click", stages[0], 0);
}
