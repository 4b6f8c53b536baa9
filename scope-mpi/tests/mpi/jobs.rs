//! Several jobs with one prefix: one after the other, or one started by the other.

use std::fs;
use std::path::PathBuf;

use scope_tests::{Run, inspect, scope_import};
use serde_json::json;

use crate::harness::{Job, OPEN_MPI, alone, calls, on_each_mpi};

on_each_mpi!(the_traces_that_an_earlier_job_left_are_refused,);

/// What the job wrote, apart from the copies of its programs that name the call sites.
fn outputs(job: &Job) -> impl Iterator<Item = PathBuf> {
    let entries = job.scratch.join("traces").read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| !path.ends_with("scope-binaries"))
}

#[track_caller]
fn assert_refuses(job: &Job, stale: &str) {
    let mut command = scope_import();
    let printed = command
        .current_dir(job.scratch.path())
        .args(["inspect", "traces"])
        .fails();
    assert_eq!(printed.status.code(), Some(2));
    assert!(
        printed.stderr.contains(&format!("here: {stale};")),
        "{printed:?}"
    );
}

fn the_traces_that_an_earlier_job_left_are_refused(job: Job) {
    job.compile("brief.c", &[]);
    job.trace(4);
    alone(|| job.preloading(2).arg("./program").succeeds());
    assert_refuses(&job, "traces/run_rank00002.spt, traces/run_rank00003.spt");

    // The same size again, but one rank leaves nothing.
    for name in ["2.spt", "3.spt"] {
        fs::remove_file(job.scratch.join(format!("traces/run_rank0000{name}"))).unwrap();
    }
    let script = "SCOPE_ENABLED=$OMPI_COMM_WORLD_RANK$PMI_RANK exec ./program";
    alone(|| job.preloading(2).args(["sh", "-c", script]).succeeds());
    assert_refuses(&job, "traces/run_rank00000.spt");
    assert_eq!(job.trace(2)["ranks"], json!([0, 1]));
}

#[test]
fn each_spawned_job_gets_a_directory_of_its_own() {
    let job = OPEN_MPI.job();
    job.compile("spawn.c", &[]);
    let preload = format!("LD_PRELOAD={}", job.mpi.library());
    let mut launcher = job.preloading(2);
    launcher.args([
        "./program",
        &preload,
        "SCOPE_OUTPUT=traces/run",
        "./program",
    ]);
    // Shared memory does not reach from one job to another.
    launcher.envs([
        ("OMPI_MCA_btl", "self,tcp"),
        ("OMPI_MCA_btl_tcp_if_include", "lo"),
    ]);
    alone(|| launcher.succeeds());

    let parents = job.inspect("traces");
    assert_eq!(
        (&parents["ranks"], calls(&parents, "MPI_Barrier")),
        (&json!([0, 1]), 0)
    );
    let spawned = outputs(&job).filter(|path| path.is_dir());
    let barriers = spawned.map(|directory| calls(&inspect(directory), "MPI_Barrier"));
    assert_eq!(Vec::from_iter(barriers), [3, 3]);
}

#[test]
fn ranks_whose_launcher_is_unknown_get_their_names_from_mpi() {
    let job = OPEN_MPI.job();
    job.compile("unknown_launcher.c", &["-rdynamic"]);
    assert_eq!(job.trace(3)["ranks"], json!([0, 1, 2]));
    assert_eq!(outputs(&job).count(), 6);
}
