//! What holds for any run, against figures that are worked out here from the definitions.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::traces::Trace;
use crate::views::{Views, list, named, tables};

/// So few that recursion, direct and mutual, is common.
const NAMES: [&str; 3] = ["a", "b", "c"];
/// In the order that their teams are shown. The first is the main thread, and the others are pools.
const THREADS: [&str; 3] = ["", "io", "worker"];

#[derive(Clone, Debug)]
struct Call {
    name: &'static str,
    own_ns: i64,
    inside: Vec<Call>,
}

/// For each of [`THREADS`], the calls of each such thread. All begin together.
type Rank = [Vec<Vec<Call>>; 3];

impl Call {
    fn total_ns(&self) -> i64 {
        self.own_ns + self.inside.iter().map(Self::total_ns).sum::<i64>()
    }

    fn record(&self, trace: &mut Trace) {
        trace.around(self.name, |trace| {
            trace.pause(self.own_ns - 2);
            self.inside.iter().for_each(|call| call.record(trace));
        });
    }
}

fn calls() -> impl Strategy<Value = Vec<Call>> {
    let call = |(name, own_ns, inside)| Call {
        name,
        own_ns,
        inside,
    };
    let (name, own_ns) = (|| prop::sample::select(&NAMES[..]), || 2..5_000_000_i64);
    let leaf = (name(), own_ns(), Just(Vec::new())).prop_map(call);
    let tree = leaf.prop_recursive(5, 12, 2, move |inner| {
        (name(), own_ns(), vec(inner, 1..3)).prop_map(call)
    });
    vec(tree, 1..3)
}

fn trace(rank: &Rank) -> Trace {
    Trace::of(|trace| {
        for (name, threads) in THREADS.iter().zip(rank) {
            for (number, calls) in threads.iter().enumerate() {
                if !name.is_empty() {
                    trace.thread(&format!("{name}-{number}"), 0);
                }
                calls.iter().for_each(|call| call.record(trace));
            }
        }
    })
}

fn total_of(name: &str, calls: &[Call]) -> i64 {
    let total = |call: &Call| match call.name == name {
        true => call.total_ns(),
        false => total_of(name, &call.inside),
    };
    calls.iter().map(total).sum()
}

fn own_of(name: &str, calls: &[Call]) -> i64 {
    let own = |call: &Call| i64::from(call.name == name) * call.own_ns + own_of(name, &call.inside);
    calls.iter().map(own).sum()
}

/// The mean over a team's threads and then over the ranks, in the team where that is largest.
fn time(ranks: &[Rank], of_thread: impl Fn(&[Call]) -> i64) -> f64 {
    let mean = |threads: &[Vec<Call>]| {
        threads.iter().map(|calls| of_thread(calls)).sum::<i64>() as f64
            / threads.len().max(1) as f64
    };
    let of_team = |team: usize| ranks.iter().map(|rank| mean(&rank[team])).sum::<f64>();
    (0..THREADS.len()).map(of_team).fold(0.0, f64::max) / ranks.len() as f64
}

/// Each row is rounded to a nanosecond, which is all the slack there is.
fn assert_children_fit(rows: &[Value], total: &str, own: &str, run: i64) {
    let ns = |row: &Value, key: &str| row[key].as_i64().unwrap();
    let mut roots = BTreeMap::<_, i64>::new();
    for (index, row) in rows.iter().enumerate() {
        let children = Vec::from_iter(rows.iter().filter(|child| child["parent"] == index));
        let inside: i64 = children.iter().map(|child| ns(child, total)).sum();
        let gap = ns(row, total) - ns(row, own) - inside;
        assert!(gap.abs() <= 1 + children.len() as i64, "{row}: {gap}");
        if row["parent"].is_null() {
            *roots.entry(row["team"].as_u64()).or_default() += ns(row, total) - 1;
        }
    }
    assert!(roots.values().all(|&sum| sum <= run), "{roots:?} in {run}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20,
        max_shrink_iters: 40,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_total_exceeds_the_run_children_fit_and_all_views_agree(
        ranks in vec([vec(calls(), 0..2), vec(calls(), 0..2), vec(calls(), 1..4)], 1..4),
    ) {
        let views = Views::of(ranks.iter().map(trace));
        let threads = || ranks.iter().flatten().flatten();
        let run = threads().map(|calls| calls.iter().map(Call::total_ns).sum::<i64>()).max().unwrap();
        prop_assert_eq!(&views.json["wall_ns"], run);

        let (totals, owns) = (views.compared("total"), views.compared("own"));
        for name in NAMES.into_iter().filter(|name| threads().any(|calls| own_of(name, calls) > 0)) {
            let (total, own) = (time(&ranks, |it| total_of(name, it)), time(&ranks, |it| own_of(name, it)));
            let region = named(&views.json["regions"], name);
            let figure = |key: &str| region[key].as_f64().unwrap();
            prop_assert!((figure("row_total_ns") - total).abs() <= 0.501, "{region}: {total}");
            prop_assert!((figure("row_own_ns") - own).abs() <= 0.501, "{region}: {own}");
            prop_assert!((figure("total_share") - total / run as f64).abs() < 1e-9);
            prop_assert!(figure("own_share") <= figure("total_share") && figure("total_share") <= 1.0);
            prop_assert!((totals[name] - total).abs() < 1e-3 && (owns[name] - own).abs() < 1e-3);
            let inclusive: i64 = threads().map(|calls| total_of(name, calls)).sum();
            prop_assert_eq!(&region["inclusive_ns"], inclusive);
            views.region(name);
        }
        prop_assert!(totals["(all regions)"] <= run as f64);

        let trees = tables(&views.text);
        for (team, tree) in trees.iter().enumerate().take(list(&views.json["teams"]).len()) {
            assert_children_fit(views.tree(team), "row_total_ns", "row_own_ns", run);
            prop_assert_eq!(tree.rows.len(), views.tree(team).len());
            tree.rows.keys().for_each(|path| _ = views.path(team, path));
        }
        assert_children_fit(views.page.list("/paths"), "total", "own", run);
        let merged = tables(&views.print("inspect run --threads merged")).remove(0);
        for row in merged.rows.values() {
            prop_assert!(row["total %"].trim_end_matches('%').parse::<f64>().unwrap() <= 100.0);
        }
        views.findings("hotspot");
    }
}
