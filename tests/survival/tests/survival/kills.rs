//! Kills at seeded random moments. `SCOPE_TEST_KILLS=200` makes the series longer.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::*;

/// `share` quarters of the series.
fn kills(share: usize) -> usize {
    std::env::var("SCOPE_TEST_KILLS").map_or(24, |count| count.parse().unwrap()) * share / 4
}

#[test]
fn a_kill_while_recording_or_flushing_loses_no_reported_call_and_tears_no_file() {
    let mut random = fastrand::Rng::with_seed(8);
    for kill in 0..kills(3) {
        let scratch = Scratch::mappable();
        let mut command = survivor(&scratch, "SCOPE_JOURNAL=1 start simulate");
        let mut job = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(job.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let early = Vec::from_iter(lines.by_ref().take(random.usize(1..90)));
        std::thread::sleep(Duration::from_micros(random.u64(0..8000)));
        job.kill().unwrap();
        job.wait().unwrap();
        let reported = BTreeMap::from_iter(early.into_iter().chain(lines).map(|line| {
            let (name, count) = line.split_once(' ').unwrap();
            (name.to_owned(), count.parse::<u64>().unwrap())
        }));

        if scratch.join(TRACE).exists() {
            let flushed = inspect(scratch.join(TRACE));
            // Beside the pointer to the journal, a torn pair would draw a warning of its own.
            let warnings = flushed["warnings"].as_array().unwrap();
            assert_eq!(warnings.len(), 1, "kill {kill}: {warnings:?}");
            assert!(
                warnings[0]
                    .as_str()
                    .unwrap()
                    .contains("scope-import recover")
            );
            assert_eq!(
                region(&flushed, "work")["calls"].as_u64().unwrap() % 10_000,
                0
            );
        }
        recover(&scratch);
        assert_eq!(names_in(scratch.join("traces")), PAIR, "kill {kill}");
        let recovered = inspect(scratch.join("traces"));
        for (name, count) in reported {
            let calls = region(&recovered, &name)["calls"].as_u64().unwrap();
            assert!(
                (count..=count + 500).contains(&calls),
                "kill {kill}: {calls} of {count}"
            );
        }
    }
}

#[test]
fn a_kill_while_importing_leaves_the_previous_file_or_the_new_one() {
    let scratch = Scratch::mappable();
    survivor(&scratch, "SCOPE_OUTPUT=old/run start calls=10").succeeds();
    survivor(&scratch, "SCOPE_OUTPUT=new/run start calls=100000").succeeds();
    let import = |run: &str| {
        let mut command = scope_import();
        command
            .current_dir(scratch.path())
            .args([run, "-q", "-o", "profile.h5"]);
        command
    };
    let mut whole_import = import("new");
    let start = Instant::now();
    whole_import.succeeds();
    let duration = start.elapsed();

    let mut random = fastrand::Rng::with_seed(8);
    for kill in 0..kills(1) {
        import("old").succeeds();
        let mut job = import("new").spawn().unwrap();
        std::thread::sleep(duration.mul_f64(1.1 * random.f64()));
        job.kill().unwrap();
        job.wait().unwrap();
        let calls = calls(scratch.join("profile.h5"), "work");
        assert!(
            calls == 10 || calls == 100_000,
            "kill {kill}: {calls} calls"
        );
    }
}
