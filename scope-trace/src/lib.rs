//! Every file format of scope, and the call trees that are made of them. It records nothing.
//!
//! The recorder (`scope-sdk`) and the command line (`scope-import`) both build on this crate, and
//! pin its exact version. Depend on one of those: nothing here is stable.
//!
//! Each module uses only those above it.
//!
//! | Module | Holds |
//! |---|---|
//! | [`os`], [`sync`], [`wire`], [`output`], [`json`], [`table`] | tools: files, locks, encodings, text |
//! | [`launcher`], [`supervisor`] | what a launcher and `scope run` put in the environment |
//! | [`ids`], `model` | calls, regions, threads and frames |
//! | [`counter`] | the events that can be counted in each call |
//! | [`names`], [`demangle`] | the functions and lines that addresses stand for |
//! | [`openmp`] | the names of OpenMP's regions |
//! | [`tree`] | nesting, and the call tree |
//! | [`side`] | what travels beside the calls |
//! | [`spt`], [`spx`] | the two files of a trace |
//! | [`binaries`] | copies of the programs that ran, beside their traces |
//! | [`log`] | a thread's words, and how they become sums and a trace |
//! | [`journal`] | logs in files, as a killed run leaves them |
//! | [`steps`], [`export`] | times by frame: the timer table and the frame export |

// The published documentation must not pass this off as an interface. `cargo doc` still shows it.
#![cfg_attr(docsrs, doc(hidden))]

pub mod binaries;
pub mod counter;
pub mod demangle;
pub mod export;
#[cfg(feature = "hdf5")]
pub mod hdf5_file;
pub mod ids;
pub mod job;
pub mod journal;
pub mod json;
pub mod launcher;
pub mod log;
mod model;
pub mod names;
pub mod openmp;
pub mod os;
pub mod output;
pub mod side;
pub mod spt;
pub mod spx;
pub mod steps;
pub mod supervisor;
pub mod sync;
pub mod table;
pub mod tree;
pub mod wire;

pub use model::{
    Call, Code, CodeAddress, CodeRegion, Ended, FoldedSamples, Frame, FrameValue, Frames, Location,
    MAX_REGIONS, Module, RegionInfo, SampleSource, Sampling, StackFrame, ThreadInfo, Usage,
    ValueKind,
};
pub use side::is_wait;
pub use side::{Invocations, Message, MessageKind, Traffic};
pub use spx::{ClockOffset, Extras, Slice, Summary, WallAnchor};
