//! Saves a session that is still active when the process exits, or a signal may end it.

use std::fs;

use scope_core::record::{Storage, thread};
use scope_trace::os::{can_allocate, interrupted_allocator, say};
use scope_trace::output::name_of;
use scope_trace::{Ended, journal};

use super::owner::Owner;
use super::state::{Control, State, extent, save_as};
use super::{current, ending};
use crate::error::{Error, warn};

pub(super) extern "C" fn save() {
    // SAFETY: `exit` never returns, to the signal handler that may have called it or any further.
    #[allow(unsafe_code)]
    unsafe {
        thread::abandon_interrupted()
    };
    if thread::may_hold_lock() {
        return excuse(
            "scope: at exit, the profile is not saved: a fault interrupted the profiler\n",
        );
    }
    #[cfg(unix)]
    super::signals::wait_for_snapshots();
    // This reads the signal mask, which is ours while we work.
    let how = ending::or_signal(Ended::Exit);
    if how == Ended::Exit && thread::unrecorded(is_proper_end) {
        crate::code::end_calls();
    }
    thread::unrecorded(|| save_active(how));
}

/// No code is there to finish a session that began at load, so the exit is its proper end.
fn is_proper_end() -> bool {
    let can_work = !interrupted_allocator() && can_allocate(64 << 10);
    let is_due =
        |it: &State| it.is_active() && it.owner() == Owner::Process && it.open_regions().is_empty();
    can_work && current::latest().is_some_and(|state| is_due(&state))
}

/// Allocates nothing.
fn excuse(line: &str) {
    if thread::epoch() != 0 {
        say(line);
    }
}

fn save_active(how: Ended) {
    if interrupted_allocator() {
        return excuse(
            "scope: at exit, the profile is not saved: the signal handler that called exit had \
             interrupted malloc; SCOPE_SIGNALS=1 or SCOPE_JOURNAL=1 would keep it\n",
        );
    }
    let Some(state) = current::latest().filter(|state| state.is_active()) else {
        return;
    };
    // Often the reason for the exit. An abort here would replace the program's own status.
    if !can_allocate(64 << 10) {
        return excuse("scope: at exit, not enough memory to save the profile\n");
    }
    let how = match how {
        Ended::Exit if is_proper_end() => Ended::Finished,
        how => how,
    };
    let saved = match state.control(|control| control.was_asked_to_save) {
        Some(false) => state.finish_as(how).map(drop),
        _ => state.while_recording(|control| save_beside(&state, control, how)),
    };
    if let Err(error) = saved.or_else(|e| if e == Error::Finished { Ok(()) } else { Err(e) }) {
        warn(format_args!("at exit, {error}"));
    }
}

#[cfg(unix)]
pub(super) fn save_on_signal(is_ending: bool) {
    let Some(state) = current::latest() else {
        return;
    };
    let save =
        || match state.while_recording(|control| state.save(control, Ended::Signal).map(drop)) {
            Ok(()) | Err(Error::Finished) => {}
            Err(error) => warn(format_args!("on a signal, {error}")),
        };
    match state.control(|control| control.stem()) {
        Some(stem) if is_ending && scope_trace::launcher::has_others() => {
            super::peers::save_together(scope_trace::output::directory_of(&stem), save);
        }
        _ => save(),
    }
}

/// Keeps what is newer than the program's own snapshot, without touching that.
fn save_beside(state: &State, control: &mut Control, how: Ended) -> Result<(), Error> {
    control.stop_pulse();
    state.note_ending(how);
    let mut snapshot = state.take_snapshot(control, Some(how))?;
    let is_news = extent(&snapshot) != [0; 3] && Some(extent(&snapshot)) != control.saved;
    match state.recording.storage() {
        Storage::Journal(spool) if !is_news => spool.remove(),
        Storage::Journal(spool) if spool.is_mapped() => {}
        storage if is_news => {
            let directory = journal::unsaved_directory(&control.stem(), state.recording.book.id);
            // A program whose flush failed has been told why. Then this fails alike, quietly.
            let saved = fs::create_dir(&directory).is_ok()
                && save_as(&mut snapshot, &directory.join(name_of(&control.trace()))).is_ok();
            match storage {
                _ if !saved => _ = fs::remove_dir(&directory),
                Storage::Journal(spool) => spool.remove(),
                _ => {}
            }
        }
        _ => {}
    }
    Ok(())
}
