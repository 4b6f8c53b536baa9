use super::*;

/// Makes calls `gap_ns` apart, the counter gaining `ppm(call)` on the clock. Returns the worst error.
fn worst_error(calls: usize, gap_ns: i64, ppm: impl Fn(usize) -> i64) -> i64 {
    let recording = in_memory();
    let mut recorder = Recorder::new(&recording);
    let mut truth = Vec::new();
    for call in 0..calls {
        let ticks = gap_ns + gap_ns * ppm(call) / 1_000_000;
        truth.push(recording.clock.advance(ticks, gap_ns));
        recorder.call(1);
    }
    let calls = calls_of(&snapshot(&recording));
    assert_eq!(calls.len(), truth.len());
    calls
        .iter()
        .zip(truth)
        .map(|(call, truth)| (call.start - truth).abs())
        .max()
        .unwrap()
}

#[test]
fn a_counter_that_is_calibrated_50_ppm_off_stays_within_100_ns() {
    assert!(worst_error(20_000, 100_000, |_| 50) <= 100);
}

#[test]
fn a_time_daemon_that_changes_the_rate_by_90_ppm_costs_under_a_microsecond() {
    assert!(
        worst_error(20_000, 100_000, |call| if call / 777 % 2 == 0 {
            40
        } else {
            -50
        }) < 1000
    );
}

#[test]
fn hours_of_idling_cost_no_accuracy() {
    assert_eq!(worst_error(10, 3_600_000_000_000, |_| 500), 0);
}

#[test]
fn a_counter_that_steps_back_gives_no_negative_duration_and_is_corrected() {
    for step in [10, 100_000, 1 << 40] {
        let recording = in_memory();
        let mut recorder = Recorder::new(&recording);
        recorder.enter(1);
        recording.clock.advance(200_000, 200_000);
        recorder.enter(2);
        recording.clock.advance(-step, 5);
        recorder.exit(2);
        let end = recording.clock.advance(50_000_000, 50_000_000);
        recorder.exit(1);

        let [outer, inner] = calls_of(&snapshot(&recording))[..] else {
            panic!("not two calls")
        };
        assert!(
            (1..=5).contains(&(inner.end - inner.start)),
            "{inner:?} after a step of {step}"
        );
        assert_eq!(outer.end, end);
    }
}

#[test]
fn times_increase_strictly_while_the_counter_stands_still() {
    let recording = in_memory();
    let mut recorder = Recorder::new(&recording);
    (0..1000).for_each(|_| recorder.call(1));
    let calls = calls_of(&snapshot(&recording));
    assert_eq!(calls.len(), 1000);
    assert!(
        calls
            .iter()
            .flat_map(|call| [call.start, call.end])
            .is_sorted_by(|a, b| a < b)
    );
}

#[test]
fn a_call_has_the_same_times_in_every_later_snapshot() {
    let recording = in_memory();
    let mut recorder = Recorder::new(&recording);
    let mut earlier = Vec::new();
    for round in 1..100 {
        recording.clock.advance(round * 70_001, round * 70_000);
        recorder.call(1);
        let later = calls_of(&snapshot(&recording));
        assert_eq!(later[..later.len() - 1], earlier);
        earlier = later;
    }
}
