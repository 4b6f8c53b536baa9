//! `scope-fortran`, `scope-fortran-build` and `scope-mpi`.

use std::path::Path;

use scope_fortran as _;
use scope_fortran_build::{Build, Error};

use crate::{Plain, Shared};

implements!(Build => Plain + Clone + Default);
implements!(Error => Shared + std::error::Error + 'static);

const _: fn() -> &'static str = scope_mpi::build_summary;

fn build<'a>(
    path: impl AsRef<Path> + Copy,
    paths: impl IntoIterator<Item: AsRef<Path>>,
    value: impl Into<Option<&'a str>>,
    flag: impl Into<String>,
) {
    let mut build: Build = Build::new();
    let _: &mut Build = (build.file(path).files(paths).include(path))
        .define("NAME", value)
        .flag(flag)
        .compiler(path);
    let _: [fn(&mut Build, bool) -> &mut Build; 2] = [Build::preprocess, Build::openmp];
    let _: fn(&Build, &str) = Build::compile;
    let _: fn(&Build, &str) -> Result<(), Error> = Build::try_compile;
}
