//! What users really bring.

use scope_tests::{Run, Scratch};
use serde_json::json;

use crate::support::*;

fn simple(rank: i32) -> Trace {
    Trace::new(
        rank,
        &[
            ("outer", &[(10, 100)]),
            ("inner", &[(20, 30), (40, 60), (70, 75)]),
        ],
    )
}

const SIMPLE: [&str; 2] = ["outer 1 90 55", "outer/inner 3 35 35"];

#[test]
fn both_versions_are_read_in_both_byte_orders() {
    for (is_version_1, is_big_endian) in
        [(false, false), (false, true), (true, false), (true, true)]
    {
        let json = run_of([Trace {
            is_version_1,
            is_big_endian,
            ..simple(0)
        }])
        .json("run");
        assert_eq!(paths(&json["tree"]), SIMPLE);
        assert_eq!(
            json["regions"][0]["line"],
            json!((!is_version_1).then_some(1))
        );
    }
}

#[test]
fn a_missing_foreign_or_empty_input_is_named() {
    let scratch = run_of([simple(0)]);
    scratch.write("notes.txt", "these are no calls");
    scratch.write("nothing/readme", "");
    scratch.refuses("gone.spt", &["gone.spt", "No such file"]);
    scratch.refuses("notes.txt", &["notes.txt", "neither a trace"]);
    scratch.refuses("inspect nothing", &["nothing", "no *.spt"]);
    scratch.refuses("inspect .", &["did you mean ./run"]);
    scratch.refuses("inspect /dev/null", &["not a regular file"]);
}

#[test]
fn a_directory_of_several_runs_lists_them_and_guesses_at_none() {
    let scratch = run_of([simple(0)]);
    scratch.write("other.h5", "");
    scratch.refuses(
        "inspect .",
        &["one of the 2 runs in it: ./other.h5, ./run\n"],
    );
    for test in 0..8 {
        scratch.write(format!("test-{test}/run_rank00000.spt"), "");
    }
    scratch.refuses("inspect .", &["one of the 10 runs", "./test-5, ...\n"]);
}

#[test]
fn two_files_for_one_rank_are_both_named_but_one_file_twice_is_fine() {
    let scratch = run_of([Trace::threaded(0, &[("", vec![("a", (1, 2))])])]);
    let json = scratch.json("run ./run/p_rank00000.spt run/p_rank00000.spx");
    assert_eq!(paths(&json["tree"]), ["a 1 1 1"]);
    scratch.write("run/other.spt", simple(0).bytes());
    scratch.refuses("run", &["other.spt", "p_rank00000.spt", "rank 0"]);
}

#[test]
fn a_trace_cut_anywhere_is_refused_with_a_pointer_to_salvage() {
    let (scratch, bytes) = (Scratch::new(), simple(0).bytes());
    for length in 0..bytes.len() {
        let error =
            scope_import::Run::open([scratch.write("cut.spt", &bytes[..length])]).unwrap_err();
        assert_has(&error.to_string(), &["cut.spt", "truncated", "--salvage"]);
    }
}

#[test]
fn salvage_keeps_every_whole_call_and_says_what_was_lost() {
    let scratch = run_of([simple(0)]);
    let bytes = simple(1).bytes();
    scratch.write("run/p_rank00001.spt", &bytes[..bytes.len() - 9]);
    scratch.refuses("run", &["p_rank00001.spt", "--salvage"]);

    let printed = scratch.cli("run --salvage -o out.h5").succeeds();
    assert_has(
        &printed.stderr,
        &[
            "p_rank00001.spt",
            "salvaged 2 calls",
            "lost 2 calls of \"inner\"",
        ],
    );
    let json = scratch.json("out.h5");
    assert_eq!(
        paths(&json["tree"]),
        ["outer 2 180 135", "outer/inner 4 45 45"]
    );
    assert_warns(&json, &["lost 2 calls"]);

    scratch.write("run/p_rank00001.spt", "");
    assert_warns(
        &scratch.json("run --salvage"),
        &["p_rank00001.spt", "whole file"],
    );
}

#[test]
fn impossible_numbers_are_refused_with_their_offset_in_little_memory() {
    let cases: [(usize, &[u8], &str); 8] = [
        (8, &7_i32.to_le_bytes(), "version 7"),
        (12, &(-1_i32).to_le_bytes(), "rank is negative"),
        (16, &(-1_i64).to_le_bytes(), "regions is negative"),
        (
            16,
            &i64::MAX.to_le_bytes(),
            "count of 9223372036854775807 regions",
        ),
        (24, &i32::MAX.to_le_bytes(), "name of 2147483647 bytes"),
        (46, &(-5_i64).to_le_bytes(), "calls is negative"),
        (46, &(1_i64 << 61).to_le_bytes(), "calls of \"outer\""),
        (62, &9_i64.to_le_bytes(), "ends before it starts"),
    ];
    let scratch = Scratch::new();
    for (offset, value, cause) in cases {
        let mut bytes = simple(0).bytes();
        bytes[offset..offset + value.len()].copy_from_slice(value);
        scratch.write("bad.spt", bytes);
        let script = "ulimit -d 200000; RAYON_NUM_THREADS=2 $0 inspect bad.spt";
        let printed = scratch.shell(script).fails();
        assert_eq!(printed.status.code(), Some(2));
        assert_has(
            &printed.stderr,
            &["bad.spt", cause, &format!("at byte {offset}")],
        );
    }
    let json = scratch.json("bad.spt --salvage");
    assert_eq!(paths(&json["tree"]), ["inner 3 35 35"]);
    assert_warns(&json, &["lost 1 call with impossible times"]);
}

#[test]
fn a_name_in_latin_1_or_cut_within_a_character_is_read_with_a_warning() {
    let long = "x".repeat(127);
    let cut = [long.as_bytes(), b"\xc3"].concat();
    for (bytes, name, cause) in [
        (b"caf\xe9".to_vec(), "café", "Latin-1"),
        (cut, &long, "cut"),
    ] {
        let json = run_of([Trace {
            regions: vec![(bytes, vec![(1, 2)])],
            ..Trace::default()
        }])
        .json("run");
        assert_eq!(json["regions"][0]["name"], name);
        assert_warns(&json, &["p_rank00000.spt", name, cause]);
    }
}

#[test]
fn one_name_twice_in_a_file_is_one_region_with_both_places() {
    let scratch = run_of([Trace::new(0, &[("a", &[(50, 60)]), ("a", &[(10, 30)])])]);
    scratch.text("run -o out.h5");
    for input in ["run", "out.h5"] {
        let json = scratch.json(input);
        assert_eq!(paths(&json["tree"]), ["a 2 30 30"]);
        assert_eq!(
            json["regions"][0]["locations"],
            json!(["a.f90:1", "a.f90:2"])
        );
    }
}

#[test]
fn a_missing_rank_is_named_and_left_out_of_the_mean() {
    let scratch = run_of([0, 1, 3].map(simple));
    assert_warns(&scratch.json("run"), &["missing: rank 2;"]);
    assert_has(
        &squeezed(&scratch.text("inspect run")),
        &["mean of 3 ranks", "outer 1 90 ns"],
    );
}

#[test]
fn a_missing_last_rank_is_noticed_when_the_size_of_the_job_is_known() {
    let trace = Trace::threaded(0, &[("", vec![("a", (1, 2))])]);
    let trace = trace.with(|extras| _ = extras.metadata.insert("mpi_size".into(), "3".into()));
    assert_warns(&run_of([trace]).json("run"), &["missing: ranks 1-2;"]);
}

#[test]
fn crossing_calls_keep_their_totals_and_the_rest_of_the_tree() {
    let regions: [(&str, &[Times]); 4] = [
        ("all", &[(0, 100)]),
        ("a", &[(10, 30)]),
        ("b", &[(20, 45)]),
        ("c", &[(50, 60)]),
    ];
    let scratch = run_of([Trace::new(0, &regions)]);
    let json = scratch.json("run");
    assert_eq!(
        paths(&json["tree"]),
        [
            "all 1 100 55",
            "all/a 1 20 10",
            "all/b 1 25 25",
            "all/c 1 10 10"
        ]
    );
    assert_warns(&json, &["\"a\" (a.f90:2)", "\"b\" (a.f90:3)"]);
    assert_has(
        &scratch.cli("run -q").succeeds().stderr,
        &["warning: ", "\"a\" (a.f90:2)"],
    );
}

#[test]
fn a_stale_or_damaged_spx_file_draws_a_warning_and_the_trace_is_used_alone() {
    let threaded = |end| {
        Trace::threaded(
            0,
            &[("", vec![("a", (1, 5))]), ("w", vec![("a", (10, end))])],
        )
    };
    let scratch = run_of([threaded(20)]);
    let (trace, extras) = (
        scratch.join("run/p_rank00000.spt"),
        scratch.join("run/p_rank00000.spx"),
    );
    assert_eq!(scratch.json("run")["threads"][1]["name"], "w");

    std::fs::write(&trace, threaded(21).bytes()).unwrap();
    let json = scratch.json("run");
    assert_warns(
        &json,
        &["p_rank00000.spx", "another snapshot", "used alone"],
    );
    assert_eq!(
        (paths(&json["tree"]), json["threads"].get(1)),
        (vec!["a 2 15 15".into()], None)
    );

    let mut bytes = std::fs::read(&extras).unwrap();
    bytes[40] ^= 1;
    std::fs::write(&extras, bytes).unwrap();
    assert_warns(
        &scratch.json("run"),
        &["p_rank00000.spx", "checksum", "used alone"],
    );
}

#[test]
fn extras_that_a_kill_left_parked_are_found() {
    let scratch = run_of([Trace::threaded(0, &[("named", vec![("a", (1, 5))])])]);
    std::fs::rename(
        scratch.join("run/p_rank00000.spx"),
        scratch.join("run/p_rank00000.spx.new"),
    )
    .unwrap();
    scratch.write("run/p_rank00000.spx", "the previous snapshot's");
    let json = scratch.json("run");
    assert_eq!(
        (&json["warnings"], &json["threads"][0]["name"]),
        (&json!([]), &json!("named"))
    );
}

#[test]
fn the_largest_rank_and_a_trace_without_regions_are_like_any_other() {
    let scratch = run_of([Trace::new(i32::MAX, &[])]);
    assert_has(&scratch.text("run -o out.h5"), &["no calls were recorded"]);
    assert_eq!(scratch.json("out.h5")["ranks"], json!([i32::MAX]));
    simple(0).write(&scratch);
    assert_warns(&scratch.json("run"), &["missing: ranks 1-2147483646"]);
}

#[test]
fn hostile_names_are_plain_text_in_the_terminal_and_exact_in_json() {
    let name = "=a/b;c,\"d\"<$e\n\x1b[2J\0";
    let scratch = run_of([Trace::threaded(
        0,
        &[("", vec![]), (name, vec![(name, (1, 5)), ("x", (2, 9))])],
    )]);
    for command in [
        "run -o out.h5",
        "inspect run --flat",
        "inspect out.h5 --threads each",
    ] {
        let printed = scratch.cli(command).succeeds();
        assert_has(&printed.stdout, &[r#"=a/b;c,"d"<$e\n\u{1b}[2J\0"#]);
        assert!(!(printed.stdout + &printed.stderr).contains(['\x1b', '\0']));
    }
    assert_eq!(
        scratch.json("out.h5 --sort name")["regions"][0]["name"],
        name
    );
}

#[test]
fn a_salvage_that_finds_nothing_leaves_the_output_as_it_was() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "these are no calls");
    let output = scratch.write("out.h5", "the last profile");
    scratch.refuses(
        "notes.txt --salvage -o out.h5",
        &["nothing could be salvaged", "notes.txt"],
    );
    assert_eq!(std::fs::read(output).unwrap(), b"the last profile");
}

#[test]
fn ranks_that_one_profile_lacks_are_not_missing_if_another_input_has_them() {
    let scratch = run_of([0, 2].map(simple));
    scratch.text("run -q -o even.h5");
    scratch.write("odd.spt", simple(1).bytes());
    assert_warns(&scratch.json("even.h5"), &["missing: rank 1;"]);
    assert_eq!(scratch.json("even.h5 odd.spt")["warnings"], json!([]));
}

#[test]
fn a_merge_with_the_driver_of_another_run_draws_a_warning() {
    let scratch = run_of([simple(0)]);
    scratch.text("run -q -o driver.h5");
    let warnings = |call| {
        scratch.write("native.spt", Trace::new(0, &[("kernel", &[call])]).bytes());
        scratch
            .cli("native.spt --merge driver.h5")
            .succeeds()
            .stderr
    };
    assert_eq!(warnings((41, 50)), "");
    assert_has(
        &warnings((500, 600)),
        &["native.spt", "driver.h5", "different runs"],
    );
}
