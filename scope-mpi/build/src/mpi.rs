//! Which MPI a C compiler belongs to.

use std::fmt;

use crate::compiler::Compiler;

/// As each names itself in `MPI_Get_library_version`.
const OPEN_MPI: &str = "Open MPI";
const INTEL_MPI: &str = "Intel(R) MPI";
const MVAPICH: &str = "MVAPICH";
const MPICH: &str = "MPICH";

const DESCRIBE: &str = "#include <mpi.h>
#include <stdio.h>
int main(void) {
    static char text[MPI_MAX_LIBRARY_VERSION_STRING + 8192];
    int length;
    MPI_Get_library_version(text, &length);
    return puts(text) < 0;
}
";

pub struct Mpi {
    /// For people to read.
    name: &'static str,
    /// What its description of itself is known to contain, or nothing.
    product: &'static str,
    version: String,
    /// The version of the standard ABI, if it has that one.
    abi: Option<String>,
    standard: String,
    /// The number by which Fortran knows `MPI_COMM_WORLD`. It differs between the families.
    pub world: Option<i32>,
}

impl Mpi {
    /// `header.c` must include `mpi.h`.
    pub fn of(cc: &Compiler) -> Self {
        let macros = cc.probe(&["-E", "-dM", "header.c"]).unwrap_or_default();
        let value = |names: &[&str]| -> Option<String> {
            let one = |name| {
                let definition = format!("#define {name} ");
                let value = macros.lines().find_map(|it| it.strip_prefix(&definition))?;
                Some(value.trim_matches('"'))
            };
            Some(names.iter().map(one).collect::<Option<Vec<_>>>()?.join("."))
        };
        let description = describe(cc).unwrap_or_default();
        let open_mpi = [
            "OMPI_MAJOR_VERSION",
            "OMPI_MINOR_VERSION",
            "OMPI_RELEASE_VERSION",
        ];
        let abi = value(&["MPI_ABI_VERSION"]).filter(|it| it.parse().is_ok_and(|it: u32| it > 0));
        let (name, version, world) = if abi.is_some() {
            // Libraries of this ABI still disagree, as on the value of MPI_ERRORS_RETURN.
            let mut names = [OPEN_MPI, INTEL_MPI, MVAPICH, MPICH].into_iter();
            let name = names.find(|name| description.contains(name));
            (name.unwrap_or("unknown"), String::new(), Some(0x101))
        } else if let Some(version) = value(&open_mpi) {
            (OPEN_MPI, version, Some(0))
        } else if let Some(mpich) = value(&["MPICH_VERSION"]) {
            // Only the library can tell MVAPICH 4 from the MPICH that it is made of.
            let mvapich = (value(&["MVAPICH2_VERSION"]).or(value(&["MVAPICH_VERSION"])))
                .or(description.contains(MVAPICH).then(|| mpich.clone()));
            let (name, version) = (value(&["I_MPI_VERSION"]).map(|it| (INTEL_MPI, it)))
                .or(mvapich.map(|it| (MVAPICH, it)))
                .unwrap_or((MPICH, mpich));
            (name, version, Some(0x4400_0000))
        } else {
            ("unknown", String::new(), None)
        };
        Self {
            name,
            product: if description.contains(name) { name } else { "" },
            version,
            abi,
            standard: value(&["MPI_VERSION", "MPI_SUBVERSION"]).unwrap_or_default(),
            world,
        }
    }

    /// What `c/family.c` compares the program's MPI with.
    pub fn definitions(&self) -> String {
        let Self {
            product, version, ..
        } = self;
        format!(
            "#define PRODUCT {product:?}\n#define VERSION {version:?}\n#define BUILT_FOR {:?}\n",
            self.release()
        )
    }

    pub fn release(&self) -> String {
        match &self.abi {
            Some(abi) => format!("{} with standard ABI {abi}", self.name),
            None => format!("{} {}", self.name, self.version).trim_end().into(),
        }
    }
}

impl fmt::Display for Mpi {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, standard {}", self.release(), self.standard)
    }
}

/// The first line that the library says of itself. It needs no launcher, and no `MPI_Init`.
/// Nothing where programs cannot run, as in a cross build.
fn describe(cc: &Compiler) -> Option<String> {
    cc.write("describe.c", DESCRIBE).ok()?;
    cc.probe(&["describe.c", "-o", "describe"]).ok()?;
    let printed = cc.tool(cc.path("describe"), &[]).ok()?;
    printed.lines().next().map(String::from)
}
