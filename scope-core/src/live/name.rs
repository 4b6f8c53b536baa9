//! From the compiler's path of a function to the name that a person would write.

/// The generic types of the prelude, and `String`, which nobody writes in full.
const PRELUDE: [&str; 5] = [
    "alloc::boxed::Box",
    "alloc::string::String",
    "alloc::vec::Vec",
    "core::option::Option",
    "core::result::Result",
];

/// Names a function, given the `type_name` of an item inside it.
///
/// Types keep their modules, so that two of the same name stay apart. The format of `type_name`
/// is not guaranteed, so whatever is not recognised is left as it is.
pub(super) fn of_function(inner_item: &str) -> String {
    let path = inner_item
        .rsplit_once("::")
        .map_or(inner_item, |(path, _)| path);
    let mut name = String::new();
    for segment in split(path, "::") {
        if let Some(block) = segment.strip_prefix('<').and_then(|s| s.strip_suffix('>')) {
            // The module that holds an `impl` says nothing that its type does not.
            name = of_impl(block);
        } else if !(segment.starts_with('{') || segment == "_") {
            if !name.is_empty() {
                name.push_str("::");
            }
            name.push_str(segment);
        }
    }
    for placeholders in ["'_, ", ", '_", "<'_>"] {
        name = name.replace(placeholders, "");
    }
    for path in PRELUDE {
        name = name.replace(path, last_segment(path));
    }
    without_placeholder_lists(&name)
}

/// Takes `impl Trait for Type`, `Type as Trait` or `impl Type`.
fn of_impl(block: &str) -> String {
    let (self_type, implemented) = match block.strip_prefix("impl ") {
        Some(block) => match split(block, " for ")[..] {
            [implemented, self_type] => (self_type, Some(implemented)),
            _ => (block, None),
        },
        None => match split(block, " as ")[..] {
            [self_type, implemented] => (self_type, Some(implemented)),
            _ => (block, None),
        },
    };
    match implemented {
        Some(implemented) => format!("<{self_type} as {}>", last_segment(implemented)),
        None if self_type.starts_with("dyn ") => format!("<{self_type}>"),
        None => self_type.to_owned(),
    }
}

fn last_segment(path: &str) -> &str {
    split(path, "::").pop().unwrap_or(path)
}

/// `Field<_, _>` stands for every `Field`, and is written without them.
fn without_placeholder_lists(name: &str) -> String {
    let mut pieces = name.split('<');
    let mut tidy = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>') {
            Some((list, rest)) if list.split(", ").all(|item| item == "_") => tidy.push_str(rest),
            _ => tidy.extend(["<", piece]),
        }
    }
    tidy
}

/// Splits at each `separator` that stands outside all brackets.
fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, character) in text.char_indices() {
        match character {
            '<' | '(' | '[' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            '>' | ')' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::of_function;

    #[test]
    fn the_compilers_paths_become_the_names_people_write() {
        for (path, name) in [
            ("a::run::{{closure}}::{{closure}}::step", "a::run::step"),
            ("a::_::<impl b::Tr for a::T>::m", "<a::T as Tr>::m"),
            ("a::Grid<'_, _, _>::step", "a::Grid::step"),
            ("a::Grid<'_>::step", "a::Grid::step"),
            ("a::Grid<_, 3>::step", "a::Grid<_, 3>::step"),
            ("a::b::<impl a::Grid<f32>>::step", "a::Grid<f32>::step"),
            ("<dyn a::Shape>::area", "<dyn a::Shape>::area"),
            ("a::b::<impl dyn a::Shape>::area", "<dyn a::Shape>::area"),
            ("<_ as a::Tr>::m::inner", "<_ as Tr>::m::inner"),
            ("<fn(u8) -> a::T as a::Tr>::m", "<fn(u8) -> a::T as Tr>::m"),
            (
                "<(a::É, [_; 2]) as a::Tr<b::E>>::m",
                "<(a::É, [_; 2]) as Tr<b::E>>::m",
            ),
            ("<alloc::vec::Vec<_> as a::Tr>::m", "<Vec as Tr>::m"),
            ("odd>::<", "odd>::<"),
        ] {
            assert_eq!(of_function(&format!("{path}::__scope_path")), name);
        }
    }
}
