//! Chooses the flags that make the compiler call scope's hooks in every procedure.

use std::path::Path;
use std::{env, fs};

use crate::compiler::Compiler;
use crate::error::{Cause, at};

/// GCC on x86-64 adds these hooks after it has inlined and vectorised. `docs/instrument.md` explains
/// each flag. `packaging/scope-targets.cmake` and `scripts/install` read the same file.
const AFTER_INLINING: &str = include_str!("../gcc-x86-64.flags");
const BEFORE_INLINING: &str = "-g -finstrument-functions";

/// `compiler` with the best flags that work, or as it is if none do.
pub(crate) fn instrumenting(compiler: Compiler, out: &Path) -> Result<Compiler, Cause> {
    env::var_os("DEP_SCOPE_FORTRAN_MODULES").ok_or(Cause::NoHooks)?;
    let target = |what| env::var(format!("CARGO_CFG_TARGET_{what}")).unwrap_or_default();
    let choices = match (&*target("OS"), &*target("ARCH")) {
        ("linux", "x86_64") => &[AFTER_INLINING, BEFORE_INLINING][..],
        ("linux", "aarch64") => &[BEFORE_INLINING],
        _ => {
            println!(
                "cargo::warning=nothing is instrumented: that needs Linux on x86-64 or AArch64"
            );
            return Ok(compiler);
        }
    };
    // It is both fixed and free form, whichever the user's flags ask for.
    let (source, object) = (out.join("scope-probe.f90"), out.join("scope-probe.o"));
    fs::write(&source, "      subroutine probe\n      end\n").map_err(at(&source))?;
    for flags in choices {
        let candidate = compiler.with(&Vec::from_iter(flags.split_whitespace()));
        let compiled = candidate.run(&["-c".as_ref(), &source, "-o".as_ref(), &object]);
        // Some compilers only warn of a flag that they do not know.
        if compiled.is_ok() && calls_hook(&fs::read(&object).map_err(at(&object))?) {
            return Ok(candidate);
        }
    }
    println!(
        "cargo::warning=nothing is instrumented: this Fortran compiler has no \
         -finstrument-functions. Sampling needs no help from it: use `scope run` or SCOPE_SAMPLE=1"
    );
    Ok(compiler)
}

fn calls_hook(object: &[u8]) -> bool {
    let hooks = [&b"__return__\0"[..], b"__cyg_profile_func_exit\0"];
    (hooks.iter()).any(|hook| object.windows(hook.len()).any(|bytes| bytes == *hook))
}
