//! The tables and findings of `inspect`.

use scope_trace::SampleSource;
use scope_trace::side::Sample;
use serde_json::{Value, json};

use crate::runs::*;
use crate::support::*;

/// The JSON of a run that has 20 samples of each stack.
fn of_stacks(stacks: &[&str]) -> Value {
    let stacks = (0..).step_by(20).zip(stacks);
    let trace = stacks.fold(rank(0, &[("", &[])]), |it, (ms, stack)| {
        it.samples(0, ms..ms + 20, stack)
    });
    run_of([trace]).json("run --callees")
}

/// Each function of the tree that has samples of its own, with its callers.
fn leaves(json: &Value) -> Vec<String> {
    let (mut paths, mut leaves) = (Vec::<String>::new(), Vec::new());
    for row in json["samples"]["tree"].as_array().unwrap() {
        let outer = row["parent"]
            .as_u64()
            .map(|it| format!("{} > ", paths[it as usize]));
        let path = outer.unwrap_or_default() + row["name"].as_str().unwrap();
        leaves.extend((row["own"] != 0).then(|| format!("{path} {}", row["own"])));
        paths.push(path);
    }
    leaves.sort();
    leaves
}

fn finding<'a>(json: &'a Value, rule: &str) -> &'a Value {
    let mut findings = json["findings"].as_array().unwrap().iter();
    findings
        .find(|it| it["rule"] == rule)
        .unwrap_or_else(|| panic!("{}", json["findings"]))
}

#[test]
fn functions_have_their_own_and_total_samples_and_recursion_counts_once() {
    let json = run_of([annotated(0)]).json("run");
    let expected = [
        "sweep 40 50",
        "exp 10 10",
        "fib 10 10",
        "setup 10 10",
        "main 0 70",
        "solve 0 60",
    ];
    assert_eq!(functions(&json), expected);
    let sweep = &json["samples"]["functions"][0];
    assert_eq!(
        (&sweep["file"], &sweep["line"]),
        (&json!("solver.f90"), &json!(20))
    );
    assert_eq!(
        (&json["samples"]["count"], &json["samples"]["lost"]),
        (&json!(70), &json!(0))
    );
}

#[test]
fn a_line_has_its_region_and_the_samples_of_the_libraries_that_it_calls() {
    let json = run_of([annotated(0)]).json("run");
    let expected = [
        "solver.f90 21 sweep kernel 40",
        "solver.f90 22 sweep kernel 10",
        "solver.f90 32 fib kernel 10",
        "solver.f90 41 setup null 10",
    ];
    assert_eq!(lines(&json), expected);
    assert_eq!(
        json["samples"]["lines"][1]["callee"],
        json!({"name": "exp", "total": 10})
    );
}

#[test]
fn a_sample_belongs_to_the_innermost_call_of_its_own_thread_from_its_start_until_its_end() {
    let main = [("outer", 0..30), ("MPI_Wait", 10..20)];
    let mut trace = rank(0, &[("", &main), ("worker", &[])]).samples(1, 12..15, "work@a.c:11");
    for ms in [0, 10, 10, 20, 30] {
        trace = trace.record(
            0,
            &Sample {
                time: at(ms),
                stack: 0,
            },
        );
    }
    let expected = [
        "a.c 11 work null 4",
        "a.c 11 work outer 2",
        "a.c 11 work MPI_Wait 2",
    ];
    assert_eq!(lines(&run_of([trace]).json("run")), expected);
}

#[test]
fn time_without_samples_goes_to_the_thread_and_its_region_and_to_no_line() {
    let scratch = run_of([annotated(0)]);
    let json = scratch.json("run");
    assert_eq!(threads(&json), ["0 main 70 70000000 10000000 20000000"]);
    let regions = rows(
        &json["samples"]["regions"],
        &["name", "own", "kernel_or_off_cpu_ns"],
    );
    assert_eq!(regions, ["kernel 60 0", "io 0 30000000"]);
    let text = squeezed(&scratch.text("inspect run"));
    assert_has(
        &text,
        &[
            "main thread 70.0 ms 70.0% 10.0 ms 10.0% 20.0 ms 20.0%\n",
            "io ~30.0 ms ~30.0%\n",
        ],
    );
}

#[test]
fn the_estimates_of_regions_are_scaled_to_what_the_kernel_measured() {
    let trace = rank(0, &[("", &[("a", 0..40), ("b", 40..100)])]);
    let trace = trace
        .samples(0, 0..20, "f@a.c:11")
        .account(0, 0..100, 60, 0);
    let regions = &run_of([trace]).json("run")["samples"]["regions"];
    assert_eq!(
        rows(regions, &["name", "kernel_or_off_cpu_ns"]),
        ["a 10000000", "b 30000000"]
    );
}

#[test]
fn a_program_without_regions_gets_its_threads_functions_lines_and_one_finding() {
    let scratch = run_of([solver(0, &[])]);
    write_source(&scratch, -60);
    let printed = scope_tests::Run::succeeds(&mut scratch.cli("inspect run"));
    assert_eq!(printed.stderr, "");
    let text = squeezed(&printed.stdout);
    assert_has(
        &text,
        &[
            "run: 1 rank, 70 samples, 100 ms wall time\n",
            "70 samples of user code (perf events, 1,000 a CPU second)\n",
            "~57.1% 11.3 40 ~71.4% sweep solver.f90:20\n",
            "~14.3% 8.4 10 ~14.3% exp libm.so.6\n",
            "~57.1% 11.3 40 solver.f90:21 sweep u = step_21(u)\n",
            "solver.f90:22 sweep u = step_22(u) (~100% in exp)\n",
            "- `sweep` takes about 57% of the sampled CPU time.\n",
            "Its hottest line is solver.f90:21",
        ],
    );
    for clutter in ["no calls", "region", "note:", "_start", "fold"] {
        assert!(!text.contains(clutter), "{clutter} in:\n{text}");
    }
}

#[test]
fn a_source_that_is_newer_than_the_build_is_not_quoted() {
    let scratch = run_of([solver(0, &[])]);
    write_source(&scratch, 60);
    let text = scratch.text("inspect run");
    assert_has(
        &text,
        &[
            "solver.f90:21",
            "solver.f90 is newer than the program that ran",
        ],
    );
    assert!(!text.contains("step_21"), "{text}");
}

#[test]
fn the_hotspot_of_a_region_points_at_its_hottest_line() {
    let json = run_of([annotated(0)]).json("run");
    let hotspot = finding(&json, "hotspot");
    assert_eq!(
        rows(&json!([hotspot]), &["region", "file", "line"]),
        ["kernel solver.f90 21"]
    );
    let evidence = hotspot["evidence"].as_str().unwrap();
    assert_has(
        evidence,
        &["solver.f90:21 in `sweep`, with about 67% of these 60 samples."],
    );
}

#[test]
fn unrecorded_says_what_ran_outside_the_regions() {
    let json = run_of([solver(0, &[("init", 0..10)])]).json("run");
    let evidence = finding(&json, "unrecorded")["evidence"].as_str().unwrap();
    assert_has(
        evidence,
        &[
            "60 samples outside them",
            "`sweep` (about 67%)",
            "solver.f90:21",
        ],
    );
}

#[test]
fn a_program_that_mostly_sleeps_is_said_to_and_one_that_waits_for_its_workers_is_not() {
    let main = || {
        let trace = rank(0, &[("", &[("read", 20..100)]), ("worker", &[])]);
        trace
            .samples(0, 0..20, "f@a.c:11")
            .account(0, 0..100, 25, 5)
    };
    let json = run_of([main()]).json("run");
    let first = &json["findings"][0];
    assert_eq!(
        (&first["rule"], &first["region"]),
        (&json!("unsampled"), &json!("read"))
    );
    assert_has(
        &first.to_string(),
        &[
            "above all off the CPU",
            "5.0% of it is in the kernel",
            "75.0% asleep",
        ],
    );

    let helped = main()
        .samples(1, 20..60, "g@a.c:21")
        .account(1, 0..100, 40, 0);
    let json = run_of([helped]).json("run");
    assert!(!rows(&json["findings"], &["rule"]).contains(&"unsampled".to_owned()));
}

#[test]
fn callees_go_on_from_the_function_that_a_region_is_written_in() {
    let scratch = run_of([annotated(0)]);
    let inside = [
        "kernel > solve > fib > fib 10",
        "kernel > solve > sweep 40",
        "kernel > solve > sweep > exp 10",
    ];
    assert_eq!(leaves(&scratch.json("run --callees=kernel")), inside);
    assert_eq!(
        leaves(&scratch.json("run --callees"))[3..],
        ["main > setup 10"]
    );
    let text = squeezed(&scratch.text("inspect run --callees=sweep"));
    assert_has(
        &text,
        &[
            "~85.7% 8.4 60 ~0.0% region kernel solver.f90:11\n",
            "~71.4% 10.4 50 ~57.1% sweep",
        ],
    );

    let named = run_of([solver(0, &[("solve", 10..70)])]).json("run --callees=solve");
    assert_eq!(leaves(&named)[1], "solve > sweep 40");
    run_of([Trace::new(0, &[("a", &[(1, 2)])])])
        .refuses("inspect run --callees", &["SCOPE_SAMPLE=1"]);
}

#[test]
fn what_starts_a_process_or_thread_and_the_profilers_own_frames_are_left_out() {
    let rust = "std::rt::lang_start_internal > std::panicking::try > std::sys::backtrace::__rust_begin_short_backtrace";
    let json = of_stacks(&[
        &format!("_start > __libc_start_main!libc.so.6 > main > {rust} > app::main@main.rs:11"),
        "clone3!libc.so.6 > [libc.so.6]!libc.so.6 > [libgomp.so.1]!libgomp.so.1 > body@a.f90:11",
        "main@a.c:11 > MPI_Recv!libscope_mpi.so > PMPI_Recv!libmpi.so.40",
        "main@a.c:12 > scope_core::enter > clock_gettime!libc.so.6",
        "main@a.c:13 > [libz.so]!libz.so > [libz.so]!libz.so",
        "main@a.c:14 + helper@a.c:21",
    ]);
    let expected = [
        "app::main 20",
        "body 20",
        "main > PMPI_Recv 20",
        "main > [libz.so] 20",
        "main > [scope] 20",
        "main > helper 20",
    ];
    assert_eq!(leaves(&json), expected);
    let lines = rows(&json["samples"]["lines"], &["file", "line"]);
    assert_eq!(
        lines,
        [
            "a.c 11",
            "a.c 12",
            "a.c 13",
            "a.c 21",
            "a.f90 11",
            "main.rs 11"
        ]
    );
}

#[test]
fn a_file_is_named_by_as_much_of_its_path_as_tells_it_from_the_others() {
    let files = [
        "/home/a/io/mod.rs",
        "/home/a/grid/mod.rs",
        "/home/a/main.rs",
    ];
    let trace = (0..)
        .zip(files)
        .fold(rank(0, &[("", &[])]), |it, (at, file)| {
            it.samples(0, 20 * at..20 * at + 20, &format!("f{at}@{file}:11"))
        });
    let text = run_of([trace]).text("inspect run");
    assert_has(&text, &[" io/mod.rs:11", " grid/mod.rs:11", " main.rs:11"]);
}

#[test]
fn a_hot_library_function_leads_to_the_line_that_calls_it() {
    let json = of_stacks(&["main@a.c:15 > memcpy!libc.so.6"]);
    let hotspot = finding(&json, "hotspot");
    assert_has(
        &hotspot.to_string(),
        &[
            "`memcpy` takes about 100%",
            "The line that calls it most is a.c:15",
        ],
    );
}

#[test]
fn all_that_the_samples_lack_is_said() {
    let trace = rank(0, &[("", &[]), ("deaf", &[])])
        .samples(0, 0..30, "CUT > kernel")
        .record(
            0,
            &Sample {
                time: at(31),
                stack: 999,
            },
        )
        .account(0, 0..1000, 31, 0)
        .account(1, 0..1000, 900, 0)
        .with(|extras| {
            let sampling = extras.sampling.as_mut().unwrap();
            (sampling.source, sampling.lost, sampling.process_cpu_ns) =
                (SampleSource::Timer, 7, 981 * MS);
        });
    let scratch = run_of([trace]);
    let notes = [
        "CPU timer, 1,000 a CPU second",
        "lost 7 more samples",
        "31 stacks could not be followed",
        "950 ms of CPU time got no samples",
        "compile it with -g",
    ];
    assert_has(&scratch.text("inspect run"), &notes);
    let keys = ["source", "period_ns", "lost", "cut", "missed_ns"];
    assert_eq!(
        rows(&json!([scratch.json("run")["samples"]]), &keys),
        ["timer 1000000 7 31 950000000"]
    );
}

#[test]
fn filters_choose_functions_and_lines_and_change_no_number() {
    let scratch = run_of([annotated(0)]);
    assert_eq!(functions(&scratch.json("run --include ^f")), ["fib 10 10"]);
    assert_eq!(
        lines(&scratch.json("run --exclude kernel")),
        ["solver.f90 41 setup null 10"]
    );
    assert_eq!(
        functions(&scratch.json("run --sort total --top 1")),
        ["main 0 70"]
    );
}
