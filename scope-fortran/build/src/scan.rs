//! What a source defines, uses and includes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::compiler::Compiler;
use crate::error::{Cause, at};
use crate::statements::{self, Layout};

/// Names are in lower case, and a submodule's is `module:submodule`.
#[derive(Default)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) defines: Vec<String>,
    pub(crate) uses: Vec<String>,
    /// Every file whose change calls for a rebuild.
    pub(crate) reads: Vec<PathBuf>,
}

impl Source {
    pub(crate) fn scan(path: &Path, compiler: &Compiler) -> Result<Self, Cause> {
        let flags = compiler.flags();
        let mut source = Self {
            path: path.to_owned(),
            reads: vec![path.to_owned()],
            ..Self::default()
        };
        let mut directories: Vec<&Path> = path.parent().into_iter().collect();
        directories.extend(
            flags
                .iter()
                .filter_map(|f| f.strip_prefix("-I").map(Path::new)),
        );
        let mut text = read(path)?;
        // Only the preprocessor knows which `use` an `#if` leaves in. Without directives or
        // definitions it has nothing to do.
        let has_macros = flags.iter().any(|flag| flag.starts_with("-D"))
            || text.lines().any(|line| line.trim_start().starts_with('#'));
        if has_macros && is_preprocessed(path, flags) {
            source.note_headers(&text, &directories)?;
            let expanded = compiler.run(&["-E".as_ref(), path])?.stdout;
            text = String::from_utf8_lossy(&expanded).into_owned();
            source.reads.extend(text.lines().filter_map(marked_file));
        }
        source.take_in(&text, layout(path, flags), &directories)?;

        let modules = source.uses.iter().map(|name| format!("{name}.mod"));
        let prebuilt = modules.filter_map(|module| locate(&module, &directories[1..]));
        source.reads.extend(prebuilt);
        source.reads.sort();
        source.reads.dedup();
        Ok(source)
    }

    /// flang's line markers leave out a header that holds only macros.
    fn note_headers(&mut self, text: &str, directories: &[&Path]) -> Result<(), Cause> {
        let directives = text
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix('#'));
        for header in directives.filter_map(included_name) {
            if let Some(file) = locate(header, directories).filter(|f| !self.reads.contains(f)) {
                let text = read(&file)?;
                self.reads.push(file.clone());
                let beside = file.parent().into_iter().chain(directories.iter().copied());
                self.note_headers(&text, &beside.collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }

    fn take_in(&mut self, text: &str, layout: Layout, directories: &[&Path]) -> Result<(), Cause> {
        for statement in statements::split(text, layout) {
            let Some(name) = included_name(&statement) else {
                self.note(&statement);
                continue;
            };
            // One that we cannot find is the compiler's own, or the compiler's to report.
            if let Some(file) = locate(name, directories).filter(|f| !self.reads.contains(f)) {
                let text = read(&file)?;
                self.reads.push(file);
                self.take_in(&text, layout, directories)?;
            }
        }
        Ok(())
    }

    fn note(&mut self, statement: &str) {
        let statement = statement.to_ascii_lowercase();
        match tokens(&statement)[..] {
            ["module", name] => self.defines.push(name.to_owned()),
            ["submodule", "(", module, ")", name] => {
                self.uses.push(module.to_owned());
                self.defines.push(format!("{module}:{name}"));
            }
            ["submodule", "(", module, ":", parent, ")", name] => {
                self.uses.push(format!("{module}:{parent}"));
                self.defines.push(format!("{module}:{name}"));
            }
            ["use", ",", "non_intrinsic", ":", ":", name, ..]
            | ["use", ":", ":", name, ..]
            | ["use", name]
            | ["use", name, ",", ..] => self.uses.push(name.to_owned()),
            _ => {}
        }
    }
}

/// Old sources have Latin-1 in their comments.
fn read(path: &Path) -> Result<String, Cause> {
    let bytes = fs::read(path).map_err(at(path))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn locate(name: &str, directories: &[&Path]) -> Option<PathBuf> {
    let mut candidates = directories.iter().map(|directory| directory.join(name));
    // One name for each file, so that files which include each other are read once.
    candidates.find(|file| file.is_file())?.canonicalize().ok()
}

fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|e| e.to_str())
        .unwrap_or_default()
}

/// Whether `on` rather than `off` comes last among the flags, if either is there.
fn switch(flags: &[String], on: &str, off: &str) -> Option<bool> {
    let last = flags.iter().rfind(|flag| *flag == on || *flag == off);
    last.map(|flag| flag == on)
}

fn is_preprocessed(path: &Path, flags: &[String]) -> bool {
    let by_name = extension(path).starts_with('F') || extension(path) == "fpp";
    switch(flags, "-cpp", "-nocpp").unwrap_or(by_name)
}

fn layout(path: &Path, flags: &[String]) -> Layout {
    let by_name = ["f", "for", "ftn", "fpp", "f77"].contains(&&*extension(path).to_lowercase());
    let fixed = switch(flags, "-ffixed-form", "-ffree-form").unwrap_or(by_name);
    let mut widths = flags
        .iter()
        .filter_map(|f| f.strip_prefix("-ffixed-line-length"));
    let width = widths.next_back().map_or(72, |width| {
        let columns = width.trim_start_matches(['-', '=']).parse().ok();
        columns.filter(|&columns| columns > 0).unwrap_or(usize::MAX)
    });
    Layout {
        fixed_width: fixed.then_some(width),
        openmp: switch(flags, "-fopenmp", "-fno-openmp").unwrap_or(false),
    }
}

/// The file in a preprocessor's line marker: `# 1 "file"` or `#line "file" 1`.
fn marked_file(line: &str) -> Option<PathBuf> {
    let name = line.strip_prefix('#')?.split('"').nth(1)?;
    Some(PathBuf::from(name)).filter(|path| path.is_absolute() && path.is_file())
}

fn included_name(statement: &str) -> Option<&str> {
    let (keyword, rest) = statement.trim_start().split_at_checked("include".len())?;
    let quoted = rest.trim_start().strip_prefix(['\'', '"', '<'])?;
    let (name, _) = quoted.split_once(['\'', '"', '>'])?;
    keyword.eq_ignore_ascii_case("include").then_some(name)
}

/// Names, and each other character on its own.
fn tokens(mut statement: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = statement.chars().next() {
        let word = statement.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$');
        let length = word.unwrap_or(statement.len()).max(first.len_utf8());
        let (token, rest) = statement.split_at(length);
        tokens.push(token);
        statement = rest.trim_start();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned(text: &str) -> Source {
        let mut source = Source::default();
        source
            .take_in(text, layout("a.f90".as_ref(), &[]), &[])
            .unwrap();
        source
    }

    #[test]
    fn every_spelling_of_use_counts_but_intrinsic_modules_and_variables_do_not() {
        let source = scanned(
            "USE A\nuse b, only: x\nuse::c\nuse, non_intrinsic :: d, y => z\n\
             use, intrinsic :: iso_c_binding\nuse = 1\nuse(2) = 3\nuser = 4",
        );
        assert_eq!(source.uses, ["a", "b", "c", "d"]);
    }

    #[test]
    fn module_procedures_are_not_modules() {
        let source = scanned(
            "Module Grid\nmodule procedure p\nmodule subroutine s\n\
             module function f(x)\nend module grid",
        );
        assert_eq!(source.defines, ["grid"]);
    }

    #[test]
    fn a_submodule_needs_its_parent() {
        let source = scanned("submodule (grid) one\nend\nsubmodule(grid : one) two\nend");
        assert_eq!(source.defines, ["grid:one", "grid:two"]);
        assert_eq!(source.uses, ["grid", "grid:one"]);
    }
}

#[cfg(test)]
mod fuzz;
