//! A progress bar on a terminal, for work that turns out to be long.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::progress;

const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

pub(super) fn enable() {
    if std::io::stderr().is_terminal() {
        progress::show_with(draw);
    }
}

fn draw(activity: &'static str, calls: u64, stopped: &mpsc::Receiver<()>) {
    let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !goes_on(DELAY) {
        return;
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
        .expect("the template is valid");
    let bar = ProgressBar::new(calls)
        .with_style(style)
        .with_message(activity);
    while goes_on(TICK) {
        bar.set_position(progress::done().min(calls));
    }
    bar.finish_and_clear();
}
