//! Generates the wrappers of `mpif.h` and `use mpi`, which share their symbols.
//!
//! They are C functions that hand every pointer on to the Fortran PMPI procedure.

use crate::adapter::Adapter;
use crate::c::{HEADER, hook_calls, list};
use crate::table::{Phase, Routine};
use crate::types::Shape;

/// The symbols by which programs may call `routine`. `suffix` is the compiler's mangling.
pub fn symbols(routine: &Routine, suffix: &str) -> Vec<String> {
    let name = routine.generic.to_lowercase();
    let mut symbols = vec![format!("{name}{suffix}")];
    // `use mpi` may overload these for a `type(c_ptr)`.
    if routine.parameters.iter().any(|p| p.name == "baseptr") {
        symbols.push(format!("{name}_cptr{suffix}"));
    }
    symbols
}

pub fn source(wrapped: &[(&Routine, String)]) -> String {
    let wrappers = wrapped.iter().map(|(routine, name)| wrapper(routine, name));
    HEADER.to_owned() + &wrappers.collect::<String>()
}

fn wrapper(routine: &Routine, symbol: &str) -> String {
    let texts = routine
        .parameters
        .iter()
        .filter(|p| p.ty.shape == Shape::Text);
    let all: Vec<_> = (routine.fortran_parameters())
        .map(|p| ("void *", p.name.to_owned()))
        .chain([("MPI_Fint *", "ierror".to_owned())])
        .chain(texts.map(|p| ("size_t ", format!("{}_length", p.name))))
        .collect();
    let parameters = list(all.iter().map(|(ty, name)| format!("{ty}{name}")));
    let arguments = list(all.iter().map(|(_, name)| name));

    let adapters = [Phase::Before, Phase::After].map(|phase| Adapter::of(routine, phase));
    let prototypes = adapters.iter().flatten().map(|a| a.prototype() + ";\n");
    let prototypes: String = prototypes.collect();
    let [before, after] = adapters.map(|a| a.as_ref().map(invocation).unwrap_or_default());
    let first = hook_calls(routine, Phase::First, |p| p.name.to_owned());
    let statuses = routine.statuses().map_or_else(String::new, |(status, n)| {
        let n = n.replace('n', "*(MPI_Fint *)n");
        format!("{status} = scope_mpi_statuses(call, {status}, {n});")
    });
    let id = routine.id;
    format!(
        "
{prototypes}void p{symbol}({parameters});
void {symbol}({parameters}) {{
    {first}
    struct call *call = scope_mpi_enter({id}, BINDING_F77, 0);
    if (!call) {{ p{symbol}({arguments}); return; }}
    {before}
    {statuses}
    p{symbol}({arguments});
    if (!ierror || *ierror == MPI_SUCCESS) {{ {after} }}
    scope_mpi_leave(call);
}}
"
    )
}

fn invocation(adapter: &Adapter) -> String {
    let arguments = adapter.parameters.iter().map(|p| match p.ty.shape {
        Shape::Buffer => format!("&{}", p.name),
        _ => p.name.to_owned(),
    });
    let arguments = list(["call".to_owned()].into_iter().chain(arguments));
    format!("{}({arguments});", adapter.name)
}
