//! The calls that had not ended are kept, apart from the completed ones and above their children.

use serde_json::json;

use super::endings::{leftovers, tool};
use super::*;

/// Ends in its second `step`, which has made 3 of the 5 calls of `work`.
const HALFWAY: &str = "start enter=main enter=step calls=2 leave enter=step calls=3 enter=stuck";

/// Each path of the tree, with its calls and whether it is open.
fn tree(inspected: &Value) -> Value {
    let mut paths = Vec::<(String, Value)>::new();
    for node in inspected["tree"].as_array().unwrap() {
        let parent = node["parent"]
            .as_u64()
            .map_or("", |it| &paths[it as usize].0);
        let path = format!("{parent}/{}", node["name"].as_str().unwrap());
        paths.push((path, json!([node["calls"], node["open"] == true])));
    }
    Value::from_iter(paths)
}

fn open_names(inspected: &Value) -> Vec<&str> {
    let open = inspected["open"].as_array().unwrap().iter();
    open.map(|call| call["name"].as_str().unwrap()).collect()
}

#[test]
fn open_calls_keep_their_children_in_every_mode_and_through_two_imports() {
    for script in [
        format!("{HALFWAY} finish"),
        format!("{HALFWAY} exit=0"),
        format!("SCOPE_SUMMARY=1 {HALFWAY} exit=0"),
        format!("SCOPE_JOURNAL=1 {HALFWAY} kill"),
    ] {
        let scratch = leftovers(&script);
        tool(&scratch, "traces -q -o once.h5").succeeds();
        tool(&scratch, "once.h5 -q -o twice.h5").succeeds();
        let inspected = inspect(scratch.join("traces"));
        assert_eq!(
            open_names(&inspected),
            ["main", "step", "stuck"],
            "{script}"
        );
        let paths = json!({
            "/main": [0, true],
            "/main/step": [1, true],
            "/main/step/work": [5, false],
            "/main/step/stuck": [0, true],
        });
        assert_eq!(tree(&inspected), paths, "{script}");
        assert_eq!(inspected["regions"].as_array().unwrap().len(), 2);
        assert_eq!(inspected["warnings"], json!([]));
        assert_eq!(inspected["open"][0]["open_ns"], inspected["wall_ns"]);
        let imported = inspect(scratch.join("twice.h5"));
        for key in ["open", "tree", "regions", "wall_ns"] {
            assert_eq!(imported[key], inspected[key], "{script}: {key}");
        }
    }
}

#[test]
fn completed_calls_add_up_as_they_do_in_the_bare_trace() {
    let scratch = leftovers(&format!("{HALFWAY} exit=0"));
    let with_open_calls = inspect(scratch.join("traces"));
    fs::remove_file(scratch.join("traces/run_rank00000.spx")).unwrap();
    let bare = inspect(scratch.join("traces"));
    assert_eq!(bare["open"], json!([]));
    for name in ["step", "work"] {
        for key in [
            "calls",
            "total_ns",
            "exclusive_ns",
            "inclusive_ns",
            "min_ns",
            "max_ns",
        ] {
            assert_eq!(
                region(&with_open_calls, name)[key],
                region(&bare, name)[key]
            );
        }
    }
}

#[test]
fn every_view_marks_an_open_call_even_if_none_has_ended() {
    for script in [HALFWAY, "start enter=stuck"] {
        let scratch = leftovers(&format!("{script} exit=0"));
        for words in [
            "inspect traces",
            "inspect traces --flat --include ^stuck$",
            "report traces -o -",
            "export json traces --calls",
            "export csv traces",
            "export chrome traces",
            "export speedscope traces",
            "export folded traces",
            "export flamegraph traces",
        ] {
            let shown = tool(&scratch, words).succeeds().stdout;
            assert!(shown.contains("stuck (open)"), "{script}: {words}");
        }
        tool(&scratch, "traces -q -o run.h5").succeeds();
        assert!(open_names(&inspect(scratch.join("run.h5"))).contains(&"stuck"));
    }
}

#[test]
fn a_window_cuts_the_open_calls_that_reach_into_it() {
    let scratch = leftovers("start enter=main frames=3 enter=stuck exit=0");
    tool(&scratch, "traces --steps 1 -q -o step.h5").succeeds();
    let inspected = inspect(scratch.join("step.h5"));
    assert_eq!(
        tree(&inspected),
        json!({"/main": [0, true], "/main/work": [10, false]})
    );
    assert_eq!(inspected["open"][0]["open_ns"], inspected["wall_ns"]);
}

#[test]
fn a_merge_keeps_the_open_calls_of_both_sides() {
    let scratch = leftovers(&format!("{HALFWAY} exit=0"));
    survivor(
        &scratch,
        "SCOPE_OUTPUT=driver/run start enter=drive leave enter=idle exit=0",
    )
    .succeeds();
    tool(&scratch, "driver -q -o driver.h5").succeeds();
    tool(&scratch, "traces --merge driver.h5 -q -o both.h5").succeeds();
    let inspected = inspect(scratch.join("both.h5"));
    assert_eq!(open_names(&inspected), ["main", "step", "stuck", "idle"]);
    assert_eq!(tree(&inspected)["/main/step/work"], json!([5, false]));
}

#[test]
fn a_diff_compares_completed_calls_only() {
    let scratch = leftovers(&format!("{HALFWAY} exit=0"));
    let shown = tool(&scratch, "diff traces traces").succeeds().stdout;
    assert!(
        shown.contains("step") && !shown.contains("(open)"),
        "{shown}"
    );
}
