//! What a format says about itself.

use std::io::Write;
use std::path::Path;

use crate::error::Result;
use crate::output::sink;
use crate::run::Run;

/// Where an exporter writes.
pub(super) type Out<'a> = &'a mut (dyn Write + Send);

/// The options that only some formats take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options<'a> {
    /// Whether JSON lists every call too.
    pub calls: bool,
    /// What folded stacks have in place of time.
    pub counter: Option<&'a str>,
    pub frame_region: Option<&'a str>,
    /// None, or one for each run.
    pub run_ids: &'a [String],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub name: &'static str,
    pub about: &'static str,
    pub alias: Option<&'static str>,
    /// Whether it needs single calls, which a summary lacks.
    pub needs_calls: bool,
    /// Whether it must be given a file, where text goes to stdout by default.
    pub is_binary: bool,
    writer: Writer,
}

#[derive(Clone, Copy, Debug)]
enum Writer {
    Stream(fn(&[Run], Out) -> Result<()>),
    File(fn(&[Run], Options, &Path) -> Result<()>),
}

impl Format {
    /// A text format that needs only totals, and has no options.
    pub(super) const fn new(
        name: &'static str,
        about: &'static str,
        write: fn(&[Run], Out) -> Result<()>,
    ) -> Self {
        Self::of(name, about, Writer::Stream(write))
    }

    /// One that takes options, and opens its file itself.
    pub(super) const fn with_options(
        name: &'static str,
        about: &'static str,
        write: fn(&[Run], Options, &Path) -> Result<()>,
    ) -> Self {
        Self::of(name, about, Writer::File(write))
    }

    const fn of(name: &'static str, about: &'static str, writer: Writer) -> Self {
        Self {
            name,
            about,
            alias: None,
            needs_calls: false,
            is_binary: false,
            writer,
        }
    }

    pub(super) const fn of_calls(mut self) -> Self {
        self.needs_calls = true;
        self
    }

    pub(super) const fn binary(mut self) -> Self {
        self.is_binary = true;
        self
    }

    pub(super) const fn alias(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    /// Writes the file at `path`, or stdout if that is `-`.
    pub(crate) fn write(&self, runs: &[Run], options: Options, path: &Path) -> Result<()> {
        match self.writer {
            Writer::Stream(write) => sink::write(path, |out| write(runs, out)),
            Writer::File(write) => write(runs, options, path),
        }
    }
}
