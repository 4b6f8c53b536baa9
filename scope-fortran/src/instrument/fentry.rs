//! GCC's hooks, wherever their fast path in `x86_64` does not do. It has saved every register.

use scope::internal;

use super::sites::{self, Verdict};
use super::stack::{self, Call};

/// `site` is where the hook returns to. The function has `pushed` so many bytes before its call,
/// without which the hook's stack pointer would be `limit`.
pub(super) extern "C" fn enter(site: usize, limit: usize, pushed: u16) {
    let epoch = internal::epoch();
    if epoch == 0 {
        return internal::keep_linked();
    }
    if internal::is_inside() {
        return internal::count_dropped();
    }
    let procedure = match sites::verdict(site, epoch) {
        Verdict::Timed(procedure) => Some(procedure),
        Verdict::Quiet => None,
        Verdict::Unknown => sites::learn(site, pushed, epoch),
    };
    if let Some(procedure) = procedure {
        let mut call = Call::at(limit);
        call.procedure = procedure;
        stack::with(|stack| stack.begin_after(epoch, call, |open| open.limit <= limit));
    }
}

/// The function that returns may have been recorded or not. `limit` tells.
pub(super) extern "C" fn exit(_: usize, limit: usize) {
    if internal::is_inside() {
        return;
    }
    stack::with(|stack| match stack.top().limit {
        _ if !stack.is_of(internal::epoch()) => stack.forget_calls(),
        top if top == limit => stack.end(),
        _ => _ = stack.unwind(|open| open.limit <= limit),
    });
}
