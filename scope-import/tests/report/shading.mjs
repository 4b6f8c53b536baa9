// Holds what is drawn against what is said, in the reports that shading.rs wrote into the working directory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { describePage, open, opened, page, press, screen, tip, tipAt } from "../browsers.mjs";

const line = (number) => page.locator(`[data-line="${number}"]`);
const badges = (number) => line(number).locator(".badge").allTextContents();
const notices = async () => (await page.locator("#panel .notice").allTextContents()).join(" ");
/** How deep each line's shade is, from 0 to 1. */
const shades = () => page.locator(".line").evaluateAll((rows) => rows.map((row) => Number(row.style.background.match(/([\d.]+)\)$/)[1])));

async function found(text) {
  await page.getByRole("searchbox", { name: "Search the call tree" }).fill(text);
  return page.locator(".tree .region").allTextContents();
}

/** For each element: a point near its top right corner, and how much redder than blue the screen is there. */
async function warmths(elements) {
  await elements.first().evaluate((element) => element.scrollIntoView({ block: "center" }));
  const colourAt = await screen();
  const points = await elements.evaluateAll((all) => all.map((each) => each.getBoundingClientRect()).map(({ right, top }) => [right - 6, top + 3]));
  return points.map((point) => ({ point, warmth: colourAt(...point)[0] - colourAt(...point)[2] }));
}

describePage("lines, ranks and changes", { width: 1400, height: 900 }, () => {
  test("a line or an end that was not recorded is said to be unknown, and is not shaded", async () => {
    await open("clover.html", "#region=PdV");
    await opened("PdV");
    assert.deepEqual(await shades(), [0, 0, 0]);
    assert.equal(await page.locator(".line.current, .badge").count(), 0);
    assert.match(await notices(), /Only its file was recorded/);

    await page.locator("#source").getByRole("link", { name: "clover.f90" }).first().click();
    await page.getByText("Where it ends was not recorded").waitFor();
    assert.equal(await page.locator(".line.current .cost.unsure .badge").count(), 1);
    assert.equal(Math.max(...await shades()), 0);
  });

  test("the time of an MPI call is on its line, and a call path leads to its own call", async () => {
    await open("waiting.html", "#region=MPI_Allreduce");
    assert.equal(await page.locator(".line.current").getAttribute("data-line"), "3");
    assert.deepEqual(await Promise.all([1, 2, 3, 4, 7].map(badges)), [["60.0%"], [], ["28.0%"], ["2.0%"], ["10.0%"]]);
    const depths = await shades();
    assert(depths[6] > 0.1 && depths[5] === 0, String(depths));
    await page.locator("#panel summary", { hasText: "from check" }).click();
    await page.locator('.line.current[data-line="7"]').waitFor();
    assert.deepEqual(await found("solver.f90:7"), ["check", "MPI_Allreduce"]);
  });

  test("each path has its own line of an MPI call, also through one caller or a hidden one", async () => {
    for (const [name, through, tree] of [["forked", "halo;", ""], ["forked", "halo;", "?threads=nested"], ["forked-less", "", ""]]) {
      await open(`${name}.html`, `${tree}#region=MPI_Allreduce&path=flux;${through}MPI_Allreduce`);
      assert.equal(await page.locator(".line.current").getAttribute("data-line"), "3");
      assert.deepEqual(await page.locator(".tree tr:has-text('MPI_Allreduce') .place").allTextContents(), ["solver.f90:3", "solver.f90:4", "solver.f90:4"]);
      assert.equal(await page.locator("#inferred").count(), tree ? 1 : 0);
      assert.equal(await page.locator(".findings .place").first().textContent(), "solver.f90:3");
    }
  });

  test("a line's samples in MPI do not count a second time", async () => {
    await open("sampled.html", "#region=MPI_Allreduce");
    assert.deepEqual(await badges(3), ["28.0%", "~1.4%"]);
    const depths = await shades();
    assert(Math.abs((depths[2] / depths[1]) ** 2 - 29 / 59) < 0.03, String(depths));
    assert((await found("src/solver")).includes("solve"));
  });

  test("the panel lets every call path be seen, and says which lines it lacks or doubts", async () => {
    await open("crowded.html", "#region=halo");
    await press("Show more call paths (40 of 45)");
    await page.locator("#panel summary", { hasText: "from caller 44" }).click();
    await page.locator("#panel details[open]", { hasText: "caller 44" }).waitFor();
    for (const text of ["mesh/", "swap.f90"]) assert((await found(text)).includes("halo"), text);
    assert.equal(await page.locator(".tree tr:has-text('halo') .place").first().textContent(), "pack.f90:1 +1");
    assert.deepEqual(await found("solver.f90"), ["moved"]);

    await page.locator(".tree").getByRole("link", { name: "moved" }).click();
    await opened("moved");
    assert.match(await notices(), /may only share its name\. So no line is shaded/);
    assert.equal(Math.max(...await shades()), 0);
    await page.locator("#source").getByRole("link", { name: "huge.c" }).click();
    await opened("huge");
    assert.match(await notices(), /Lines 731 to 2,900 are left out/);
    assert.deepEqual(await page.locator(".gap").allTextContents(), ["Lines 1 to 69 are left out", "Lines 731 to 3,000 are left out"]);
  });

  test("the ranks of a balanced run look calm, and the key says what a colour means", async () => {
    await open("even.html");
    for (const { warmth } of await warmths(page.locator("#ranks .cell"))) assert(Math.abs(warmth) < 20, String(warmth));
    assert.equal(await page.locator("#ranks .key").textContent(), "10.1 ms under the mean10.1 ms over");
    await open("uneven.html");
    const [early, late] = await warmths(page.locator("#ranks .cell"));
    assert(early.warmth < -100 && late.warmth > 100);
    assert.deepEqual((await tipAt(...late.point)).slice(1), ["Rank 1: 155 ms", "+55% against the mean of 100 ms"]);
  });

  test("each box of the differential flame graph has the colour of the change that it states", async () => {
    await open("regions.html");
    const rows = await page.locator(".changes tbody tr").allInnerTexts();
    assert.match(rows.join("\n"), /pack\s+20\.0 ms\s+–\s+gone\s+stream\s+–\s+20\.0 ms\s+new/);
    const boxes = page.locator(".differential button:not(.all)");
    const said = [];
    for (const { point, warmth } of await warmths(boxes)) {
      const [name, own] = await tipAt(...point);
      said.push(`${name}: ${own.match(/slower|faster|same|new|gone/)[0]}`);
      assert.equal(warmth > 25, own.includes("slower"), `${own}: ${warmth}`);
      assert.equal(warmth < -60, own.includes("faster"), `${own}: ${warmth}`);
    }
    assert.deepEqual(said, ["solve: faster", "a: same", "halo: slower", "b: same", "halo: same", "pack: gone", "stream: new"]);

    await boxes.first().click();
    await opened("solve");
    assert.deepEqual(await badges(1), ["42.9%", "−90.0 ms"]);
    assert.equal(await boxes.count(), 1);
    await page.evaluate(() => history.back());
    await boxes.nth(6).waitFor();
  });

  test("a scaling chart has a key, and tells the pointer and the keyboard what its table says", async () => {
    await open("regions.html");
    assert.doesNotMatch(await page.locator("#runs").textContent(), /weak/i);
    assert.deepEqual(await page.locator("#runs .legend > *").allTextContents(), ["measured", "ideal"]);
    assert.match(await page.locator("#runs table", { hasText: "Speed-up" }).innerText(), /2\s+1\.43×\s+71\.4%/);
    const expected = ["Ranks: 2", "Speed-up 1.43×, of an ideal 2×", "Efficiency 71.4%"];
    const plot = page.locator("#runs .plot");
    await plot.scrollIntoViewIfNeeded();
    await screen();
    const { x, y, width } = await plot.boundingBox();
    assert.deepEqual(await tipAt(x + 0.7 * width, y + 40), expected);
    await plot.press("Home");
    assert.equal((await tip())[0], "Ranks: 1");
  });

  test("sampled runs without regions are compared by function and by line, and chance gets no colour", async () => {
    await open("functions.html");
    assert.match((await page.locator(".changes tbody tr").allInnerTexts()).join("\n"), /sweep.*~300 ms slower[^]*setup.*within sampling error/s);
    const [heat, sweep, setup] = await warmths(page.locator(".differential button:not(.all)"));
    assert(sweep.warmth > 100 && setup.warmth === heat.warmth);
    await press("Changed lines");
    await page.locator(".changes").getByRole("link", { name: "solver.f90:12" }).click();
    await opened("sweep");
    assert.deepEqual(await Promise.all([11, 12, 25].map(async (number) => (await badges(number)).slice(1))), [[], ["~+300 ms"], []]);
  });
});
