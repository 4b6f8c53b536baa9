use scope_macros::profile;

#[profile]
struct Grid;

#[profile(name = "grid")]
impl Grid {
    fn step(&self) {}
}

fn main() {
    Grid.step();
}
