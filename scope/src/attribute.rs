//! `#[profile]`, with this crate as the path that its code refers to.

/// Records each call of a function, or of every function in an `impl`, `trait` or inline `mod`.
///
/// ```
/// use scope::profile;
///
/// struct Solver;
///
/// #[profile]
/// impl Solver {
///     fn step(&mut self) {} // named by its path, such as `heat::Solver::step`
///
///     #[profile(name = "io/checkpoint")]
///     async fn save(&self) {} // each poll is a call
///
///     #[profile(skip)]
///     fn len(&self) -> usize { 0 }
/// }
/// ```
///
/// | Argument | Meaning |
/// |---|---|
/// | `name = "..."` | The name of a function's region: any constant `&str`. |
/// | `skip` | Leaves out an item of a profiled `impl`, `trait` or `mod`. |
/// | `crate = path` | The path of this library, where it is not `::scope`. |
///
/// A call costs little more than two reads of the clock, and one load outside a session.
/// A `const fn` cannot be profiled: it is an error alone, and is passed over in a container.
#[cfg(not(scope_off))]
pub use scope_macros::profile;
#[cfg(scope_off)]
pub use scope_macros::profile_off as profile;
