//! Generates the Fortran half of the wrappers of `use mpi_f08`.
//!
//! Only Fortran can resolve the generic PMPI procedure, so each wrapper in C calls a procedure that
//! does just that. Those must not be `bind(C)`: that changes how an array section is described, and
//! MPICH would then send the wrong elements.

use std::collections::BTreeSet;

use crate::compiler::Parts;
use crate::fortran::Wrapped;
use crate::table::{Parameter, Routine};
use crate::types::Shape;

/// An external procedure reads its modules anew, and `mpi_f08` is so large that this would take
/// most of the build. So each group of wrappers gets a small module with just what it needs.
const GROUP: usize = 16;

const COMMON_NAMES: &str = "MPI_ADDRESS_KIND, MPI_COUNT_KIND, MPI_OFFSET_KIND, &
    MPI_MAX_OBJECT_NAME, MPI_Comm, MPI_Datatype, MPI_Errhandler, MPI_File, MPI_Group, MPI_Info, &
    MPI_Message, MPI_Op, MPI_Request, MPI_Status, MPI_Win";

/// A module that calls each routine, so that its undefined symbols name the procedures to wrap.
pub fn stub(routines: &[Routine]) -> Parts {
    let caller = |routine: &Routine| {
        let arguments = list(routine.fortran_parameters().map(|p| p.name));
        let declarations = declarations(routine, "integer, asynchronous, dimension(1)");
        let (id, generic) = (routine.id, &routine.generic);
        format!(
            "subroutine call_{id}({arguments})\n{declarations}\
             call {generic}({arguments})\ncall P{generic}({arguments})\nend subroutine\n"
        )
    };
    Parts {
        head: "module scope_mpi_stub\nuse, intrinsic :: iso_c_binding\nuse mpi_f08\ncontains\n",
        each: routines.iter().map(caller).collect(),
        tail: "end module\n",
    }
}

/// The name of the procedure behind `routine`, given the stub's symbols without their mangling.
pub fn specific<'a>(routine: &Routine, names: &[&'a str]) -> Option<&'a str> {
    let generic = routine.generic.to_lowercase();
    let endings: &[&str] = if routine.large {
        &[
            "_c_f08",
            "_c_f08ts",
            "_f08_c",
            "_f08ts_c",
            "_f08_large",
            "_f08ts_large",
        ]
    } else {
        &["_f08", "_f08ts"]
    };
    let is_it = |name: &&str| {
        name.strip_prefix(&generic)
            .is_some_and(|e| endings.contains(&e))
    };
    names.iter().copied().find(is_it)
}

/// How to wrap the procedure `name`, which is behind `routine`.
pub fn wrapped<'a>(routine: &'a Routine, name: &str, suffix: &str) -> Wrapped<'a> {
    Wrapped {
        routine,
        symbol: format!("{name}{suffix}"),
        target: format!("{}{suffix}", forwarder_name(routine)),
        has_descriptors: name.contains("_f08ts"),
    }
}

fn forwarder_name(routine: &Routine) -> String {
    format!("forward_{}", routine.name().to_lowercase())
}

pub fn source(wrapped: &[Wrapped]) -> String {
    let mut source = String::new();
    for (index, group) in wrapped.chunks(GROUP).enumerate() {
        let module = format!("scope_mpi_group_{index}");
        source += &group_module(&module, group.iter().map(|wrapped| wrapped.routine));
        source.extend(group.iter().map(|wrapped| forwarder(wrapped, &module)));
    }
    source
}

fn group_module<'a>(name: &str, routines: impl Iterator<Item = &'a Routine>) -> String {
    let mut imports = BTreeSet::new();
    for routine in routines {
        imports.insert(format!("P{}", routine.generic));
        imports.extend(routine.parameters.iter().filter_map(|p| match &p.ty.shape {
            Shape::Callback(interface) => Some(interface.clone()),
            _ => None,
        }));
    }
    let imports = list(imports.iter().map(String::as_str));
    format!(
        "
module {name}
  use, intrinsic :: iso_c_binding, only: c_ptr
  use mpi_f08, only: {COMMON_NAMES}, &
    {imports}
end module
"
    )
}

fn forwarder(wrapped: &Wrapped, module: &str) -> String {
    let routine = wrapped.routine;
    let rank = if wrapped.has_descriptors { ".." } else { "*" };
    let buffer = format!("type(*), asynchronous, target, dimension({rank})");
    let declarations = declarations(routine, &buffer);
    let parameters = list(
        routine
            .fortran_parameters()
            .map(|p| p.name)
            .chain(["ierror"]),
    );
    let (name, generic) = (forwarder_name(routine), &routine.generic);
    format!(
        "
recursive subroutine {name}({parameters})
  use {module}
  implicit none
{declarations}  integer, optional :: ierror
  call P{generic}({parameters})
end subroutine
"
    )
}

fn declarations(routine: &Routine, buffer: &str) -> String {
    let declare = |Parameter { name, ty }: &Parameter| match ty.shape {
        Shape::Buffer => format!("  {buffer} :: {name}\n"),
        Shape::Array => format!("  {}, asynchronous :: {name}(*)\n", ty.f08),
        Shape::Status => format!("  {}, target :: {name}\n", ty.f08),
        Shape::Statuses => format!("  {}, target :: {name}(*)\n", ty.f08),
        _ => format!("  {} :: {name}\n", ty.f08),
    };
    routine.fortran_parameters().map(declare).collect()
}

/// Separates with commas, and keeps well within Fortran's limit on the length of a line.
fn list<'a>(items: impl Iterator<Item = &'a str>) -> String {
    let items: Vec<_> = items.collect();
    let lines: Vec<_> = items.chunks(3).map(|line| line.join(", ")).collect();
    lines.join(", &\n    ")
}
