//! A square field, and the safe face of the Fortran kernels that work on it.
#![allow(unsafe_code)]

use std::ffi::c_int;

unsafe extern "C" {
    fn heat_stencil(n: c_int, weight: f64, u: *const f64, v: *mut f64);
    fn heat_dot(n: c_int, x: *const f64, y: *const f64) -> f64;
    fn heat_axpby(n: c_int, a: f64, x: *const f64, b: f64, y: *mut f64);
    fn heat_error(n: c_int, time: f64, u: *const f64) -> f64;
}

/// Values at the `n` by `n` interior points of the unit square.
#[derive(Clone)]
pub struct Field {
    n: c_int,
    values: Vec<f64>,
}

impl Field {
    /// The exact solution at `time`.
    pub fn exact(n: u16, time: f64) -> Self {
        let mut values = vec![0.0; usize::from(n).pow(2)];
        crate::exact::solution(n.into(), time, &mut values);
        Self {
            n: n.into(),
            values,
        }
    }

    /// Becomes `u - weight * laplacian(u)`, on a grid of unit spacing.
    pub fn set_to_stencil(&mut self, weight: f64, u: &Self) {
        assert_eq!(self.n, u.n);
        // SAFETY: both fields hold n * n values, and they do not overlap.
        unsafe { heat_stencil(self.n, weight, u.values.as_ptr(), self.values.as_mut_ptr()) }
    }

    /// Becomes `a * x + b * self`.
    pub fn axpby(&mut self, a: f64, x: &Self, b: f64) {
        assert_eq!(self.n, x.n);
        // SAFETY: both fields hold n * n values, and they do not overlap.
        unsafe { heat_axpby(self.n, a, x.values.as_ptr(), b, self.values.as_mut_ptr()) }
    }

    pub fn dot(&self, other: &Self) -> f64 {
        assert_eq!(self.n, other.n);
        // SAFETY: both fields hold n * n values.
        unsafe { heat_dot(self.n, self.values.as_ptr(), other.values.as_ptr()) }
    }

    /// The largest difference from the exact solution at `time`, as a share of its peak.
    pub fn error(&self, time: f64) -> f64 {
        // SAFETY: the field holds n * n values.
        unsafe { heat_error(self.n, time, self.values.as_ptr()) }
    }
}

/// Called from Fortran.
///
/// # Safety
///
/// `u` must point to `n * n` values that nothing else refers to.
#[unsafe(no_mangle)]
unsafe extern "C" fn heat_exact(n: c_int, time: f64, u: *mut f64) {
    let n = n.unsigned_abs() as usize;
    // SAFETY: the caller promises the room. Fortran leaves it uninitialised, which a slice may not be.
    let values = unsafe {
        u.write_bytes(0, n * n);
        std::slice::from_raw_parts_mut(u, n * n)
    };
    crate::exact::solution(n, time, values);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stencil_spreads_a_point_over_its_neighbours_and_stops_at_the_boundary() {
        let values = vec![0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        let point = Field { n: 3, values };
        let mut spread = point.clone();
        spread.set_to_stencil(0.5, &point);
        assert_eq!(
            spread.values,
            [-0.5, 3.0, -0.5, 0.0, -0.5, 0.0, 0.0, 0.0, 0.0]
        );
    }
}
