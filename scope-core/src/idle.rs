//! What the annotations do when no recorder is linked: nothing, in no space.

use core::marker::PhantomData;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id;

#[inline(always)]
pub(crate) fn region_named(_: &str) -> Id {
    Id
}

#[inline(always)]
pub(crate) fn name_of(_: Id) -> &'static str {
    ""
}

/// It must not leave its thread here either, or a library that holds one across an `.await`
/// would stop compiling on the day that an application records.
#[derive(Debug)]
pub struct Call(PhantomData<*const ()>);

impl Call {
    /// Times nothing.
    pub const IDLE: Self = Self(PhantomData);

    #[inline(always)]
    pub(crate) fn begin(_: Id) -> Self {
        Self::IDLE
    }
}

/// Gives it the same scope, and the same lints, as a real one.
impl Drop for Call {
    #[inline(always)]
    fn drop(&mut self) {}
}

#[derive(Debug)]
pub(crate) struct Polls;

impl Polls {
    #[inline(always)]
    pub(crate) fn of_region(_: Id) -> Self {
        Self
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self) -> Call {
        Call::IDLE
    }

    #[inline(always)]
    pub(crate) fn complete(&mut self) {}
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fork;

/// It stays on its thread as a call does.
pub(crate) type Adopted = Call;

impl Fork {
    #[inline(always)]
    pub(crate) fn here() -> Self {
        Self
    }

    #[inline(always)]
    pub(crate) fn adopt(self) -> Adopted {
        Call::IDLE
    }
}
