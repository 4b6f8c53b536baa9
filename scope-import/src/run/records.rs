//! Reads a thread's side records in step with its calls.

use std::iter::Peekable;

use crate::error::Result;

/// Records in order of time, of which the next can be looked at.
pub(crate) type Records<'a, T> = Peekable<Box<dyn Iterator<Item = Result<T>> + 'a>>;

pub(crate) fn records<'a, T>(all: impl Iterator<Item = Result<T>> + 'a) -> Records<'a, T> {
    let boxed: Box<dyn Iterator<Item = _>> = Box::new(all);
    boxed.peekable()
}

/// Takes the next record if it is due. An error always is.
pub(crate) fn take_due<T>(
    records: &mut Peekable<impl Iterator<Item = Result<T>>>,
    is_due: impl Fn(&T) -> bool,
) -> Result<Option<T>> {
    let next = records.next_if(|next| next.as_ref().map_or(true, is_due));
    next.transpose()
}
