//! Lets a hot spot spread over the unit square, and checks the result against the exact solution.
//!
//! Usage: `heat [POINTS [STEPS]]`. The trace goes to `traces/`, or where `SCOPE_OUTPUT` says.

mod exact;
mod field;
mod solver;

use std::error::Error;

use scope::profile;
use scope_fortran as _;

use solver::Solver;

/// Soon enough that next to no heat has reached the boundary.
const END: f64 = 3e-3;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).map(|word| word.parse::<u16>());
    let points = arguments.next().transpose()?.unwrap_or(384);
    let steps = arguments.next().transpose()?.unwrap_or(60);

    let session = scope::init("traces/heat")?;
    let error = simulate(points, steps);
    session.finish()?;

    println!("{points} x {points} points, {steps} steps: {error:.2e} from the exact solution");
    if error < 0.01 {
        Ok(())
    } else {
        Err("that is more than 1%: use more points or more steps".into())
    }
}

#[profile]
fn simulate(points: u16, steps: u16) -> f64 {
    let mut solver = Solver::new(points, END / f64::from(steps));
    for step in 0..steps {
        let frame = scope::frame(step);
        let convergence = solver.step();
        frame.set("iterations", convergence.iterations);
        frame.set("residual", convergence.residual);
    }
    solver.u.error(END)
}
