//! Computes pi: Rust calls a Fortran quadrature, which calls a C integrand.
#![allow(unsafe_code)]

use scope::profile;
use scope_fortran as _;

unsafe extern "C" {
    safe fn integrate(intervals: std::ffi::c_int) -> f64;
}

#[profile]
fn pi() -> f64 {
    integrate(1000)
}

fn main() -> Result<(), scope::Error> {
    let session = scope::init("traces/mixed")?;
    println!("{:.5}", pi());
    session.finish()
}

#[test]
fn the_kernels_work_outside_a_session() {
    assert!((pi() - std::f64::consts::PI).abs() < 1e-6);
}
