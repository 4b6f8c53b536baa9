//! Time steps: recording them, and publishing the export and the table that are made of them.
//!
//! `guard` and `open` record. When a session finishes, `lifecycle` either has `publish` write this
//! process's part, or leaves it with `gather` for rank 0. `scope_trace::steps` has the arithmetic.

mod exact;
pub(crate) mod gather;
mod guard;
mod lifecycle;
mod memory;
pub(crate) mod open;
pub(crate) mod publish;

pub use guard::{Frame, frame};
pub(crate) use lifecycle::{on_finish, on_start};
pub use open::{assign_time, record_time};
