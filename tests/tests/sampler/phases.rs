//! Samples land in the region that was open, in every mode, and all other time is accounted for.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::LazyLock;

use scope_tests::{Run, Scratch, scope_import};
use scope_trace::spt;

use crate::support::*;

fn program() -> Program {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| build(&Scratch::new(), "phases", &[]));
    Program::new(Scratch::mappable(), &BUILT)
}

/// The starts and ends of a region's calls.
fn calls(program: &Program, region: &str) -> Vec<(i64, i64)> {
    let path = program.traces().join("run_rank00000.spt");
    let bytes = fs::read(&path).unwrap();
    let index = spt::read_index(File::open(path).unwrap(), bytes.len() as u64).unwrap();
    let entry = index
        .regions
        .iter()
        .find(|it| it.name == region.as_bytes())
        .unwrap();
    let at = |offset: u64| i64::from_ne_bytes(*bytes[offset as usize..].first_chunk().unwrap());
    let columns = (0..entry.calls).map(|call| entry.columns.skip(call));
    columns.map(|it| (at(it.starts), at(it.ends))).collect()
}

fn assert_samples_fall_in_their_calls(program: &Program) {
    let run = program.recorded();
    assert_eq!(
        run.extras.threads.len(),
        1 + foreign_threads(),
        "calls and samples are of one thread"
    );
    for (function, region, true_ms) in [("in_long", "long", 240.0), ("in_short", "short", 160.0)] {
        let (samples, calls) = (run.samples_in(function), calls(program, region));
        assert_about(run.ms(samples.len()), true_ms, function);
        for sample in samples {
            let (start, end) = calls[calls.partition_point(|call| call.1 < sample.time)];
            assert!(
                (start..=end).contains(&sample.time),
                "{function}: {sample:?}"
            );
        }
    }
}

fn assert_time_is_accounted_for(run: &Recorded, samples: usize) {
    let times = &run.extras.totals.thread_times;
    assert_eq!(times.len(), 1 + foreign_threads(), "{times:?}");
    let time = times.iter().max_by_key(|it| it.cpu_ns).unwrap();
    let ms = |ns: i64| ns as f64 / 1e6;
    assert_about(ms(time.kernel_ns), 200.0, "in the kernel");
    assert!(
        ms(time.wall_ns - time.cpu_ns) >= 250.0,
        "it slept for 300 ms: {time:?}"
    );
    assert_about(
        run.ms(samples),
        ms(time.cpu_ns - time.kernel_ns),
        "in user code",
    );
    assert_about(
        ms(run.sampling().process_cpu_ns),
        ms(time.cpu_ns),
        "the process",
    );
}

#[test]
fn samples_fall_in_their_calls_and_kernel_time_and_sleep_get_none() {
    let program = program();
    for source in sources() {
        program.command(source).succeeds();
        assert_samples_fall_in_their_calls(&program);
        let run = program.recorded();
        assert_time_is_accounted_for(&run, run.samples.len());
        assert_eq!(run.sampling().lost, 0);
        let last = run.samples_in("outside").last().unwrap().time;
        let later = run.samples.iter().filter(|it| it.1.time > last).count();
        assert!(
            run.ms(later) < 50.0,
            "{later} samples of 500 ms in read and nanosleep"
        );
    }
}

#[test]
fn a_killed_run_has_its_samples_in_its_journal() {
    let program = program();
    program
        .command(sources()[0])
        .arg("kill")
        .env("SCOPE_JOURNAL", "1")
        .fails();
    scope_import()
        .arg("recover")
        .arg(program.traces())
        .succeeds();
    assert_samples_fall_in_their_calls(&program);
}

#[test]
fn a_summary_counts_samples_by_call_path_and_keeps_no_single_one() {
    let program = program();
    program
        .command(sources()[0])
        .env("SCOPE_SUMMARY", "1")
        .succeeds();
    let run = program.recorded();
    assert_eq!(run.samples, []);
    let (folded, trees) = (
        &run.sampling().folded,
        &run.extras.summary.as_ref().unwrap().trees,
    );
    for (function, region, true_ms) in [
        ("in_long", Some("long"), 240.0),
        ("in_short", Some("short"), 160.0),
        ("outside", None, 100.0),
    ] {
        let mut count = 0;
        for it in folded.iter().filter(|it| run.name(it.stack) == function) {
            let node = it.node.map(|node| trees[it.thread as usize][node as usize]);
            assert_eq!(
                node.map(|node| &*run.extras.regions[node.region as usize].name),
                region
            );
            count += it.count as usize;
        }
        assert_about(run.ms(count), true_ms, function);
    }
    let count = folded.iter().map(|it| it.count).sum::<u64>();
    assert_eq!(run.extras.totals.samples[0].count, count);
    assert_time_is_accounted_for(&run, count as usize);
}

#[test]
fn a_flush_has_the_samples_so_far_and_a_reset_discards_them() {
    let program = program();
    program.command(sources()[0]).arg("flush").fails();
    let flushed = program.recorded();
    assert_about(
        flushed.ms(flushed.samples_in("warm_up").len()),
        100.0,
        "before the flush",
    );

    program.command(sources()[0]).arg("reset").succeeds();
    assert_eq!(program.recorded().samples_in("warm_up"), []);
    assert_samples_fall_in_their_calls(&program);
}

#[test]
fn without_the_setting_nothing_is_sampled_and_a_wrong_rate_is_named() {
    let program = program();
    let mut unsampled = program.command(sources()[0]);
    unsampled
        .arg("flush")
        .env_remove("SCOPE_SAMPLE_RATE")
        .fails();
    assert_eq!(program.recorded().extras.sampling, None);

    let refused = program
        .command(sources()[0])
        .env("SCOPE_SAMPLE_RATE", "0")
        .fails()
        .stderr;
    assert!(
        refused.contains("SCOPE_SAMPLE_RATE") && refused.contains("from 1 to 10000"),
        "{refused}"
    );
}
