//! What every reader produces: ranks and threads that know where their calls are.

mod checksum;
mod clip;
mod clock;
mod companion;
mod counts;
mod extents;
mod file;
mod options;
mod part;
mod periods;
mod rank;
mod samples;
pub(super) mod scan;
mod side;
mod slice;
mod text;

pub(crate) use checksum::Summed;
pub(crate) use clip::{Clip, ThreadClip};
pub(crate) use clock::Clock;
pub(crate) use companion::Companion;
pub(crate) use extents::Extents;
pub(crate) use file::{Handle, InputFile, Spill, being_written};
pub(crate) use options::{Options, SALVAGE_HINT};
pub(crate) use part::{
    INCOMPLETE, Input, Part, SALVAGED, UNFINISHED, WITHOUT_EXTRAS, incomplete_if,
};
pub(crate) use periods::{Axis, Periods};
pub(crate) use rank::{RANKS_AT_ONCE, Unended, hull};
pub use rank::{Rank, Thread};
pub(crate) use slice::{Cursor, Encoding, Slice, Source, Sources};
pub(crate) use text::{decode, decode_name};
