//! Fewer rows with `--top` and `--min-share`, and the rows of one rank or thread in the library.

use scope_import::{Run, Stats};
use scope_tests::Scratch;
use serde_json::Value;

use crate::support::*;

/// Of 100 ns, `solve` takes 70 with 50 of them in `kernel`, `io` takes 20 and `log` 4.
fn program() -> Scratch {
    let regions: [(_, &[Times]); 5] = [
        ("main", &[(0, 100)]),
        ("solve", &[(0, 70)]),
        ("kernel", &[(10, 60)]),
        ("io", &[(70, 90)]),
        ("log", &[(90, 92), (94, 96)]),
    ];
    run_of([Trace::new(0, &regions)])
}

fn names(rows: &Value) -> String {
    let rows = rows.as_array().unwrap().iter();
    Vec::from_iter(rows.map(|row| row["name"].as_str().unwrap())).join(" ")
}

#[test]
fn a_table_keeps_its_largest_rows_and_a_tree_also_their_callers() {
    let scratch = program();
    for (options, regions, tree) in [
        ("--top 2", "kernel io", "main solve"),
        ("--top 1 --sort own", "kernel", "main solve kernel"),
        ("--top 1 --sort calls", "log", "main log"),
        (
            "--top 3 --sort name",
            "io kernel solve",
            "main solve kernel",
        ),
        ("--top 3 --depth 2", "kernel io solve", "main solve io"),
        ("--top 1 --exclude main|solve|kernel", "io", "main io"),
        ("--min-share 20", "kernel io solve", "main solve kernel io"),
        ("--min-share 20.1%", "kernel", "main solve kernel"),
        ("--min-share 50 --from 50ns", "", "main"),
        (
            "--min-share 5 --top 9",
            "kernel io solve main",
            "main solve kernel io",
        ),
    ] {
        let json = scratch.json(&format!("run {options}"));
        assert_eq!(
            [names(&json["regions"]), names(&json["tree"])],
            [regions, tree],
            "{options}"
        );
    }
}

#[test]
fn a_table_that_is_cut_keeps_its_figures_and_says_how_many_rows_it_lacks() {
    let scratch = program();
    let tree = squeezed(&scratch.text("inspect run --top 2"));
    assert_has(
        &tree,
        &["solve 1 70 ns 20 ns 70.0% 20.0% a.f90:2\nand 3 smaller rows\n"],
    );
    assert_has(
        &scratch.text("inspect run --flat --min-share 5"),
        &["\nand 1 smaller row\n"],
    );
    assert!(!scratch.text("inspect run --top 5").contains("smaller"));
}

#[test]
fn the_library_gives_the_calls_of_each_rank_and_thread() {
    let scratch = run_of([
        Trace::threaded(0, &[("", vec![("a", (0, 10))])]),
        Trace::threaded(
            5,
            &[
                ("", vec![("a", (0, 40)), ("b", (10, 15))]),
                ("worker", vec![("b", (0, 7)), ("a", (8, 9))]),
            ],
        ),
    ]);
    let run = Run::open([scratch.join("run")]).unwrap();
    let profile = run.profile().unwrap();
    let list = |rows: Vec<(u32, Stats)>, name: &dyn Fn(u32) -> String| {
        Vec::from_iter(
            rows.iter()
                .map(|(id, stats)| format!("{} {}", name(*id), stats.total_ns)),
        )
    };
    let region = |region| run.name(region).to_owned();
    let path = |node| {
        let node = profile.nodes()[node as usize];
        format!(
            "{}{}",
            node.parent.map_or("", |_| "/"),
            run.name(node.region)
        )
    };
    assert_eq!(list(profile.regions_of_rank(0), &region), ["a 10"]);
    assert_eq!(list(profile.regions_of_rank(1), &region), ["a 41", "b 12"]);
    assert_eq!(
        list(profile.regions_of_thread(1, 1), &region),
        ["a 1", "b 7"]
    );
    assert_eq!(
        list(profile.nodes_of_rank(1), &path),
        ["a 41", "/b 5", "b 7"]
    );
    assert_eq!(list(profile.nodes_of_thread(1, 0), &path), ["a 40", "/b 5"]);
}
