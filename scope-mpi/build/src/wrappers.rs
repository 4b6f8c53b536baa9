//! Builds the wrappers of every binding that the MPI has, and says what they cover.

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use crate::bindings::{self, Built};
use crate::compiler::{Compiler, Result, at, gist};
use crate::mpi::Mpi;
use crate::table::{self, Routine};

/// The environment variables that decide what is built.
pub const VARIABLES: [&str; 5] = ["MPICC", "MPICC_FLAGS", "MPIFC", "MPIFC_FLAGS", WITHOUT];
const WITHOUT: &str = "MPIFC_WITHOUT";

macro_rules! embedded {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../c/", $name)))),*] };
}

/// The files in `c/` that are compiled as they are, and their headers.
const HOOKS: &[(&str, &str)] = embedded![
    "abi.h" "call.c" "call.h" "collectives.c" "communicators.c" "family.c" "family.h" "hooks.h"
    "lifecycle.c" "messages.c" "process.c" "process.h" "requests.c" "team.c" "tracker.h"
    "transfers.c" "waiting.c"
];

/// The compiled wrappers of one MPI.
pub struct Wrappers {
    pub(crate) cc: Compiler,
    pub(crate) fc: Compiler,
    pub(crate) has_fortran: bool,
    pub(crate) objects: Vec<String>,
    mpi: Mpi,
    summary: String,
}

impl Wrappers {
    /// Builds them in the directory `work`, which it empties first.
    ///
    /// # Errors
    /// If there is no MPI, or it has a binding whose wrappers do not build.
    pub fn build(work: &Path, optimized: bool) -> Result<Self> {
        // Modules left by another MPI's compiler would be found before that of this one.
        let _ = fs::remove_dir_all(work);
        fs::create_dir_all(work).map_err(at(work))?;
        let cc = Compiler::from_env("MPICC", "mpicc", work, optimized);
        let fc = Compiler::from_env("MPIFC", "mpif90", work, optimized);
        for (name, source) in HOOKS {
            cc.write(name, source)?;
        }
        let routines = bindings::declared(&cc, table::routines()).map_err(|error| {
            format!(
                "scope-mpi needs an MPI library: {}\nInstall one (Debian: sudo apt-get install \
                 libopenmpi-dev), or name its compilers in MPICC and MPIFC.",
                gist(&error)
            )
        })?;
        let mpi = Mpi::of(&cc);
        let (c, fortran) = thread::scope(|threads| {
            let c = threads.spawn(|| bindings::build_c(&cc, &routines));
            let fortran = Fortran::build(&cc, &fc, &mpi, &routines);
            (c.join().expect("the table is sound"), fortran)
        });
        let (c, fortran) = (c?, fortran?);

        let [f77, f08] = [&fortran.f77, &fortran.f08].map(|it| u8::from(it.is_ok()));
        let bindings = format!("#define HAVE_F77 {f77}\n#define HAVE_F08 {f08}\n");
        cc.write("bindings.h", &(bindings + &mpi.definitions()))?;
        let mut objects = [c.objects.clone(), fortran.objects()].concat();
        for (name, _) in HOOKS.iter().filter(|(name, _)| name.ends_with(".c")) {
            objects.push(cc.compile_file(name)?);
        }
        Ok(Self {
            summary: summary(&mpi, &cc, &fc, &c, &fortran),
            has_fortran: fortran.shared.is_some(),
            cc,
            fc,
            objects,
            mpi,
        })
    }

    /// Which MPI they are for, which bindings they cover, and why not the others.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The name and version of that MPI, as the summary has them.
    pub fn mpi(&self) -> String {
        self.mpi.to_string()
    }

    /// The object files.
    pub fn objects(&self) -> impl Iterator<Item = PathBuf> {
        self.objects.iter().map(|object| self.cc.path(object))
    }

    /// MPI's C compiler.
    pub fn c_compiler(&self) -> &Compiler {
        &self.cc
    }

    /// MPI's Fortran compiler, if the objects need its libraries.
    pub fn fortran_compiler(&self) -> Option<&Compiler> {
        self.has_fortran.then_some(&self.fc)
    }
}

/// The wrappers of each Fortran binding, or why programs cannot use that binding.
struct Fortran {
    /// For `mpif.h` and `use mpi`, which share their symbols.
    f77: Result<Built>,
    module: Result<()>,
    f08: Result<Built>,
    shared: Option<String>,
}

impl Fortran {
    fn build(cc: &Compiler, fc: &Compiler, mpi: &Mpi, routines: &[Routine]) -> Result<Self> {
        let header = offered(fc, "mpif.h", "include 'mpif.h'");
        let module = offered(fc, "mpi", "use mpi");
        let f08 = offered(fc, "mpi_f08", "use mpi_f08");
        let absent = |why: String| Self {
            f77: Err(why.clone()),
            module: Err(why.clone()),
            f08: Err(why),
            shared: None,
        };
        if let (Err(why), Err(_), Err(_)) = (&header, &module, &f08) {
            return Ok(absent(why.clone()));
        }
        if bindings::has_another_world(fc, mpi) {
            let why = format!("{} belongs to another MPI than {}", fc.program, cc.program);
            return match env::var_os("MPIFC").is_some_and(|it| !it.is_empty()) {
                true => Err(format!("{why}. MPIFC=none builds the C wrappers alone.")),
                false => Ok(absent(why + "; name the right one in MPIFC")),
            };
        }

        let shared = fc.compile("call.f90", include_str!("../fortran/call.f90"))?;
        let suffix = bindings::suffix(fc)?;
        let f77 = attempt(header, "mpif.h", || {
            bindings::check_symbol(fc, "include 'mpif.h'", &suffix)?;
            bindings::build_f77(cc, fc, routines, &suffix)
        })?;
        let module = attempt(module, "mpi", || {
            (f77.as_ref()).map_err(|why| format!("its wrappers are mpif.h's: {}", gist(why)))?;
            bindings::check_symbol(fc, "use mpi", &suffix)
        })?;
        let f08 = attempt(f08, "mpi_f08", || {
            bindings::build_f08(cc, fc, routines, &suffix)
        })?;
        Ok(Self {
            f77,
            module,
            f08,
            shared: Some(shared),
        })
    }

    fn objects(&self) -> Vec<String> {
        let built = self.f77.iter().chain(&self.f08);
        let objects = built.flat_map(|built| &built.objects).chain(&self.shared);
        objects.cloned().collect()
    }
}

/// Whether a program can use the binding `name`, and the user wants it wrapped.
fn offered(fc: &Compiler, name: &str, preamble: &str) -> Result<()> {
    if fc.program == "none" {
        return Err("MPIFC is none".into());
    }
    let unwanted = env::var(WITHOUT).unwrap_or_default();
    if unwanted.split([',', ' ']).any(|it| it == name) {
        return Err(format!("{WITHOUT} names it"));
    }
    let source = format!("{preamble}\ninteger :: code\ncall MPI_Init(code)\nend\n");
    fc.write("offered.f90", &source)?;
    fc.probe(&["offered.f90", "-o", "offered"]).map(drop)
}

/// Builds a binding if it is offered. To go on after a failure would lose its calls in silence.
fn attempt<T>(
    offered: Result<()>,
    name: &str,
    build: impl FnOnce() -> Result<T>,
) -> Result<Result<T>> {
    if let Err(why) = offered {
        return Ok(Err(why));
    }
    build().map(Ok).map_err(|output| {
        let output = Vec::from_iter(output.lines().take(40)).join("\n");
        format!(
            "{output}\n\nThis MPI has the Fortran binding {name}, but its wrappers did not build. \
             To go on without recording its calls, add {name} to {WITHOUT}."
        )
    })
}

fn summary(mpi: &Mpi, cc: &Compiler, fc: &Compiler, c: &Built, fortran: &Fortran) -> String {
    let verdict = |built: std::result::Result<&str, &String>| match built {
        Ok(description) => format!("enabled, {description}"),
        Err(why) => format!("not enabled: {}", gist(why)),
    };
    let of = |built: &Result<Built>| verdict(built.as_ref().map(|built| &*built.description));
    let module = fortran.module.as_ref().map(|()| "shared with mpif.h");
    let rows = [
        ("scope-mpi", env!("CARGO_PKG_VERSION").to_owned()),
        ("MPI", mpi.to_string()),
        ("MPICC", cc.program.clone()),
        ("MPIFC", fc.program.clone()),
        ("C", verdict(Ok(&c.description))),
        ("mpif.h", of(&fortran.f77)),
        ("use mpi", verdict(module)),
        ("use mpi_f08", of(&fortran.f08)),
    ];
    rows.map(|(name, value)| format!("{name:<12} {value}\n"))
        .concat()
}
