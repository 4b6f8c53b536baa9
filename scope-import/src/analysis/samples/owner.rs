//! Tells the program's own code from what it runs on, by the names of function, file and library.

/// Whose code a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// The user's, or anything else that is not known to be another's.
    Program,
    /// A crate that Cargo fetched, or MPI.
    Library,
    /// A language's standard library.
    Standard,
    /// An OpenMP runtime.
    OpenMp,
    /// What starts a process or a thread. Nothing outside it is of interest.
    Start,
    /// The profiler's.
    Scope,
}

const START_FUNCTIONS: [&str; 12] = [
    "_start",
    "__libc_start_main",
    "__libc_start_main_impl",
    "__libc_start_call_main",
    "clone",
    "clone3",
    "__clone",
    "__clone3",
    "__GI___clone",
    "__GI___clone3",
    "start_thread",
    "gomp_thread_start",
];
const RUST_START_FUNCTIONS: [&str; 2] = ["__rust_begin_short_backtrace", "lang_start"];

/// What the names of functions begin with.
const STANDARD_NAMES: [&str; 5] = ["std::", "core::", "alloc::", "__rust", "__gnu_cxx::"];
const SCOPE_NAMES: [&str; 6] = [
    "scope::",
    "scope_core::",
    "scope_trace::",
    "scope_fortran::",
    "scope_mpi::",
    "scope_profiler::",
];

/// What instrumented code calls.
const HOOKS: [&str; 6] = [
    "scope_enter_hook",
    "__return__",
    "__cyg_profile_func_enter",
    "__cyg_profile_func_exit",
    "scope_function_enter",
    "scope_function_exit",
];

/// What the paths of source files contain.
const STANDARD_PATHS: [&str; 6] = [
    "/rustc/",
    "/rust/deps/",
    "/lib/rustlib/",
    "/usr/include/",
    "/include/c++/",
    "/lib/gcc/",
];
const LIBRARY_PATHS: [&str; 2] = ["/registry/src/", "/git/checkouts/"];
const SCOPE_CRATES: [&str; 5] = [
    "scope-sdk",
    "scope-core",
    "scope-trace",
    "scope-fortran",
    "scope-mpi",
];

/// The names of libraries, up to the first `.` or `-`.
const STANDARD_LIBRARIES: [&str; 13] = [
    "[vdso]",
    "ld",
    "libc",
    "libdl",
    "libgcc_s",
    "libgfortran",
    "libm",
    "libmvec",
    "libpthread",
    "libquadmath",
    "libstd",
    "libstdc++",
    "libc++",
];
const OPENMP_LIBRARIES: [&str; 3] = ["libgomp", "libomp", "libiomp5"];
const MPI_LIBRARIES: [&str; 5] = ["libmpi", "libopen-", "libpmix", "libuc", "mca_"];

/// `library` is the file name of the executable or library that holds the code.
pub(super) fn of_function(name: &str, file: Option<&str>, library: &str) -> Owner {
    let stem = library.split(['.', '-']).next().unwrap_or_default();
    let by_library = match stem {
        _ if STANDARD_LIBRARIES.contains(&stem) => Some(Owner::Standard),
        _ if OPENMP_LIBRARIES.contains(&stem) => Some(Owner::OpenMp),
        _ if stem.starts_with("libscope") => Some(Owner::Scope),
        _ if begins(library, &MPI_LIBRARIES) => Some(Owner::Library),
        _ => None,
    };
    // In `<a::Type as b::Trait>::method`, the type says whose code it is.
    let path = name.trim_start_matches(['<', '&']);
    let owner = by_library.unwrap_or_else(|| match file.map(of_file) {
        _ if begins(path, &SCOPE_NAMES) || HOOKS.contains(&name) => Owner::Scope,
        Some(owner) => owner,
        None if begins(path, &STANDARD_NAMES) => Owner::Standard,
        None => Owner::Program,
    });
    // `clone` is also a method of Rust's, which has a file of its own.
    let is_of_system = by_library.is_some() || file.is_none();
    let symbol = name.split('@').next().unwrap_or_default();
    let is_rust_start = || RUST_START_FUNCTIONS.iter().any(|it| name.contains(it));
    if is_of_system && START_FUNCTIONS.contains(&symbol)
        || owner == Owner::Standard && is_rust_start()
    {
        return Owner::Start;
    }
    owner
}

/// Whose a source file is.
pub(super) fn of_file(path: &str) -> Owner {
    let contains = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
    if is_in_scope_crate(path) {
        Owner::Scope
    } else if contains(&STANDARD_PATHS) || path.starts_with("library/") {
        Owner::Standard
    } else if contains(&LIBRARY_PATHS) {
        Owner::Library
    } else {
        Owner::Program
    }
}

/// Such as `scope-core/src/lib.rs` or `scope-core-1.2.0/src/lib.rs`, and not a crate's tests.
fn is_in_scope_crate(path: &str) -> bool {
    let Some((outer, _)) = path.rsplit_once("/src/") else {
        return false;
    };
    let folder = outer.rsplit('/').next().unwrap_or_default();
    let name = folder.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    // A user's folder can be called `scope` too, so of ours only the file that is inlined counts.
    SCOPE_CRATES.contains(&name) || path.ends_with("scope/src/internal.rs")
}

fn begins(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::Owner::*;
    use super::*;

    #[test]
    fn a_function_is_the_programs_unless_its_name_file_or_library_says_otherwise() {
        let registry = "/home/a/.cargo/registry/src/index-1/";
        let [rayon, core] = ["rayon-1.1.0", "scope-core-0.1.0"];
        let [rayon, core] = [rayon, core].map(|name| format!("{registry}{name}/src/lib.rs"));
        let std = Some("/rustc/0123/library/std/src/rt.rs");
        let cases = [
            ("solver::sweep", Some("/a/solver.f90"), "app", Program),
            ("dgemm_", None, "libmkl_rt.so.2", Program),
            ("clone", Some("src/main.rs"), "app", Program),
            ("spin", Some("scope-mpi/tests/a.c"), "app", Program),
            ("<app::A as core::ops::Add>::add", None, "app", Program),
            ("clone", None, "libc.so.6", Start),
            ("__libc_start_main@@GLIBC_2.34", None, "libc.so.6", Start),
            ("std::rt::lang_start_internal", std, "app", Start),
            ("clone", std, "app", Standard),
            ("<alloc::vec::Vec<T> as a::B>::c", None, "app", Standard),
            ("exp", Some("../sysdeps/e_exp.c"), "libm-2.31.so", Standard),
            ("GOMP_parallel", None, "libgomp.so.1", OpenMp),
            ("join", Some(&rayon), "app", Library),
            ("PMPI_Recv", Some("recv.c"), "libmpich.so.12", Library),
            ("enter", Some(&core), "app", Scope),
            ("enter", Some("/a/scope/src/internal.rs"), "app", Scope),
            ("main", Some("/a/scope/src/main.rs"), "app", Program),
            ("scope::session::init", None, "app", Scope),
            ("MPI_Recv", None, "libscope_mpi.so", Scope),
        ];
        for (name, file, library, owner) in cases {
            assert_eq!(of_function(name, file, library), owner, "{name} {file:?}");
        }
    }
}
