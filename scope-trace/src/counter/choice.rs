//! Which regions are counted.

/// Whether `name` is `pattern`, in which `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let mut parts = middle.split('*');
    between
        .and_then(|text| parts.try_fold(text, |text, part| Some(text.split_once(part)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_any_text_and_the_rest_for_itself() {
        for pattern in [
            "a::solve",
            "*",
            "a::*",
            "*solve",
            "a*so*e",
            "a::solve*",
            "**",
        ] {
            assert!(matches(pattern, "a::solve"), "{pattern}");
        }
        for pattern in ["solve", "a::", "a::so*olve", "*v*l*", "b*"] {
            assert!(!matches(pattern, "a::solve"), "{pattern}");
        }
    }
}
