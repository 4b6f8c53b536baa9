//! What the kernel's account says of threads that work, sleep, and wait for a CPU.

use scope_tests::Run;
use serde_json::Value;

use crate::counted::{Counted, assert_within};

const MS: u64 = 1_000_000;

fn threads(run: &Counted) -> &Vec<Value> {
    run.json["processes"][0]["threads"].as_array().unwrap()
}

fn rules(run: &Counted) -> Vec<&Value> {
    let findings = run.json["findings"].as_array().unwrap().iter();
    let rules = findings.map(|it| &it["rule"]);
    rules
        .filter(|&it| it == "descheduled" || it == "oversubscribed")
        .collect()
}

#[test]
fn every_thread_has_its_cpu_time_even_if_it_ended_early() {
    for mode in ["SCOPE_ENABLED", "SCOPE_SUMMARY", "SCOPE_JOURNAL"] {
        let run = Counted::run("", &[(mode, "1")]);
        let [main, first, second] = &threads(&run)[..] else {
            panic!("{}", run.json["processes"]);
        };
        assert_within(&main["cpu_ns"], 60 * MS..run.measured("main"));
        // It sleeps for 60 ms, less what it takes to fall asleep.
        assert_within(&main["asleep_ns"], 55 * MS..u64::MAX);
        // Each computes for 20 ms.
        let of_both = run.measured("process") - run.measured("main");
        for worker in [first, second] {
            assert_within(&worker["cpu_ns"], 20 * MS..of_both - 20 * MS);
        }
        let process = &run.json["processes"][0];
        assert_within(&process["peak_memory_bytes"], 2 << 20..200 << 20);
        let cpus = process["allowed_cpus"].as_array().unwrap().len();
        assert!(cpus >= std::thread::available_parallelism().unwrap().get());
    }
}

#[test]
fn threads_that_share_one_cpu_are_found_to_outnumber_it() {
    for sample in ["0", "1"] {
        let run = Counted::run("crowd", &[("SCOPE_SAMPLE", sample)]);
        assert_eq!(rules(&run), ["oversubscribed"], "{}", run.json["processes"]);
        assert_eq!(
            run.json["processes"][0]["allowed_cpus"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
    }
}

#[test]
fn a_run_beside_another_program_is_found_descheduled_and_makes_a_comparison_doubtful() {
    let run = Counted::run("rival", &[("SCOPE_COUNTERS", "cpu-time")]);
    assert_eq!(rules(&run), ["descheduled"], "{}", run.json["processes"]);
    assert_within(&threads(&run)[0]["queued_ns"], 20 * MS..u64::MAX);
    assert_within(&threads(&run)[0]["involuntary_switches"], 1..u64::MAX);
    for command in ["diff traces", "check --max-regression 5 traces"] {
        let text = run.scope(command).succeeds().stdout;
        assert!(
            text.contains("doubtful: the base (traces) was descheduled"),
            "{text}"
        );
    }
    let by_cpu_time = run.scope("diff --json --metric cpu-time traces").succeeds();
    assert_eq!(by_cpu_time.json()["doubts"], serde_json::json!([]));
}
