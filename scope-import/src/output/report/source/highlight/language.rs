//! Tells which language a file is in.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    /// With C++ and CUDA, as a header may be any of them.
    C,
    Python,
    FreeFortran,
    FixedFortran,
}

impl Language {
    /// The language of a file that has the ending of a source file.
    pub fn of(path: &Path, lines: &[&str]) -> Self {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str().unwrap_or_default() {
            "rs" => Self::Rust,
            "py" => Self::Python,
            "f" | "for" | "ftn" | "fpp" | "f77" | "inc" if is_fixed_form(lines) => {
                Self::FixedFortran
            }
            "cuf" | "inc" => Self::FreeFortran,
            other if other.starts_with('f') => Self::FreeFortran,
            _ => Self::C,
        }
    }

    pub fn is_fortran(self) -> bool {
        matches!(self, Self::FreeFortran | Self::FixedFortran)
    }
}

/// Compilers have flags that overrule the ending, so the text decides: fixed form indents its
/// statements, and keeps the first five columns for labels.
fn is_fixed_form(lines: &[&str]) -> bool {
    let (mut indents, mut is_in_macro) = (false, false);
    for line in lines {
        let is_statement = !is_in_macro && !line.starts_with(['c', 'C', '*', 'd', 'D']);
        let mut label = line.chars().take(5);
        let intruder = label.find(|&c| c != ' ' && !c.is_ascii_digit());
        if is_statement && intruder.is_some_and(char::is_alphabetic) {
            return false;
        }
        indents |= line.starts_with("      ") || line.starts_with('\t');
        is_in_macro = line.ends_with('\\');
    }
    indents
}
