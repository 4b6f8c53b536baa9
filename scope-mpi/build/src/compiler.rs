//! Runs one of MPI's compiler wrappers.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Why something could not be built, in words for the summary.
pub type Result<T> = std::result::Result<T, String>;

/// A source in which each routine has whole lines of its own.
pub struct Parts {
    pub head: &'static str,
    pub each: Vec<String>,
    pub tail: &'static str,
}

/// One of MPI's compilers, and the directory that it works in.
pub struct Compiler {
    /// Its name or its path.
    pub program: String,
    /// The user's.
    flags: String,
    optimized: bool,
    /// Where it runs, and so where Fortran modules go.
    directory: PathBuf,
}

impl Compiler {
    /// The program that `variable` names, or else `default`, with the flags in `variable_FLAGS`.
    pub(crate) fn from_env(
        variable: &str,
        default: &str,
        directory: &Path,
        optimized: bool,
    ) -> Self {
        let named = env::var(variable).ok().filter(|name| !name.is_empty());
        let mut program = named.unwrap_or_else(|| default.to_owned());
        if let (true, Ok(absolute)) = (program.contains('/'), path::absolute(&program)) {
            program = absolute.display().to_string();
        }
        Self {
            program,
            flags: env::var(format!("{variable}_FLAGS")).unwrap_or_default(),
            optimized,
            directory: directory.to_owned(),
        }
    }

    /// Runs it without the user's choice of warnings, and returns what it printed.
    pub fn probe(&self, arguments: &[&str]) -> Result<String> {
        let is_kept = |flag: &&str| !flag.starts_with("-W") || flag.starts_with("-Wl,");
        let flags = self.flags.split_whitespace().filter(is_kept);
        self.tool(
            &self.program,
            &Vec::from_iter(flags.chain(arguments.iter().copied())),
        )
    }

    /// Runs any program in its directory, and returns what that printed.
    pub(crate) fn tool(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Result<String> {
        let (program, name) = (program.as_ref(), program.as_ref().display());
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.directory);
        let output = (command.env("LC_ALL", "C").output())
            .map_err(|error| format!("cannot run {name}: {error}"))?;
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        } else {
            // Some wrappers complain on their standard output.
            Err(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned())
        }
    }

    /// Runs `nm` or `ar`. Conda's compilers have theirs under other names, which they can tell.
    pub(crate) fn binutil(&self, name: &str, arguments: &[&str]) -> Result<String> {
        self.tool(name, arguments).or_else(|error| {
            let own = self.probe(&[&format!("-print-prog-name={name}")]);
            self.tool(own.map_err(|_| error)?.trim(), arguments)
        })
    }

    /// Where `file` is in its directory.
    pub fn path(&self, file: &str) -> PathBuf {
        self.directory.join(file)
    }

    /// Saves `source` there.
    pub fn write(&self, file: &str, source: &str) -> Result<()> {
        fs::write(self.path(file), source).map_err(at(&self.path(file)))
    }

    /// Saves `source` as `file`, compiles it and returns the object's name.
    pub(crate) fn compile(&self, file: &str, source: &str) -> Result<String> {
        self.write(file, source)?;
        self.compile_file(file)
    }

    /// The same for code that never runs.
    pub(crate) fn compile_probe(&self, file: &str, source: &str) -> Result<String> {
        self.write(file, source)?;
        let object = format!("{file}.o");
        self.probe(&["-O0", "-fPIC", "-c", file, "-o", &object])?;
        Ok(object)
    }

    pub(crate) fn compile_file(&self, file: &str) -> Result<String> {
        let object = format!("{file}.o");
        let mut arguments = vec![if self.optimized { "-O2" } else { "-O0" }];
        arguments.extend(self.flags.split_whitespace());
        arguments.extend(["-fPIC", "-c", file, "-o", &object]);
        self.tool(&self.program, &arguments)?;
        Ok(object)
    }

    /// The global symbols of `object` of one of `nm`'s kinds: `U` for undefined, `C` for common.
    pub(crate) fn symbols(&self, object: &str, kind: &str) -> Result<Vec<String>> {
        let listing = self.binutil("nm", &["-gP", object])?;
        let apple = env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple");
        let names = listing.lines().filter_map(|line| {
            let mut words = line.split_whitespace();
            let name = words.next()?.strip_prefix(if apple { "_" } else { "" })?;
            (words.next()? == kind).then(|| name.to_owned())
        });
        Ok(names.collect())
    }
}

/// Words for an error with the file at `path`.
pub fn at(path: &Path) -> impl FnOnce(io::Error) -> String + use<> {
    let path = path.display().to_string();
    move |error| format!("{path}: {error}")
}

/// The identifiers in a source or in a tool's output.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// The line of a compiler's output that best says what went wrong.
pub fn gist(output: &str) -> &str {
    let is_error = |line: &&str| line.to_lowercase().contains("error");
    let line = output.lines().find(is_error).or(output.lines().next());
    line.unwrap_or("the compiler failed without a message")
        .trim()
}
