//! Names and paths from files that may not be UTF-8.

use std::path::Path;

/// Reads the name of a region in the file at `path`, and warns if it is not UTF-8.
pub(crate) fn decode_name(bytes: &[u8], path: &Path, warnings: &mut Vec<String>) -> String {
    let (name, fault) = decode(bytes);
    warnings.extend(fault.map(|fault| format!("{}: the name {name:?} {fault}", path.display())));
    name
}

/// Reads text that ought to be UTF-8, and says what was wrong if it is not.
pub(crate) fn decode(bytes: &[u8]) -> (String, Option<&'static str>) {
    let error = match str::from_utf8(bytes) {
        Ok(text) => return (text.to_owned(), None),
        Err(error) => error,
    };
    let (whole, rest) = bytes.split_at(error.valid_up_to());
    // A Latin-1 word that ends in an accent also looks cut, but is too short to have been.
    let was_cut = !whole.is_ascii() || rest.len() > 1 || bytes.len() >= 64;
    if error.error_len().is_none() && was_cut {
        let text = String::from_utf8_lossy(whole).into_owned();
        (text, Some("was cut in the middle of a character"))
    } else {
        let text = bytes.iter().copied().map(char::from).collect();
        (text, Some("is not UTF-8, and was read as Latin-1"))
    }
}
