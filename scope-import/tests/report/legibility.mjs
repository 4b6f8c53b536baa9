// Reads the reports that figures.rs wrote as a newcomer would: from the first screen onwards, and on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { describePage, open, opened, page, press } from "../browsers.mjs";

const treeNames = () => page.locator(".tree .region").allTextContents();

/** The texts of the elements that are cut off, by the window or by a box around them. */
const cutOff = (selector) => page.locator(selector).evaluateAll((all) => all.filter((element) => {
  const { right, width } = element.getBoundingClientRect();
  const edge = Math.min(innerWidth, element.closest(".scroll")?.getBoundingClientRect().right ?? Infinity);
  return width > 0 && (right > edge + 1 || element.scrollWidth > element.clientWidth + 1);
}).map((element) => element.textContent));

describePage("reading the report", { width: 1280, height: 720 }, () => {
  test("for each kind of run, the first screen says where the time goes and what to try", async () => {
    const runs = {
      cloverleaf: ["mpi_exchange", "SCOPE_SAMPLE=1"],
      sampled: ["sweep", "u = u + exp(v)", "Off the CPU"],
      hybrid: ["Waiting for other ranks", "Waiting for other threads", "schedule(dynamic)"],
    };
    for (const [name, phrases] of Object.entries(runs)) {
      await open(`${name}.html`);
      const inView = await page.locator(".first-screen :is(p, .quote, .glance li)").evaluateAll((all) =>
        all.filter((element) => element.getBoundingClientRect().bottom <= innerHeight).map((element) => element.textContent).join("\n"));
      for (const phrase of [...phrases, "Try: "]) assert(inView.includes(phrase), `${name} lacks “${phrase}”: ${inView}`);
    }
  });

  test("a wait leads to its rank, a root cause to its function, and a call site to its line", async () => {
    await open("hybrid.html");
    const sheet = (title) => page.locator(".sheet", { hasText: title });
    await sheet("Why the calls took").getByRole("link", { name: "rank 2" }).first().click();
    assert.equal(await page.evaluate(() => location.hash), "#section=timeline&rank=2");
    await sheet("Root causes").getByRole("link", { name: "setup" }).first().click();
    await opened("setup");
    await sheet("Call sites").getByRole("link", { name: "solver.f90:10" }).first().click();
    await page.locator('.line.current[data-line="10"]').waitFor();
  });

  test("long names keep what tells them apart, and sort as people sort", async () => {
    await open("names.html");
    await press("By region");
    await press("Region");
    const names = await treeNames();
    assert.deepEqual(names.filter((name) => !name.includes("…")), ["accelerate", "file2", "file10", "PdV"]);
    const telling = [/explicit.*::step$/, /implicit.*::step$/, /Grid<.*2.*>::fill/, /Grid<.*3.*>::fill/, /Sparse.*::apply$/, /^advect_.*_x$/, /^advect_.*_y$/, /::the_end$/];
    for (const pattern of telling) assert.equal(names.filter((name) => pattern.test(name)).length, 1, `${pattern} in ${names}`);
    assert.deepEqual(await cutOff(".tree .region"), []);
    await page.locator("#tree .legend").getByText("regions other than the 8").waitFor();
  });

  test("on a phone, the tree and the first screen show whole figures, and nothing is wider than the page", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    for (const name of ["names", "hybrid"]) {
      await open(`${name}.html`);
      assert.deepEqual(await cutOff("html, .tree td, .glance li > *, .cell"), [], name);
      assert.match(await page.locator(".tree [data-path='0']").innerText(), /%\s+[\d.]+ [mµ]?s\s+[\d.]+ [mµn]?s\s*$/);
    }
    await page.locator("#tree").getByRole("button", { name: "All", exact: true }).click();
    assert(await page.locator(".tree th", { hasText: "Per call" }).isVisible());
  });
});
