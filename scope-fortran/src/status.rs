//! Status codes, and the sentence that explains a thread's latest failure.
//!
//! Nothing here allocates, so that running out of memory can be reported too.

use std::cell::RefCell;
use std::ffi::{c_char, c_int};
use std::fmt::{self, Write as _};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use arrayvec::ArrayString;
use scope::{Error, Region, internal};

/// A failure, numbered as in `scope.h`. Made by [`Fault::because`], which keeps the explanation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Inactive = 1,
    NoClock,
    NoMemory,
    Io,
    UnmatchedEnd,
    OpenScopes,
    InvalidArgument,
    Depth,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Fault>;

/// Has room for the longest prefix, with the cause after it.
const MAX_MESSAGE: usize = 1024;

thread_local! {
    static LATEST: RefCell<Message> = const {
        RefCell::new(Message { text: ArrayString::new_const(), kind: Kind::Other })
    };
}

struct Message {
    /// One line, ended by a NUL.
    text: ArrayString<MAX_MESSAGE>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Has no `text`: every annotation outside a session ends up here, so it must cost little.
    Inactive,
    DroppedCall,
    /// Printed once a process for the region of this id.
    OnceFor(u32),
    Other,
}

/// Keeps control characters off the terminal, and cuts what does not fit.
impl fmt::Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            if self.text.remaining_capacity() <= r"\u{9f}".len() {
                return Err(fmt::Error);
            } else if character.is_control() {
                write!(self.text, "{}", character.escape_debug())?;
            } else {
                self.text.push(character);
            }
        }
        Ok(())
    }
}

impl Fault {
    #[cold]
    pub(crate) fn because(self, cause: impl fmt::Display) -> Self {
        self.explain(&cause, Kind::Other)
    }

    /// For a call that is lost for lack of memory. Millions may follow, and the trace counts
    /// them, so only the session's first is printed.
    #[cold]
    pub(crate) fn dropping_call(self, cause: impl fmt::Display) -> Self {
        self.explain(&cause, Kind::DroppedCall)
    }

    /// For a fault that every later call of `region` may meet again.
    #[cold]
    pub(crate) fn once_for(self, region: Region, cause: impl fmt::Display) -> Self {
        self.explain(&cause, Kind::OnceFor(region.id()))
    }

    #[cold]
    pub(crate) fn inactive() -> Self {
        scope::internal::keep_linked();
        crate::openmp::keep_linked();
        let _ = LATEST.with(|latest| latest.try_borrow_mut().map(|mut m| m.kind = Kind::Inactive));
        Self::Inactive
    }

    pub(crate) fn unmatched(name: &str) -> Self {
        Self::UnmatchedEnd.because(format_args!(
            "an end of {name:?} has no matching begin on this thread"
        ))
    }

    fn explain(self, cause: &dyn fmt::Display, kind: Kind) -> Self {
        LATEST.with(|latest| {
            let Ok(mut message) = latest.try_borrow_mut() else {
                return;
            };
            message.text.clear();
            let _ = write!(message, "{cause}");
            message.text.push('\0');
            message.kind = kind;
        });
        self
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Finished => return Self::inactive(),
            Error::OutOfMemory => Self::NoMemory,
            Error::Io { .. } => Self::Io,
            _ => Self::InvalidArgument,
        }
        .because(error)
    }
}

impl From<std::collections::TryReserveError> for Fault {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::NoMemory.dropping_call("not enough memory for another region")
    }
}

/// The status that C and Fortran see.
pub(crate) fn code<T>(result: Result<T>) -> c_int {
    result.map_or_else(|fault| fault as c_int, |_| 0)
}

/// The explanation of this thread's latest failure.
pub(crate) fn latest() -> *const c_char {
    LATEST.with(|latest| match latest.try_borrow() {
        Ok(message) if message.kind == Kind::Inactive => c"no profiling session is active".as_ptr(),
        Ok(message) if !message.text.is_empty() => message.text.as_ptr().cast(),
        _ => c"".as_ptr(),
    })
}

/// Prints that explanation, unless `status` is one that annotations meet in the normal course.
#[cold]
#[inline(never)]
pub(crate) fn warn(status: c_int) {
    static DROPPED_IN: AtomicU64 = AtomicU64::new(0);
    if status == 0 || status == Fault::Inactive as c_int {
        return;
    }
    LATEST.with(|latest| {
        let Ok(message) = latest.try_borrow() else {
            return;
        };
        let epoch = internal::epoch();
        if message.kind == Kind::DroppedCall && DROPPED_IN.swap(epoch, Relaxed) == epoch {
            return;
        }
        if matches!(message.kind, Kind::OnceFor(region) if !is_first_for(region)) {
            return;
        }
        let mut line = ArrayString::<{ MAX_MESSAGE + 8 }>::new();
        let _ = writeln!(line, "scope: {}", message.text.trim_end_matches('\0'));
        internal::unrecorded(|| scope_trace::os::say(&line));
    });
}

/// The regions that a line was printed for, each as its id plus 1. The trace names any more.
static SAID: [AtomicU32; 32] = [const { AtomicU32::new(0) }; 32];

fn is_first_for(region: u32) -> bool {
    let claim = |place: &AtomicU32| match place.compare_exchange(0, region + 1, Relaxed, Relaxed) {
        Ok(_) => Some(true),
        Err(other) => (other == region + 1).then_some(false),
    };
    SAID.iter().find_map(claim) == Some(true)
}

/// Whether a fault that is printed [once](Fault::once_for) for `region` has been.
pub(crate) fn was_said(region: Region) -> bool {
    SAID.iter()
        .any(|place| place.load(Relaxed) == region.id() + 1)
}

/// For entries that return no status.
#[inline(always)]
pub(crate) fn or_warn<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|&fault| warn(fault as c_int)).ok()
}
