//! Follows a stack from its top to its end.

use super::memory::Memory;
use super::registers::{Registers, STACK_POINTER};
use super::rule::{Rules, Step};
use super::table::Table;

/// How far a walk came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::sample) enum Outcome {
    /// To the thread's first function.
    Whole,
    /// Until a rule was missing or made no sense, or `keep` had enough.
    Cut,
    /// To this address, which is in no table: in a library that is new, or in generated code.
    Unknown(u64),
}

/// Hands `keep` an address inside each frame's current instruction, innermost first, for as long
/// as it returns true. `tables` are in order of address.
pub(in crate::sample) fn walk(
    mut registers: Registers,
    tables: &[Table],
    rules: &mut Rules,
    mut keep: impl FnMut(u64) -> bool,
) -> Outcome {
    let table_of = |address| {
        let index = tables.partition_point(|table| table.code.end <= address);
        tables
            .get(index)
            .filter(|table| table.code.start <= address)
    };
    let (mut memory, mut address) = (Memory::default(), registers.next);
    let mut is_top = true;
    loop {
        let Some(table) = table_of(address) else {
            if registers.leave_handler(&mut memory).is_some() && keep(address) {
                (address, is_top) = (registers.next, false);
                continue;
            }
            // Further up, it is more likely a wrong turn than an address.
            if is_top {
                keep(address);
            }
            return Outcome::Unknown(address);
        };
        if !keep(address) {
            return Outcome::Cut;
        }
        let below = registers.values[STACK_POINTER];
        address = match table.step(address, &mut registers, &mut memory, rules) {
            Some(Step::End) => return Outcome::Whole,
            Some(_) if registers.next == 0 => return Outcome::Whole,
            // A handler may have run on another stack.
            Some(Step::Interrupted) => registers.next,
            // A return address may be the first byte of the next function, or of the next line.
            Some(Step::Caller) if registers.values[STACK_POINTER] >= below => registers.next - 1,
            None if registers.leave_handler(&mut memory).is_some() => registers.next,
            _ => return Outcome::Cut,
        };
        is_top = false;
    }
}
