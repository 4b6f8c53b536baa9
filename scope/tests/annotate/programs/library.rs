//! A library with no `std` and no allocator. Each line that ends in `//~` is an annotation.
#![no_std]

use scope_core::ProfileFuture; //~

const RELAX: &str = "relax"; //~

#[scope_core::profile] //~
#[unsafe(no_mangle)]
pub fn solve(grid: &Grid, sweeps: u32) {
    let region = scope_core::Region::new("sweep"); //~
    for _ in 0..sweeps {
        let mut guard = region.enter(); //~
        scope_core::region!("halo"); //~
        scope_core::region!(RELAX); //~
        grid.relax();
        guard.restart(region); //~
    }
}

pub struct Grid(pub fn());

#[scope_core::profile] //~
impl Grid {
    #[scope_core::profile(name = RELAX)] //~
    #[unsafe(no_mangle)]
    pub fn relax(&self) {
        self.0();
    }

    async fn wait(&self) {
        self.0();
    }
}

#[unsafe(no_mangle)]
pub fn poll_once(grid: &Grid, context: &mut core::task::Context) -> bool {
    let future = grid.wait();
    let future = future.profiled(scope_core::Region::new("wait")); //~
    core::pin::pin!(future).poll(context).is_ready()
}
