//! Finds out what each binding of this MPI offers, and builds its wrappers.

use std::collections::{BTreeSet, HashSet};

use crate::compiler::{Compiler, Parts, Result, gist, words};
use crate::mpi::Mpi;
use crate::table::Routine;
use crate::{c, f08, fortran};

/// The wrappers of one binding.
pub struct Built {
    pub objects: Vec<String>,
    /// For the summary.
    pub description: String,
}

impl Built {
    /// `wrapped` is those of `offered` that could be wrapped.
    fn new(objects: Vec<String>, offered: &[Routine], wrapped: &[&Routine]) -> Self {
        let ids: HashSet<_> = wrapped.iter().map(|routine| routine.id).collect();
        let (large, ordinary): (Vec<_>, Vec<_>) = (offered.iter())
            .filter(|routine| ids.contains(&routine.id))
            .partition(|routine| routine.large);
        let mut description = format!("{} routines", ordinary.len());
        if !large.is_empty() {
            description += &format!(" and {} large-count forms", large.len());
        }
        let missing = offered.iter().filter(|routine| !ids.contains(&routine.id));
        let missing: Vec<_> = missing.map(Routine::name).collect();
        if !missing.is_empty() {
            description += "\n  not in this binding, or not as in the standard:";
            description.extend(
                missing
                    .chunks(4)
                    .map(|names| format!("\n    {}", names.join(" "))),
            );
        }
        Self {
            objects,
            description,
        }
    }
}

/// The routines of `table` that `mpi.h` declares.
pub fn declared(cc: &Compiler, mut table: Vec<Routine>) -> Result<Vec<Routine>> {
    cc.write("header.c", "#include <mpi.h>\n")?;
    let header = cc.probe(&["-E", "header.c"])?;
    let names: HashSet<_> = words(&header).collect();
    table.retain(|routine| names.contains(&*format!("P{}", routine.name())));
    Ok(table)
}

pub fn build_c(cc: &Compiler, routines: &[Routine]) -> Result<Built> {
    let (wrapped, object) = tolerant(routines, "mpi.c", c::source, |s| cc.compile("mpi.c", s))?;
    Ok(Built::new(
        vec![object],
        routines,
        &Vec::from_iter(&wrapped),
    ))
}

/// Whether the Fortran compiler's MPI is of another family than `mpi`.
pub fn has_another_world(fc: &Compiler, mpi: &Mpi) -> bool {
    // A kind of -1 does not compile.
    mpi.world.is_some_and(|world| {
        let kind = format!("merge(kind(0), -1, MPI_COMM_WORLD /= {world})");
        let source = format!("include 'mpif.h'\ninteger({kind}) :: i\nend\n");
        fc.compile_probe("world.f90", &source).is_ok()
    })
}

/// What the compiler appends to the name of an external procedure.
pub fn suffix(fc: &Compiler) -> Result<String> {
    let symbols = fc.symbols(
        &fc.compile_probe("suffix.f90", "call scope_probe\nend\n")?,
        "U",
    )?;
    let suffix = symbols.iter().find_map(|it| it.strip_prefix("scope_probe"));
    let unknown = || format!("{} names procedures in an unknown way", fc.program);
    suffix.map(String::from).ok_or_else(unknown)
}

/// Fails unless a program that begins with `preamble` calls `MPI_Send` by its classic name.
pub fn check_symbol(fc: &Compiler, preamble: &str, suffix: &str) -> Result<()> {
    let source = format!(
        "subroutine probe(buffer, code)\n{preamble}\ninteger :: buffer(1), code\n\
         call MPI_Send(buffer, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, code)\nend subroutine\n"
    );
    let symbols = fc.symbols(&fc.compile_probe("symbol.f90", &source)?, "U")?;
    match symbols.contains(&format!("mpi_send{suffix}")) {
        true => Ok(()),
        false => Err(format!(
            "MPI_Send has an unknown symbol ({})",
            symbols.join(", ")
        )),
    }
}

pub fn build_f77(
    cc: &Compiler,
    fc: &Compiler,
    routines: &[Routine],
    suffix: &str,
) -> Result<Built> {
    let ordinary: Vec<_> = routines.iter().filter(|r| !r.large).cloned().collect();
    let named = |routine| fortran::older(routine, suffix);
    let mut wrapped: Vec<_> = ordinary.iter().flat_map(named).collect();
    let targets: Vec<_> = wrapped.iter().map(|it| it.target.clone()).collect();
    let missing = unlinkable(cc, fc, &targets)?;
    wrapped.retain(|it| !missing.contains(&it.target));
    let objects = vec![
        cc.compile("f77.c", &fortran::source(&wrapped, "BINDING_F77"))?,
        fc.compile(
            "f77_constants.f90",
            include_str!("../fortran/f77_constants.f90"),
        )?,
    ];
    let wrapped: Vec<_> = wrapped.iter().map(|it| it.routine).collect();
    Ok(Built::new(objects, &ordinary, &wrapped))
}

pub fn build_f08(
    cc: &Compiler,
    fc: &Compiler,
    routines: &[Routine],
    suffix: &str,
) -> Result<Built> {
    let constants = include_str!("../fortran/f08_constants.f90");
    let constants = fc.compile("f08_constants.f90", constants)?;
    let compile_stub = |source: &str| fc.compile_probe("stub.f90", source);
    let (callable, stub) = tolerant(routines, "stub.f90", f08::stub, compile_stub)?;
    let mut symbols = fc.symbols(&stub, "U")?;
    symbols.retain(|name| name.starts_with("mpi_"));
    let missing = unlinkable(cc, fc, &symbols)?;
    symbols.retain(|name| !missing.contains(name));

    let names: Vec<_> = symbols
        .iter()
        .filter_map(|s| s.strip_suffix(suffix))
        .collect();
    let named = |routine| {
        Some(f08::wrapped(
            routine,
            f08::specific(routine, &names)?,
            suffix,
        ))
    };
    let wrapped: Vec<_> = callable.iter().filter_map(named).collect();
    if wrapped.is_empty() {
        return Err("its procedures do not have the names that the standard gives them".into());
    }
    let objects = vec![
        constants,
        fc.compile("f08.f90", &f08::source(&wrapped))?,
        cc.compile("f08.c", &fortran::source(&wrapped, "BINDING_F08"))?,
    ];
    let wrapped: Vec<_> = wrapped.iter().map(|it| it.routine).collect();
    Ok(Built::new(objects, routines, &wrapped))
}

/// Those of `symbols` that the libraries of `fc` do not define.
fn unlinkable(cc: &Compiler, fc: &Compiler, symbols: &[String]) -> Result<HashSet<String>> {
    let declarations: String = symbols
        .iter()
        .map(|s| format!("void {s}(void);\n"))
        .collect();
    let uses = symbols.join(", ");
    let source = format!("{declarations}void (*scope_mpi_uses[])(void) = {{{uses}}};\n");
    let uses = cc.compile_probe("link.c", &source)?;
    let main = fc.compile_probe("link.f90", "program link\nend program\n")?;
    let Err(output) = fc.probe(&[&main, &uses, "-o", "link"]) else {
        return Ok(HashSet::new());
    };
    let named: HashSet<_> = words(&output).collect();
    let (missing, rest): (Vec<_>, Vec<_>) =
        (symbols.iter().cloned()).partition(|s| named.contains(&**s));
    if missing.is_empty() || rest.is_empty() {
        return Err(format!("cannot link: {}", gist(&output)));
    }
    // Some linkers stop after a few errors.
    Ok(unlinkable(cc, fc, &rest)?
        .into_iter()
        .chain(missing)
        .collect())
}

/// Compiles `source` for as many of `routines` as possible, by leaving out those whose lines the
/// compiler complains about: one odd declaration must not cost a whole binding.
fn tolerant(
    routines: &[Routine],
    file: &str,
    source: fn(&[Routine]) -> Parts,
    compile: impl Fn(&str) -> Result<String>,
) -> Result<(Vec<Routine>, String)> {
    let mut routines = routines.to_vec();
    loop {
        let Parts { head, each, tail } = source(&routines);
        let output = match compile(&[head, &each.concat(), tail].concat()) {
            Ok(object) => return Ok((routines, object)),
            Err(output) => output,
        };
        let line = |after: &str| words(after).find(|word| !word.is_empty())?.parse().ok();
        let blamed: BTreeSet<usize> = output.split(file).skip(1).filter_map(line).collect();
        let (mut first, mut parts) = (head.lines().count() + 1, each.iter());
        routines.retain(|_| {
            let lines = first..first + parts.next().map_or(0, |part| part.lines().count());
            first = lines.end;
            blamed.range(lines).next().is_none()
        });
        if routines.is_empty() || routines.len() == each.len() {
            return Err(output);
        }
    }
}
