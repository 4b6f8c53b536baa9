//! Generates the wrappers of the Fortran bindings.
//!
//! They are C functions, because only C can tell where it was called from. Each hands every pointer
//! on as it came, and converts only what the hooks need.

use crate::c::{HEADER, enter, hook_calls, list, outcome};
use crate::table::{Parameter, Phase, Routine};
use crate::types::Shape;

/// One procedure to wrap.
pub struct Wrapped<'a> {
    pub routine: &'a Routine,
    /// What programs call.
    pub symbol: String,
    /// What the wrapper calls, with the same arguments.
    pub target: String,
    /// Whether a buffer comes as a descriptor. In every compiler, that begins with its address.
    pub has_descriptors: bool,
}

/// `routine` in `mpif.h` and `use mpi`, which share their symbols. `suffix` is the compiler's
/// mangling.
pub fn older<'a>(routine: &'a Routine, suffix: &str) -> Vec<Wrapped<'a>> {
    let name = routine.generic.to_lowercase();
    let mut symbols = vec![format!("{name}{suffix}")];
    // `use mpi` may overload these for a `type(c_ptr)`.
    if routine.parameters.iter().any(|p| p.name == "baseptr") {
        symbols.push(format!("{name}_cptr{suffix}"));
    }
    let wrapped = |symbol| Wrapped {
        routine,
        target: format!("p{symbol}"),
        symbol,
        has_descriptors: false,
    };
    symbols.into_iter().map(wrapped).collect()
}

/// `binding` is an `enum binding` of `c/call.h`.
pub fn source(wrapped: &[Wrapped], binding: &str) -> String {
    let wrappers = wrapped.iter().map(|wrapped| wrapper(wrapped, binding));
    HEADER.to_owned() + &wrappers.collect::<String>()
}

fn wrapper(wrapped: &Wrapped, binding: &str) -> String {
    let Wrapped {
        routine,
        symbol,
        target,
        ..
    } = wrapped;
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

    let value = |Parameter { name, ty }: &Parameter| match (&ty.shape, &ty.handle) {
        (_, Some(handle)) => format!("PMPI_{handle}_f2c(*(MPI_Fint *){name})"),
        (Shape::Buffer, _) if wrapped.has_descriptors => format!("*(void **){name}"),
        (Shape::Array | Shape::Buffer, _) => (*name).to_owned(),
        _ if ty.c == "MPI_Count" => format!("*(MPI_Count *){name}"),
        _ => format!("*(MPI_Fint *){name}"),
    };
    let [first, waiting, before, after] = Phase::ALL.map(|it| hook_calls(routine, it, value));
    let statuses = routine.statuses().map_or_else(String::new, |(status, n)| {
        let n = n.replace('n', "*(MPI_Fint *)n");
        format!("{status} = scope_mpi_statuses(call, {status}, {n});")
    });
    let (enter, outcome) = (enter(routine, binding), outcome(routine, "*ierror"));
    format!(
        "
void {target}({parameters});
void {symbol}({parameters}) {{
    {first}
    {enter}
    if (!call) {{ {target}({arguments}); return; }}
    MPI_Fint unwanted_code;
    if (!ierror) ierror = &unwanted_code;
    {waiting}
    {before}
    {statuses}
    {target}({arguments});
    if ({outcome}) {{ {after} }}
    scope_mpi_leave(call);
}}
"
    )
}
