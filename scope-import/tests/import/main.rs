//! Importing and inspecting, as a user does it.

mod bad_input;
mod clocks;
mod files;
mod growth;
mod inspect;
mod jobs;
mod names;
mod output;
mod passes;
mod properties;
mod recorded;
mod round_trip;
mod rows;
mod scale;
mod side_data;
mod steps;
mod support;
mod upstream;
mod windows;
