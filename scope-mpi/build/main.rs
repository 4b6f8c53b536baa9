//! Probes the MPI behind `MPICC` and `MPIFC`, and builds the wrappers of `routines.txt` for it.

mod bindings;
mod c;
mod compiler;
mod f08;
mod fortran;
mod install;
mod table;
mod types;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, thread};

use bindings::Built;
use compiler::{Compiler, Result, gist};
use table::Routine;

/// The files in `c/` that are compiled as they are.
const HOOKS: [&str; 11] = [
    "call",
    "collectives",
    "communicators",
    "family",
    "lifecycle",
    "messages",
    "process",
    "requests",
    "team",
    "transfers",
    "waiting",
];

fn main() -> ExitCode {
    for input in ["c", "fortran", "routines.txt"] {
        println!("cargo::rerun-if-changed={input}");
    }
    match build(&PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build(out: &Path) -> Result<()> {
    let work = out.join("wrappers");
    // Modules left by another MPI's compiler would be found before that of this one.
    let _ = fs::remove_dir_all(&work);
    install::copy_files(Path::new("c"), &work, |_| true)?;
    let cc = Compiler::from_env("MPICC", "mpicc", &work);
    let fc = Compiler::from_env("MPIFC", "mpif90", &work);

    let routines = bindings::declared(&cc, table::routines()).map_err(|error| {
        format!(
            "scope-mpi needs an MPI library: {}\nInstall one (Debian: sudo apt-get install \
             libopenmpi-dev), or name its compilers in MPICC and MPIFC.",
            gist(&error)
        )
    })?;
    let (c, fortran) = thread::scope(|threads| {
        let c = threads.spawn(|| bindings::build_c(&cc, &routines));
        let fortran = Fortran::build(&cc, &fc, &routines);
        (c.join().expect("the table is sound"), fortran)
    });
    let c = c?;

    let (has_f77, has_f08) = (fortran.f77.is_ok(), fortran.f08.is_ok());
    let flags = [has_f77, has_f08].map(u8::from);
    let header = format!(
        "#define HAVE_F77 {}\n#define HAVE_F08 {}\n",
        flags[0], flags[1]
    );
    cc.write("bindings.h", &header)?;
    let mut objects = c.objects.clone();
    for name in HOOKS {
        objects.push(cc.compile_file(&format!("{name}.c"))?);
    }
    if has_f77 || has_f08 {
        objects.extend(fortran.objects());
    }
    link(&work, &objects, &cc, (has_f77 || has_f08).then_some(&fc))?;

    let summary = summary(&cc, &fc, &c, &fortran);
    for line in summary.lines().filter(|line| line.contains("not enabled")) {
        println!("cargo::warning={line}");
    }
    let names: Vec<_> = table::routines().iter().map(Routine::name).collect();
    cc.write("names.rs", &format!("{names:?}"))?;
    let keep = cc.compile_with(vec!["-O2"], "keep.c")?;
    install::prepare(&out.join("install"), &summary, &cc, &objects)?;
    let copied = fs::copy(work.join(keep), out.join("install/keep.o"));
    copied.map(drop).map_err(|error| format!("keep.o: {error}"))
}

/// The wrappers of each Fortran binding, or why there are none.
struct Fortran {
    f77: Result<Built>,
    module: Result<()>,
    f08: Result<Built>,
    shared: Option<String>,
}

impl Fortran {
    fn build(cc: &Compiler, fc: &Compiler, routines: &[Routine]) -> Self {
        let shared = fc.compile("call.f90", include_str!("../fortran/call.f90"));
        let suffix = (shared.clone()).and_then(|_| bindings::mangling(fc, "include 'mpif.h'"));
        let suffix = || suffix.as_deref().map_err(String::clone);
        let (f77, f08) = (bindings::build_f77, bindings::build_f08);
        let f77 = suffix().and_then(|suffix| f77(cc, fc, routines, suffix));
        Self {
            module: (f77.as_ref().map_err(String::clone))
                .and_then(|_| bindings::mangling(fc, "use mpi").map(drop)),
            f77,
            f08: suffix().and_then(|suffix| f08(cc, fc, routines, suffix)),
            shared: shared.ok(),
        }
    }

    fn objects(&self) -> Vec<String> {
        let built = self.f77.iter().chain(&self.f08);
        let objects = built.flat_map(|built| &built.objects).chain(&self.shared);
        objects.cloned().collect()
    }
}

fn summary(cc: &Compiler, fc: &Compiler, c: &Built, fortran: &Fortran) -> String {
    let verdict = |built: std::result::Result<&str, &String>| match built {
        Ok(description) => format!("enabled, {description}"),
        Err(why) => format!("not enabled: {}", gist(why)),
    };
    let of = |built: &Result<Built>| verdict(built.as_ref().map(|built| &*built.description));
    let module = fortran.module.as_ref().map(|()| "shared with mpif.h");
    let rows = [
        ("scope-mpi", env!("CARGO_PKG_VERSION").to_owned()),
        ("MPI", bindings::library(cc)),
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

/// Links the wrappers, and after them MPI.
fn link(work: &Path, objects: &[String], cc: &Compiler, fc: Option<&Compiler>) -> Result<()> {
    // All of it, or a wrapper would be lost whenever its caller comes later on the link line.
    (cc::Build::new().objects(objects.iter().map(|object| work.join(object))))
        .link_lib_modifier("+whole-archive")
        .try_compile("scope_mpi_wrappers")
        .map_err(|error| error.to_string())?;

    if let Some(fc) = fc {
        // Building anything with a compiler wrapper links its libraries and its runtime.
        fc.write("libraries.f90", "module scope_mpi_libraries\nend module\n")?;
        return (scope_fortran_build::Build::new().compiler(&fc.program))
            .file(work.join("libraries.f90"))
            .try_compile("scope_mpi_libraries")
            .map_err(|error| error.to_string());
    }
    // A compiler that has MPI built in, as Cray's does, has no `-show` and needs no flags.
    for flag in cc.run(&["-show"]).unwrap_or_default().split_whitespace() {
        if let Some(directory) = flag.strip_prefix("-L") {
            println!("cargo::rustc-link-search=native={directory}");
        } else if let Some(library) = flag.strip_prefix("-l") {
            println!("cargo::rustc-link-lib={library}");
        }
    }
    Ok(())
}
