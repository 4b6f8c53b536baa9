//! Steps that are the calls of a region, however many there are.

use scope_trace::Frame;
use serde_json::{Value, json};

use crate::support::*;

/// 9,000 steps, of which one is slow on each rank. A worker's call spans the first three.
fn rank(id: i32) -> (Trace, Vec<Frame>) {
    let (mut main, mut frames, mut start) = (Vec::new(), Vec::new(), 1000);
    for step in 0..9000 {
        let delay = match (id, step) {
            (0, 17) => 500,
            (1, 8500) => 900,
            _ => 0,
        };
        let end = start + 100 + delay + step % 3;
        main.extend([
            ("step", (start, end)),
            ("solve", (start + 10, start + 40)),
            ("write", (start + 50, start + 70 + delay)),
        ]);
        frames.push(Frame { step, start, end });
        start = end + 5;
    }
    let worker = vec![("load", (frames[0].start - 50, frames[2].end + 2))];
    (Trace::threaded(id, &[("", main), ("io", worker)]), frames)
}

#[test]
fn the_calls_of_a_region_make_the_same_steps_as_frames_around_them() {
    let bare = run_of([0, 1].map(|id| rank(id).0));
    let framed = run_of(
        [0, 1]
            .map(rank)
            .map(|(trace, frames)| trace.with(|extras| extras.frames.list = frames)),
    );
    let steps = &bare.json("run --frame-region step")["frames"];
    assert_eq!(steps, &framed.json("run --frames")["frames"]);
    assert_eq!([&steps["steps"], &steps["median_ns"]], [9000, 101]);
    let cause = json!({"name": "write", "rank": 1, "exclusive_ns": 920, "usual_ns": 20});
    assert_eq!(
        steps["slowest"][0],
        json!({"step": 8500, "rank": 1, "wall_ns": 1001, "mean_wall_ns": 551, "cause": cause})
    );
    assert_eq!(steps["slowest"][1]["step"], 17);

    let [ours, of_frames] = [bare, framed].map(|it| chart(&it.text("report run -o -")));
    assert_eq!(ours, of_frames);
    assert_eq!(ours["labels"][0], "0–17");
    let layers = ours["layers"].as_array().unwrap();
    let load = layers.iter().find(|layer| layer["name"] == "load").unwrap();
    assert_eq!([&load["own"][0], &load["own"][1]], [17, 0], "303 ns in 18");
}

fn chart(page: &str) -> Value {
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    let (data, _) = data.split_once("</script>").unwrap();
    serde_json::from_str::<Value>(data).unwrap()["steps"].take()
}

#[test]
fn steps_keep_their_numbers_where_a_window_leaves_gaps() {
    let steps = [(1, 9), (11, 19), (21, 28), (31, 33), (41, 47)];
    let phases = [(10, 30), (40, 50)];
    let scratch = run_of([Trace::new(0, &[("phase", &phases), ("step", &steps)])]);
    let json = scratch.json("run --within phase --frame-region step");
    let slowest = json["frames"]["slowest"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(slowest.iter().map(|it| &it["step"])),
        [1, 2, 4]
    );
    assert_eq!(json["frames"]["steps"], 3);
}

#[test]
fn the_slowest_of_millions_of_steps_is_found_unasked_and_estimates_say_that_they_are() {
    let mut end = 0;
    let steps = Vec::from_iter((0..2_000_002).map(|step| {
        let start = end;
        end += match step {
            1_777_777 => 50_000_000,
            // A sample of every other step would have all of these or none.
            _ if step % 4 == 1 => 300,
            _ => 100,
        };
        (start, end)
    }));
    let (start, end) = steps[1_777_777];
    let dump = [(start + 50, end - 50)];
    let json = run_of([Trace::new(0, &[("step", &steps), ("dump", &dump)])]).json("run");
    let mut findings = json["findings"].as_array().unwrap().iter();
    let finding = findings.find(|it| it["rule"] == "outlier_step").unwrap();
    assert_eq!(
        finding["headline"],
        "Step 1777777 took 500000.0 times as long as usual, above all in `dump`."
    );
    let evidence = finding["evidence"].as_str().unwrap();
    assert_has(
        evidence,
        &["among 2,000,002 steps", "estimated from one step in 2"],
    );
    let (_, outliers) = evidence.split_once("With ").unwrap();
    let outliers = outliers.split(' ').next().unwrap().replace(',', "");
    let outliers: u64 = outliers.parse().unwrap();
    assert!(outliers.abs_diff(500_001) < 5000, "{evidence}");
}
