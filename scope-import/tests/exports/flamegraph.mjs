// Uses the graphs that flamegraph.rs wrote into the working directory.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { beforeEach, test } from "node:test";
import { address, browser, describePage, isFirefox, open, page, press } from "../browsers.mjs";

const HOSTILE = "]]></text><script>alert(1)</script>&amp;";
const WHOLE = { all: [0, 100], solve: [20, 80], halo: [20, 20], sweep: [40, 40], sweep_row: [40, 10], [HOSTILE]: [0, 15], "operator[](": [15, 5] };

const frame = (name) => page.locator(".frame", { has: page.getByText(name, { exact: true }) }).locator("rect");
const focused = () => page.locator(":focus > text").textContent();
const matches = () => page.locator(".match text").allTextContents();
const matched = () => page.locator("#matched").textContent();

/** The left edge and the width of each frame on the screen, in percent of the root. */
const drawn = (on = page) => on.evaluate(() => {
  const boxes = [...document.querySelectorAll(".frame rect")].map((rect) => [rect.nextSibling.textContent, rect.getBoundingClientRect()]);
  const whole = boxes[0][1];
  const percent = (pixels) => Math.abs(Math.round((100 * pixels) / whole.width));
  return Object.fromEntries(boxes.filter(([, box]) => box.height).map(([name, box]) => [name, [percent(box.x - whole.x), percent(box.width)]]));
});

describePage("the flame graph", { width: 1200, height: 600 }, () => {
  beforeEach(() => open("graph.svg"));

  test("without scripts it is the same picture, and has no dead controls", async () => {
    // Playwright cannot turn Firefox's scripts off, so that gets a copy without one.
    writeFileSync("still.svg", readFileSync("graph.svg", "utf8").replace(/<script.*<\/script>/s, ""));
    const still = isFirefox ? page : await browser.newPage({ javaScriptEnabled: false });
    await still.goto(address(isFirefox ? "still.svg" : "graph.svg"));
    assert.deepEqual(await drawn(still), WHOLE);
    assert(await still.getByText("sweep_row", { exact: true }).isVisible());
    assert(await still.locator("#search").isHidden());
    if (still !== page) await still.close();
  });

  test("a click zooms in and shows what was too narrow, and a caller or the button leads out", async () => {
    await frame("halo").click();
    assert.deepEqual(await drawn(), { all: [0, 100], solve: [0, 100], halo: [0, 100], tiny: [0, 0] });
    await frame("solve").click();
    assert.deepEqual(await drawn(), { all: [0, 100], solve: [0, 100], halo: [0, 25], sweep: [25, 50], sweep_row: [25, 13] });
    await press("Reset zoom");
    assert.deepEqual(await drawn(), WHOLE);
  });

  test("a search counts nested matches once, as a share of what is zoomed to", async () => {
    await page.keyboard.press("Control+f");
    await page.keyboard.type("sweep");
    assert.deepEqual(await matches(), ["sweep", "sweep_row"]);
    assert.equal(await matched(), "Matched: 40.00% of all thread time");
    const fill = (name) => frame(name).evaluate((rect) => getComputedStyle(rect).fill);
    const marked = await fill("sweep");
    await frame("solve").click();
    assert.equal(await matched(), "Matched: 50.00% of solve");
    await page.getByRole("searchbox").press("Escape");
    assert.equal(await matched(), "");
    assert.notEqual(await fill("sweep"), marked);
  });

  test("a search takes text or an expression, and finds frames that are too narrow to see", async () => {
    for (const [text, names, share] of [
      ["^halo|row$", ["sweep_row", "halo"], "30.00"],
      ["[](", ["operator[]("], "5.00"],
      ["tiny", ["tiny"], "0.01"],
      ["Halo", [], "0.00"],
    ]) {
      await press("Search");
      await page.keyboard.type(text);
      assert.deepEqual(await matches(), names);
      assert.equal(await matched(), `Matched: ${share}% of all thread time`);
    }
  });

  test("the keyboard alone moves, reads, zooms and resets", async () => {
    await page.keyboard.press("Tab");
    assert.equal(await focused(), "all");
    for (const [key, name] of [["Down", "solve"], ["Down", "sweep"], ["Left", "halo"], ["Left", "halo"], ["Up", "solve"], ["Down", "sweep"], ["Right", "sweep"]]) {
      await page.keyboard.press(`Arrow${key}`);
      assert.equal(await focused(), name);
    }
    assert.equal(await page.locator("#details").textContent(), "Region: sweep (40,000,000 ns, 40.0 ms, 40.00% of all thread time)");
    await page.keyboard.press("Enter");
    assert.deepEqual((await drawn()).sweep_row, [0, 25]);
    await page.keyboard.press("Escape");
    assert.deepEqual(await drawn(), WHOLE);
    await page.keyboard.press("Tab");
    assert.equal(await page.locator(":focus").textContent(), "Search");
  });

  test("the address keeps the view, and names stay text", async () => {
    await frame(HOSTILE).click();
    assert.equal(await page.locator("#details").textContent(), `Region: ${HOSTILE} (15,000,000 ns, 15.0 ms, 15.00% of all thread time)`);
    await page.getByRole("searchbox").fill("<script>");
    await page.reload();
    assert.equal(await matched(), `Matched: 100.00% of ${HOSTILE}`);
    assert.equal(await page.locator("script").count(), 1);
  });

  test("the controls stay in view at the bottom of a deep graph", async () => {
    await page.goto(address("deep.svg"));
    await page.locator(".frame rect").last().click();
    await page.waitForFunction(() => scrollY > 10_000 && Math.abs(document.getElementById("bar").getBoundingClientRect().top) < 1);
    assert.equal(await page.locator(".caller").count(), 1024);
  });

  test("where frames are left out, the matched share is a lower bound", async () => {
    await page.goto(`${address("crowd.svg")}?s=^1000`);
    assert.equal(await matched(), "Matched: at least 0.20% of all thread time");
  });

  test("a run without calls opens cleanly", async () => {
    await page.goto(address("empty.svg"));
    await page.getByText("No calls were recorded").waitFor();
  });
});
