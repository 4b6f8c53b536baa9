//! A library that knows `tracing`, and nothing of scope.

pub fn solve(then: fn()) {
    tracing::info_span!("outer span").in_scope(then);
}
