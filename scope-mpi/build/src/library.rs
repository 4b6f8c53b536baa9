//! Links the wrappers and the recorder into `libscope_mpi.so`, and lays out what goes with it.
//!
//! MPI's compiler does the linking, because a Rust `cdylib` would export none of the wrappers.

use std::fs;
use std::path::{Path, PathBuf};

use crate::compiler::{Compiler, Result, at};
use crate::wrappers::Wrappers;

const LIBRARY: &str = "libscope_mpi.so";
const EXPORTS: &str = "MPI_*; mpi_*; scope_*; *scope_profiler*; __libc_start_main; GOMP_*; ompt_start_tool; \
     __return__; __cyg_profile_func_*;";

/// What the library is made of besides the wrappers. None of it depends on the MPI.
pub struct Ingredients {
    /// `scope-mpi` as a static library, built with its feature `_bare`.
    pub recorder: PathBuf,
    /// The source of the Fortran module.
    pub module: PathBuf,
    /// The directory with scope's headers.
    pub headers: PathBuf,
    /// Further libraries that the recorder needs.
    pub link_flags: Vec<String>,
}

impl Wrappers {
    /// Fills `directory` with the library, the compiled module, the headers and `scope-mpi.txt`.
    ///
    /// # Errors
    /// If an ingredient is missing, the linker fails, or `directory` cannot be written.
    pub fn install(&self, ingredients: &Ingredients, directory: &Path) -> Result<()> {
        let mut objects = self.objects.clone();
        objects.push(self.cc.compile("keep.c", include_str!("../c/keep.c"))?);
        objects.extend(self.compile_module(&ingredients.module)?);
        self.cc.write("exports.map", &self.exports()?)?;
        let recorder = self.without_module(&ingredients.recorder)?;

        let soname = format!("-Wl,-soname,{LIBRARY}");
        let mut arguments = vec!["-shared", "-o", LIBRARY, &soname];
        arguments.extend(["-Wl,--version-script=exports.map", "-Wl,--gc-sections"]);
        arguments.extend(objects.iter().map(String::as_str));
        arguments.extend(["-Wl,--whole-archive", recorder, "-Wl,--no-whole-archive"]);
        arguments.extend(ingredients.link_flags.iter().map(String::as_str));
        arguments.extend(["-lpthread", "-ldl", "-lrt", "-lm"]);
        self.fortran_compiler()
            .unwrap_or(&self.cc)
            .probe(&arguments)?;

        self.cc.write("scope-mpi.txt", self.summary())?;
        let mut files = files_in(&ingredients.headers, |name| name.starts_with("scope"))?;
        files.extend(files_in(&self.cc.path(""), |name| {
            name == LIBRARY
                || name == "scope-mpi.txt"
                || name.starts_with("scope_profiler") && name.ends_with(".mod")
        })?);
        fs::create_dir_all(directory).map_err(at(directory))?;
        for file in files {
            // A running job may have the old library mapped, so the new one comes by a rename.
            let place = directory.join(file.file_name().unwrap_or_default());
            let new = place.with_extension("new");
            (fs::copy(&file, &new).and_then(|_| fs::rename(&new, &place))).map_err(at(&place))?;
        }
        Ok(())
    }

    /// Compilers cannot read each other's modules, so the one that will read it compiles it.
    /// Returns what to link for it.
    fn compile_module(&self, source: &Path) -> Result<Vec<String>> {
        let source = fs::read_to_string(source).map_err(at(source))?;
        let compile = |fc: &Compiler| fc.compile("scope_profiler.f90", &source);
        if let Some(fc) = self.fortran_compiler() {
            return Ok(vec![compile(fc)?]);
        }
        // A C program may still have Fortran kernels. The C compiler does not know their runtime.
        let fc = Compiler::from_env("FC", "gfortran", &self.cc.path(""), true);
        let runtime = fc.probe(&["-print-file-name=libgfortran.so"]);
        Ok(match runtime.as_deref().map(str::trim) {
            Ok(runtime) if runtime.starts_with('/') => vec![compile(&fc)?, runtime.into()],
            _ => Vec::new(),
        })
    }

    /// A copy of the recorder, less the module that Cargo compiled into it.
    fn without_module(&self, recorder: &Path) -> Result<&'static str> {
        const COPY: &str = "recorder.a";
        let bytes = fs::read(recorder).map_err(at(recorder))?;
        fs::write(self.cc.path(COPY), bytes).map_err(at(&self.cc.path(COPY)))?;
        let members = self.cc.binutil("ar", &["t", COPY])?;
        for member in members
            .lines()
            .filter(|it| it.ends_with("-scope_profiler.o"))
        {
            self.cc.binutil("ar", &["d", COPY, member])?;
        }
        Ok(COPY)
    }

    fn exports(&self) -> Result<String> {
        // MPI_IN_PLACE and its kin live in common blocks, which must stay shared with the program.
        let mut common = Vec::new();
        for object in self.objects.iter().filter(|it| it.contains(".f90")) {
            common.extend(self.cc.symbols(object, "C")?);
        }
        common.sort();
        common.dedup();
        let common: String = common.iter().map(|name| format!(" {name};")).collect();
        Ok(format!("{{ global: {EXPORTS}{common} local: *; }};\n"))
    }
}

fn files_in(directory: &Path, wanted: fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).map_err(at(directory))?.flatten();
    let wanted = entries.filter(|entry| wanted(&entry.file_name().to_string_lossy()));
    Ok(wanted
        .map(|entry| entry.path())
        .filter(|it| it.is_file())
        .collect())
}
