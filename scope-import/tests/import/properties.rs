//! Random call trees against a naive model.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scope_import::Run;

use crate::support::*;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

type Calls = Vec<(&'static str, Times)>;
/// Calls, total and exclusive time by path.
type Tree = BTreeMap<Vec<String>, (u64, i64, i64)>;

/// The calls of a thread, in start order. Gaps of 0 make ties, identical calls and empty ones.
fn thread() -> impl Strategy<Value = Calls> {
    vec((proptest::option::of(0..NAMES.len()), 0..3_i64), 0..80).prop_map(|steps| {
        let (mut calls, mut open, mut now) = (Calls::new(), Vec::new(), 1);
        let closing = vec![(None, 1); steps.len()];
        for (region, gap) in steps.into_iter().chain(closing) {
            now += gap;
            if let Some(region) = region {
                open.push(calls.len());
                calls.push((NAMES[region], (now, now)));
            } else if let Some(call) = open.pop() {
                calls[call].1.1 = now;
            }
        }
        calls
    })
}

/// The rule of the format, call by call: the parent is the last earlier call that has not ended.
fn add_naively(tree: &mut Tree, calls: &Calls, trace: &Trace) {
    let position = |name: &str| {
        trace
            .regions
            .iter()
            .position(|region| region.0 == name.as_bytes())
    };
    let mut calls = calls.clone();
    calls.sort_by_key(|&(name, (start, end))| (start, -end, position(name)));
    let mut paths: Vec<Vec<String>> = Vec::new();
    for (index, &(name, (start, end))) in calls.iter().enumerate() {
        let parent = calls[..index]
            .iter()
            .rposition(|&(_, (_, outer_end))| outer_end > start);
        let mut path = parent.map_or(Vec::new(), |parent| paths[parent].clone());
        if let Some(outer) = tree.get_mut(&path) {
            outer.2 -= end - start;
        }
        path.push(name.to_owned());
        let sums = tree.entry(path.clone()).or_default();
        *sums = (sums.0 + 1, sums.1 + end - start, sums.2 + end - start);
        paths.push(path);
    }
}

fn tree_of(run: &Run) -> Tree {
    let (mut tree, mut path, profile) = (Tree::new(), Vec::new(), run.profile().unwrap());
    for (node, depth) in profile.depth_first() {
        let node = profile.nodes()[node as usize];
        path.truncate(depth);
        path.push(run.name(node.region).to_owned());
        tree.insert(
            path.clone(),
            (
                node.stats.calls,
                node.stats.total_ns,
                node.stats.exclusive_ns,
            ),
        );
    }
    tree
}

fn calls_of(run: &Run) -> Vec<Vec<scope_import::Call>> {
    let threads = run
        .ranks()
        .iter()
        .flat_map(|rank| (0..rank.threads.len()).map(|thread| rank.calls(thread)));
    threads
        .map(|calls| calls.unwrap().map(Result::unwrap).collect())
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn traces_and_their_profile_give_the_naive_tree_and_keep_each_call(
        ranks in vec(vec(thread(), 1..4), 1..4),
    ) {
        let (scratch, mut expected) = (scope_tests::Scratch::new(), Tree::new());
        for (rank, threads) in (0..).zip(&ranks) {
            let trace = Trace::threaded(rank, &Vec::from_iter(threads.iter().map(|calls| ("", calls.clone()))));
            threads.iter().for_each(|calls| add_naively(&mut expected, calls, &trace));
            trace.write(&scratch);
        }
        scratch.text("run -o once.h5");
        scratch.text("once.h5 -o twice.h5");
        for input in ["run", "once.h5"] {
            prop_assert_eq!(&tree_of(&Run::open([scratch.join(input)]).unwrap()), &expected);
        }
        let [read, reread] = ["run", "twice.h5"].map(|input| calls_of(&Run::open([scratch.join(input)]).unwrap()));
        prop_assert_eq!(read, reread);
    }

    #[test]
    fn the_order_of_a_regions_calls_in_the_file_does_not_matter(
        times in Just(Vec::from_iter((0..400).map(|call| (call * 10, call * 10 + call % 9)))).prop_shuffle(),
        kept in 1..400_usize,
    ) {
        let mut times = times[..kept].to_vec();
        let scratch = run_of([Trace::new(0, &[("a", &times)])]);
        let run = Run::open([scratch.join("run")]).unwrap();
        let read = run.ranks()[0].calls(0).unwrap().map(|call| call.map(|call| (call.start, call.end)).unwrap());
        times.sort_unstable();
        prop_assert_eq!(Vec::from_iter(read), times);
    }

    #[test]
    fn percentiles_are_within_one_percent(mut durations in vec((0..44_u32, 0..1000_i64), 1..300)
        .prop_map(|parts| Vec::from_iter(parts.into_iter().map(|(shift, digits)| digits << shift))),
    ) {
        let mut now = 0;
        let calls = Vec::from_iter(durations.iter().map(|duration| {
            now += duration + 1;
            (now - duration, now)
        }));
        let json = run_of([Trace::new(0, &[("a", &calls)])]).json("run --flat");
        durations.sort_unstable();
        for (key, fraction) in [("p50_ns", 0.5), ("p95_ns", 0.95), ("p99_ns", 0.99)] {
            let position: f64 = fraction * (durations.len() - 1) as f64;
            let [below, above] = [position.floor(), position.ceil()].map(|at| durations[at as usize] as f64);
            let exact = below + (above - below) * position.fract();
            let given = json["regions"][0][key].as_f64().unwrap();
            prop_assert!((given - exact).abs() <= 0.01 * exact + 0.5, "{key}: {given} for {exact}");
        }
    }
}
