//! Processes and plugins that share a prefix, and programs that move.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use scope_tests::{Run, Scratch, inspect, launch};
use serde_json::json;

use crate::program::Program;

static FAMILY: LazyLock<Program> = LazyLock::new(|| Program::c("family", &["gcc"], "family.c"));
static PLUGIN: LazyLock<Program> =
    LazyLock::new(|| Program::c("plugin", &["gcc", "-shared", "-fPIC"], "plugin.c"));

/// In its steps, `$SELF` is the program.
fn parent(directory: &Scratch, steps: &[&str]) -> Command {
    let mut command = FAMILY.case(directory, "parent");
    command
        .args(steps)
        .env("SELF", launch(FAMILY.path()).join(OsStr::new(" ")));
    command
}

fn regions(directory: impl AsRef<Path>) -> Vec<String> {
    let report = inspect(directory.as_ref());
    assert_eq!(report["warnings"], json!([]));
    let rows = report["regions"].as_array().unwrap().iter();
    let mut names = Vec::from_iter(rows.map(|row| row["name"].as_str().unwrap().to_owned()));
    names.sort();
    names
}

/// What is in `directory` under a name that begins with `start`.
fn entries(directory: &Scratch, start: &str) -> Vec<PathBuf> {
    let all = directory.path().read_dir().unwrap().map(Result::unwrap);
    let named = all.filter(|entry| entry.file_name().to_string_lossy().starts_with(start));
    named.map(|entry| entry.path()).collect()
}

#[track_caller]
fn only(directory: &Scratch, start: &str) -> PathBuf {
    let [only] = entries(directory, start).try_into().unwrap();
    only
}

#[test]
fn the_trace_stays_where_the_session_began() {
    for journal in ["0", "1"] {
        let directory = Scratch::new();
        fs::create_dir(directory.join("elsewhere")).unwrap();
        parent(&directory, &["chdir"])
            .env("SCOPE_JOURNAL", journal)
            .succeeds();
        assert_eq!(regions(directory.path()), ["parent"]);
        assert_eq!(entries(&directory, "t_").len(), 2);
        fs::remove_dir(directory.join("elsewhere")).unwrap();
    }
}

#[test]
fn the_prefix_may_be_in_a_directory_whose_name_is_not_utf8() {
    let directory = Scratch::new();
    let odd = directory.join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&odd).unwrap();
    parent(&directory, &[])
        .env("SCOPE_OUTPUT", odd.join("t"))
        .succeeds();
    assert_eq!(regions(odd), ["parent"]);
}

#[test]
fn a_child_with_the_same_prefix_writes_beside_its_parent() {
    let child = "$SELF child";
    // This one's shell has ended before it starts, so the parent is not among its ancestors.
    let orphan = "(sleep 0.1; $SELF child; touch done) &";
    let wait = "for i in $(seq 600); do test -e done && exit; sleep 0.05; done; exit 1";
    for steps in [
        &[child][..],
        &["flush", child],
        &["finalize", child],
        &["finalize", orphan, wait],
    ] {
        let directory = Scratch::new();
        let printed = parent(&directory, steps).succeeds();
        assert_eq!(regions(directory.path()), ["parent"]);
        let aside = only(&directory, "pid");
        assert_eq!(regions(&aside), ["child"]);
        let name = aside.file_name().unwrap().to_str().unwrap();
        assert!(
            printed.stderr.lines().count() == 1 && printed.stderr.contains(name),
            "{printed:?}"
        );
    }
}

#[test]
fn a_childs_journal_and_frame_export_are_set_apart_too() {
    let directory = Scratch::new();
    let settings = [
        ("SCOPE_JOURNAL", "1"),
        ("SCOPE_PROFILING_ENABLED", "1"),
        ("SCOPE_JOB", "a"),
    ];
    let printed = parent(&directory, &["$SELF child 'ls -d pid*/*.journal'"])
        .envs(settings)
        .succeeds();
    assert_eq!(printed.stderr, "");
    assert_eq!(entries(&directory, "openpfc_profile").len(), 2);
}

#[test]
fn a_child_that_is_given_a_rank_joins_the_run() {
    let directory = Scratch::new();
    parent(&directory, &["SCOPE_RANK=1 $SELF child"]).succeeds();
    assert_eq!(regions(directory.path()), ["child", "parent"]);
}

#[test]
fn a_rerun_replaces_the_trace_of_a_process_that_has_ended_or_was_killed() {
    let directory = Scratch::new();
    parent(&directory, &[]).succeeds();
    parent(&directory, &["flush", "kill -9 $PPID"]).fails();
    assert_eq!(FAMILY.case(&directory, "rerun").succeeds().stderr, "");
    assert_eq!(regions(directory.path()), ["rerun"]);
    assert_eq!(entries(&directory, "").len(), 2);
}

#[test]
fn a_trace_that_another_host_wrote_meanwhile_is_not_replaced() {
    let directory = Scratch::new();
    let remote = "mkdir far && cd far && $SELF remote && mv t_* ..";
    parent(&directory, &[remote]).succeeds();
    assert_eq!(regions(directory.path()), ["remote"]);
    assert_eq!(regions(only(&directory, "pid")), ["parent"]);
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
        let directory = Scratch::new();
        parent(&directory, &[])
            .envs([(variable, "3"), ("SLURM_PROCID", "0")])
            .succeeds();
        assert!(directory.join("t_rank00003.spt").exists(), "{variable}");
    }
}

#[test]
fn a_plugin_with_its_own_recorder_is_named_once() {
    let directory = Scratch::new();
    for name in ["first.so", "second.so"] {
        fs::copy(PLUGIN.path(), directory.join(name)).unwrap();
    }
    let printed = parent(&directory, &["./first.so", "./first.so", "./second.so"]).succeeds();
    assert_eq!(printed.stderr.lines().count(), 1, "{printed:?}");
    assert!(
        printed.stderr.contains("./first.so has a second copy"),
        "{printed:?}"
    );

    let mut unrecorded = parent(&directory, &["./first.so"]);
    assert_eq!(unrecorded.env("SCOPE_ENABLED", "0").succeeds().stderr, "");
}

#[test]
fn a_plugin_whose_calls_reach_the_programs_recorder_is_no_second_copy() {
    let (directory, host) = (
        Scratch::new(),
        Program::c("exporting", &["gcc", "-rdynamic"], "family.c"),
    );
    fs::copy(PLUGIN.path(), directory.join("plugin.so")).unwrap();
    assert_eq!(
        host.case(&directory, "parent")
            .arg("./plugin.so")
            .succeeds()
            .stderr,
        ""
    );
    assert_eq!(regions(directory.path()), ["parent", "plugin"]);
}
