//! Built with the library under the name `profiler`.

#[profiler::profile(crate = profiler)]
fn function() {
    profiler::region!("block");
}

#[profiler::profile(crate = "profiler")]
mod module {
    pub async fn inherits() {}

    #[profile(name = "named")]
    pub fn also_inherits() {}
}

fn main() {
    function();
    drop(module::inherits());
    module::also_inherits();
}
