//! Finds a matrix's largest eigenvalue, which is 3, with Fortran kernels that use MPI.
//!
//! Rust regions, Fortran regions and MPI calls end up in one tree.
#![allow(unsafe_code)]

use std::ffi::c_int;

use scope::profile;
// These two only have to be linked.
use scope_fortran as _;
use scope_mpi as _;

const CELLS: usize = 50_000;

unsafe extern "C" {
    safe fn world_start() -> c_int;
    safe fn world_stop();
    fn multiply(cells: c_int, x: *mut f64);
    fn norm(cells: c_int, x: *const f64) -> f64;
}

/// Returns how much the matrix stretched `x`, which it leaves with length 1.
#[profile]
fn iterate(x: &mut [f64]) -> f64 {
    let cells = x.len() as c_int;
    // SAFETY: the kernels touch `cells` elements, and keep no pointer.
    let length = unsafe {
        multiply(cells, x.as_mut_ptr());
        norm(cells, x.as_ptr())
    };
    x.iter_mut().for_each(|cell| *cell /= length);
    length
}

fn main() -> Result<(), scope::Error> {
    let session = scope::init("traces/power")?;
    let rank = world_start();

    let mut x = vec![f64::from(rank + 1); CELLS];
    let mut eigenvalue = 0.0;
    for _ in 0..10 {
        eigenvalue = iterate(&mut x);
    }
    if rank == 0 {
        println!("largest eigenvalue: {eigenvalue:.4}");
    }

    world_stop();
    session.finish()
}
