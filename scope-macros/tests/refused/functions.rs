use scope_macros::{profile, profile_off};

#[profile]
const fn square(x: u32) -> u32 {
    x * x
}

// What does not build with profiling on must not build with it off.
#[profile_off]
const fn cube(x: u32) -> u32 {
    x * x * x
}

trait Solver {
    #[profile]
    fn step(&self);
}

impl Solver for () {
    fn step(&self) {}
}

fn main() {
    square(cube(2));
    ().step();
}
