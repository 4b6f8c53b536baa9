//! Writes reports of every kind of run, for a browser to read and to compare with `inspect --json`.

use scope_tests::Run;
use scope_trace::MessageKind::{Receive, Send};

use crate::node::pass_in_browsers;
use crate::project::{Project, cloverleaf};
use crate::samples;
use crate::traces::{MS, Trace};

const US: i64 = 1000;
const STEPS: i64 = 9;

/// One of three ranks with OpenMP, MPI, samples and steps. Rank 2 computes for longest, rank 1
/// waits for its message, and rank 0 for that of rank 1.
fn hybrid(rank: i32) -> Trace {
    let (parallel, work) = ("omp parallel sweep:3", "omp work sweep:3");
    let serial_ms = |step| if rank == 2 { 4 + step } else { 1 };
    let step_ns = |step| (13 + step) * MS;
    Trace::of(|trace| {
        trace.at(parallel, "src/solver.f90", 3, 3);
        trace.extras.metadata.insert("mpi_size".into(), "3".into());
        for step in 0..STEPS {
            trace.frame(step, |trace| {
                trace.around(parallel, |it| {
                    _ = it.call(work, 30 * US).pause(8 * MS - 30 * US - 2)
                });
                trace.around("fill", |it| {
                    _ = it.compute("heat:9 setup:6", serial_ms(step)).pause(-2)
                });
                let rest = step_ns(step) - (8 + serial_ms(step)) * MS;
                trace.around("halo", |trace| {
                    let (sending, mut rest) = (if rank > 0 { 300 * US } else { 0 }, rest - 2);
                    if rank < 2 {
                        let time = rest - sending - i64::from(rank) * 450 * US;
                        trace.called_from("heat:10", "MPI_Recv");
                        trace.message(Receive, rank + 1, time);
                        rest -= time;
                    }
                    if rank > 0 {
                        trace.called_from("heat:9", "MPI_Send");
                        trace.message(Send, rank - 1, sending);
                    }
                    trace.pause(rest - sending);
                });
            });
        }
        trace.thread("", 1);
        for step in 0..STEPS {
            trace
                .call(work, 8 * MS - 2)
                .pause(step_ns(step) - 8 * MS + 2);
        }
    })
}

/// Two teams of threads, and a region on two call paths.
fn pool() -> Trace {
    Trace::of(|trace| {
        trace.around("solve", |it| _ = it.call("rows", 1234 * US).pause(90 * MS));
        trace.call("rows", 7 * MS);
        trace.thread("pool-0", MS).call("rows", 61 * MS);
        trace.thread("pool-1", MS).call("rows", 83 * MS);
    })
}

/// One of two ranks that each wait for the other's message.
fn hung(rank: i32) -> Trace {
    Trace::of(|trace| {
        trace.extras.metadata.insert("mpi_size".into(), "2".into());
        trace.call("solve", i64::from(1 + rank) * 100 * MS);
        trace.mpi("MPI_Recv", "heat:9", |_| ());
        trace.called_from("heat:10", "MPI_Recv");
        trace.hang(1 - rank, 5, 3000 * MS);
    })
}

fn names() -> Trace {
    let far = "with_a_long_name::".repeat(12);
    let names = [
        "PdV",
        "accelerate",
        "file10",
        "file2",
        "ocean::dynamics::explicit::barotropic::integrator::RungeKutta::step",
        "ocean::dynamics::implicit::barotropic::integrator::RungeKutta::step",
        "mesh::structured::Grid<double, std::allocator<double>, 2>::fill(double const&)",
        "mesh::structured::Grid<double, std::allocator<double>, 3>::fill(double const&)",
        "<ocean::linear_algebra::matrices::Sparse as ocean::operators::Operator>::apply",
        "advect_momentum_with_the_second_order_limiter_in_direction_x",
        "advect_momentum_with_the_second_order_limiter_in_direction_y",
        &format!("{far}the_end"),
    ];
    Trace::of(|trace| names.iter().for_each(|name| _ = trace.call(name, 877 * MS)))
}

#[test]
#[ignore = "needs Node.js, Chromium and Firefox; run by scripts/test --full"]
fn the_page_is_legible_and_has_the_figures_of_inspect_in_a_browser() {
    let project = Project::default();
    project.0.write("src/solver.f90", samples::SOLVER);
    project.record("hybrid", (0..3).map(hybrid));
    project.record("pool", [pool()]);
    project.record("sampled", [samples::annotated()]);
    project.record("hung", (0..2).map(hung));
    project.record("names", [names()]);
    let runs = [
        ("hybrid", "hybrid", "--frames"),
        (
            "cloverleaf",
            &cloverleaf("base"),
            "--frames --frame-region step",
        ),
        ("sampled", "sampled", "--callees"),
        ("pool", "pool", ""),
        ("hung", "hung", ""),
        ("names", "names", ""),
    ];
    for (name, input, options) in runs {
        let arguments = ["report", input, "-o", &format!("{name}.html")];
        project.import().args(arguments).succeeds();
        let mut inspect = project.import();
        inspect
            .args(["inspect", "--json", input])
            .args(options.split_whitespace());
        (project.0).write(format!("{name}.json"), inspect.succeeds().stdout);
    }
    for rank in ["0", "1", "2", "3"] {
        let arguments = ["inspect", "--json", "--ranks", rank, &cloverleaf("base")];
        let json = project.import().args(arguments).succeeds().stdout;
        project.0.write(format!("cloverleaf-{rank}.json"), json);
    }
    pass_in_browsers(&project.0, "report/figures.mjs");
    pass_in_browsers(&project.0, "report/legibility.mjs");
}
