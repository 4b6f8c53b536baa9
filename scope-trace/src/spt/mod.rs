//! The `.spt` trace, as scope-profiler defines it. Numbers are in the writer's byte order.
//!
//! | Field | Type |
//! |---|---|
//! | `SCOPEPRF` | 8 bytes |
//! | version, rank | `i32` each |
//! | number of regions | `i64` |
//! | per region: name | `i32` length, bytes |
//! | source file and line (not in version 1) | `i32` length, bytes, `i32` (-1 if unknown) |
//! | number of calls | `i64` |
//! | all starts, then all ends | `i64` nanoseconds each |

mod read;
mod write;

pub use read::*;
pub use write::{ColumnWriter, Columns, Heading, lay_out};

const MAGIC: &[u8; 8] = b"SCOPEPRF";
const VERSION: i32 = 2;
