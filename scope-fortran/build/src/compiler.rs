//! Finding the compiler, choosing its flags and running it.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output};

use crate::error::{Cause, at};
use crate::options::Options;

/// Distributions install flang under its version, and before LLVM 20 as `flang-new`.
const USUAL_NAMES: [&str; 6] = [
    "gfortran",
    "flang",
    "flang-new",
    "flang-21",
    "flang-20",
    "flang-new-19",
];

#[derive(Clone)]
pub(crate) struct Compiler {
    /// The program and, after a launcher such as `ccache`, its first arguments.
    words: Vec<OsString>,
    flags: Vec<String>,
    /// Where it runs. Compilers write modules there, and look there before anywhere else.
    directory: PathBuf,
    is_gnu: bool,
}

impl Compiler {
    pub(crate) fn new(options: &Options, includes: &[PathBuf], out: &Path) -> Result<Self, Cause> {
        let (words, version) = find(options)?;
        let mut flags = flags(options, includes)?;
        let is_gnu = version.contains("GNU Fortran");
        if is_gnu {
            // A macro that expands to a file's path soon passes the standard's 132 columns.
            flags.insert(0, "-ffree-line-length-none".to_owned());
        }
        Ok(Self {
            words,
            flags,
            directory: out.to_owned(),
            is_gnu,
        })
    }

    pub(crate) fn flags(&self) -> &[String] {
        &self.flags
    }

    /// The same compiler with more flags, over which the user's own still win.
    pub(crate) fn with(&self, flags: &[&str]) -> Self {
        let mut more = self.clone();
        more.flags
            .splice(..0, flags.iter().map(|&flag| flag.to_owned()));
        more
    }

    /// The same compiler, whose debug information says that it ran in `root`, if it can be told to.
    pub(crate) fn seemingly_in(&self, root: &Path) -> Self {
        let (out, root) = (self.directory.display(), root.display());
        let flag = format!("-fdebug-prefix-map={out}={root}");
        // A path with `=` would be split there.
        match self.is_gnu && flag.matches('=').count() == 2 {
            true => self.with(&[&flag]),
            false => self.clone(),
        }
    }

    /// Runs the compiler with the build's flags, then `arguments`.
    pub(crate) fn run(&self, arguments: &[&Path]) -> Result<Output, Cause> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(&self.flags);
        command.args(arguments).current_dir(&self.directory);
        let output = command.output().map_err(at(self.words[0].as_ref()))?;
        if output.status.success() {
            return Ok(output);
        }
        Err(Cause::Compiler {
            command: format!("{command:?}"),
            output: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }
}

/// The first candidate that runs, and what it says of its version.
fn find(options: &Options) -> Result<(Vec<OsString>, String), Cause> {
    let candidates: Vec<Vec<OsString>> = match (&options.compiler, setting("FC")) {
        (Some(program), _) => vec![vec![program.into()]],
        (None, Some(path)) if Path::new(&path).is_file() => vec![vec![path.into()]],
        (None, Some(line)) => vec![split("FC", &line)?.into_iter().map(Into::into).collect()],
        (None, None) => usual_names().into_iter().map(|n| vec![n.into()]).collect(),
    };
    let mut tried = Vec::new();
    for mut words in candidates.into_iter().filter(|words| !words.is_empty()) {
        let program = PathBuf::from(&words[0]);
        if program.components().count() > 1 {
            words[0] = path::absolute(&program).map_err(at(&program))?.into();
        }
        let mut probe = Command::new(&words[0]);
        if let Ok(output) = probe.args(&words[1..]).arg("--version").output() {
            return Ok((words, String::from_utf8_lossy(&output.stdout).into_owned()));
        }
        tried.push(program.display().to_string());
    }
    Err(Cause::NoCompiler(tried.join(", ")))
}

/// The host's compiler is no candidate for another processor or system: its objects would not link.
fn usual_names() -> Vec<String> {
    let [host, target] = ["HOST", "TARGET"].map(|name| env::var(name).unwrap_or_default());
    if host == target {
        return USUAL_NAMES.map(String::from).into();
    }
    let gnu_triple = target
        .replace("-unknown-", "-")
        .replace("-pc-windows-gnu", "-w64-mingw32");
    vec![format!("{gnu_triple}-gfortran")]
}

fn flags(options: &Options, includes: &[PathBuf]) -> Result<Vec<String>, Cause> {
    let mut flags = vec![match env::var("OPT_LEVEL").as_deref() {
        Ok(level @ ("0" | "1" | "3")) => format!("-O{level}"),
        _ => "-O2".to_owned(),
    }];
    let debug = env::var("DEBUG").is_ok_and(|debug| debug != "false");
    let switches = [
        ("-g", debug),
        ("-fPIC", env::var_os("CARGO_CFG_WINDOWS").is_none()),
        ("-fopenmp", options.openmp),
        ("-cpp", options.preprocess),
    ];
    flags.extend(switches.iter().filter(|s| s.1).map(|s| s.0.to_owned()));
    flags.extend(includes.iter().map(|path| format!("-I{}", path.display())));
    flags.extend(options.flags.iter().cloned());
    flags.extend(split("FFLAGS", &setting("FFLAGS").unwrap_or_default())?);
    // Distributions put -flto in FFLAGS, but rustc's linker cannot read the objects it makes.
    flags.retain(|flag| !flag.starts_with("-flto"));
    Ok(with_absolute_includes(flags))
}

/// The compiler runs in `OUT_DIR`, but whoever wrote `-Iinclude` meant the package's root.
fn with_absolute_includes(flags: Vec<String>) -> Vec<String> {
    let mut flags = flags.into_iter();
    let mut rewritten = Vec::new();
    while let Some(flag) = flags.next() {
        let directory = match flag.strip_prefix("-I") {
            Some("") => flags.next(),
            joined => joined.map(String::from),
        };
        rewritten.push(match directory.and_then(|d| path::absolute(d).ok()) {
            Some(directory) => format!("-I{}", directory.display()),
            None => flag,
        });
    }
    rewritten
}

/// The variable `name`, or its variant for this target. A change to either causes a rebuild.
fn setting(name: &str) -> Option<String> {
    let target = env::var("TARGET").unwrap_or_default();
    let for_target = format!("{name}_{}", target.replace(['-', '.'], "_"));
    [&for_target, name].into_iter().find_map(|name| {
        println!("cargo::rerun-if-env-changed={name}");
        env::var(name).ok().filter(|value| !value.trim().is_empty())
    })
}

fn split(name: &'static str, line: &str) -> Result<Vec<String>, Cause> {
    shlex::split(line).ok_or(Cause::Quoting(name))
}
