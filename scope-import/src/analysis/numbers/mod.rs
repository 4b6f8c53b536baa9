//! The one definition of each figure that a table, a finding, an export or a chart shows.
//! `docs/numbers.md` says the same for users.
//!
//! A profile holds sums over calls, thread by thread. [`Numbers`] turns them into [`Row`]s, whose
//! times can be held against the length of the run. In a run of 100 ms, let the main thread spend
//! 30 ms in `solve`, and two workers 60 and 80 ms:
//!
//! | | |
//! |---|---|
//! | Teams | The main thread is one, and the workers are another. |
//! | Time | 70 ms: the mean thread of the team that spent the most there. |
//! | Share | 70% of the run. |
//! | Imbalance | (80 - 70) / 70 = 14.3%. |
//! | Thread time | 170 ms: the sum over all threads, which alone can exceed the run. |
//!
//! Threads that worked for a call of another are its [crew](super::links). Their mean counts as time
//! of the thread whose tree that call is in.

mod captions;
mod jobs;
mod part;
mod row;
mod rows;
mod team;
mod view;

pub(crate) use row::{Row, Time};
pub(crate) use rows::Numbers;
pub(crate) use team::{Grouping, Member};
pub(crate) use view::{Sort, Threads, View};
