//! Tells the trace, and once the user, of a region that has too many calls open on a thread.

use scope::{Region, internal};
use scope_trace::side::{Overflow, OverflowAt};

use crate::slot::MAX_DEPTH;
use crate::status::{Fault, warn};

const CAUSE: &str = "look for a return between its begin and its end";

/// The limit is lifted, so the call itself succeeds.
pub(crate) fn leaking(region: Region) {
    record(region, |overflow| overflow.is_leak = true);
    let named = internal::name_and_place(region);
    let fault = Fault::Depth.once_for(region, format_args!(
        "{named} has {MAX_DEPTH} calls that never ended; {CAUSE}. Those that end are still timed"
    ));
    warn(fault as _);
}

pub(crate) fn give_up(region: Region, count: u64) {
    record(region, |overflow| {
        (overflow.given_up, overflow.is_leak) = (count, true)
    });
}

pub(crate) fn too_deep(region: Region) -> Fault {
    record(region, |overflow| overflow.untimed = 1);
    let named = internal::name_and_place(region);
    Fault::Depth.once_for(
        region,
        format_args!(
            "{named} is open {MAX_DEPTH} times on this thread, so deeper calls are counted and not \
         timed; if it does not recurse, {CAUSE}"
        ),
    )
}

fn record(region: Region, describe: impl FnOnce(&mut Overflow)) {
    let mut overflow = Overflow {
        region: region.id(),
        ..Overflow::default()
    };
    describe(&mut overflow);
    internal::side(&OverflowAt(internal::now_ns(), overflow));
}
