// Follows links, Back and the focus, in the reports that timeline.rs wrote into the working directory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { describePage, open, opened, page, painted, press, tip } from "../browsers.mjs";

const SOLVE = "solve; x&y";
const box = (name) => page.locator(".flame").getByRole("button", { name: new RegExp(`^${name},`) });
const fragment = () => page.evaluate(() => location.hash);
const back = () => page.evaluate(() => new Promise((done) => (addEventListener("popstate", () => done(), { once: true }), history.back())));

/** The panel's title, the flame graph's innermost box of full width, and the timeline's period. */
const shown = () => page.evaluate(() => [
  document.querySelector("#panel:not([hidden]) h2")?.textContent ?? null,
  [...document.querySelectorAll(".flame [id]")].findLast(({ style }) => style.width === "100%")?.ariaLabel.split(",")[0] ?? null,
  document.getElementById("timeline-range").value.split(" of ")[0]]);

/** The name and the total of the marked row, if it is on the screen and has the focus. */
const markedRow = () => page.locator(".tree [aria-current]").evaluate((row) => {
  const { top, bottom } = row.getBoundingClientRect();
  return top > 44 && bottom < innerHeight && row.contains(document.activeElement) && [0, 2].map((cell) => row.cells[cell].textContent);
});

describePage("the report's address", { width: 1400, height: 700 }, () => {
  test("it holds the selection, the zoom and the period by name, and Back undoes each", async () => {
    await open("first.html");
    await box(SOLVE).click();
    await press("Zoom in");
    await page.locator(".tree").getByRole("link", { name: "sweep", exact: true }).click();
    const shared = await fragment();
    for (const state of [["sweep", SOLVE, "45.5 ms"], [SOLVE, SOLVE, "45.5 ms"], [SOLVE, SOLVE, "91.1 ms"]]) {
      assert.deepEqual(await shown(), state);
      await back();
    }
    assert.deepEqual(await shown(), [null, null, "91.1 ms"]);

    await open("second.html", shared);
    assert.deepEqual(await shown(), ["sweep", SOLVE, "45.5 ms"]);
  });

  test("a gesture is one step back, and a link to a section keeps the view", async () => {
    await open("first.html");
    await page.locator(".timeline").evaluate((port) => ["+", "+", "ArrowLeft"].forEach((key) => port.dispatchEvent(new KeyboardEvent("keydown", { key }))));
    await page.locator("nav").getByRole("link", { name: "Durations" }).click();
    assert.match(await fragment(), /time=0\.03\d+-0\.05\d+/);
    await back();
    assert.deepEqual(await shown(), [null, null, "22.8 ms"]);
    await back();
    assert.deepEqual(await shown(), [null, null, "91.1 ms"]);
  });

  test("what the report lacks is said or left aside", async () => {
    await open("first.html", "#region=gone&zoom=%E0%A4;x&time=9-a&step=7&rank=3&row=;");
    assert.deepEqual(await shown(), ["gone", null, "91.1 ms"]);
    await page.getByText("This report has nothing of that name.").waitFor();
  });

  test("a finding's link unfolds and marks its row, also a second time", async () => {
    await open("first.html");
    for (let times = 0; times < 2; times++) {
      await press("Fold all");
      await page.locator("#findings").getByRole("link", { name: "Call tree" }).first().click();
      assert.deepEqual(await markedRow(), ["sweep", "70.0 ms"]);
    }
  });

  test("“In tree” goes to the path that was chosen, in the panel or in the timeline", async () => {
    await open("first.html", "#region=halo");
    await page.locator("#panel summary", { hasText: "from output › gather" }).click();
    await press("In tree");
    assert.deepEqual(await markedRow(), ["halo", "1.00 ms"]);

    await open("first.html", "#time=0.0901-0.0909");
    await page.locator(".timeline canvas").click({ position: { x: 500, y: 22 + 2 * 17 + 8 } });
    await press("In tree");
    assert.deepEqual(await markedRow(), ["halo", "1.00 ms"]);
  });

  test("after Enter on a flame box the keys scroll the panel, and closing it gives the focus back", async () => {
    const scrolled = () => page.evaluate(() => [scrollY, document.querySelector(".listing").scrollTop]);
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel?.split(",")[0]);
    await open("first.html");
    for (const close of [back, () => page.keyboard.press("Escape")]) {
      await box("sweep").press("Enter");
      await opened("sweep");
      assert.equal(await page.locator("#panel:focus").count(), 1);
      const [pageBefore, textBefore] = await scrolled();
      await page.keyboard.press("PageDown");
      const [pageAfter, textAfter] = await scrolled();
      assert(pageAfter === pageBefore && textAfter > textBefore + 200);
      await close();
      // The graph is then wider, and is drawn anew.
      await painted();
      assert.equal(await focused(), "sweep");
    }
  });

  test("a tooltip goes when the page scrolls, but not for the scrolling that led to it", async () => {
    await open("first.html");
    await page.locator("#durations .plot").first().evaluate((plot) => {
      plot.focus();
      plot.dispatchEvent(new KeyboardEvent("keydown", { key: "Home" }));
    });
    await painted();
    assert.equal((await tip()).length, 2);
    await page.evaluate(() => scrollBy(0, -30));
    await page.locator("#tip").waitFor({ state: "hidden" });
  });

  test("the choice of light or dark survives a reload", async () => {
    const theme = () => page.locator("html").getAttribute("data-theme");
    await open("first.html");
    for (const expected of ["dark", "light"]) {
      await press("Light / dark");
      await page.reload();
      assert.equal(await theme(), expected);
    }
  });
});
