//! Regions, and the guards that time one call of them.

use crate::action::{self, Call, Id};

/// A name that calls are counted under. It stays valid from one session to the next.
///
/// ```
/// # use scope_core as scope;
/// let sweep = scope::Region::new("solve/sweep");
/// for _ in 0..100 {
///     let _guard = sweep.enter();
///     // the work to time
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(pub(crate) Id);

impl Region {
    /// The region of this name, which is created on first use, and notes the caller's line.
    ///
    /// This takes a lock and looks the name up, so keep the handle outside hot loops.
    #[must_use]
    #[track_caller]
    #[inline]
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(action::region_named(name.as_ref()))
    }

    /// Its name. That is empty where the annotations are compiled out.
    ///
    /// ```
    /// # use scope_core as scope;
    /// let sweep = scope::Region::new("solve/sweep");
    /// println!("timing {}", sweep.name());
    /// ```
    #[must_use]
    #[inline]
    pub fn name(self) -> &'static str {
        action::name_of(self.0)
    }

    /// Begins a call, which lasts until the guard is dropped. Outside a session it does nothing.
    #[inline(always)]
    pub fn enter(self) -> Guard {
        Guard(Call::begin(self.0))
    }
}

/// For the recorder, which knows a region by its number.
#[cfg(feature = "record")]
#[doc(hidden)]
impl Region {
    #[inline(always)]
    pub fn from_id(id: Id) -> Self {
        Self(id)
    }

    #[inline(always)]
    pub fn id(self) -> Id {
        self.0
    }
}

/// One call of a region, which ends when this is dropped. It stays on its thread.
///
/// ```
/// # use scope_core as scope;
/// use scope::Region;
///
/// let mut guard = Region::new("assemble").enter();
/// // the first phase
/// guard.restart(Region::new("solve"));
/// // the second
/// guard.stop();
/// ```
#[derive(Debug)]
#[must_use = "the call ends when the guard is dropped; bind it, as in `let _guard = ...`"]
pub struct Guard(Call);

impl Guard {
    /// Ends the call now.
    #[inline(always)]
    pub fn stop(self) {}

    /// Ends the call, and begins one of `region` in its place.
    #[inline(always)]
    pub fn restart(&mut self, region: Region) {
        self.0 = Call::IDLE;
        *self = region.enter();
    }
}
