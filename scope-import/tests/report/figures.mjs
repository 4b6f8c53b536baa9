// Compares the figures of the reports that figures.rs wrote with those of `inspect --json`, which it wrote beside them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { describePage, open, opened, page, press, tip } from "../browsers.mjs";
import { assertFigures, assertList, assertRows, rowsOf, sheetRows, termsOf } from "./readings.mjs";

const sum = (rows, of) => rows.reduce((total, row) => total + of(row), 0);
const words = (key) => key.replaceAll("_", " ");
const matches = (rows, wanted) => rows.filter((row) => Object.entries(wanted).every(([key, value]) => row[key] === value));
const only = (rows, wanted) => (assert.equal(matches(rows, wanted).length, 1, JSON.stringify(wanted)), matches(rows, wanted)[0]);

let shown;
/** Opens a run's report unless it is open, and gives what `inspect` says of it. */
async function inspected(name) {
  if (shown !== name) await open(`${name}.html`);
  shown = name;
  return JSON.parse(readFileSync(`${name}.json`));
}

/** A region or a call path, under the page's headings. */
const rowFigures = (row, { ranks }) => ({
  "Total share": row.total_share, "Total": row.row_total_ns, "Own": row.row_own_ns, "Own share": row.own_share,
  "Total imbalance": row.total_imbalance, "Own imbalance": row.own_imbalance,
  "Thread time": row.inclusive_ns / ranks.length, "Calls": row.calls / ranks.length, "Per call": row.total_ns / row.calls,
});

const pathOf = (tree, row) => (row.parent === null ? "" : `${pathOf(tree, tree[row.parent])} > `) + row.name;

/** The tree's rows, each with its team's number and its whole path. */
async function treeRows() {
  await press("Unfold all");
  const callers = [];
  let team = -1;
  return (await rowsOf(".tree")).flatMap((row) => {
    if (row.kind === "team") return (team++, []);
    callers.splice(row.depth, Infinity, row.name);
    return { ...row, team: Math.max(team, 0), path: callers.join(" > ") };
  });
}

describePage("the report's figures", { width: 1400, height: 900 }, () => {
  test("the heading, the findings, the tree, the regions and the panel have those of inspect", async () => {
    for (const name of ["cloverleaf", "pool", "hybrid"]) {
      const run = await inspected(name);
      assertFigures(await termsOf("main > header"), {
        "Wall time": run.wall_ns, "Ranks": run.ranks.length, "Threads": run.threads.length, "Regions": run.regions.length,
        "Calls": sum(run.regions, (row) => row.calls), "Samples": run.samples?.count });
      for (const part of ["headline", "evidence"]) {
        const sentences = run.findings.map((finding) => finding[part].replaceAll("`", "").replace(/(\d) us\b/g, "$1 µs"));
        assert.deepEqual(await page.locator(`.findings .${part}`).allTextContents(), sentences);
      }

      const paths = run.teams.flatMap(({ tree = run.tree }, team) => tree.map((row) => ({ ...row, team, path: pathOf(tree, row) })));
      const rows = (await treeRows()).filter(({ isRegion }) => isRegion);
      assertRows(rows, ({ team, path }) => rowFigures(only(paths, { team, path }), run), paths.length);
      const region = (row) => only(run.regions, { name: row.name });
      await press("By region");
      assertRows(await rowsOf(".tree"), (row) => rowFigures(region(row), run), run.regions.length);
      await press("By call path");
      await assertList(".ranking:has([href='#tree'])", (row) => [region(row).row_own_ns, region(row).own_share]);
      await assertList("#durations", (row) => [region(row).min_ns, region(row).max_ns, region(row).total_ns / region(row).calls], "figcaption");

      const [first] = run.regions;
      await page.locator(".tree").getByRole("link", { name: first.name, exact: true }).first().click();
      await opened(first.name);
      assertFigures(await termsOf("#panel"), { ...rowFigures(first, run), Total: [first.row_total_ns, first.total_share], Own: [first.row_own_ns, first.own_share] });
      await press("Close the source");
    }
  });

  test("MPI has those of inspect", async () => {
    const { mpi, messages, ranks } = await inspected("hybrid");
    const perRank = (ns) => ns / ranks.length;
    const { load_balance, communication, parallel } = mpi.efficiency;
    assertFigures(await termsOf("#mpi"), { "Time in MPI": mpi.share, "Load balance": load_balance, "Communication efficiency": communication, "Parallel efficiency": parallel });
    const period = sum(mpi.ranks, (rank) => rank.run_ns);
    const slices = { "Outside MPI": period * (1 - mpi.share), "Waiting for other ranks": mpi.wait_ns, "Transfer": mpi.transfer_ns, "Unexplained": mpi.unexplained_ns };
    await assertList(".breakdown:has([href='#mpi'])", ({ name }) => [perRank(slices[name]), slices[name] / period]);

    const kinds = { ...mpi.wait_ns_by_kind, transfer: mpi.transfer_ns, unexplained: mpi.unexplained_ns };
    const timeAndPart = (ns) => ({ "Per rank": perRank(ns), "Of the time in MPI": ns / mpi.time_ns });
    let kind;
    assertRows(await sheetRows("Time in MPI"), (row) => {
      if (row.kind === "group") return timeAndPart(kinds[(kind = Object.keys(kinds).find((key) => row.name.toLowerCase() === words(key)))]);
      const wait = only(mpi.waits.map((each) => ({ ...each, name: each.path.at(-1) })), { kind, name: row.name });
      return { ...timeAndPart(wait.wait_ns), "Of the run": wait.share, "Calls that waited": wait.calls,
        "Waits most for": [wait.caused_by, wait.caused_ns / wait.wait_ns], "Goes back to": wait.root_rank === wait.caused_by ? null : [wait.root_rank, wait.root_ns / wait.wait_ns] };
    }, Object.values(kinds).filter(Boolean).length + mpi.waits.length);

    const work = (row, each) => (assert.equal(row.name, each.region ?? "outside any region"), { Work: each.estimated_functions.map(({ part }) => part) });
    assertRows(await sheetRows("Root causes"), (row, at, cause = mpi.root_causes[at]) => ({ ...work(row, cause),
      "On": cause.rank, "Per rank": perRank(cause.wait_ns), "Of the waits": cause.wait_ns / mpi.wait_ns, "Passed on": 1 - cause.direct_ns / cause.wait_ns }));
    assertRows(await sheetRows("Critical path"), (row, at, part = mpi.critical_path.regions[at]) => ({ ...work(row, part),
      "Most of it on": [part.rank, part.rank_ns / part.path_ns], "Time": part.path_ns, "Of the path": part.path_ns / mpi.critical_path.length_ns }));
    assertRows(await sheetRows("Call sites"), (row, at, site = mpi.sites[at]) => (assert.equal(row.name, site.call), {
      "Time": site.row_ns, "Of the run": site.share, "Waiting": (site.row_ns * site.wait_ns) / site.total_ns, "Calls": site.calls, "Sent": site.sent_bytes, "Received": site.received_bytes,
    }), mpi.sites.length);
    assertRows(await sheetRows("Volumes"), (_, at, { communicator, count, bytes } = mpi.volumes[at]) => ({ Communicator: communicator, Operations: count, Bytes: bytes }), mpi.volumes.length);
    assertRows(await sheetRows("Message sizes"), (_, at, size = mpi.message_sizes[at]) => ({ Size: size.from_bytes, Messages: size.count, Bytes: size.bytes }));

    const cells = await page.locator(".matrix .cell").allTextContents();
    for (const [at, text] of cells.entries()) {
      assertFigures({ text }, { text: matches(messages, { from: Math.floor(at / ranks.length), to: at % ranks.length })[0]?.bytes });
    }
    assert.equal(cells.filter(Boolean).length, messages.length);
    for (const { rank, run_ns, mpi_ns } of mpi.ranks) {
      await page.locator("#overview .plot").press(rank ? "ArrowRight" : "Home");
      assertFigures({ tip: (await tip()).join(", ") }, { tip: [rank, run_ns - mpi_ns] });
    }
  });

  test("OpenMP has those of inspect", async () => {
    const { openmp, wall_ns } = await inspected("hybrid");
    assertFigures(await termsOf("#openmp"), { "Serial share": openmp.serial_share, "Load balance in parallel regions": openmp.load_balance,
      "Waiting in parallel regions": openmp.wait_share, "Parallel efficiency": openmp.efficiency.hybrid.parallel });
    const [base, work, wait] = [openmp.serial_ns / openmp.serial_share, sum(openmp.regions, (row) => row.work_ns), sum(openmp.regions, (row) => row.wait_ns)];
    const slices = { "Parallel work": work, "Waiting for other threads": wait, "Serial": openmp.serial_ns, "MPI between parallel regions": base - work - wait - openmp.serial_ns };
    await assertList(".breakdown:has([href='#openmp'])", ({ name }) => [slices[name], slices[name] / base]);

    assertRows(await sheetRows("Parallel regions"), ({ name }, _, row = only(openmp.regions, { name })) => ({ "Calls": row.calls, "Threads": row.threads,
      "Time": row.time_ns, "Of the run": row.time_ns / wall_ns, "Work": row.work_ns, "Wait": row.wait_ns, "Load balance": row.load_balance }), openmp.regions.length);
    assertRows(await sheetRows("Uneven loops"), ({ name }, _, row = only(openmp.loops, { ends_with: name })) => ({ "Calls": row.calls,
      "Mean": row.mean_ns, "Slowest": row.slowest_ns, "Load balance": row.load_balance, "Lost": row.lost_ns, "Of the run": row.lost_ns / wall_ns }));
    assertRows(await sheetRows("Threads"), (_, at, { rank, name, work_ns, inner_wait_ns, closing_wait_ns } = openmp.threads[at]) => ({ "In parallel regions": `rank ${rank}, ${name}`,
      "Work": work_ns, "Wait inside": inner_wait_ns, "Wait at fork and join": closing_wait_ns, "Waiting": 1 - work_ns / (work_ns + inner_wait_ns + closing_wait_ns),
    }), openmp.threads.length);
    assertRows(await sheetRows("Efficiency"), ({ name }, _, row = openmp.efficiency[name.toLowerCase()]) =>
      ({ "Parallel": row.parallel, "Load balance": row.load_balance, "Communication": row.communication }), 3);
  });

  test("a page spells microseconds one way, and quotes no name in backticks", async () => {
    await inspected("hybrid");
    const text = await page.locator("main").innerText();
    assert.match(await page.locator("#openmp").innerText(), /\d µs/);
    assert.deepEqual(text.match(/.*(\d us\b|`|\b1 (calls|samples|messages)).*/g), null);
  });

  test("the steps have those of inspect", async () => {
    for (const name of ["hybrid", "cloverleaf"]) {
      const { frames } = await inspected(name);
      const links = await page.locator(".slowest a").allTextContents();
      assert.equal(links.length, 5);
      links.forEach((text, at) => assertFigures({ text }, { text: [frames.slowest[at].step, frames.slowest[at].wall_ns] }));
      const [{ step, wall_ns }] = frames.slowest;
      const plot = page.locator("#steps .plot").first();
      await plot.hover({ position: { x: ((await plot.boundingBox()).width * (step + 0.5)) / frames.steps, y: 50 } });
      assertFigures({ title: (await tip())[0] }, { title: [step, wall_ns] });
    }
  });

  test("the heat map, the flame graph and the files have those of inspect", async () => {
    const { regions, tree, ranks, wall_ns } = await inspected("cloverleaf");
    const ofRanks = ranks.map((rank) => JSON.parse(readFileSync(`cloverleaf-${rank}.json`)).regions);
    await assertList("#ranks .names", ({ name }, row = only(regions, { name })) => [row.row_own_ns, row.own_imbalance], ":scope > div");
    const names = await page.locator("#ranks .names .region").allTextContents();
    const cells = names.flatMap((name) => ofRanks.map((rows) => ({ own: only(rows, { name }).row_own_ns, mean: only(regions, { name }).row_own_ns })));
    const cellTexts = () => page.locator("#ranks .cell").allTextContents();
    assert.equal(cells.length, regions.length * ranks.length);
    assert.deepEqual((await cellTexts()).map((text) => parseInt(text.replace("−", "-"))), cells.map(({ own, mean }) => Math.round(100 * (own / mean - 1)) || 0));
    await press("Own time");
    (await cellTexts()).forEach((text, at) => assertFigures({ text }, { text: cells[at].own }));

    const boxes = await page.locator(".flame button:has(small)").evaluateAll((all) => all.map((box) => [box.ariaLabel, box.querySelector("small").textContent]));
    assert(boxes.length >= 10);
    for (const [label, text] of boxes) {
      const row = only(tree.filter((each) => Math.abs(100 * each.total_share - parseFloat(text)) < 0.0501), { name: label.split(",")[0] });
      assertFigures({ text, label }, { text: row.total_share, label: [row.row_total_ns, row.total_share, row.row_own_ns, row.own_share, row.calls / ranks.length] });
    }

    assertRows(await rowsOf("#source table"), ({ name }) => {
      const own = sum(matches(regions, { file: only(regions, { name }).file }), (row) => row.row_own_ns);
      return { "Own": own, "Own share": own / wall_ns };
    }, new Set(regions.map(({ file }) => file)).size);
  });

  test("a deadlock leads to the table of waiting ranks, and that to their lines", async () => {
    await inspected("hung");
    assert.deepEqual((await rowsOf("#waiting table")).map(({ texts }) => texts), [["0", "1", "2.90 s"], ["1", "0", "2.80 s"]].map(([rank, peer, time]) => ({
      "Who": `rank ${rank}`, "In": "MPI_Recv", "For": time, "Waits for": `a message from rank ${peer}, tag 5`,
      "Communicator": "MPI_COMM_WORLD", "Called from": "heat (solver.f90:10)" })));
    assert.equal(await page.locator(".findings li").first().getByRole("link", { name: "Waiting in MPI" }).getAttribute("href"), "#waiting");
    assert.deepEqual(await page.locator(".findings li").first().locator("a[href*='place='], a[href*='region=']").allTextContents(),
      [await page.locator(".findings .quote").first().textContent(), "solver.f90:10"]);
    await page.locator("#waiting").getByRole("link", { name: "heat (solver.f90:10)" }).first().click();
    await page.locator('.line.current[data-line="10"]').waitFor();
    await press("Close the source");
  });

  test("the samples have those of inspect", async () => {
    const { samples, wall_ns } = await inspected("sampled");
    const shares = (row, heading) => ({ [heading]: row.own_share, "±": 100 * row.own_margin, "Samples": row.own });
    assertRows(await rowsOf(".hot-rows table"), (_, at, line = samples.lines[at]) =>
      ({ ...shares(line, "Share of samples"), Line: line.callee && line.callee.total / line.own }), samples.lines.length);
    await press("Functions");
    const sampled = ({ name }) => only(samples.functions, { name });
    assertRows(await rowsOf(".hot-rows table"), (row) => ({ ...shares(sampled(row), "Own share of samples"), "Total share": sampled(row).total_share }), samples.functions.length);
    await assertList(".ranking:has([href='#hot'])", (row) => [sampled(row).own_share]);

    const [{ user_ns, kernel_ns, off_cpu_ns }] = samples.threads;
    const uses = Object.fromEntries(Object.entries({ "In user code": user_ns, "In the kernel": kernel_ns, "Off the CPU": off_cpu_ns }).map(([name, ns]) => [name, [ns, ns / wall_ns]]));
    assertRows(await rowsOf(".threads table"), () => uses, 1);
    await assertList(".breakdown", ({ name }) => uses[name]);

    const paths = samples.tree.filter(({ kind }) => kind === "function").map((row) => ({ ...row, path: pathOf(samples.tree, row) }));
    assertRows((await treeRows()).filter(({ isFunction }) => isFunction), ({ path }) => {
      const { own, total } = only(paths, { path });
      const [ownNs, totalNs] = [own * samples.period_ns, total * samples.period_ns];
      return { "Total share": totalNs / wall_ns, "Total": totalNs, "Own": ownNs, "Own share": ownNs / wall_ns, "Samples": total };
    }, paths.length);
  });
});
