//! The session that no code starts: `SCOPE_START=1` begins it when the program loads.
#![allow(unsafe_code)]

use std::env;
use std::path::Path;

use scope_trace::launcher;
use scope_trace::supervisor::{self, Supervisor};

use super::copies;
use super::owner::Owner;
use super::start::start;
use crate::error::{Error, warn};
use crate::settings::{Config, DEFAULT_PREFIX, may_start_at_load};

#[cfg_attr(not(scope_off), used)]
#[cfg_attr(
    all(unix, not(target_vendor = "apple")),
    unsafe(link_section = ".init_array")
)]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static ON_LOAD: extern "C" fn() = on_load;

/// A linker takes from a static library only what is called. Code that finds no session calls
/// this, so that a program or plugin which never starts one has the constructor too.
#[inline(never)]
pub fn keep_linked() {
    std::hint::black_box(&ON_LOAD);
}

extern "C" fn on_load() {
    copies::on_load();
    if !may_start_at_load() || is_privileged() || !copies::is_the_one_to_start() {
        return;
    }
    if let Err(error) = start_if_asked()
        && !supervisor::is_descendant()
    {
        let program = env::args_os().next().unwrap_or_default();
        let program = Path::new(&program).display();
        warn(format_args!("{program} starts with no session: {error}"));
    }
}

fn start_if_asked() -> Result<(), Error> {
    let Some(settings) = Config::at_load()? else {
        return Ok(());
    };
    let is_supervised = Supervisor::of_this_process().is_some();
    // It would pass the sampler's signals on to its ranks.
    if is_supervised && launcher::is_this_process() {
        return Ok(());
    }
    // `scope run` has to answer for a program that crashes or is killed, too.
    let journal = is_supervised && !settings.summary;
    Config::new(DEFAULT_PREFIX)
        .journal(journal)
        .start_detached()
}

/// Whoever starts a setuid program must not be able to make it write files.
fn is_privileged() -> bool {
    // SAFETY: the calls only read facts about the process.
    #[cfg(target_os = "linux")]
    return unsafe { libc::getauxval(libc::AT_SECURE) != 0 };
    // SAFETY: as above.
    #[cfg(all(unix, not(target_os = "linux")))]
    return unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() };
    #[cfg(not(unix))]
    return false;
}

impl Config {
    /// Starts a session that needs no handle, as `SCOPE_START=1` does. It is saved at exit, and
    /// a later [`start`](Self::start) takes it over.
    ///
    /// It does nothing while any session is active, so every test of a suite can begin with it.
    ///
    /// ```no_run
    /// scope::Config::new("traces/tests").start_detached()?;
    /// scope::region!("first test");
    /// # Ok::<(), scope::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a setting is wrong, or the directory cannot be created or written.
    pub fn start_detached(self) -> Result<(), Error> {
        start(self, Owner::Process).map(drop)
    }
}
