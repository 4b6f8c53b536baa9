//! Turns a linker's symbol into the name that the function's author would use.
//!
//! Compilers make copies of a function, and add to its symbol after a dot: `.constprop.0`, `.cold`,
//! `.llvm.123`, or `._omp_fn.0` and `..omp_par` for the body of an OpenMP region. All of those get
//! the function's own name.

use std::fmt;

/// Template arguments can make a name of any length. Longer ones are cut.
const MAX_NAME_BYTES: usize = 1024;

/// Only debug information has the name of a Fortran program, and only gfortran's.
const MAIN_PROGRAM: &str = "main program";

/// The name behind any symbol.
pub fn name(symbol: &str) -> String {
    mangled(symbol).unwrap_or_else(|| {
        let symbol = symbol.split('@').next().unwrap_or(symbol);
        // gfortran puts the body of a procedure that has `entry` statements in `master.0.NAME_`.
        let entries = symbol
            .strip_prefix("master.")
            .and_then(|it| it.split_once('.'));
        let entries = entries.filter(|(number, _)| number.parse::<u32>().is_ok());
        match original(entries.map_or(symbol, |(_, name)| name)) {
            "MAIN__" => MAIN_PROGRAM,
            name => external_procedure(name).unwrap_or(name),
        }
        .to_owned()
    })
}

/// The name behind a symbol that spells out its modules, classes or namespaces.
pub fn mangled(symbol: &str) -> Option<String> {
    let symbol = symbol.split('@').next()?;
    let name = rust(symbol)
        .or_else(|| cpp(symbol))
        .or_else(|| flang(symbol))
        .or_else(|| gfortran(symbol))?;
    Some(cut(name))
}

/// A name from debug information that has no symbol, without what the compiler added to it.
pub fn plain(name: &str, is_rust: bool) -> &str {
    if is_rust {
        return name
            .split('<')
            .next()
            .filter(|it| !it.is_empty())
            .unwrap_or(name);
    }
    match name.split('.').collect::<Vec<_>>()[..] {
        ["master", _, procedure] => procedure,
        // The arguments of a C++ template can have dots.
        _ if name.contains('<') => name,
        _ => original(name),
    }
}

/// Shortens a name that is too long to keep.
pub fn cut(mut name: String) -> String {
    if name.len() > MAX_NAME_BYTES {
        let end = (0..=MAX_NAME_BYTES).rfind(|&end| name.is_char_boundary(end));
        name.truncate(end.unwrap_or(0));
        name.push('…');
    }
    name
}

fn original(symbol: &str) -> &str {
    symbol
        .split('.')
        .next()
        .filter(|it| !it.is_empty())
        .unwrap_or(symbol)
}

/// Fortran compilers write `dgemm_` for a `dgemm` that is in no module.
fn external_procedure(symbol: &str) -> Option<&str> {
    let name = symbol
        .strip_suffix('_')
        .filter(|name| !name.ends_with('_'))?;
    let is_lower = |c: char| c.is_ascii_lowercase();
    (name.starts_with(is_lower) && !name.contains(char::is_uppercase)).then_some(name)
}

fn rust(symbol: &str) -> Option<String> {
    // Rust's older scheme is also valid C++, but for the hash at its end.
    if !(symbol.starts_with("_R") || symbol.starts_with("_ZN") && symbol.contains("17h")) {
        return None;
    }
    let demangled = rustc_demangle::try_demangle(symbol).ok()?;
    let name = format!("{demangled:#}");
    let suffix = name.rfind(|c: char| ":>}".contains(c)).unwrap_or(0);
    let end = name[suffix..]
        .find('.')
        .map_or(name.len(), |dot| suffix + dot);
    Some(without_turbofish(&name[..end]))
}

/// Drops each `::<u8>`, so that a generic function has one name in both of Rust's schemes.
fn without_turbofish(mut rest: &str) -> String {
    let mut name = String::new();
    while let Some(start) = rest.find("::<") {
        let arguments = &rest[start + 2..];
        if arguments.starts_with("<impl ") {
            name += &rest[..start + 3];
            rest = &arguments[1..];
            continue;
        }
        name += &rest[..start];
        let mut depth = 0;
        let end = arguments.char_indices().find(|&(at, c)| {
            depth += i32::from(c == '<') - i32::from(c == '>' && !arguments[..at].ends_with('-'));
            depth == 0
        });
        rest = end.map_or("", |(at, _)| &arguments[at + 1..]);
    }
    name + rest
}

fn cpp(symbol: &str) -> Option<String> {
    let symbol = Some(original(symbol)).filter(|it| it.starts_with("_Z"))?;
    let symbol = cpp_demangle::Symbol::new(symbol.as_bytes()).ok()?;
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let mut name = Bounded(String::new());
    let is_whole = symbol.structured_demangle(&mut name, &options).is_ok();
    (is_whole || name.0.len() > MAX_NAME_BYTES).then_some(name.0)
}

/// Stops a demangler, whose output can be exponential in its input.
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text;
        (self.0.len() <= MAX_NAME_BYTES)
            .then_some(())
            .ok_or(fmt::Error)
    }
}

/// `_QMsolverFsweepPinner`: names are in lower case, and a capital says what the next one is.
fn flang(symbol: &str) -> Option<String> {
    let mut rest = original(symbol).strip_prefix("_Q")?;
    if rest == "Qmain" {
        return Some(MAIN_PROGRAM.to_owned());
    }
    let mut names = Vec::new();
    while let Some((kind, tail)) = rest.split_at_checked(1) {
        let name;
        (name, rest) = tail.split_at(tail.find(char::is_uppercase).unwrap_or(tail.len()));
        match kind {
            // A module, a host procedure (the main program has no name), and the procedure.
            "M" | "F" | "P" => names.extend(Some(name).filter(|it| !it.is_empty())),
            // A submodule, and a block.
            "S" | "B" => {}
            _ => return None,
        }
    }
    (!names.is_empty()).then(|| names.join("::"))
}

/// `__solver_MOD_sweep`, or `__solver.submodule_MOD_sweep`.
fn gfortran(symbol: &str) -> Option<String> {
    let (module, procedure) = symbol.strip_prefix("__")?.split_once("_MOD_")?;
    Some(format!("{}::{}", original(module), original(procedure)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_are_named_as_their_authors_would() {
        let cases = [
            ("__solver_MOD_sweep", "solver::sweep"),
            ("__solver_MOD_sweep._omp_fn.0", "solver::sweep"),
            ("__solver.impl_MOD_sweep.part.0.isra.0", "solver::sweep"),
            ("inner.0.constprop.0", "inner"),
            ("master.0.step_", "step"),
            ("master.cold", "master"),
            ("dgemm_", "dgemm"),
            ("MAIN__._omp_fn.1", "main program"),
            ("_QQmain..omp_par", "main program"),
            ("_QMsolverPsweep..omp_par.2", "solver::sweep"),
            ("_QMsolverSimplFsweepPinner", "solver::sweep::inner"),
            ("_QFPpin", "pin"),
            ("_ZN4grid4Mesh5sweepEPdi.cold", "grid::Mesh::sweep"),
            ("_Z5sweepIdEvPT_._omp_fn.0", "sweep<double>"),
            ("_ZN3app5sweep17h0123456789abcdefE", "app::sweep"),
            ("_ZN3app5sweep17h0123456789abcdefE.llvm.42", "app::sweep"),
            ("_ZN3app5sweep17h0123456789abcdefE.cold.1", "app::sweep"),
            ("_RINvCs1_3app5sweepdEB2_", "app::sweep"),
            ("memcpy@@GLIBC_2.14", "memcpy"),
            ("__libc_start_main", "__libc_start_main"),
            ("_Znot a symbol", "_Znot a symbol"),
            (".omp_outlined.", ".omp_outlined."),
        ];
        for (symbol, expected) in cases {
            assert_eq!(name(symbol), expected, "{symbol}");
        }
    }

    #[test]
    fn only_the_arguments_of_a_generic_function_are_dropped() {
        let name = "core::slice::<impl [T]>::sort_by::<fn(u8) -> Vec<u8>>::{closure#0}";
        assert_eq!(
            without_turbofish(name),
            "core::slice::<impl [T]>::sort_by::{closure#0}"
        );
    }

    #[test]
    fn a_name_that_doubles_with_each_argument_is_cut() {
        let digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars().skip(1);
        let arguments: String = digits.map(|n| format!("S0_IS{n}_S{n}_E")).collect();
        let name = name(&format!("_Z1fI1PIiiE{arguments}Evv"));
        assert!(
            name.starts_with("f<P<int, int>") && name.ends_with('…'),
            "{name}"
        );
        assert_eq!(name.chars().count(), MAX_NAME_BYTES + 1);
    }
}
