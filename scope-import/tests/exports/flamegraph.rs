//! The flame graph, as a file and in a browser.

use scope_tests::{Run, Scratch};

use crate::node::pass_in_browsers;
use crate::runs::*;
use crate::support::*;

const HOSTILE: &str = "]]></text><script>alert(1)</script>&amp;";

/// Each frame's depth, the time to its left, and its tooltip.
fn frames(svg: &str) -> Vec<(u64, u64, &str)> {
    fn between<'a>(line: &'a str, start: &str, end: char) -> Option<&'a str> {
        line.split_once(start)?.1.split(end).next()
    }
    let frames = svg.lines().filter_map(|line| {
        let number = |start| between(line, start, '"')?.parse().ok();
        Some((
            number("data-depth=\"")?,
            number("data-start=\"")?,
            between(line, "<title>", '<')?,
        ))
    });
    frames.collect()
}

#[test]
fn runs_lie_side_by_side_and_a_hidden_region_loses_only_its_own_time() {
    let scratch = Scratch::new();
    save(&scratch, "old", [nested(0)]);
    save(&scratch, "new", [sequence(0, &[("z", 400), ("a", 99)])]);
    assert_eq!(
        frames(&scratch.text("export flamegraph --run old --run new --exclude halo")),
        [
            (0, 0, "all (7,000 ns, 7.00 us, 100.00% of all thread time)"),
            (1, 499, "old (6,501 ns, 6.50 us, 92.87% of all thread time)"),
            (
                2,
                999,
                "step (6,001 ns, 6.00 us, 85.73% of all thread time)"
            ),
            (
                3,
                999,
                "halo (2,001 ns, 2.00 us, 28.59% of all thread time)"
            ),
            (
                4,
                999,
                "kernel (2,001 ns, 2.00 us, 28.59% of all thread time)"
            ),
            (
                3,
                3000,
                "kernel (1,000 ns, 1.00 us, 14.29% of all thread time)"
            ),
            (2, 499, "kernel (500 ns, 7.14% of all thread time)"),
            (1, 0, "new (499 ns, 7.13% of all thread time)"),
            (2, 99, "z (400 ns, 5.71% of all thread time)"),
            (2, 0, "a (99 ns, 1.41% of all thread time)"),
        ]
    );
}

/// Calls of 1 ns, 2 ns and so on, whose names are more than a graph holds.
fn crowd() -> Trace {
    let names = Vec::from_iter((1..=1000).map(|ns| (format!("{ns} {}", "<".repeat(1000)), ns)));
    sequence(
        0,
        &Vec::from_iter(names.iter().map(|(name, ns)| (name.as_str(), *ns))),
    )
}

#[test]
fn a_graph_past_its_size_keeps_the_widest_frames_and_says_so() {
    let printed = run_of([crowd()]).cli("export flamegraph run").succeeds();
    assert!(printed.stdout.len() < (8 << 20) + (16 << 10));
    let frames = frames(&printed.stdout);
    assert_has(frames[0].2, &["all (500,500 ns"]);
    let omitted = 1001 - frames.len();
    assert!(
        frames[1000 - omitted]
            .2
            .starts_with(&format!("{} ", omitted + 1))
    );
    for text in [&printed.stdout, &printed.stderr] {
        assert_has(
            text,
            &[&format!("lacks the narrowest {omitted} call paths")],
        );
    }
}

#[test]
#[ignore = "needs Node.js, Chromium and Firefox; run by scripts/test --full"]
fn the_flame_graph_works_in_a_browser() {
    const MS: i64 = 1_000_000;
    let calls = [
        ("solve", (0, 80 * MS)),
        ("sweep", (0, 40 * MS)),
        ("sweep_row", (0, 10 * MS)),
        ("halo", (40 * MS, 60 * MS)),
        ("tiny", (40 * MS, 40 * MS + 5000)),
        ("operator[](", (80 * MS, 85 * MS)),
        (HOSTILE, (85 * MS, 100 * MS)),
    ];
    let calls = calls.map(|(name, (start, end))| (name, (MS + start, MS + end)));
    let deep = Vec::from_iter((1..=2000).map(|level| (level, 10_000 - level)));
    let scratch = Scratch::new();
    for (name, trace) in [
        ("graph", Trace::threaded(0, &[("", calls.into())])),
        ("deep", Trace::new(0, &[("f", &deep)])),
        ("crowd", crowd()),
        ("empty", Trace::new(0, &[])),
    ] {
        save(&scratch, name, [trace]);
        scratch
            .cli(&format!("export flamegraph {name} -o {name}.svg"))
            .succeeds();
    }
    pass_in_browsers(&scratch, "exports/flamegraph.mjs");
}
