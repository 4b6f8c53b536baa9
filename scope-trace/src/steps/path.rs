//! The hierarchy that slashes in names form.

use std::borrow::Cow;

/// Slashes beyond this depth stay inside the last segment, as `|`.
pub(crate) const MAX_DEPTH: usize = 32;

/// The path of a name: without empty segments, and without any that the export reserves.
///
/// A reserved segment gains an underscore. So does one that looks as if it had gained one, which
/// keeps two names from becoming the same path.
pub fn clean(name: &str) -> String {
    let mut path = String::with_capacity(name.len());
    for (depth, segment) in name.split('/').filter(|s| !s.is_empty()).enumerate() {
        if depth > 0 {
            path.push(if depth < MAX_DEPTH { '/' } else { '|' });
        }
        path.push_str(&without_nul(segment));
        let is_reserved = match segment.trim_end_matches('_') {
            "." => true,
            "frame_scalars" => depth == 0,
            "inclusive" | "exclusive" => depth > 0,
            _ => false,
        };
        path.extend(is_reserved.then_some('_'));
    }
    if path.is_empty() {
        path.push_str("(unnamed)");
    }
    path
}

/// HDF5 ends a string at its first NUL.
pub(crate) fn without_nul(text: &str) -> Cow<'_, str> {
    if text.contains('\0') {
        text.replace('\0', "\\0").into()
    } else {
        text.into()
    }
}

/// A clean path's ancestors, and the path itself.
pub(super) fn with_ancestors(path: &str) -> impl Iterator<Item = &str> {
    let ancestors = path.match_indices('/').map(|(end, _)| &path[..end]);
    ancestors.chain([path])
}

/// A sorted list of paths, as a tree of their indices.
#[derive(Debug)]
pub(crate) struct PathTree {
    /// The paths of one segment, in byte order.
    pub roots: Vec<usize>,
    /// For each path, those one segment longer, in byte order.
    pub children: Vec<Vec<usize>>,
}

impl PathTree {
    /// `paths` is sorted and holds every ancestor.
    pub fn new(paths: &[String]) -> Self {
        let mut roots = Vec::new();
        let mut children = vec![Vec::new(); paths.len()];
        for (index, path) in paths.iter().enumerate() {
            match path.rsplit_once('/') {
                Some((parent, _)) => children[position(paths, parent)].push(index),
                None => roots.push(index),
            }
        }
        Self { roots, children }
    }
}

/// Where `path` stands in a sorted list that holds it.
pub(super) fn position(paths: &[String], path: &str) -> usize {
    paths.partition_point(|other| other.as_str() < path)
}

/// The part after the last slash.
pub(crate) fn last_segment(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, segment)| segment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_slashes_are_dropped() {
        assert_eq!(clean("/a//b/"), "a/b");
        assert_eq!(clean("//"), "(unnamed)");
    }

    #[test]
    fn a_segment_is_renamed_only_where_it_is_reserved() {
        assert_eq!(clean("inclusive/inclusive"), "inclusive/inclusive_");
        assert_eq!(clean("a/inclusive_"), "a/inclusive__");
        assert_eq!(
            clean("frame_scalars/frame_scalars"),
            "frame_scalars_/frame_scalars"
        );
        assert_eq!(clean("./a\0"), "._/a\\0");
    }

    #[test]
    fn a_very_deep_path_keeps_its_text() {
        let path = clean(&"a/".repeat(1000));
        assert_eq!(with_ancestors(&path).count(), MAX_DEPTH);
        assert_eq!(path.matches('a').count(), 1000);
    }
}
