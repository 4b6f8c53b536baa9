//! Writes reports for `browser.mjs` to use in a browser.

use scope_tests::Run;
use scope_trace::MessageKind::{Receive, Send};

use crate::node::pass_in_browsers;
use crate::project::Project;
use crate::samples;
use crate::traces::{MS, Trace};

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>";

/// A rank of a run that has something for every section.
fn rank(id: i32) -> Trace {
    Trace::of(|trace| {
        trace
            .at("advance", "src/main.rs", 1, 3)
            .at("stencil", "src/kernels.f90", 202, 204)
            .call(HOSTILE, MS);
        for step in 0..20 {
            trace.frame(step, |trace| {
                trace.around("advance", |trace| {
                    match id {
                        0 => trace.call("stencil", 6 * MS).message(Receive, 1, 3 * MS),
                        _ => trace.call("stencil", 8 * MS).message(Send, 0, MS),
                    };
                });
                trace.set("residual", 0.5_f64.powi(step as i32));
            });
        }
        trace.thread("writer", 0).call("save", MS);
    })
}

#[test]
#[ignore = "needs Node.js, Chromium and Firefox; run by scripts/test --full"]
fn the_report_works_in_a_browser() {
    let project = Project::default();
    let kernel = "subroutine stencil()\n  call sp_begin(id)\n  u = 0.25 * v ! <b>hot</b>\n  call sp_end(id)\nend\n";
    project.0.write(
        "src/kernels.f90",
        "\n".repeat(200) + kernel + &"\n".repeat(200),
    );
    project
        .0
        .write("src/main.rs", "fn advance() {\n    stencil();\n}\n");
    project.record(
        "before",
        [Trace::of(|trace| _ = trace.call("stencil", 300 * MS))],
    );
    project.record("after", [rank(0), rank(1)]);
    let twice = Trace::of(|trace| {
        trace.around("a `b`", |trace| _ = trace.call("halo", 45 * MS));
        trace.call("halo", 30 * MS).call("save", 25 * MS);
    });
    project.record("twice", [twice]);
    project.record("empty", [Trace::of(|_| ())]);
    project
        .import()
        .args(["report", "--run", "before", "--run", "after"])
        .succeeds();
    for name in ["twice", "empty"] {
        let arguments = ["report", name, "-o", &format!("{name}.html")];
        project.import().args(arguments).succeeds();
    }
    let pool = Trace::of(|trace| {
        trace.call("solve", 100 * MS);
        trace.thread("pool-0", MS).call("rows", 60 * MS);
        trace.thread("pool-1", MS).call("rows", 80 * MS);
    });
    project.record("pool", [pool]);
    let arguments = ["report", "pool", "-o", "pool.html"];
    project.import().args(arguments).succeeds();
    pass_in_browsers(&project.0, "report/browser.mjs");
}

#[test]
#[ignore = "needs Node.js, Chromium and Firefox; run by scripts/test --full"]
fn the_report_of_a_sampled_run_works_in_a_browser() {
    let project = Project::default();
    project.0.write("src/solver.f90", samples::SOLVER);
    let hostile = format!("{}:2", HOSTILE.replace(' ', "/"));
    let runs = [
        ("annotated", samples::annotated()),
        ("unannotated", samples::unannotated()),
        (
            "hostile",
            Trace::of(|trace| _ = trace.compute(&hostile, 20)),
        ),
        (
            "asleep",
            Trace::of(|trace| _ = trace.compute("heat:9", 0).sleep(50)),
        ),
    ];
    for (name, trace) in runs {
        project.record(name, [trace]);
        let arguments = ["report", name, "-o", &format!("{name}.html")];
        project.import().args(arguments).succeeds();
    }
    pass_in_browsers(&project.0, "report/samples.mjs");
}
