//! Generates the C functions through which every Fortran binding reaches the hooks.
//!
//! An adapter takes Fortran arguments, all by address, and converts those that hooks need. What
//! goes on to the MPI library is never converted.

use crate::c::{HEADER, hook_calls, list};
use crate::table::{Parameter, Phase, Routine};
use crate::types::Shape;

/// The adapter for one phase of one routine.
pub struct Adapter<'a> {
    pub name: String,
    /// What follows the state of the call. A buffer is passed as the address of its address.
    pub parameters: Vec<&'a Parameter>,
}

impl<'a> Adapter<'a> {
    /// `None` if the routine has no hooks in this phase.
    pub fn of(routine: &'a Routine, phase: Phase) -> Option<Self> {
        routine.hooks(phase).next()?;
        let is_used = |p: &&Parameter| routine.hooks(phase).any(|h| h.arguments.contains(&p.name));
        Some(Self {
            name: format!("scope_{}_{phase:?}", routine.name()).to_lowercase(),
            parameters: routine.parameters.iter().filter(is_used).collect(),
        })
    }

    pub fn prototype(&self) -> String {
        let parameters = self.parameters.iter().map(|p| format!("void *{}", p.name));
        let parameters = list(["struct call *call".into()].into_iter().chain(parameters));
        format!("HIDDEN void {}({parameters})", self.name)
    }
}

pub fn source(routines: &[Routine]) -> String {
    let both = |routine| [Phase::Before, Phase::After].map(|phase| definition(routine, phase));
    let definitions = routines.iter().flat_map(both).flatten();
    HEADER.to_owned() + &definitions.collect::<String>()
}

fn definition(routine: &Routine, phase: Phase) -> Option<String> {
    let prototype = Adapter::of(routine, phase)?.prototype();
    let calls = hook_calls(routine, phase, |Parameter { name, ty }| {
        match (&ty.shape, &ty.handle) {
            (_, Some(handle)) => format!("PMPI_{handle}_f2c(*(MPI_Fint *){name})"),
            (Shape::Array, _) => (*name).to_owned(),
            (Shape::Buffer, _) => format!("*(void **){name}"),
            _ if ty.c == "MPI_Count" => format!("*(MPI_Count *){name}"),
            _ => format!("*(MPI_Fint *){name}"),
        }
    });
    Some(format!("\n{prototype} {{\n    {calls}\n}}\n"))
}
