//! Calls a Fortran library that knows nothing of the profiler. `build.rs` instruments it.
#![allow(unsafe_code)]

use std::ffi::c_int;

use scope::profile;
use scope_fortran as _;

unsafe extern "C" {
    fn poisson_solve(n: c_int, u: *mut f64);
}

#[profile]
fn middle_of_solution() -> f64 {
    let mut u = [0.0; 1999];
    // SAFETY: `u` has as many items as the first argument says.
    unsafe { poisson_solve(u.len() as c_int, u.as_mut_ptr()) };
    u[u.len() / 2]
}

fn main() -> Result<(), scope::Error> {
    let session = scope::init("traces/instrumented")?;
    println!("u(0.5) = {:.6}", middle_of_solution());
    session.finish()
}
