//! What the page's data says of samples.

use std::fs::File;
use std::time::SystemTime;

use scope_trace::Module;
use serde_json::{Value, json};

use crate::project::{Page, Project};
use crate::traces::{MS, Trace};

pub const SOLVER: &str = "\
subroutine sweep(u)
  u = 0
  u = u + exp(v) ! <b>hot</b>
end
subroutine setup()
  call random_number(v)
end
program heat
  call setup()
  call sweep(u)
end
";

/// 100 ms outside any region, of which 20 are asleep, and 100 in `solve`, of which 10 are.
pub fn annotated() -> Trace {
    Trace::of(|trace| {
        trace.at("solve", "solver.f90", 10, 10);
        trace.compute("heat:9 setup:6", 80).sleep(20);
        trace.around("solve", |trace| {
            trace
                .compute("heat:10 sweep:3", 30)
                .compute("heat:10 sweep:3 exp", 45);
            trace.compute("heat:10 sweep:2", 15).sleep(10);
        });
    })
}

/// No region at all, and a worker that computes for half of the run.
pub fn unannotated() -> Trace {
    Trace::of(|trace| {
        trace
            .compute("heat:9 setup:6", 10)
            .compute("heat:10 sweep:3", 60);
        trace.enter_kernel(20).sleep(10);
        trace.thread("worker", 0).compute("sweep:3", 50).sleep(50);
    })
}

fn project(ranks: impl IntoIterator<Item = Trace>) -> Project {
    let project = Project::default();
    project.0.write("src/solver.f90", SOLVER);
    project.record("run", ranks);
    project
}

/// Each branch as `team: path > to > it = milliseconds`.
fn branches(page: &Page) -> Vec<String> {
    let name = |list: &str, index: &Value| {
        let name = page.list(list)[index.as_u64()? as usize]["name"].as_str();
        name.map(str::to_owned)
    };
    let (mut paths, mut found) = (Vec::<String>::new(), Vec::new());
    for node in page
        .list("/paths")
        .iter()
        .chain(page.list("/samples/branches"))
    {
        let own = name("/regions", &node["region"])
            .or_else(|| name("/samples/functions", &node["spent"]));
        let own = own.unwrap_or_else(|| node["spent"].as_str().unwrap().to_owned());
        paths.push(match node["parent"].as_u64() {
            Some(parent) => format!("{} > {own}", paths[parent as usize]),
            None => format!("{}: {own}", node["team"]),
        });
        let total = (node["total"].as_f64().unwrap() / MS as f64).round();
        found.push(format!("{} = {total}", paths.last().unwrap()));
    }
    found.sort();
    found
}

#[test]
fn the_tree_goes_on_from_a_region_into_functions_that_divide_its_time() {
    let page = project([annotated(), annotated()]).report(&["run"]);
    let expected = [
        "0: heat = 80",
        "0: heat > setup = 80",
        "0: solve = 100",
        "0: solve > heat = 90",
        "0: solve > heat > sweep = 90",
        "0: solve > heat > sweep > exp = 45",
        "0: solve > unsampled = 10",
        "0: unsampled = 20",
    ];
    assert_eq!(branches(&page), expected);
}

#[test]
fn a_run_without_regions_has_a_tree_for_each_team_with_its_measured_waits() {
    let page = project([unannotated()]).report(&["run"]);
    let expected = [
        "0: heat = 70",
        "0: heat > setup = 10",
        "0: heat > sweep = 60",
        "0: kernel = 20",
        "0: offCpu = 10",
        "1: offCpu = 50",
        "1: sweep = 50",
    ];
    assert_eq!(branches(&page), expected);
    assert!(!page.html.contains("No calls were recorded"));
}

#[test]
fn more_samples_than_fit_in_a_region_stand_for_less() {
    let trace = Trace::of(|trace| {
        trace.around("brief", |trace| _ = trace.compute("sweep:3", 2).pause(-MS));
    });
    let page = project([trace]).report(&["run"]);
    assert_eq!(branches(&page), ["0: brief = 1", "0: brief > sweep = 1"]);
}

#[test]
fn fewer_samples_than_a_region_has_room_for_stand_for_no_more() {
    let rank = || {
        Trace::of(|trace| {
            trace.around("long", |trace| {
                _ = trace.compute("sweep:3", 2).pause(8 * MS)
            });
        })
    };
    let page = project([rank(), rank(), rank()]).report(&["run"]);
    assert_eq!(branches(&page), ["0: long = 10", "0: long > sweep = 2"]);
}

#[test]
fn a_line_has_its_samples_its_region_and_the_library_function_that_it_calls() {
    let page = project([annotated()]).report(&["run"]);
    assert_eq!(page.column("/samples/lines", "line"), json!([6, 3, 2]));
    let line = &page.list("/samples/lines")[1];
    assert_eq!(line["own"], json!([75, 0.441, 0.074]));
    assert_eq!(line["region"], json!([0, 1.0]));
    let callee = &page.list("/samples/functions")[line["callee"][0].as_u64().unwrap() as usize];
    assert_eq!(
        (&callee["name"], &line["callee"][1]),
        (&json!("exp"), &json!(0.6))
    );
    // The region knows the file by a shorter path.
    assert_eq!(page.column("/files", "problem"), json!([null]));
    assert!(
        page.column("/findings", "line")
            .as_array()
            .unwrap()
            .contains(&json!(1))
    );
}

#[test]
fn the_samples_of_a_hidden_region_are_not_put_under_its_caller() {
    let trace = Trace::of(|trace| {
        trace.around("outer", |trace| {
            trace.compute("setup:6", 5);
            trace.around("inner", |trace| _ = trace.compute("sweep:3", 9));
        });
    });
    let page = project([trace]).report(&["run", "--exclude", "inner"]);
    assert_eq!(branches(&page), ["0: outer = 14", "0: outer > setup = 5"]);
}

#[test]
fn a_file_that_was_edited_between_the_build_and_the_run_is_doubted() {
    let mut trace = unannotated();
    let built = SystemTime::now() - std::time::Duration::from_secs(60);
    let modified_ns = built
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap()
        .as_nanos() as i64;
    trace.extras.modules = vec![Module {
        path: "/app".into(),
        modified_ns,
        ..Module::default()
    }];
    let project = project([trace]);
    let problem = || project.report(&["run"]).column("/files", "problem")[0].to_string();
    assert!(problem().contains("newer than the program that ran"));
    File::open(project.0.join("src/solver.f90"))
        .unwrap()
        .set_modified(built)
        .unwrap();
    assert_eq!(problem(), "null");
}

#[test]
fn countless_lines_and_functions_with_long_names_leave_the_page_small() {
    let trace = Trace::of(|trace| {
        for n in 0..12_000 {
            trace.compute(&format!("heat:9 {}{n}:{}", "x".repeat(150), n + 1), 1);
        }
        trace.compute("heat:10 sweep:3", 2);
    });
    let page = project([trace]).report(&["run"]);
    assert_eq!(page.list("/samples/lines")[0]["own"][0], 2);
    assert!(page.html.contains("Only the 3,000 hottest lines"));
    assert!(
        page.html
            .contains("the 5,000 costliest paths to a function")
    );
    assert!(page.html.len() < 4_000_000, "{}", page.html.len());
}
