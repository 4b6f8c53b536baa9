//! Which line a time is put on, and what the page says of the part of a run that it shows.

use scope_tests::Run;
use serde_json::json;

use crate::changes;
use crate::node::pass_in_browsers;
use crate::project::{Project, cloverleaf};
use crate::traces::{MS, Trace};

const SOLVER: &str = "\
subroutine solve()
  u = u + v
  call MPI_Allreduce(u)
  call MPI_Allreduce(v)
end
subroutine check()
  call MPI_Allreduce(w)
end
";

/// Of 100 ms, line 3 waits for 28 and spins for half of that. `solve` has 60 of its own.
fn waiting(is_sampled: bool) -> Trace {
    let spend = |trace: &mut Trace, stack: &str, ms: i64| match is_sampled {
        true => _ = trace.compute(stack, ms),
        false => _ = trace.pause(ms * MS),
    };
    Trace::of(|trace| {
        trace.at("solve", "solver.f90", 1, 5);
        trace.around("solve", |trace| {
            spend(trace, "solve:2", 59);
            spend(trace, "solve:3", 1);
            trace.mpi("MPI_Allreduce", "solve:3", |trace| {
                spend(trace, "solve:3 poll", 14);
                trace.sleep(14);
            });
            trace.mpi("MPI_Allreduce", "solve:4", |it| _ = it.sleep(2));
        });
        trace.around("check", |trace| {
            trace.mpi("MPI_Allreduce", "check:7", |it| _ = it.sleep(10));
        });
    })
}

/// `halo` waits in line 3 when `flux` calls it, and in line 4, a little longer in all, for two
/// others.
fn forked() -> Trace {
    Trace::of(|trace| {
        for (caller, line, ms) in [("flux", 3, 40), ("heat", 4, 30), ("mass", 4, 20)] {
            trace.around(caller, |trace| {
                trace.around("halo", |trace| {
                    let place = format!("solve:{line}");
                    trace.mpi("MPI_Allreduce", &place, |it| _ = it.pause(ms * MS));
                });
            });
        }
        trace.thread("pool-0", MS).call("rows", MS);
    })
}

#[test]
fn a_finding_names_no_line_that_only_other_paths_through_its_caller_reach() {
    let project = Project::with([forked(), forked()]);
    let text = project.import().args(["inspect", "run"]).succeeds().stdout;
    assert!(text.contains("\n  at src/solver.f90:3\n"), "{text}");
    assert!(!text.contains("call sites on this path"), "{text}");
}

#[test]
fn a_finding_about_an_mpi_call_points_at_its_line() {
    let rank = || {
        Trace::of(|trace| {
            trace
                .at("solve", "solver.f90", 1, 5)
                .around("solve", |trace| {
                    trace.mpi("MPI_Allreduce", "solve:4", |it| _ = it.pause(20 * MS));
                    trace.mpi("MPI_Allreduce", "solve:3", |it| _ = it.pause(80 * MS));
                });
        })
    };
    let project = Project::with([rank(), rank()]);
    let text = project.import().args(["inspect", "run"]).succeeds().stdout;
    assert!(text.contains("\n  at src/solver.f90:3\n"), "{text}");
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(
        words.contains("Of its 2 call sites, solver.f90:3 takes the most time."),
        "{text}"
    );
}

#[test]
fn a_finding_says_when_its_location_is_only_a_callers_or_a_file() {
    let mut trace = Trace::of(|trace| {
        trace.at("step", "main.f90", 7, 9);
        trace.around("step", |trace| _ = trace.call("inner", 50 * MS));
    });
    trace.extras.regions[0].locations[0].line = None;
    let project = Project::with([trace]);
    let text = project.import().args(["inspect", "run"]).succeeds().stdout;
    let place = "within `step`, which begins in main.f90, at a line that was not recorded";
    assert!(text.contains(place), "{text}");
}

#[test]
fn the_sites_in_a_page_are_those_of_inspect_and_share_no_time_with_samples() {
    let project = Project::with([waiting(true), waiting(true)]);
    let inspected = project
        .import()
        .args(["inspect", "--json", "run"])
        .succeeds()
        .json();
    let page = project.report(&["run"]);
    assert_eq!(
        page.column("/sites", "place"),
        json!([[0, 3], [0, 7], [0, 4]])
    );
    for (site, expected) in page
        .list("/sites")
        .iter()
        .zip(inspected["mpi"]["sites"].as_array().unwrap())
    {
        assert_eq!(site["place"][1], expected["line"]);
        assert_eq!(2 * site["time"].as_i64().unwrap(), expected["total_ns"]);
    }
    assert_eq!(page.list("/sites")[0]["otherSamples"][0], 2);
}

#[test]
fn a_long_region_is_kept_whole_while_there_is_room() {
    let project = Project::default();
    project.0.write("long.c", "x = 1;\n".repeat(5000));
    project.record(
        "run",
        [Trace::of(|it| {
            _ = it.at("k", "long.c", 100, 3000).call("k", MS)
        })],
    );
    let page = project.report(&["run"]);
    assert_eq!(page.list("/files/0/excerpts/0/lines").len(), 31 + 2900 + 30);
}

#[test]
fn a_report_is_titled_by_its_program_and_names_each_option_that_narrows_it() {
    let rank = || {
        let mut trace = Trace::of(|it| _ = it.call("solve", 9 * MS).call("io", MS));
        let command = "'/my codes/heat' --in a/b".to_owned();
        trace.extras.metadata.insert("command".to_owned(), command);
        trace
    };
    let project = Project::with([rank(), rank(), rank()]);
    let whole = project.report(&["run"]).html;
    assert!(whole.contains("<title>heat · ") && !whole.contains("shows a part of the run"));
    let html = project
        .report(&["run", "--exclude=io", "--ranks=1-2", "--from=1ms"])
        .html;
    let notice = html
        .lines()
        .find(|it| it.contains("shows a part of the run"))
        .unwrap();
    for words in [
        "window: ",
        "--ranks keeps ranks 1-2",
        "--exclude io hides 1 of 2 regions",
    ] {
        assert!(notice.contains(words), "{notice}");
    }
}

#[test]
#[ignore = "needs Node.js, Chromium and Firefox; run by scripts/test --full"]
fn lines_ranks_and_changes_are_drawn_as_they_are_said() {
    let project = Project::default();
    project
        .0
        .write("src/solver.f90", SOLVER.to_owned() + &"\n".repeat(30));
    project.0.write(
        "PdV.f90",
        "IF (error) THEN\n  CALL report_error('PdV','error in PdV')\nENDIF\n",
    );
    project.0.write("clover.f90", "x = 1\n".repeat(900));
    project
        .0
        .write("huge.c", format!("// {}\n", "x".repeat(400)).repeat(3000));
    project.record("waiting", [waiting(false), waiting(false)]);
    project.record("sampled", [waiting(true), waiting(true)]);
    project.record("forked", [forked(), forked()]);
    for (name, times) in [("even", [99, 101]), ("uneven", [45, 155])] {
        project.record(
            name,
            times.map(|ms| Trace::of(|it| _ = it.call("solve", ms * MS))),
        );
    }
    let crowded = Trace::of(|trace| {
        trace
            .at("halo", "mesh/pack.f90", 1, 2)
            .at("halo", "comms/swap.f90", 1, 2);
        trace.at("huge", "huge.c", 100, 2900).call("huge", MS);
        trace
            .at("moved", "elsewhere/solver.f90", 1, 2)
            .call("moved", 900 * MS);
        for caller in 0..45 {
            trace.around(&format!("caller {caller}"), |it| {
                _ = it.call("halo", (50 - caller) * MS)
            });
        }
    });
    project.record("crowded", [crowded]);
    changes::record_regions(&project);
    changes::record_samples(&project);
    let base = cloverleaf("base");
    let pages = [
        ("clover", vec![&*base]),
        ("forked", vec!["forked"]),
        ("forked-less", vec!["forked", "--exclude=halo"]),
        ("regions", vec!["--run=old/traces", "--run=new/traces"]),
        ("functions", vec!["--run=before", "--run=after"]),
    ];
    let single = ["waiting", "sampled", "even", "uneven", "crowded"].map(|name| (name, vec![name]));
    for (name, inputs) in pages.into_iter().chain(single) {
        let output = ["report", "-o", &format!("{name}.html")];
        project.import().args(output).args(inputs).succeeds();
    }
    pass_in_browsers(&project.0, "report/shading.mjs");
}
