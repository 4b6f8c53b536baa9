//! Looks up many addresses in DWARF at once.
//!
//! A binary has one *unit* for each file that was compiled. A unit has a table from addresses to
//! lines, and a tree of *entries* in which a function holds the calls that were inlined into it.
//! Only the units that hold a wanted address are read, side by side and once each, and nothing but
//! the answers is kept.

mod describe;
mod inlined;
mod lines;
mod read;
mod unit;

pub(super) use describe::Description;
pub(super) use read::{Answers, Step, read};
