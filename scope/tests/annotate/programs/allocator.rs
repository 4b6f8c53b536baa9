//! A profiled global allocator, which the profiler's own allocations go through too.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;

struct Profiled;

#[scope::profile]
unsafe impl GlobalAlloc for Profiled {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let _guard = scope::Region::new("looked up").enter();
        scope::region!("system");
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Profiled = Profiled;

/// Enough calls that the log has to grow from inside the allocator.
#[scope::profile]
fn work() {
    for n in 0..5000 {
        black_box(Box::new(n));
    }
}

fn main() -> Result<(), scope::Error> {
    let session = scope::init("run")?;
    work();
    let threads = [work; 3].map(std::thread::spawn);
    session.flush()?;
    let _ = session.stats(scope::Region::new("system"));
    for thread in threads {
        thread.join().unwrap();
    }
    session.finish()
}
