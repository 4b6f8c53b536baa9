//! Explains a run's MPI traffic and waits.
//!
//! The two sides of a message lie in different files, and a run can have more of either than fit
//! in memory or can be open at once. So each step takes records in one order, and sorts what it
//! finds on disk into the order that the next step needs.
//!
//! | Step | Order | File |
//! |---|---|---|
//! | Read the messages, and what each thread did between them | by thread | `reader`, `thread`, `sides`, `work` |
//! | Bring the sides together, and see who held up whom | by channel | `matching`, `collectives`, `holds` |
//! | Charge each instant of a call once | by call | `waits` |
//! | Find the critical path | backwards in time | `critical` |
//! | Follow the waits to the work behind them | forwards in time | `causes`, `history` |

mod absence;
mod calls;
mod causes;
mod collectives;
mod critical;
mod events;
mod explain;
mod gathered;
mod history;
mod holds;
mod matching;
mod model;
mod moved;
mod names;
mod parties;
mod pause;
mod placed;
mod reader;
mod shown;
mod sides;
mod sorter;
mod thread;
mod time;
mod transfers;
mod volumes;
mod waits;
mod work;

pub(crate) use explain::explain;
pub(crate) use model::*;
pub(crate) use names::{is_mpi, is_setup, outside};
pub(crate) use reader::MessageReader;
pub(crate) use time::setup_ns;
pub(crate) use transfers::{WindowMessages, transfers};
