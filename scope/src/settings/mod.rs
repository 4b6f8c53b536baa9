//! What a session is asked to do: by the code, then a file, then the environment.

mod config;
mod convert;
#[cfg(feature = "serde")]
mod embed;
mod file;
mod frame_options;
mod instrument;
mod keys;
mod layers;
#[cfg(test)]
mod tests;

pub use config::Config;
pub(crate) use config::DEFAULT_PREFIX;
pub use frame_options::{ExportFormat, FrameOptions, Profiling};
#[cfg(target_os = "linux")]
pub(crate) use instrument::Instrument;
pub(crate) use layers::may_start_at_load;
