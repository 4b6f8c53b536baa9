// Uses the reports that browser.rs wrote into the working directory.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { describePage, isFirefox, open, opened, page, press } from "../browsers.mjs";

const treeRows = () => page.locator(".tree .region").allTextContents();
const focused = () => page.locator(":focus").textContent();

describePage("the report", { width: 1400, height: 900 }, () => {
  beforeEach(() => open("report.html"));

  test("a switch nests a pool by time, says that this is inferred, and goes back", async () => {
    await open("pool.html");
    assert.equal(await page.locator(".tree .team").count(), 2);
    await press("Nested by time");
    await page.locator("#inferred").waitFor();
    assert.deepEqual(await page.locator(".tree .team").allTextContents(), ["main thread, with the mean of the 2 threads that worked for it"]);
    assert.deepEqual(await treeRows(), ["solve", "rows"]);
    assert.match(await page.locator('.tree [data-path="0"]').innerText(), /100 ms\s+20\.0 ms/);
    await press("Threads as recorded");
    await page.locator(".tree .team").nth(1).waitFor();
    assert.equal(await page.locator("#inferred").count(), 0);
  });

  test("a finding leads to the Fortran line, and the source leads back", async () => {
    await page.locator("#findings").getByRole("link", { name: "kernels.f90:202" }).first().click();
    await opened("stencil");
    const line = page.locator(".line.current").first();
    assert.equal(await line.locator("code").textContent(), "  call sp_begin(id)");
    assert.equal(await line.locator(".token-k").textContent(), "call");
    const { y } = await line.boundingBox();
    assert(y > 0 && y < 900, "the line is in view");
    const shadeOf = (number) => page.locator(`[data-line="${number}"]`).evaluate((row) => row.style.background);
    assert.notEqual(await shadeOf(203), await shadeOf(206));
    assert.deepEqual(await page.locator("details[open] .chain .place").allTextContents(), ["src/main.rs:1-3", "src/kernels.f90:202-204"]);

    await page.locator(".chain").getByRole("link", { name: "advance" }).click();
    await opened("advance");
    await page.evaluate(() => history.back());
    await opened("stencil");
    await press("In tree");
    assert.equal(await page.locator(".tree .selected :focus").textContent(), "stencil");
  });

  test("an MPI call shows the source of its caller", async () => {
    await page.locator("#mpi").getByRole("link", { name: "MPI_Recv" }).first().click();
    await opened("MPI_Recv");
    assert.equal(await page.locator(".line.current code").first().textContent(), "fn advance() {");
  });

  test("the timeline zooms, pans and opens the call under the pointer", async () => {
    const [canvas, range] = [page.locator(".timeline canvas"), page.locator("#timeline-range")];
    const picture = () => canvas.evaluate((element) => new Promise((done) => requestAnimationFrame(() => done(element.toDataURL()))));
    assert.equal(await range.textContent(), "181 ms of 181 ms");
    const whole = await picture();
    for (let times = 0; times < 3; times++) await press("Zoom in");
    assert.equal(await range.textContent(), "22.6 ms of 181 ms");
    const zoomed = await picture();
    assert.notEqual(zoomed, whole);

    await canvas.hover({ position: { x: 500, y: 68 } });
    assert.match(await page.locator("#tip").textContent(), /^stencil6.00 ms, from 82.0 msrank 0 · main/);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -60);
    await page.keyboard.up("Control");
    await range.getByText("12.4 ms of 181 ms").waitFor();
    await canvas.click({ position: { x: 500, y: 68 } });
    await opened("stencil");

    const still = await picture();
    await canvas.dragTo(canvas, { sourcePosition: { x: 500, y: 68 }, targetPosition: { x: 300, y: 68 } });
    assert.notEqual(await picture(), still);
  });

  test("the tree sorts, searches and folds", async () => {
    assert.deepEqual((await treeRows()).slice(0, 4), ["advance", "stencil", "MPI_Recv", "MPI_Send"]);
    await press("Total ↓");
    assert.deepEqual((await treeRows()).slice(-4), ["MPI_Send", "MPI_Recv", "stencil", "save"]);
    await press("Fold all");
    assert.equal((await treeRows()).length, 3);
    await page.getByRole("searchbox", { name: "Search the call tree" }).fill("STEN");
    assert.deepEqual(await treeRows(), ["advance", "stencil"]);
  });

  test("the flame graph zooms", async () => {
    const width = () => page.locator(".flame button", { hasText: "MPI_Recv" }).evaluate((box) => box.style.width);
    assert.match(await width(), /^16\.\d+%$/);
    await page.locator(".flame button", { hasText: "MPI_Recv" }).click();
    assert.equal(await width(), "100%");
  });

  test("a region has the same shares in the tree, the flame graph and the panel", async () => {
    const cells = (name) => page.locator(".tree tr", { has: page.getByRole("link", { name, exact: true }) }).locator("td").allTextContents();
    assert.deepEqual(await page.locator(".tree .team").allTextContents(), ["main thread, mean of 2 ranks", "writer, mean of 2 ranks"]);
    assert.deepEqual((await cells("advance")).slice(1, 5), ["99.4%", "180 ms", "40 ns", "0.0%"]);
    assert.deepEqual((await cells("stencil")).slice(1, 7), ["77.3%", "140 ms", "140 ms", "77.3%", "14.3%", "14.3%"]);
    await page.locator("#findings").getByText("Rank 1 spends 14.3% more own time").waitFor();
    await page.locator("#ranks").getByText("140 ms · imbalance 14.3%").waitFor();
    assert.deepEqual(await page.locator("#source .share").allTextContents(), ["77.3%", "0.0%"]);

    await page.locator(".flame button", { hasText: "advance99.4% total" }).click();
    await opened("advance");
    assert.deepEqual((await page.locator("#panel .figures div").allTextContents()).slice(0, 2), ["Total180 ms · 99.4%", "Own40 ns · 0.0%"]);
  });

  test("the share in a finding is shown beside it when the tree divides its region", async () => {
    await open("twice.html");
    assert.equal(await page.locator(".headline").textContent(), "halo takes 75.0% of the run.");
    assert.deepEqual(await page.locator("#findings td").allTextContents(), ["halo", "75.0 ms", "75.0%", "75.0 ms", "75.0%"]);
    assert.deepEqual(await page.locator(".evidence a").allTextContents(), ["a `b`"]);
  });

  test("the keyboard alone reaches the source, the timeline and the charts' values", async () => {
    for (let tabs = 0; tabs < 20 && (tabs === 0 || await focused() !== "stencil"); tabs++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await opened("stencil");
    await page.keyboard.press("Escape");
    await page.locator("#panel").waitFor({ state: "hidden" });
    assert.equal(await focused(), "stencil");

    await page.locator(".timeline").press("+");
    assert.equal(await page.locator("#timeline-range").textContent(), "90.5 ms of 181 ms");
    await page.locator(".timeline").press("Enter");
    await opened("advance");
    await page.locator("#ranks .plot").press("ArrowRight");
    assert.match(await page.locator("#tip").textContent(), /^outside MPIRank 1: 161 ms/);
  });

  test("every section is filled, names stay text, and the theme follows the system", async () => {
    for (const part of ["#runs .curve", "#steps .curve.measured", "#durations figure", "#ranks .cell", "#mpi .cell", "#source td"]) {
      assert(await page.locator(part).count(), part);
    }
    assert((await treeRows()).includes("</script><img src=x onerror=alert(1)>"));
    await page.locator("#source").getByRole("link", { name: "src/kernels.f90" }).click();
    await page.getByText("! <b>hot</b>").waitFor();
    assert.equal(await page.locator("img, b").count(), 0);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    // Firefox cannot be told to change the system's choice.
    await (isFirefox ? press("Light / dark") : page.emulateMedia({ colorScheme: "dark" }));
    await page.locator("html[data-theme=dark]").waitFor();
    assert.notEqual(await background(), light);
    await press("Light / dark");
    assert.equal(await background(), light);
  });

  test("a run without calls opens cleanly", async () => {
    await open("empty.html");
    await page.getByText("No calls were recorded.", { exact: true }).waitFor();
  });
});
