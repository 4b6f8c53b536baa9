//! The solution that the solver is checked against.

use scope::profile;

/// The spot starts as a point source that has been spreading for this long.
const AGE: f64 = 1e-3;

/// A Gaussian in the middle of the square, which widens as it sinks.
#[profile]
pub fn solution(n: usize, time: f64, values: &mut [f64]) {
    let age = AGE + time;
    let from_centre = |index: usize| (index + 1) as f64 / (n + 1) as f64 - 0.5;
    for (index, value) in values.iter_mut().enumerate() {
        let distance = from_centre(index % n).hypot(from_centre(index / n));
        *value = AGE / age * (-distance.powi(2) / (4.0 * age)).exp();
    }
}
