//! Lets Fortran pass an internal procedure as an argument.
//!
//! Such a procedure needs its host's variables, so the compiler writes a few instructions to the
//! stack and passes their address. A Fortran compiler's own link allows that, and rustc's forbids it.

use std::fs;
use std::path::PathBuf;

use object::{Object, ObjectSection, SectionFlags, elf};

use crate::error::{Cause, at};

/// Has this package's programs linked with an executable stack, if one of `objects` needs that.
pub(crate) fn allow_trampolines(objects: &[PathBuf], library: &str) -> Result<(), Cause> {
    for object in objects {
        if needs_executable_stack(&fs::read(object).map_err(at(object))?) {
            println!("cargo::rustc-link-arg=-Wl,-z,execstack");
            println!(
                "cargo::warning={library} passes an internal procedure as an argument, so it is \
                 linked with -Wl,-z,execstack; a program in another package needs that flag too"
            );
            break;
        }
    }
    Ok(())
}

/// GCC marks a note as executable to say so, and LLVM leaves the note out.
fn needs_executable_stack(object: &[u8]) -> bool {
    object::File::parse(object).is_ok_and(|file| {
        let flags = file.section_by_name(".note.GNU-stack").map(|it| it.flags());
        match flags {
            Some(SectionFlags::Elf { sh_flags, .. }) => sh_flags.contains(elf::SHF_EXECINSTR),
            _ => true,
        }
    })
}
