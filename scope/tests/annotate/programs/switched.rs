//! Each annotation has a line to itself that ends in `//~`, so that a test can take them out.

use scope::ProfileFuture; //~

#[scope::profile] //~
#[unsafe(no_mangle)]
pub fn sum(items: &[u64], each: fn(u64) -> u64) -> u64 {
    let region = scope::Region::new("item"); //~
    let mut sum = 0_u64;
    for &item in items {
        scope::region!("loop"); //~
        scope::region!(format!("item {item}")); //~
        let mut guard = region.enter(); //~
        sum = sum.wrapping_add(each(item));
        guard.restart(region); //~
        guard.stop(); //~
    }
    sum
}

pub struct Grid(fn());

#[scope::profile] //~
impl Grid {
    #[scope::profile(name = "step")] //~
    #[unsafe(no_mangle)]
    pub fn step(&self) {
        self.0();
    }

    async fn wait(&self) {
        self.0();
    }
}

#[unsafe(no_mangle)]
pub fn poll(grid: &Grid, context: &mut std::task::Context) -> bool {
    let future = grid.wait();
    let future = future.profiled(scope::Region::new("wait")); //~
    std::pin::pin!(future).poll(context).is_ready()
}
