//! What the standalone module does beyond the conformance suite, which scope-profiler's passes too.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use scope_tests::{FLANG, GFORTRAN, Run, Scratch, command, inspect, root};

use crate::outside::{assert_tree, stable_directory};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| build(GFORTRAN, &["-fno-backtrace"]));

fn build(compiler: &str, flags: &[&str]) -> PathBuf {
    let directory = stable_directory(&format!("standalone-{compiler}"));
    let sources = [
        "scope-fortran/standalone/scope_profiler.f90",
        "tests/tests/builds/standalone.f90",
    ];
    let mut compiler = command(compiler);
    compiler
        .args(flags)
        .args(sources.map(|source| root().join(source)));
    compiler.current_dir(&directory).succeeds();
    directory.join("a.out")
}

fn assert_saves_at_exit(program: &Path) {
    for (ending, code) in [("stop", 0), ("error stop", 1), ("flush, then stop", 0)] {
        let run = Scratch::new();
        let output = run
            .command(program)
            .args(["work", ending])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        assert_tree(run.path(), &[("work", 1)]);
        let permissions = |path: PathBuf| path.metadata().unwrap().permissions();
        let ordinary = permissions(run.write("ordinary", ""));
        assert_eq!(permissions(run.join("profile_rank00000.spt")), ordinary);
    }
}

#[test]
fn an_exit_saves_the_calls_unless_the_program_took_a_snapshot() {
    assert_saves_at_exit(&PROGRAM);
}

#[test]
#[ignore = "needs flang; run by scripts/test --full"]
fn an_exit_saves_them_under_flang_too() {
    assert_saves_at_exit(&build(FLANG, &[]));
}

#[test]
fn the_rank_is_the_first_that_a_launcher_gives() {
    let run = Scratch::new();
    let ranks = [
        ("PMIX_RANK", "-3"),
        ("PMI_RANK", "123456"),
        ("SLURM_PROCID", "2"),
    ];
    run.command(&*PROGRAM).arg("work").envs(ranks).succeeds();
    assert_eq!(
        inspect(run.join("profile_rank123456.spt"))["ranks"][0],
        123_456
    );
}

#[test]
fn each_launcher_gives_the_rank_also_inside_a_batch_job() {
    for variable in [
        "MV2_COMM_WORLD_RANK",
        "PMI_ID",
        "PALS_RANKID",
        "ALPS_APP_PE",
        "FLUX_TASK_RANK",
    ] {
        let (run, ranks) = (Scratch::new(), [(variable, "3"), ("SLURM_PROCID", "0")]);
        run.command(&*PROGRAM).arg("work").envs(ranks).succeeds();
        assert!(run.join("profile_rank00003.spt").exists(), "{variable}");
    }
}

#[test]
fn the_trace_stays_where_the_session_began() {
    let run = Scratch::new();
    run.write("elsewhere/other", "");
    run.command(&*PROGRAM)
        .args(["work", "move away"])
        .succeeds();
    assert_tree(run.path(), &[("work", 1)]);
}

#[test]
fn names_are_written_as_whole_utf8_characters() {
    let long = "x".repeat(126);
    let too_long = format!("{long}€");
    for (given, written) in [
        (too_long.as_bytes(), &*long),
        (b"caf\xe9 \xe2\x82\xac", "café €"),
    ] {
        let run = Scratch::new();
        run.command(&*PROGRAM)
            .arg(OsStr::from_bytes(given))
            .succeeds();
        let inspected = inspect(run.path());
        assert_eq!(inspected["regions"][0]["name"], written);
        assert_eq!(inspected["warnings"], serde_json::json!([]));
    }
}

#[test]
fn a_write_that_is_cut_short_is_reported_and_leaves_the_last_snapshot() {
    let run = Scratch::new();
    let limited = r#"trap "" XFSZ; ulimit -f 1; exec "$0" work "fill the disk""#;
    run.command("bash")
        .args(["-c", limited])
        .arg(&*PROGRAM)
        .succeeds();
    assert_tree(run.path(), &[("work", 1)]);
    assert_eq!(run.path().read_dir().unwrap().count(), 1);
}
