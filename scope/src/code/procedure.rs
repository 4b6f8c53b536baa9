//! What becomes of a function that calls a compiler's hook.

use scope_core::Region;
use scope_core::record::registry::Registry;
use scope_trace::{CodeAddress, CodeRegion, demangle};

use super::catalogue::{Catalogue, with_place_unrecorded};
use super::hooked::Hooked;
use crate::settings::Instrument;

/// Each thread calls the body of an OpenMP construct, so those are no calls of its procedure.
const OPENMP_BODY: &str = "omp body {function}:{line}";
/// How the names begin of the profiler's own procedures, which the program may have compiled, and
/// of those that C++ compilers add.
const NOT_THE_AUTHORS: [&str; 5] = [
    "scope_profiler::",
    "scope::Guard::",
    "_GLOBAL__sub_I_",
    "__static_initialization_and_destruction",
    "__cxx_global_",
];

/// Says what the function that holds `address` is timed as. The caller is running unrecorded.
pub(crate) fn procedure(address: usize, settings: &Instrument, has_openmp: bool) -> Option<Hooked> {
    with_place_unrecorded(address, |catalogue, registry, at| {
        catalogue.procedure(registry, at, settings, has_openmp)
    })
}

impl Catalogue {
    fn procedure(
        &mut self,
        registry: &mut Registry,
        at: CodeAddress,
        settings: &Instrument,
        has_openmp: bool,
    ) -> Option<Hooked> {
        let binary = &self.binaries[at.module as usize];
        let (symbols, bias) = (binary.symbols(), binary.module.bias);
        let offset = at.address.wrapping_sub(bias);
        let (offset, symbol) = symbols
            .function_at(offset)
            .map_or((offset, ""), |(code, it)| (code.start, it));
        let is_library = !binary.listed.path.as_os_str().is_empty();
        let library = symbols.dso_handle.filter(|_| is_library);
        let mut hooked = Hooked {
            region: None,
            may_throttle: settings.throttle,
            library: library.map(|handle| handle.wrapping_add(bias) as usize),
        };

        let name = match symbol {
            "" => binary.nameless(offset),
            symbol => demangle::name(symbol),
        };
        let file = settings
            .goes_by_file()
            .then(|| binary.sources().file_at(offset));
        if is_generated(symbol, &name)
            || symbols.ours.contains(&offset)
            || symbol == "main" && symbols.has_fortran_program
            || !settings.wants(&name, file.flatten())
        {
            return Some(hooked);
        }
        let is_body = symbol.contains("._omp_fn.") || symbol.contains(".omp_outlined");
        // The construct is then a region already.
        if is_body && has_openmp {
            return Some(hooked);
        }
        let pattern = if is_body {
            OPENMP_BODY
        } else {
            CodeRegion::PROCEDURE
        };
        let address = offset.wrapping_add(bias);
        let mut at = CodeAddress { address, ..at };
        // The copies of a module's procedure, such as `.constprop.0`, can be told by their symbols.
        // Others may be private procedures of one name, which only the debug information knows.
        if let Some(original) = original_of(symbol).filter(|_| !is_body) {
            at = *(self.originals.entry((at.module, original.to_owned()))).or_insert(at);
        }
        hooked.region = Some(self.region(registry, at, pattern)?);
        Some(hooked)
    }
}

/// `__mesh.io_MOD_load` of `__mesh.io_MOD_load.isra.0`. Unlike the name, it tells submodules apart.
fn original_of(symbol: &str) -> Option<&str> {
    let name = symbol.find("_MOD_")?;
    let suffix = symbol[name..].find('.');
    Some(suffix.map_or(symbol, |dot| &symbol[..name + dot]))
}

/// The time of such a function belongs to its caller.
fn is_generated(symbol: &str, name: &str) -> bool {
    // gfortran's: what the `entry` statements of a procedure share, and a type's copying.
    symbol.starts_with("master.") && name != "master"
        || symbol.contains("_MOD___")
        || NOT_THE_AUTHORS.iter().any(|it| name.starts_with(it))
}

/// Notes in the session that the later calls of `region` are not recorded. The caller is running
/// unrecorded. Returns whether there was room to note it.
pub fn throttle(region: Region) -> bool {
    let recording = scope_core::record::thread::ACTIVE.write().clone();
    recording.is_some_and(|it| it.book.ledger(|ledger| ledger.throttle(region.id())))
}
