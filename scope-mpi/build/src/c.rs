//! Generates the wrappers of the C binding.

use crate::compiler::Parts;
use crate::table::{Parameter, Phase, Routine};
use crate::types::Shape;

pub const HEADER: &str = "#include \"hooks.h\"\n";

pub fn source(routines: &[Routine]) -> Parts {
    Parts {
        head: HEADER,
        each: routines.iter().map(wrapper).collect(),
        tail: "",
    }
}

fn wrapper(routine: &Routine) -> String {
    let name = routine.name();
    let declare = |p: &Parameter| format!("{} {}", p.ty.c, p.name);
    let parameters = Some(list(routine.parameters.iter().map(declare))).filter(|l| !l.is_empty());
    let parameters = parameters.as_deref().unwrap_or("void");
    let arguments = list(routine.parameters.iter().map(|p| p.name));
    let [first, waiting, before, after] = Phase::ALL.map(|phase| {
        hook_calls(routine, phase, |p| match p.ty.shape {
            Shape::Out => format!("*{}", p.name),
            _ => p.name.to_owned(),
        })
    });
    let statuses = routine.statuses().map_or_else(String::new, |(status, n)| {
        format!("{status} = scope_mpi_statuses(call, {status}, {n});")
    });
    let (enter, outcome) = (enter(routine, "BINDING_C"), outcome(routine, "code"));
    format!(
        "
int {name}({parameters}) {{
    {first}
    {enter}
    if (!call) return P{name}({arguments});
    {waiting}
    {before}
    {statuses}
    int code = P{name}({arguments});
    if ({outcome}) {{ {after} }}
    scope_mpi_leave(call);
    return code;
}}
"
    )
}

/// The statement that begins the call.
pub fn enter(routine: &Routine, binding: &str) -> String {
    let Routine {
        id, large, is_poll, ..
    } = routine;
    format!("struct call *call = scope_mpi_enter({id}, {binding}, {large}, {is_poll}, CALLER);")
}

/// Whether the hooks after the call are to run, given an expression for its error code.
pub fn outcome(routine: &Routine, code: &str) -> String {
    match routine.statuses() {
        Some(_) => format!("{code} == MPI_SUCCESS || scope_mpi_completed_anyway(call, {code})"),
        None => format!("{code} == MPI_SUCCESS"),
    }
}

/// The C statements that run the hooks of `phase`. `value` spells an argument as hooks take it.
pub fn hook_calls(routine: &Routine, phase: Phase, value: impl Fn(&Parameter) -> String) -> String {
    let calls = routine.hooks(phase).map(|hook| {
        let state = (phase != Phase::First).then(|| "call".to_owned());
        let values = hook.arguments.iter().map(|a| value(routine.parameter(a)));
        let arguments = list(state.into_iter().chain(values));
        format!("scope_mpi_on_{}({arguments});", hook.name)
    });
    let calls = calls.collect::<Vec<_>>().join(" ");
    match phase == Phase::Waiting && !calls.is_empty() {
        true => format!("if (call->timing.notes_waits) {{ {calls} }}"),
        false => calls,
    }
}

pub fn list(items: impl Iterator<Item: Into<String>>) -> String {
    items.map(Into::into).collect::<Vec<_>>().join(", ")
}
