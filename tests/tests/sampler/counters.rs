//! What counters count in each call.

use scope_tests::{Run, Scratch, inspect};
use serde_json::{Value, json};

use crate::counted::{Counted, PROGRAM, assert_within, region};

/// The last is a perf event, and the first two are not.
const COUNTERS: (&str, &str) = ("SCOPE_COUNTERS", "cpu-time,page-faults,page-faults:u");
const MS: u64 = 1_000_000;
/// Code and stack have page faults of their own when they are first used.
const SPARE: u64 = 40;

#[track_caller]
fn assert_faults(json: &Value, name: &str, total: u64, own: u64) {
    let row = region(json, name);
    for counter in ["page-faults", "page-faults:u"] {
        assert_within(&row["counters"][counter], total..total + SPARE);
        assert_within(&row["own_counters"][counter], own..own + SPARE);
    }
    assert_eq!(row["counters_complete"], true, "{name}");
}

#[track_caller]
fn assert_main_threads_counts(run: &Counted) {
    let json = &run.json;
    assert_faults(json, "step", 2400, 400);
    assert_faults(json, "fill", 2000, 2000);
    assert_faults(json, "recurse", 300, 300);
    for (name, least) in [("compute", 60 * MS), ("sleep", 1)] {
        let counted = &region(json, name)["counters"]["cpu-time"];
        assert_within(counted, least..run.measured(name));
    }
}

#[test]
fn counts_are_the_same_in_every_mode_and_after_an_import() {
    for mode in ["SCOPE_ENABLED", "SCOPE_SUMMARY", "SCOPE_JOURNAL"] {
        let run = Counted::run("", &[COUNTERS, (mode, "1")]);
        assert_eq!(run.printed.stderr, "");
        assert_main_threads_counts(&run);
        assert_faults(&run.json, "work", 400, 400);
        assert_faults(&run.json, "empty", 0, 0);
        let all = &region(&run.json, "all")["counters"]["page-faults"];
        assert_within(all, 2750..run.measured("faults") + 5);

        run.scope("import -o run.h5").succeeds();
        let imported = inspect(run.scratch.join("run.h5"));
        assert_eq!(imported["processes"], run.json["processes"]);
        for name in ["all", "step", "work"] {
            let counts = |json| &region(json, name)["own_counters"];
            assert_eq!(counts(&imported), counts(&run.json));
        }
    }
}

#[test]
fn a_change_in_page_faults_is_the_one_that_perf_stat_sees() {
    let count = |how| {
        let scratch = Scratch::new();
        std::fs::create_dir(scratch.join("traces")).unwrap();
        let mut perf = scratch.command("perf");
        perf.args(["stat", "-x,", "-e", "page-faults:u"])
            .arg(&*PROGRAM)
            .arg(how);
        let printed = perf.env(COUNTERS.0, COUNTERS.1).succeeds().stderr;
        let theirs: i64 = printed.split(',').next().unwrap().parse().unwrap();
        let json = inspect(scratch.join("traces"));
        theirs
            - region(&json, "all")["counters"]["page-faults:u"]
                .as_i64()
                .unwrap()
    };
    // What is left is outside the region, and the same whether that has 2,750 faults or 4,750.
    let (usual, more) = (count(""), count("more"));
    assert!(
        usual > 0 && usual.abs_diff(more) < 200,
        "{usual} and {more}"
    );
}

#[test]
fn a_call_keeps_its_counts_across_a_flush() {
    assert_main_threads_counts(&Counted::run("flush", &[COUNTERS]));
}

/// This thread's CPU time, as of the kernel's last tick.
fn cpu_ns() -> u64 {
    let figures = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    figures.split(' ').next().unwrap().parse().unwrap()
}

/// C cannot reset inside a call.
#[test]
fn a_reset_leaves_the_counts_of_the_calls_that_it_forgets_to_their_caller() {
    let call = |turns: u64| {
        let _call = scope::Region::new("inner").enter();
        (0..turns).for_each(|it| _ = std::hint::black_box(it));
    };
    for summary in [false, true] {
        let scratch = Scratch::new();
        let config = scope::Config::new(scratch.join("run")).summary(summary);
        let session = config.counters(["cpu-time"]).start().unwrap();
        let outer = scope::Region::new("outer").enter();
        let end = cpu_ns() + 100 * MS;
        while cpu_ns() < end {
            call(300_000);
        }
        session.reset().unwrap();
        call(0);
        drop(outer);
        session.finish().unwrap();
        let json = inspect(scratch.path());
        let own = |name| {
            region(&json, name)["own_counters"]["cpu-time"]
                .as_u64()
                .unwrap()
        };
        assert!(own("outer") > 50 * MS && own("inner") < 50 * MS, "{json}");
        assert_eq!(region(&json, "outer")["counters_complete"], true);
    }
}

#[test]
fn a_killed_run_has_the_counts_of_the_calls_that_ended() {
    let run = Counted::run("kill", &[COUNTERS, ("SCOPE_JOURNAL", "1")]);
    assert_main_threads_counts(&run);
    let text = run.scope("inspect").succeeds().stdout;
    let open = text
        .lines()
        .find(|it| it.starts_with("all (open)"))
        .unwrap();
    assert!(open.contains(">=2,7"), "{text}");
}

#[test]
fn only_the_chosen_regions_are_counted() {
    let run = Counted::run("", &[COUNTERS, ("SCOPE_COUNTER_REGIONS", "all,f*l")]);
    assert_faults(&run.json, "all", 2750, 750);
    assert_faults(&run.json, "fill", 2000, 2000);
    assert_eq!(region(&run.json, "step").get("counters"), None);
}

#[test]
fn a_window_has_the_counts_of_its_whole_calls_and_marks_the_rest() {
    let run = Counted::run("", &[COUNTERS]);
    let window = "--frame-region step --steps 1-2";
    run.scope(&format!("import -o window.h5 {window}"))
        .succeeds();
    let direct = run.scope(&format!("inspect --json {window}")).succeeds();
    for json in [direct.json(), inspect(run.scratch.join("window.h5"))] {
        assert_faults(&json, "step", 1200, 200);
        let all = region(&json, "all");
        assert_eq!(all["own_counters"], json!({}));
        assert_eq!(all["counters_complete"], false);
    }
}

#[test]
fn an_event_that_is_lacking_draws_one_warning_and_no_zeros() {
    let run = Counted::run("", &[("SCOPE_COUNTERS", "branches,faults,no-such")]);
    let warnings = Vec::from_iter(run.printed.stderr.lines());
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].ends_with("\"branches\": this machine has no such event"));
    let counters = region(&run.json, "fill")["counters"].as_object().unwrap();
    assert_eq!(Vec::from_iter(counters.keys()), ["page-faults"]);
    let text = run.scope("inspect").succeeds().stdout;
    assert!(
        text.contains("branches, no-such could not be counted"),
        "{text}"
    );
    let refusal = run.scope("diff --metric branches traces").fails().stderr;
    assert!(refusal.contains("did not count branches"), "{refusal}");
}

#[test]
fn hardware_events_give_ratios_and_a_call_that_was_multiplexed_gives_nothing() {
    let events = "cycles,instructions,cache-references,cache-misses";
    let run = Counted::run("multiplex", &[("SCOPE_COUNTERS", events)]);
    let ratios = &region(&run.json, "fill")["own_counter_ratios"];
    assert_eq!(ratios["IPC"], 1.0);
    assert_eq!(ratios["cache-miss-rate"], 0.0);
    assert_eq!(region(&run.json, "upset")["counters"], json!({}));
    assert_eq!(region(&run.json, "all")["counters_complete"], false);
    let check = "check --max-regression 5 --metric instructions traces";
    let refusal = run.scope(check).fails().stderr;
    assert!(refusal.contains("\"upset\" were not counted"), "{refusal}");
    run.scope(&format!("{check} --exclude=upset")).succeeds();
}

#[test]
fn a_program_may_close_the_counters_and_use_their_numbers() {
    let run = Counted::run("close", &[COUNTERS]);
    assert_main_threads_counts(&run);
    assert_eq!(region(&run.json, "upset")["counters_complete"], false);
}

#[test]
fn a_program_that_is_executed_inherits_no_counter() {
    Counted::run("exec", &[COUNTERS]);
}

#[test]
fn threads_beyond_the_descriptor_limit_go_uncounted_and_leave_the_program_its_numbers() {
    let events = "task-clock,cpu-clock,faults:u,minor-faults:u,major-faults:u,alignment-faults,\
                  emulation-faults,cycles";
    let run = Counted::run("many", &[("SCOPE_COUNTERS", events)]);
    assert_eq!(
        run.printed.stderr,
        "scope: some threads record without counters: too few descriptors are left; raise ulimit -n\n"
    );
    assert_eq!(region(&run.json, "work")["calls"], 24);
    assert_eq!(region(&run.json, "work")["counters_complete"], false);
}

#[test]
fn tables_exports_and_checks_have_the_counters() {
    let [base, more] = ["", "more"].map(|how| Counted::run(how, &[COUNTERS]));
    let step = region(&base.json, "step");
    let [total, own] = ["counters", "own_counters"].map(|key| &step[key]["page-faults"]);
    let shown = format!("2,{} {own}", total.as_u64().unwrap() - 2000);
    for command in ["inspect", "inspect --flat"] {
        let text = base.scope(command).succeeds().stdout;
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        assert!(
            text.contains("page-faults own page-faults") && text.contains(&shown),
            "{text}"
        );
    }
    let csv = base.scope("export csv").succeeds().stdout;
    assert!(csv.contains(r#""page-faults","own page-faults""#), "{csv}");
    assert!(csv.contains(&format!(",{total},{own},")), "{csv}");
    let exported = base.scope("export json").succeeds().json();
    assert_eq!(region(&exported, "step")["counters"], step["counters"]);
    let folded = base
        .scope("export folded --counter faults")
        .succeeds()
        .stdout;
    assert!(folded.contains(&format!("all;step {own}\n")), "{folded}");
    base.scope("report -o report.html").succeeds();
    let page = std::fs::read_to_string(base.scratch.join("report.html")).unwrap();
    assert!(page.contains(&format!("[{own}.0,\"{own}\"]")));

    let failed = |metric: &str| {
        let words =
            format!("check --json --max-regression 50 --floor 100 --metric {metric} --base");
        let mut check = base.scope(&words);
        let json = check.arg("--candidate").arg(more.traces()).fails().json();
        assert_eq!(
            (&json["metric"], &json["unit"]),
            (&json!(metric), &json!("page-faults"))
        );
        let mut names: Vec<String> = serde_json::from_value(json["failed"].clone()).unwrap();
        names.sort();
        names
    };
    assert_eq!(failed("page-faults"), ["(all regions)", "fill"]);
    assert_eq!(
        failed("total-page-faults"),
        ["(all regions)", "all", "fill", "step"]
    );
}
