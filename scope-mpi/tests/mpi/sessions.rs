//! Who starts and finishes the session, and what is saved when.

use std::fs;

use scope_tests::{Printed, Run, fortran_library, root};
use serde_json::{Value, json};

use crate::harness::{Job, OPEN_MPI, alone, calls, on_each_mpi, paths, program, rows};

on_each_mpi!(
    the_programs_own_init_takes_the_session_over_and_may_finish_early,
    a_session_around_mpi_gathers_barrier_timed_frames_on_rank_0,
    abort_saves_the_ranks_trace,
    calls_in_an_exit_handler_are_recorded,
    a_job_in_which_only_some_ranks_have_the_wrappers_runs_and_says_so,
    a_deadlocked_job_that_is_killed_shows_where_each_rank_waited,
    a_call_that_never_returned_holds_nobody_up_in_finalize,
    frames_get_no_barrier_when_a_rank_would_never_come_to_it,
);

fn link_annotated(job: &Job) {
    let directory = job.mpi.wrappers().display();
    let flags = ["-I", "-L", "-Wl,-rpath,"].map(|flag| format!("{flag}{directory}"));
    let mut compiler = job.compiler(program("annotated.f90"));
    compiler.args(flags).arg("-lscope_mpi").succeeds();
}

fn run(job: &Job, arguments: &[&str]) -> Printed {
    alone(|| job.launcher(2).args(arguments).succeeds())
}

fn frames(job: &Job) -> Value {
    serde_json::from_slice(&fs::read(job.scratch.join("frames.json")).unwrap()).unwrap()
}

const EXPORT: [&str; 2] = ["SCOPE_PROFILING_ENABLED=1", "SCOPE_PROFILING_OUTPUT=frames"];

fn the_programs_own_init_takes_the_session_over_and_may_finish_early(job: Job) {
    link_annotated(&job);
    run(&job, &[EXPORT[0], EXPORT[1], "./program", "inside"]);

    let report = job.inspect(".");
    assert_eq!(report["ranks"], json!([0, 1]));
    assert_eq!(
        paths(&report),
        ["MPI_Comm_rank", "MPI_Init", "step", "step > MPI_Bcast"]
    );
    assert!(job.scratch.join("own_rank00001.spt").exists());
    assert_eq!(frames(&job)["total_frames"], 4);
}

fn a_session_around_mpi_gathers_barrier_timed_frames_on_rank_0(job: Job) {
    link_annotated(&job);
    let settings = [
        "SCOPE_PROFILING_BARRIER=1",
        "SCOPE_PROFILING_PRINT_REPORT=1",
        "SCOPE_PROFILING_TABLE_ACROSS=max",
    ];
    let printed = run(
        &job,
        &[&EXPORT[..], &settings, &["./program", "around"]].concat(),
    );

    let report = job.inspect(".");
    let counts = ["MPI_Init", "MPI_Finalize", "MPI_Barrier"].map(|name| calls(&report, name));
    assert_eq!(counts, [2, 2, 0]);

    let table: Vec<_> = printed
        .stdout
        .lines()
        .filter(|l| l.contains("reported"))
        .collect();
    assert!(
        table.len() == 1 && table[0].contains("4.00 s"),
        "{printed:?}"
    );

    let frames = frames(&job);
    assert_eq!(rows(&frames["ranks"]).len(), 2);
    let names = rows(&frames["frame_metric_names"]);
    let wall_step = names.iter().position(|name| name == "wall_step").unwrap();
    // Only rank 1 pauses in that step, for 0.1 s, but the barrier makes it rank 0's time too.
    let seconds = &frames["ranks"][0]["frames"][1]["scalars"][wall_step];
    assert!(seconds.as_f64().unwrap() >= 0.1, "{seconds}");
}

fn frames_get_no_barrier_when_a_rank_would_never_come_to_it(job: Job) {
    link_annotated(&job);
    // Rank 1 waits for rank 0's broadcast inside each frame.
    for (second_rank, reason) in [
        (&["SCOPE_ENABLED=0", "./program", "inside"][..], "differ"),
        (&["SCOPE_JOURNAL=perhaps", "./program", "none"], "differ"),
        (
            &["SCOPE_PROFILING_BARRIER=0", "./program", "inside"],
            "differ",
        ),
        (&["./program", "inside", "extra"], "fewer frames"),
    ] {
        let barrier = "SCOPE_PROFILING_BARRIER=1";
        let first_rank = [
            barrier,
            "./program",
            "inside",
            ":",
            "-n",
            "1",
            "env",
            barrier,
        ];
        let printed = alone(|| {
            job.launcher(1)
                .args(first_rank)
                .args(second_rank)
                .succeeds()
        });
        assert_eq!(printed.stderr.matches(reason).count(), 1, "{printed:?}");
        assert_eq!(calls(&job.inspect("own_rank00000.spt"), "step"), 2);
    }
}

fn a_call_that_never_returned_holds_nobody_up_in_finalize(job: Job) {
    job.compile("escape.c", &[]);
    alone(|| job.preloading(2).arg("./program").succeeds());
    assert_eq!(calls(&job.inspect("traces"), "MPI_Comm_rank"), 2);
}

fn a_deadlocked_job_that_is_killed_shows_where_each_rank_waited(job: Job) {
    job.compile("deadlock.c", &[]);
    alone(|| {
        job.preloading(2)
            .args(["SCOPE_JOURNAL=1", "./program"])
            .fails()
    });
    job.await_killed_ranks();
    let traces = job.scratch.join("traces");
    scope_tests::scope_import()
        .arg("recover")
        .arg(&traces)
        .succeeds();

    let report = job.inspect("traces");
    assert_eq!(report["ended"], "killed");
    assert_eq!(
        [calls(&report, "MPI_Barrier"), calls(&report, "MPI_Recv")],
        [2, 0]
    );
    assert_eq!(rows(&report["open"]).len(), 2);
    for (rank, open) in rows(&report["open"]).iter().enumerate() {
        assert_eq!(
            [&open["rank"], &open["name"]],
            [&json!(rank), &json!("MPI_Recv")]
        );
        assert!(open["open_ns"].as_i64() > Some(1_000_000_000), "{open}");
    }
    let shown = scope_tests::scope_import()
        .arg("inspect")
        .arg(traces)
        .succeeds()
        .stdout;
    assert!(
        shown.contains("MPI_Recv (open)") && shown.contains("ranks 0-1, "),
        "{shown}"
    );
}

fn abort_saves_the_ranks_trace(job: Job) {
    job.compile("abort.c", &[]);
    for arguments in [&[][..], &["from an error handler"]] {
        let printed = alone(|| job.preloading(2).arg("./program").args(arguments).fails());
        assert_eq!(printed.status.code(), Some(7), "{printed:?}");
        let report = job.inspect("traces/run_rank00001.spt");
        assert_eq!(
            [calls(&report, "MPI_Barrier"), calls(&report, "MPI_Abort")],
            [1, 1]
        );
        assert_eq!(report["ended"], "killed");
        fs::remove_dir_all(job.scratch.join("traces")).unwrap();
    }
}

#[test]
fn a_preloaded_copy_steps_aside_for_the_programs_own_recorder() {
    let job = OPEN_MPI.job();
    let mut compiler = job.compiler(root().join("scope-fortran/fortran/scope_profiler.f90"));
    compiler
        .arg(program("annotated.f90"))
        .arg(fortran_library())
        .succeeds();
    fs::create_dir(job.scratch.join("traces")).unwrap();
    let printed = alone(|| job.preloading(2).args(["./program", "inside"]).succeeds());

    assert!(printed.stderr.contains("steps aside"), "{printed:?}");
    assert_eq!(paths(&job.inspect("traces")), ["step"]);
}

#[test]
fn a_rank_that_does_not_record_holds_nobody_up() {
    let job = OPEN_MPI.job();
    job.compile("threads.c", &["-pthread"]);
    let script = "SCOPE_ENABLED=$OMPI_COMM_WORLD_RANK exec ./program";
    alone(|| {
        job.preloading(2)
            .args(EXPORT)
            .args(["sh", "-c", script])
            .succeeds()
    });
    assert_eq!(job.inspect("traces")["ranks"], json!([1]));
}

#[test]
fn without_sync_only_some_ranks_need_the_wrappers() {
    let job = OPEN_MPI.job();
    job.compile("threads.c", &["-pthread"]);
    let others = ["SCOPE_MPI_SYNC=0", "./program", ":", "-n", "1", "./program"];
    alone(|| job.preloading(1).args(others).succeeds());
    assert_eq!(calls(&job.inspect("traces"), "MPI_Isend"), 600);
}

#[test]
fn another_launcher_than_open_mpis_own_is_not_asked_for_its_name_service() {
    let job = OPEN_MPI.job();
    job.compile("no_name_service.c", &["-rdynamic"]);
    let asked = |command: &[&str]| alone(|| job.preloading(2).args(command).succeeds()).stdout;
    assert_eq!(asked(&["./program"]), "asked\nasked\n");
    let as_under_srun = ["env", "-u", "OMPI_COMM_WORLD_SIZE", "./program"];
    assert_eq!(asked(&as_under_srun), "");
    assert_eq!(job.inspect("traces")["ranks"], json!([0, 1]));
}

fn a_job_in_which_only_some_ranks_have_the_wrappers_runs_and_says_so(job: Job) {
    job.compile("late.c", &[]);
    let bare = "[ $OMPI_COMM_WORLD_RANK$PMI_RANK = 2 ] && unset LD_PRELOAD; exec ./program";
    let printed = alone(|| job.preloading(4).args(["sh", "-c", bare]).succeeds());
    assert_eq!(
        printed
            .stderr
            .matches("rank 2 does not seem to have")
            .count(),
        1,
        "{printed:?}"
    );
    assert_eq!(job.inspect("traces")["ranks"], json!([0, 1, 3]));
}

fn calls_in_an_exit_handler_are_recorded(job: Job) {
    job.compile("at_exit.c", &[]);
    let report = job.trace(2);
    assert_eq!(
        [
            calls(&report, "MPI_Barrier"),
            calls(&report, "MPI_Finalize")
        ],
        [2, 2]
    );
    assert_eq!(report["ended"], "finished");
}
