//! Calls that were made for a call of another thread.

use std::collections::BTreeMap;

use scope_tests::Run;
use serde_json::Value;

use crate::project::Project;
use crate::traces::{MS, Parent, Trace};
use crate::views::Views;

/// Between two events of different threads, so that their order is plain.
const US: i64 = 1000;

fn inspect(project: &Project, arguments: &[&str]) -> Value {
    let mut import = project.import();
    let inspect = import.args(["inspect", "--json"]).args(arguments);
    inspect.succeeds().json()
}

fn ms(ns: &Value) -> i64 {
    (ns.as_f64().unwrap() / MS as f64).round() as i64
}

/// Each path as `outer > inner total/own`, in milliseconds.
fn tree(inspected: &Value) -> Vec<String> {
    let (mut paths, mut rows) = (Vec::<String>::new(), Vec::new());
    for row in inspected["tree"].as_array().unwrap() {
        let outer = row["parent"].as_u64().map(|at| &paths[at as usize]);
        let outer = outer.map_or(String::new(), |outer| format!("{outer} > "));
        let path = outer + row["name"].as_str().unwrap();
        let (total, own) = (ms(&row["row_total_ns"]), ms(&row["row_own_ns"]));
        rows.push(format!("{path} {total}/{own}"));
        paths.push(path);
    }
    rows.sort();
    rows
}

fn tree_of(trace: Trace, arguments: &[&str]) -> Vec<String> {
    let project = Project::with([trace]);
    tree(&inspect(&project, &[&["run"], arguments].concat()))
}

/// The main thread sleeps in `solve` for `whole` ms, while each worker is in `rows` for a time.
fn forked(whole: i64, workers: &[i64]) -> Trace {
    Trace::of(|t| {
        let mut parent = Parent::default();
        t.around("solve", |t| {
            parent = t.fork();
            t.pause(whole * MS);
        });
        for (n, time) in workers.iter().enumerate() {
            t.thread(&format!("worker-{n}"), US);
            t.adopt(parent, |t| _ = t.call("rows", time * MS - 2 * US));
        }
    })
}

fn folded(project: &Project) -> BTreeMap<String, i64> {
    let mut import = project.import();
    let export = import.args(["export", "folded", "run", "-o", "stacks"]);
    export.succeeds();
    let text = std::fs::read_to_string(project.0.join("stacks")).unwrap();
    let lines = text.lines().map(|line| line.rsplit_once(' ').unwrap());
    let times = lines.map(|(path, ns)| (path.to_owned(), ms(&ns.parse().unwrap())));
    times.filter(|it| it.1 > 0).collect()
}

#[test]
fn workers_count_with_their_mean_and_the_wait_for_them_is_not_own_time() {
    let project = Project::with([forked(100, &[60, 80])]);
    let inspected = inspect(&project, &["run"]);
    assert_eq!(tree(&inspected), ["solve 100/20", "solve > rows 70/70"]);
    assert_eq!(inspected["teams"].as_array().unwrap().len(), 1);
    let [solve, rows] = [0, 1].map(|at| &inspected["tree"][at]);
    assert_eq!(ms(&solve["exclusive_ns"]), 100);
    assert_eq!(ms(&rows["total_ns"]), 140);
    assert!((rows["total_imbalance"].as_f64().unwrap() - 1.0 / 7.0).abs() < 1e-3);

    let text = project.import().args(["inspect", "run"]).succeeds().stdout;
    for words in [
        "main thread, with the mean of the 2 threads that worked for it",
        "`rows` takes 70.0% of the run",
        "80.0 ms on worker-1, against 70.0 ms (mean of 2 threads)",
    ] {
        assert!(text.contains(words), "{words} in {text}");
    }
    let paths = ["solve", "solve;rows", "solve;[waiting for threads]"].map(String::from);
    let expected = BTreeMap::from_iter(paths.into_iter().zip([20, 70, 10]));
    assert_eq!(folded(&project), expected);
}

#[test]
fn a_loop_that_scales_perfectly_is_twice_as_fast_on_twice_the_threads() {
    let project = Project::with([forked(100, &[100; 2])]);
    project.record("wider", [forked(50, &[50; 4])]);
    let rows = tree(&inspect(&project, &["wider"]));
    assert_eq!(rows, ["solve 50/0", "solve > rows 50/50"]);
    let mut import = project.import();
    let diff = import.args(["diff", "run", "wider"]).succeeds().stdout;
    let line = diff.lines().find(|line| line.starts_with("rows")).unwrap();
    assert!(line.contains("-50.0%"), "{diff}");
}

#[test]
fn ranks_weigh_the_same_however_many_threads_they_have() {
    let project = Project::with([forked(100, &[100]), forked(100, &[20; 4])]);
    let rows = tree(&inspect(&project, &["run"]));
    assert_eq!(rows, ["solve 100/40", "solve > rows 60/60"]);
}

/// Two phases of 40 ms, in which the main thread and a worker both call `rows`. Between them the
/// main thread calls it alone.
fn phases(is_linked: bool, adopts_itself: bool) -> Trace {
    Trace::of(|t| {
        let mut parents = Vec::new();
        t.around("step", |t| {
            for phase in ["first", "second"] {
                t.around(phase, |t| {
                    let rows = |t: &mut Trace| _ = t.call("rows", 40 * MS);
                    parents.extend(is_linked.then(|| t.fork()));
                    match parents.last().filter(|_| adopts_itself) {
                        Some(&parent) => _ = t.adopt(parent, rows),
                        None => rows(t),
                    }
                });
                t.call("rows", 10 * MS);
            }
        });
        t.thread("", US);
        for phase in 0..2 {
            let rows = |t: &mut Trace| _ = t.call("rows", 30 * MS);
            match parents.get(phase) {
                Some(&parent) => _ = t.adopt(parent, rows),
                None => rows(t),
            }
            t.pause(20 * MS);
        }
    })
}

const PHASES: [&str; 6] = [
    "step 100/0",
    "step > first 40/0",
    "step > first > rows 35/35",
    "step > rows 20/20",
    "step > second 40/0",
    "step > second > rows 35/35",
];

#[test]
fn a_thread_that_does_a_part_of_the_work_it_forks_is_one_of_the_team() {
    for adopts_itself in [true, false] {
        let project = Project::with([phases(true, adopts_itself)]);
        let inspected = inspect(&project, &["run"]);
        assert_eq!(tree(&inspected), PHASES);
        assert_eq!(inspected["regions"][0]["name"], "rows");
        assert_eq!(ms(&inspected["regions"][0]["row_own_ns"]), 90);
    }
}

#[test]
fn nesting_is_inferred_only_on_request_and_says_so() {
    let project = Project::with([phases(false, false)]);
    assert!(tree(&inspect(&project, &["run"])).contains(&"rows 60/60".to_owned()));
    let inferred = inspect(&project, &["run", "--threads", "nested"]);
    assert_eq!(tree(&inferred), PHASES);
    assert_eq!(inferred["nesting_inferred"], true);
    let mut import = project.import();
    let nested = import.args(["inspect", "run", "--threads", "nested"]);
    assert!(nested.succeeds().stdout.contains("nesting    inferred"));
}

#[test]
fn a_window_keeps_the_links_that_it_cuts_also_once_it_is_imported() {
    let project = Project::with([phases(true, true)]);
    let window = ["--from", "20ms", "--to", "70ms"];
    let expected = [
        "step 50/0",
        "step > first 20/0",
        "step > first > rows 15/15",
        "step > rows 10/10",
        "step > second 20/0",
        "step > second > rows 20/20",
    ];
    let within = ["second 40/0", "second > rows 35/35"];
    for (choice, expected) in [
        (&[][..], &PHASES[..]),
        (&window, &expected),
        (&["--within", "second"], &within),
    ] {
        let arguments = [&["run"], choice].concat();
        assert_eq!(tree(&inspect(&project, &arguments)), expected);
        let file = format!("{}.h5", choice.len());
        let mut import = project.import();
        (import.arg("import").args(arguments).args(["-o", &file])).succeeds();
        assert_eq!(tree(&inspect(&project, &[&file])), expected, "{choice:?}");
    }
}

#[test]
fn stolen_work_goes_under_its_own_parent_and_not_into_the_call_that_it_interrupts() {
    let trace = Trace::of(|t| {
        let mut parents = [Parent::default(); 2];
        t.around("solve", |t| {
            parents[0] = t.fork();
            t.pause(100 * MS);
        });
        t.thread("pool-0", US).adopt(parents[0], |t| {
            t.around("outer", |t| {
                parents[1] = t.fork();
                t.adopt(parents[1], |t| _ = t.call("inner", 40 * MS));
                t.adopt(parents[0], |t| _ = t.call("other", 50 * MS));
            });
        });
        t.thread("pool-1", 2 * US);
        t.adopt(parents[1], |t| _ = t.call("inner", 40 * MS));
        t.adopt(parents[0], |t| _ = t.call("other", 50 * MS));
    });
    let expected = [
        "solve 100/10",
        "solve > other 50/50",
        "solve > outer 40/0",
        "solve > outer > inner 40/40",
    ];
    assert_eq!(tree_of(trace, &[]), expected);
}

#[test]
fn a_parent_that_has_ended_keeps_its_children_and_an_unknown_one_has_none() {
    let trace = Trace::of(|t| {
        let mut parent = Parent::default();
        t.around("spawn", |t| parent = t.pause(MS).fork());
        t.call("next", 50 * MS);
        t.thread("late", 10 * MS);
        t.adopt(parent, |t| _ = t.call("task", 20 * MS));
        t.adopt(Parent::default(), |t| _ = t.call("orphan", 5 * MS));
    });
    let expected = [
        "next 50/50",
        "orphan 5/5",
        "spawn 1/1",
        "spawn > task 20/20",
    ];
    assert_eq!(tree_of(trace, &[]), expected);
}

#[test]
fn an_adoption_that_seems_to_come_just_before_its_fork_still_finds_it() {
    let trace = Trace::of(|t| {
        let mut parent = Parent::default();
        t.call("before", MS).around("solve", |t| {
            parent = t.fork();
            t.pause(10 * MS);
        });
        t.thread("early", MS - US);
        t.adopt(parent, |t| _ = t.call("rows", 10 * MS));
    });
    let expected = ["before 1/1", "solve 10/0", "solve > rows 10/10"];
    assert_eq!(tree_of(trace, &[]), expected);
}

#[test]
fn work_in_no_call_and_its_samples_are_the_parents_and_a_barrier_is_no_hotspot() {
    let project = Project::with([Trace::of(|t| {
        let mut parent = Parent::default();
        t.around("loop", |t| {
            parent = t.fork();
            t.sleep(100);
        });
        for (name, time) in [("pool-0", 10), ("pool-1", 10), ("pool-2", 100)] {
            t.thread(name, US).adopt(parent, |t| {
                t.compute("sweep", time);
                t.around("[barrier wait]", |t| _ = t.sleep(100 - time));
            });
        }
    })]);
    let inspected = inspect(&project, &["run"]);
    let expected = ["loop 100/40", "loop > [barrier wait] 60/60"];
    assert_eq!(tree(&inspected), expected);
    let findings = inspected["findings"].to_string();
    assert!(findings.contains("`loop` takes 40.0%"), "{findings}");
    assert!(!findings.contains("barrier wait"), "{findings}");
    let stacks = folded(&project);
    assert_eq!(stacks.values().sum::<i64>(), 100, "{stacks:?}");
    let sampled = stacks.iter().find(|it| it.0.ends_with("sweep")).unwrap();
    assert!(
        sampled.0.starts_with("loop;") && *sampled.1 == 40,
        "{stacks:?}"
    );
}

#[test]
fn threads_that_come_and_go_count_as_many_as_worked_at_once() {
    let trace = Trace::of(|t| {
        let mut parents = Vec::new();
        for _ in 0..300 {
            t.around("step", |t| {
                parents.push(t.fork());
                t.pause(MS - 3);
            });
        }
        for (step, parent) in (0..).zip(parents) {
            for _ in 0..2 {
                t.thread("", step * MS + 10).adopt(parent, |t| {
                    (0..5).for_each(|_| _ = t.call("rows", MS / 10));
                });
            }
        }
    });
    assert_eq!(tree_of(trace, &[]), ["step 300/150", "step > rows 150/150"]);
}

#[test]
fn tokios_blocking_threads_are_a_team_of_their_own_with_no_imbalance() {
    const NAME: &str = "tokio-runtime-worker";
    let project = Project::with([Trace::of(|t| {
        t.call("main", 100 * MS);
        for time in [60, 80] {
            t.thread(NAME, 0);
            t.around("task", |t| _ = t.call("encode", time * MS));
        }
        for (start, time) in [(0, 40), (1, 2), (2, 2), (50, 40), (51, 2)] {
            t.thread(NAME, start * MS);
            t.around("write", |t| _ = t.call("encode", time * MS));
        }
    })]);
    let inspected = inspect(&project, &["run"]);
    let root = |job: &str| {
        let mut teams = inspected["teams"].as_array().unwrap().iter();
        let team = teams.find(|team| team["name"] == format!("{NAME} in {job}"));
        team.unwrap()["tree"][0].clone()
    };
    assert_eq!(ms(&root("task")["row_total_ns"]), 70);
    assert!(root("task")["total_imbalance"].is_number());
    assert_eq!(root("write")["calls"], 5);
    assert!(root("write")["total_imbalance"].is_null());
    let text = project.import().args(["inspect", "run"]).succeeds().stdout;
    let caption = "3 threads at a time (5 in all), started on demand";
    assert!(text.contains(caption), "{text}");
}

#[test]
fn a_killed_team_ends_with_its_open_calls_although_it_was_sampled_for_longer() {
    let trace = Trace::of(|t| {
        let parent = t.begin("solve", 100 * MS).fork();
        t.compute("main", 1).sleep(149);
        t.thread("worker", US).adopt_for_good(parent);
        t.begin("rows", 100 * MS).compute("work", 150);
    });
    let text = Views::of([trace]).text;
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(words.contains("solve (open) 1 100 ms 1.00 us"), "{text}");
    assert!(words.contains("rows (open) 1 100 ms 100 ms"), "{text}");
}

#[test]
fn the_time_off_the_cpu_of_a_teams_region_is_a_mean_as_its_own_time_is() {
    let trace = Trace::of(|t| {
        let mut parent = Parent::default();
        t.around("solve", |t| {
            parent = t.fork();
            t.adopt(parent, |t| _ = t.around("rows", |t| _ = t.sleep(20)));
            t.sleep(81);
        });
        t.compute("main", 1).thread("worker", US);
        t.adopt(parent, |t| _ = t.around("rows", |t| _ = t.sleep(100)));
    });
    let found = Views::of([trace]).findings("hotspot");
    let evidence = &found[0].1;
    assert!(evidence.contains("own time is 60.0 ms"), "{evidence}");
    assert!(evidence.contains("estimated 60.0 ms of it"), "{evidence}");
}
