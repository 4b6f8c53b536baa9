//! Generates the wrappers of `use mpi_f08`.
//!
//! They are external Fortran procedures that call the generic PMPI procedure. They must not be
//! `bind(C)`: that changes how an array section is described, and MPICH would then send the wrong
//! elements.

use std::collections::BTreeSet;

use crate::adapter::Adapter;
use crate::compiler::Parts;
use crate::table::{Parameter, Phase, Routine};
use crate::types::Shape;

/// An external procedure reads its modules anew, and `mpi_f08` is so large that this would take
/// most of the build. So each group of wrappers gets a small module with just what it needs.
const GROUP: usize = 16;

const COMMON_NAMES: &str = "MPI_SUCCESS, MPI_ADDRESS_KIND, MPI_COUNT_KIND, MPI_OFFSET_KIND, &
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

pub fn source(wrapped: &[(&Routine, &str)]) -> String {
    let mut source = String::new();
    for (index, group) in wrapped.chunks(GROUP).enumerate() {
        let module = format!("scope_mpi_group_{index}");
        source += &group_module(&module, group.iter().map(|(routine, _)| *routine));
        source.extend(group.iter().map(|(r, name)| wrapper(r, name, &module)));
    }
    source
}

fn group_module<'a>(name: &str, routines: impl Iterator<Item = &'a Routine>) -> String {
    let mut imports = BTreeSet::new();
    let mut interfaces = String::new();
    for routine in routines {
        imports.insert(format!("P{}", routine.generic));
        imports.extend(routine.parameters.iter().filter_map(|p| match &p.ty.shape {
            Shape::Callback(interface) => Some(interface.clone()),
            _ => None,
        }));
        let adapters = [Phase::Before, Phase::After].map(|phase| Adapter::of(routine, phase));
        interfaces.extend(adapters.iter().flatten().map(interface));
    }
    let imports = list(imports.iter().map(String::as_str));
    format!(
        "
module {name}
  use mpi_f08, only: {COMMON_NAMES}, &
    {imports}
  use scope_mpi_call
  implicit none
  interface
{interfaces}  end interface
end module
"
    )
}

fn interface(Adapter { name, parameters }: &Adapter) -> String {
    let names = list(
        ["state"]
            .into_iter()
            .chain(parameters.iter().map(|p| p.name)),
    );
    let mut source = format!(
        "    subroutine {name}({names}) bind(C)\n      import :: c_ptr\n      type(c_ptr), value :: state\n"
    );
    source.extend(parameters.iter().map(|p| match p.ty.shape {
        Shape::Array => format!("      type(*) :: {}(*)\n", p.name),
        _ => format!("      type(*) :: {}\n", p.name),
    }));
    source + "    end subroutine\n"
}

fn wrapper(routine: &Routine, name: &str, module: &str) -> String {
    // Only the procedures named `_f08ts` are given a descriptor of the buffer.
    let rank = if name.contains("_f08ts") { ".." } else { "*" };
    let buffer = format!("type(*), asynchronous, target, dimension({rank})");
    let declarations = declarations(routine, &buffer);
    let names = || routine.fortran_parameters().map(|p| p.name);
    let parameters = list(names().chain(["ierror"]));

    let (mut locals, mut replacement, mut replaced) = ("", String::new(), "");
    if let Some((status, n)) = routine.statuses() {
        let (local, length, shape) = match n {
            "1" => ("type(MPI_Status), pointer :: kept", "1_c_int", ""),
            _ => (
                "type(MPI_Status), pointer, contiguous :: kept(:)",
                "int(n, c_int)",
                ", [max(n, 1)]",
            ),
        };
        (locals, replaced) = (local, status);
        replacement = format!(
            "call c_f_pointer(scope_mpi_statuses(state, c_loc({status}), {length}), kept{shape})"
        );
    }
    let arguments = names().map(|name| if name == replaced { "kept" } else { name });
    let arguments = list(arguments.chain(["code"]));

    let first = routine.hooks(Phase::First);
    let first: String = first
        .map(|h| format!("call scope_mpi_on_{}()\n", h.name))
        .collect();
    let [before, after] = [Phase::Before, Phase::After].map(|phase| {
        let adapter = Adapter::of(routine, phase);
        adapter.as_ref().map(invocation).unwrap_or_default()
    });
    let (id, generic, large) = (routine.id, &routine.generic, u8::from(routine.large));
    format!(
        "
recursive subroutine {name}({parameters})
  use {module}
  implicit none
{declarations}  integer, optional :: ierror
  integer :: code
  type(c_ptr) :: state
  {locals}
  {first}
  state = scope_mpi_enter({id}_c_int, binding_f08, {large}_c_int)
  if (.not. c_associated(state)) then
    call P{generic}({parameters})
    return
  end if
  {before}
  {replacement}
  call P{generic}({arguments})
  if (code == MPI_SUCCESS) then
    {after}
  end if
  call scope_mpi_leave(state)
  if (present(ierror)) ierror = code
end subroutine
"
    )
}

fn invocation(adapter: &Adapter) -> String {
    let arguments: Vec<_> = (adapter.parameters.iter())
        .map(|p| match p.ty.shape {
            Shape::Buffer => format!("c_loc({})", p.name),
            _ => p.name.to_owned(),
        })
        .collect();
    let arguments = ["state"]
        .into_iter()
        .chain(arguments.iter().map(String::as_str));
    format!("call {}({})", adapter.name, list(arguments))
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
