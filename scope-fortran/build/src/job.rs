//! The steps from sources to a linked library.

use std::num::NonZero;
use std::path::{self, Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, panic, thread};

use crate::compiler::Compiler;
use crate::error::{Cause, at};
use crate::options::Options;
use crate::scan::Source;
use crate::{instrument, order, paths, runtime, stack};

pub(crate) fn run(options: &Options, name: &str) -> Result<(), Cause> {
    let out = env::var_os("OUT_DIR").ok_or(Cause::NotABuildScript("OUT_DIR"))?;
    let out = PathBuf::from(out);
    let mut includes = options.includes.clone();
    includes.extend(env::var_os("DEP_SCOPE_FORTRAN_INCLUDE").map(PathBuf::from));
    let compiler = Compiler::new(options, &includes, &out)?;
    prepare_modules(&out)?;

    let sources = in_parallel(&distinct(&options.files)?, |f| Source::scan(f, &compiler))?;
    for file in sources.iter().flat_map(|source| &source.reads) {
        // Cargo would take a generated file for changed on every build.
        if !file.starts_with(&out) {
            println!("cargo::rerun-if-changed={}", file.display());
        }
    }

    let root = paths::workspace_root();
    let shortened = |source: &Source| paths::shortened(&source.path, root.as_ref()?, &out);
    let short_paths: Vec<_> = sources.iter().map(shortened).collect();

    let compiler = match options.instrument {
        true => instrument::instrumenting(compiler, &out)?,
        false => compiler,
    };
    let mut objects = Vec::new();
    for wave in order::waves(&sources)? {
        objects.extend(in_parallel(&wave, |&index| {
            let source = short_paths[index].as_ref().unwrap_or(&sources[index].path);
            // The index keeps `a/util.f90` and `b/util.f90` apart.
            let stem = source.file_stem().unwrap_or_default().display();
            let object = out.join(format!("{name}-{index}-{stem}.o"));
            // What was generated does lie where the compiler runs.
            let is_generated = sources[index].reads.iter().any(|it| it.starts_with(&out));
            let compiler = match &root {
                Some(root) if !is_generated => &compiler.seemingly_in(root),
                _ => &compiler,
            };
            compile(source, &object, compiler, &out).map(|()| object)
        })?);
    }
    cc::Build::new().objects(&objects).try_compile(name)?;
    stack::allow_trampolines(&objects, name)?;
    runtime::link(&compiler, &objects[0])
}

fn distinct(files: &[PathBuf]) -> Result<Vec<PathBuf>, Cause> {
    let mut distinct = Vec::new();
    for file in files {
        let file = path::absolute(file).map_err(at(file))?;
        if !distinct.contains(&file) {
            distinct.push(file);
        }
    }
    if distinct.is_empty() {
        return Err(Cause::NoSources);
    }
    Ok(distinct)
}

/// Leaves in `out` the profiler's modules and those of this run of the build script, and no others.
///
/// The profiler's are copied because gfortran prefers a stray module beside the source to any `-I`.
fn prepare_modules(out: &Path) -> Result<(), Cause> {
    static CLEARED: Once = Once::new();
    let mut stale = Ok(Vec::new());
    CLEARED.call_once(|| stale = modules_in(out));
    for module in stale? {
        fs::remove_file(&module).map_err(at(&module))?;
    }
    if let Some(directory) = env::var_os("DEP_SCOPE_FORTRAN_MODULES") {
        for module in modules_in(directory.as_ref())? {
            let copy = out.join(module.file_name().unwrap_or_default());
            fs::copy(&module, &copy).map_err(at(&copy))?;
        }
    }
    Ok(())
}

fn modules_in(directory: &Path) -> Result<Vec<PathBuf>, Cause> {
    let entries = fs::read_dir(directory).map_err(at(directory))?;
    let is_module = |path: &PathBuf| path.extension().is_some_and(|e| e == "mod" || e == "smod");
    let paths = entries.flatten().map(|entry| entry.path());
    Ok(paths.filter(is_module).collect())
}

fn compile(source: &Path, object: &Path, compiler: &Compiler, out: &Path) -> Result<(), Cause> {
    match compiler.run(&["-c".as_ref(), source, "-o".as_ref(), object]) {
        Ok(output) => {
            for line in String::from_utf8_lossy(&output.stderr).lines() {
                println!("cargo::warning={line}");
            }
            Ok(())
        }
        Err(Cause::Compiler { output, .. })
            if output.contains("scope_profiler.mod")
                && !out.join("scope_profiler.mod").exists() =>
        {
            Err(Cause::NoProfiler(source.to_owned()))
        }
        Err(other) => Err(other),
    }
}

/// Maps `items` on as many threads as Cargo allows. The first error in their order is returned.
fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, Cause> + Sync,
) -> Result<Vec<R>, Cause> {
    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let jobs = jobs.map_or(1, NonZero::<usize>::get).min(items.len());
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<_> {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect()
    };
    let mut results: Vec<_> = thread::scope(|threads| {
        let workers: Vec<_> = (0..jobs).map(|_| threads.spawn(worker)).collect();
        let joined = workers.into_iter().map(thread::ScopedJoinHandle::join);
        joined
            .flat_map(|results| results.unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
