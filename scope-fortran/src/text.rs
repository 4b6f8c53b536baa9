//! Turns the bytes of a Fortran or C string into UTF-8.

use std::borrow::Cow;

use arrayvec::{ArrayString, ArrayVec};

const MAX_NAME: usize = 128;
/// No later byte has a bearing on a name: a character that starts within it ends by here.
const MAX_SPELLING: usize = MAX_NAME + 3;

/// The name of a region.
pub(crate) type Name = ArrayString<MAX_NAME>;
/// The bytes that decide a name.
pub(crate) type Spelling = ArrayVec<u8, MAX_SPELLING>;

/// Cuts `bytes` at the last whole character that fits.
pub(crate) fn name(bytes: &[u8]) -> Name {
    let mut name = Name::new();
    if characters(spelling(bytes)).any(|character| name.try_push(character).is_err()) {
        // Fortran could not tell the cut name from the same one without its trailing blanks.
        name.truncate(name.trim_end_matches(' ').len());
    }
    name
}

#[inline(always)]
pub(crate) fn spelling(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(MAX_SPELLING)]
}

pub(crate) fn owned_spelling(bytes: &[u8]) -> Spelling {
    spelling(bytes).try_into().unwrap_or_default()
}

/// All of `bytes`.
#[inline]
pub(crate) fn whole(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| characters(bytes).collect(), Cow::Borrowed)
}

/// Reads what is not UTF-8 as Latin-1, which older sources use, and which keeps names apart.
fn characters(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let latin_1 = chunk.invalid().iter().copied().map(char::from);
        chunk.valid().chars().chain(latin_1)
    })
}
