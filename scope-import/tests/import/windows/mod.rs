//! `--from`, `--to`, `--steps` and `--within`, on runs whose every number is known.

mod commands;
mod messages;
mod numbers;
mod runs;
