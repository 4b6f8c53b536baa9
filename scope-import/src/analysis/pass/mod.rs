//! One pass over the calls feeds every analysis.
//!
//! Reading and nesting the calls is most of what a command costs, so no analysis does it for
//! itself. Each hands out visitors, and the pass leads them all through a thread together:
//!
//! ```text
//! Analysis::begin(rank)             ranks run in parallel
//!     RankVisitor::visitor(thread)  so do a rank's threads, unless they have to take turns
//!         opened, ran, closed ...
//!     ThreadVisitor::finish()
//! RankVisitor::finish()
//! ```
//!
//! Pairs and options of analyses are analyses, so `(&a, (&b, &c))` compiles to one loop with no
//! indirect call in it.

mod combine;
mod read;
mod visitors;

pub(crate) use combine::{Maybe, Seldom};
pub(crate) use read::{locked, read, read_inferring, read_rank, unlocked};
pub(crate) use visitors::{Analysis, RankVisitor, ThreadVisitor};
