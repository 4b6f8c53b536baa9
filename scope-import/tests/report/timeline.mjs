// Compares what the timeline draws with what it says, in the reports that timeline.rs wrote into the working directory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colourOf, contrast, describePage, open, opened, page, painted, press, screen, tip, tipAt, touch } from "../browsers.mjs";

/** The heights of the rulers and of a row. */
const [RULERS, ROW] = [43, 17];
const range = () => page.locator("#timeline-range").textContent();
const lanesInView = async () => (await painted(), (await page.locator("#timeline-lanes").textContent()).match(/\d+/g).map(Number));
const distance = (one, other) => Math.max(...one.map((channel, at) => Math.abs(channel - other[at])));

/** Brings the timeline into view, and gives the box of its lanes, clear of their labels and marks. */
async function lanesBox() {
  // To a whole pixel: after scrolling by a fraction, Firefox's screenshot is a pixel off.
  await page.locator(".timeline").evaluate((port) => scrollTo(0, Math.round(scrollY + port.getBoundingClientRect().top) - 150));
  await painted();
  const { x, y, width, height } = await page.locator(".timeline canvas").boundingBox();
  return { x: Math.round(x) + 110, y: Math.round(y) + RULERS, width: Math.floor(width) - 112, height: height - RULERS };
}

/** Reads the screen as the legend explains it: the name of the colour at a point, and whether it is darkened by a line. */
async function legendReader() {
  const entries = await page.locator("#timeline .legend > *").evaluateAll((all) =>
    all.map((entry) => [entry.textContent, getComputedStyle(entry.firstChild).backgroundColor.match(/\d+/g).slice(0, 3).map(Number)]));
  const inks = entries.flatMap(([name, colour]) => [{ name, colour, isLined: false }, { name, colour: colour.map((channel) => 0.78 * channel), isLined: true }]);
  const [at, named] = [await screen(), new Set(entries.map(([name]) => name))];
  return { read: (x, y) => inks.find(({ colour }) => distance(colour, at(x, y)) <= 1), inLegend: (name) => (named.has(name) ? name : "other regions") };
}

/** The tooltip's title at each point. One round trip for each would take too long, so the page is sent the events. */
const titlesAt = (points) => page.locator(".timeline canvas").evaluate((canvas, all) => all.map(([clientX, clientY]) => {
  canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
  const title = document.querySelector("#tip:not([hidden]) > *")?.textContent;
  canvas.dispatchEvent(new PointerEvent("pointerleave"));
  return title;
}), points);

async function assertTipsNameTheirPixels(view) {
  const box = await lanesBox();
  await page.mouse.move(0, 0);
  const { read, inLegend } = await legendReader();
  const everywhere = Array.from({ length: 400 }, (_, at) => [box.x + ((at * 389) % box.width), box.y + ((at * 7) % box.height)]);
  const points = everywhere.filter((point) => read(...point));
  assert(points.length > 60, `${view}: ${points.length} points are painted`);
  assert.deepEqual((await titlesAt(points)).map((title) => title && inLegend(title)), points.map((point) => read(...point).name), view);
  for (const point of points.slice(0, 2)) assert.equal(inLegend((await tipAt(...point))[0]), read(...point).name, view);
  return points;
}

/** The parts of a row's pixels that have each colour, and that are darkened. */
async function partsOfRow(top, height) {
  const box = await lanesBox();
  const { read } = await legendReader();
  const pixels = Array.from({ length: 400 * height }, (_, at) => read(box.x + (at % 400), box.y + top + Math.floor(at / 400))).filter(Boolean);
  const part = (isCounted) => pixels.filter(isCounted).length / pixels.length;
  return { odd: part(({ name }) => name === "odd"), even: part(({ name }) => name === "even"), lined: part(({ isLined }) => isLined) };
}

describePage("the timeline", { width: 1300, height: 800 }, () => {
  test("the tooltip and the click name the region whose colour is under the pointer", async () => {
    for (const [name, zoomed] of [["alternating", "#time=1.001-1.003"], ["crowded", "#time=0.001-0.002"]]) {
      for (const fragment of ["", zoomed]) {
        await open(`${name}.html`, fragment);
        await assertTipsNameTheirPixels(`${name}${fragment}, Nested`);
        await press("Compact");
        const point = (await assertTipsNameTheirPixels(`${name}${fragment}, Compact`)).at(-1);
        const [title] = await tipAt(...point);
        await page.mouse.click(...point);
        await opened(title);
      }
    }
  });

  test("merged calls are marked, and drawn in proportion however far one zooms in", async () => {
    for (const fragment of ["", "#time=1.0001-1.00012"]) {
      await open("alternating.html", fragment);
      for (const [mode, top] of [["Nested", ROW], ["Compact", 0]]) {
        await press(mode);
        const { odd, even, lined } = await partsOfRow(top, mode === "Nested" ? 16 : 21);
        // One block holds few calls, so its shares are further from those of the run.
        const slack = fragment ? 0.15 : 0.02;
        assert(Math.abs(odd - 0.45) < slack && Math.abs(even - 0.55) < slack, `${mode}${fragment}: ${odd} and ${even}`);
        assert(lined > 0.15, `${mode}${fragment}: hatched`);
        const box = await lanesBox();
        assert.match((await tipAt(box.x + 200, box.y + top + 2))[2], /^≈ .*merged calls/);
      }
    }
    assert.deepEqual((await page.locator("#timeline .legend > *").allTextContents()).slice(-2), ["other regions", "≈ merged calls"]);
  });

  test("a slow step among 5,000 is reached from its finding, from the chart and by its number", async () => {
    const ways = [
      () => page.locator("#findings").getByRole("link", { name: "Step 3127 in the timeline" }).click(),
      () => page.locator(".slowest a").first().click(),
      async () => {
        const plot = page.locator("#steps .plot").first();
        await plot.click({ position: { x: ((await plot.boundingBox()).width * 312.5) / 500, y: 50 } });
      },
      async () => (await page.getByPlaceholder("Go to a step").fill("3127"), page.keyboard.press("Enter")),
    ];
    await open("alternating.html");
    for (const way of ways) {
      await way();
      assert.equal(await range(), "152 ms of 5.30 s");
      const { x, y, width } = await page.locator(".timeline canvas").boundingBox();
      assert.deepEqual((await tipAt(x + width / 2, y + 30)).slice(0, 2), ["Step 3127", "101 ms, from 3.25 s"]);
      assert.equal((await tipAt(x + width / 2, y + RULERS + 8))[0], "save");
      await press("Whole run");
    }
  });

  test("a slow step's rank comes into view, and stays through Compact, Nested and the keys", async () => {
    await open("crowded.html");
    await page.locator("#findings").getByRole("link", { name: "Step 6 in the timeline" }).click();
    assert.equal((await lanesInView())[0], 150);
    await press("Compact");
    const [first, last] = await lanesInView();
    assert(first <= 150 && last === 199);
    await press("Nested");
    assert.equal((await lanesInView())[0], 150);

    await page.locator(".timeline").evaluate((port) => (port.scrollTop = 20 * 41));
    await page.locator(".timeline").press("ArrowDown");
    assert.equal((await tip())[2], "rank 20");
    await press("Compact");
    assert.equal((await lanesInView())[0], 20);
  });

  test("names on calls have a contrast of 4.5 in both themes, also beside a selection", async () => {
    for (const fragment of ["#time=0-0.00082", "#time=0-0.00082&region=advance"]) {
      await open("crowded.html", fragment);
      for (let themes = 0; themes < 2; themes++) {
        // Small text is blended with what is behind it, so its colour is taken as it is written.
        const names = await page.locator(".timeline canvas").evaluate((canvas) => new Promise((done) => {
          const [context, written] = [canvas.getContext("2d"), []];
          const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
          probe.globalCompositeOperation = "copy";
          context.fillText = (text, x, y) => {
            probe.drawImage(canvas, -Math.floor(x + 1), -Math.floor(y));
            if (y < canvas.height) written.push({ text, ink: context.fillStyle, behind: [...probe.getImageData(0, 0, 1, 1).data] });
          };
          document.getElementById("theme").click();
          requestAnimationFrame(() => done(written));
        }));
        const surface = await colourOf(page.locator("#timeline"));
        assert(new Set(names.map(({ behind }) => String(behind))).size >= 8);
        for (const { text, ink, behind } of names) {
          const ratio = contrast(ink.match(/\w\w/g).map((hex) => parseInt(hex, 16)), behind[3] ? behind.slice(0, 3) : surface);
          assert(ratio >= 4.5, `${text} has ${ratio}`);
        }
      }
    }
  });

  test("on a phone, a pinch zooms, a tap reads a call's time, and a second opens it", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await open("crowded.html");
    const { x, y } = await lanesBox();
    await touch(...[20, 40, 60, 80].map((apart) => [[x + 90 - apart, y + 60], [x + 90 + apart, y + 60]]));
    assert.match(await range(), /^2\.2\d ms of 8\.82 ms/);
    await touch([[x + 90, y + 8]]);
    await page.locator("#tip").waitFor();
    assert.match((await tip()).join("|"), /^advance\|682 µs, from [\d.]+ ms\|rank 0/);
    assert(await page.locator("#panel").isHidden());
    await touch([[x + 92, y + 9]]);
    await opened("advance");
  });
});
