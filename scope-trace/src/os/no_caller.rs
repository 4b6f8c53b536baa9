//! Stands in for the search of the stack, on a system where we make none.

use super::caller_kind::Caller;

/// What called the running code.
pub fn caller() -> Caller {
    Caller::Unknown
}
