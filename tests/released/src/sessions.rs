//! The sessions, frames and errors of `scope-sdk`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scope::{Config, Error, Frame, Region, Session, Stats, TableOptions};

use crate::Plain;

implements!(Session, Frame => Plain);
implements!(Stats => Plain + Copy + Default + Eq);
implements!(Error => Plain + Clone + Eq + std::error::Error);

fn sessions(prefix: impl AsRef<Path>) {
    let _: Result<Session, Error> = scope::init(prefix);
    let _: fn(Config) -> Result<Session, Error> = Config::start;
    let _: fn(&Session) -> Result<(), Error> = Session::flush;
    let _: fn(&Session) -> Result<(), Error> = Session::reset;
    let _: fn(&Session) -> Result<(), Error> = Session::finish;
    let _: fn(&Session, Region) -> Stats = Session::stats;
    let _: fn(&Session) = Session::report;
    let _: fn(&Session, &TableOptions) -> Result<String, Error> = Session::timer_table;
}

fn stats(stats: Stats) -> (u64, [Duration; 3]) {
    (stats.calls, [stats.total, stats.min, stats.max])
}

fn frames(step: impl TryInto<i64>, value: impl Into<f64>) {
    let frame: Frame = scope::frame(step);
    let () = Frame::set(&frame, "name", value);
    let _: fn(&Frame, &str) = Frame::set_elapsed;
    let _: fn(&Frame, usize, usize) = Frame::set_heap;
    let _: fn(Frame) = Frame::end;
    let _: fn(&str, f64) = scope::record_time;
    let _: fn(&str, f64) = scope::assign_time;
}

fn errors(error: Error) -> Option<(PathBuf, ErrorKind, String)> {
    let _: [Error; 3] = [Error::AlreadyActive, Error::Finished, Error::OutOfMemory];
    let _: fn(String) -> Error = Error::Settings;
    match error {
        Error::Io {
            path, kind, cause, ..
        } => Some((path, kind, cause)),
        _ => None,
    }
}
