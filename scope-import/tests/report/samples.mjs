// Uses the reports of sampled runs that browser.rs wrote into the working directory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { describePage, open, opened, page, press } from "../browsers.mjs";

const cells = (name) => page.locator(".tree tr", { has: page.getByText(name, { exact: true }) }).first().locator("td").allTextContents();

describePage("the report of a sampled run", { width: 1280, height: 720 }, () => {
  test("the hottest line is on the first screen, and leads to its source, shaded by samples", async () => {
    await open("unannotated.html");
    const hottest = page.locator("#hot tbody tr").first();
    assert.equal(await hottest.locator(".quote").textContent(), "  u = u + exp(v) ! <b>hot</b>");
    assert.deepEqual((await hottest.locator("td").allTextContents()).slice(1), ["~91.7%", "5.2", "110"]);
    assert.equal(await page.locator("#findings .quote").textContent(), await hottest.locator(".quote").textContent());
    assert((await page.locator("#findings .quote").boundingBox()).y < 360);

    await hottest.getByRole("link", { name: "solver.f90:3" }).click();
    await opened("sweep");
    assert.equal(await page.locator(".line.current .badge").textContent(), "~91.7%");
    const alpha = async (line) => Number((await page.locator(`[data-line="${line}"]`).evaluate((row) => row.style.background)).match(/([\d.]+)\)$/)[1]);
    assert((await alpha(3)) > (await alpha(6)) && (await alpha(6)) > (await alpha(2)));
    await press("In tree");
    assert.equal(await page.locator(".tree .selected :focus").textContent(), "sweep");
  });

  test("estimates are marked, and what was measured is not", async () => {
    await open("annotated.html");
    assert.deepEqual((await cells("solve")).slice(1, 3), ["50.0%", "100 ms"]);
    assert.deepEqual((await cells("exp")).slice(1, 3), ["~22.5%", "~45.0 ms"]);
    assert.deepEqual((await cells("in the kernel or off the CPU")).slice(1, 3), ["~5.0%", "~10.0 ms"]);
    await open("unannotated.html");
    assert.deepEqual((await cells("in the kernel")).slice(1, 3), ["20.0%", "20.0 ms"]);
    assert.deepEqual((await page.locator(".threads tbody tr").first().locator("td").allTextContents()).slice(2),
      ["70.0 ms · 70.0%", "20.0 ms · 20.0%", "10.0 ms · 10.0%"]);
  });

  test("the flame graph goes on from a region into a library, whose caller's line stands in for it", async () => {
    await open("annotated.html");
    const box = (name) => page.locator(".flame").getByRole("button", { name: new RegExp(`^${name},`) });
    const [region, callee] = [await box("solve").boundingBox(), await box("exp").boundingBox()];
    assert(callee.y > region.y && Math.abs(callee.width / region.width - 0.45) < 0.01);
    await box("exp").click();
    await opened("exp");
    assert.equal(await page.locator(".line.current").getAttribute("data-line"), "3");
    await page.locator(".callers").getByRole("link", { name: "solve" }).click();
    await opened("solve");
    await page.locator("#panel").getByRole("link", { name: "solver.f90:3" }).click();
    await opened("sweep");
  });

  test("functions can be listed and searched for", async () => {
    await open("annotated.html");
    await press("Functions");
    assert.deepEqual(await page.locator(".hot-rows .region").allTextContents(), ["setup", "sweep", "exp", "heat"]);
    await page.getByRole("searchbox").fill("libm");
    assert.deepEqual(await page.locator(".tree .region").allTextContents(), ["solve", "heat", "sweep", "exp"]);
  });

  test("a function's name stays text", async () => {
    await open("hostile.html");
    await page.locator("#hot .region").click();
    await opened("</script><img/src=x/onerror=alert(1)>");
    assert.equal(await page.locator("img").count(), 0);
  });

  test("a run that only slept says so", async () => {
    await open("asleep.html");
    assert.match(await page.locator("#hot").textContent(), /computed too little/);
    assert.deepEqual((await cells("off the CPU")).slice(1, 3), ["100.0%", "50.0 ms"]);
  });
});
