//! The tables and their options.

use scope_tests::Scratch;
use scope_trace::{Invocations, WallAnchor};
use serde_json::json;

use crate::support::*;

/// Three ranks whose step takes 1, 2 and 6 ms. Only the last has a halo.
fn uneven() -> Scratch {
    let rank = |id, end| {
        Trace::new(
            id,
            &[
                ("step", &[(0, end)]),
                ("solve", &[(0, 400_000), (500_000, 900_000)]),
            ],
        )
    };
    let mut last = rank(2, 6_000_000);
    last.regions
        .push(("halo".into(), vec![(1_000_000, 4_000_000)]));
    run_of([rank(0, 1_000_000), rank(1, 2_000_000), last])
}

/// The first word of each row of the first table.
fn names(table: &str) -> Vec<&str> {
    let rows = table
        .lines()
        .skip_while(|line| !line.starts_with('─'))
        .skip(1);
    rows.map_while(|row| row.split_whitespace().next())
        .collect()
}

#[test]
fn the_tree_shows_the_mean_of_the_ranks_and_their_spread() {
    let expected = "\
run: 3 ranks, 10 calls, 6.00 ms wall time

mean of 3 ranks
region   calls    total      own  total %  own %      min      max  total imbalance  own imbalance  location
────────────────────────────────────────────────────────────────────────────────────────────────────────────
step         1  3.00 ms  1.20 ms    50.0%  20.0%  1.00 ms  6.00 ms           100.0%          83.3%  a.f90:1
  halo    0.33  1.00 ms  1.00 ms    16.7%  16.7%     0 ns  3.00 ms           200.0%         200.0%  a.f90:3
  solve      2   800 us   800 us    13.3%  13.3%   800 us   800 us             0.0%           0.0%  a.f90:2
";
    let scratch = uneven();
    assert_eq!(
        scratch.text("run"),
        format!("{expected}\nwrote profiling_data.h5\n")
    );
    assert!(
        scratch
            .text("inspect profiling_data.h5")
            .starts_with(expected)
    );
    assert_eq!(scratch.text("run -q"), "");
}

#[test]
fn across_chooses_the_statistic() {
    let scratch = uneven();
    let rows = [
        ("sum", "step 3 9.00 ms 3.60 ms 50.0%"),
        ("min", "step 1 1.00 ms 200 us 16.7%"),
        ("max", "step 1 6.00 ms 2.20 ms 100.0%"),
        ("median", "step 1 2.00 ms 1.20 ms 33.3%"),
    ];
    for (across, row) in rows {
        assert_has(
            &squeezed(&scratch.text(&format!("inspect run --across {across}"))),
            &[row],
        );
    }
}

#[test]
fn the_flat_table_has_a_row_with_a_location_for_each_region() {
    let text = squeezed(&uneven().text("inspect run --flat"));
    assert_eq!(names(&text), ["step", "halo", "solve"]);
    assert_has(
        &text,
        &[
            "solve 2 800 us 800 us 13.3% 13.3% 0.0% 0.0% 400 us 400 us 400 us 400 us 400 us 400 us a.f90:2",
        ],
    );
}

#[test]
fn rows_can_be_sorted_filtered_and_cut_off() {
    let scratch = uneven();
    let cases: [(&str, &[&str]); 7] = [
        ("--sort calls", &["step", "solve", "halo"]),
        ("--sort first", &["step", "solve", "halo"]),
        ("--flat --sort name", &["halo", "solve", "step"]),
        ("--depth 1", &["step"]),
        ("--exclude halo", &["step", "solve"]),
        ("--flat --include ^s --exclude ep$", &["solve"]),
        ("--ranks 0-1", &["step", "solve"]),
    ];
    for (options, expected) in cases {
        assert_eq!(
            names(&scratch.text(&format!("inspect run {options}"))),
            expected,
            "{options}"
        );
    }
}

#[test]
fn a_filter_changes_no_number_and_keeps_the_path_to_what_it_shows() {
    let scratch = uneven();
    assert_eq!(
        paths(&scratch.json("run --include step")["tree"]),
        ["step 3 9000000 3600000"]
    );
    assert_has(
        &squeezed(&scratch.text("inspect run --include halo")),
        &["\nstep\nhalo 0.33 1.00 ms"],
    );
    assert_eq!(scratch.json("run --ranks 0,2")["ranks"], json!([0, 2]));
}

#[test]
fn a_filter_that_matches_nothing_is_refused() {
    let scratch = uneven();
    scratch.refuses("inspect run --include nothing", &["matches no region"]);
    scratch.refuses("inspect run --ranks 7", &["--ranks", "ranks 0-2"]);
}

#[test]
fn threads_are_shown_by_pool_apart_or_in_one_tree() {
    let work = |end| vec![("work", (100, end))];
    let threads = [
        ("", vec![("solve", (0, 1000))]),
        ("pool-1", work(900)),
        ("pool-2", work(500)),
        ("", work(200)),
    ];
    let scratch = run_of([Trace::threaded(0, &threads)]);
    let text = |options| squeezed(&scratch.text(&format!("inspect run {options}")));

    assert_has(
        &text(""),
        &[
            "4 threads",
            "main thread",
            "pool-*, mean of 2 threads",
            "unnamed threads",
        ],
    );
    assert_has(
        &text(""),
        &["work 2 600 ns 600 ns 60.0% 60.0% 400 ns 800 ns 33.3% 33.3% 1.20 us"],
    );
    assert_has(
        &text("--threads each"),
        &["thread 2 (pool-2)", "work 1 400 ns 400 ns 40.0%"],
    );
    assert_has(
        &text("--threads merged"),
        &["work 3 600 ns 600 ns 60.0% 60.0% 400 ns 800 ns 33.3% 33.3% 1.30 us"],
    );

    let json = scratch.json("run --threads each");
    assert_eq!(
        paths(&json["tree"]),
        ["solve 1 1000 1000", "work 3 1300 1300"]
    );
    assert_eq!(paths(&json["threads"][1]["tree"]), ["work 1 800 800"]);
}

#[test]
fn the_heading_says_when_where_and_how_the_run_was_made_and_what_it_dropped() {
    let trace = Trace::threaded(0, &[("", vec![("a", (1, 2))])]).with(|extras| {
        let facts = [
            ("host", "node7"),
            ("command", "./heat 64"),
            ("directory", "/scratch/x"),
        ];
        extras.metadata = facts.map(|(key, value)| (key.into(), value.into())).into();
        extras.wall_anchor = Some(WallAnchor {
            monotonic_ns: 0,
            unix_ns: 1_700_000_000_123_000_000,
        });
        extras.dropped = 1500;
    });
    let scratch = run_of([trace]);
    for command in ["run -o out.h5 --label L", "inspect out.h5"] {
        let words = [
            "L: 1 rank",
            "1,500 more dropped",
            "2023-11-14T22:13:20+00:00",
            "node7",
            "./heat 64",
            "/scratch/x",
        ];
        assert_has(&scratch.text(command), &words);
    }
    assert_warns(&scratch.json("out.h5"), &["rank 0 dropped 1,500 calls"]);
}

#[test]
fn futures_are_listed_with_their_invocations_and_wall_time() {
    let trace = Trace::threaded(
        0,
        &[(
            "",
            vec![("fetch", (0, 10)), ("fetch", (20, 30)), ("fetch", (90, 95))],
        )],
    );
    let futures = Invocations {
        region: 0,
        count: 2,
        cancelled: 1,
        wall_ns: 120,
    };
    let scratch = run_of([trace.with(|extras| extras.totals.invocations.push(futures))]);
    assert_has(
        &squeezed(&scratch.text("inspect run")),
        &["fetch 2 1 3 25 ns 120 ns 60 ns"],
    );
    let region = &scratch.json("run")["regions"][0];
    assert_eq!(
        (&region["invocations"], &region["wall_ns"]),
        (&json!(2), &json!(120))
    );
}

/// `hypot` and `hypotf` got new versions in glibc 2.35. All else that the command calls is in RHEL 9's 2.34.
#[test]
fn the_command_calls_no_hypot_so_that_its_package_runs_on_older_systems() {
    let scratch = Scratch::new();
    let mut list = scratch.shell(r#"nm --dynamic --undefined-only "$0""#);
    let imported = scope_tests::Run::succeeds(&mut list).stdout;
    assert!(imported.contains("malloc"), "{imported}");
    assert!(!imported.contains("hypot"), "{imported}");
}

#[test]
fn info_and_completions_describe_this_build() {
    let scratch = Scratch::new();
    assert_has(
        &scratch.text("info"),
        &[env!("CARGO_PKG_VERSION"), "HDF5 library  1.", "gzip, lzf"],
    );
    scratch.write("completions", scratch.text("completions bash"));
    let script = "source completions; COMP_WORDS=(scope-import inspect --fla) COMP_CWORD=2; \
        $(complete -p scope-import | grep -o '_scope[_a-z-]*') scope-import --fla inspect; echo $COMPREPLY";
    assert_eq!(
        scope_tests::Run::succeeds(&mut scratch.shell(script)).stdout,
        "--flat\n"
    );
}
