//! Walks a live stack from inside a signal handler, by the `.eh_frame` tables that every compiler
//! emits. It needs no frame pointers, and the size of a frame makes no difference.
//!
//! For each instruction, a table says where the caller's frame begins and where the caller's
//! registers were saved: "the frame begins at `rsp + 48`; the return address is 8 below that".
//! `table` looks such a rule up with gimli, `rule` keeps it for the next sample, and `walk` follows
//! one after another. Where a table is missing the walk stops, and never guesses.

mod memory;
mod registers;
mod rule;
mod table;
mod walk;

pub(super) use registers::{Registers, has_just_unblocked};
pub(super) use rule::Rules;
pub(super) use table::Table;
pub(super) use walk::{Outcome, walk};
