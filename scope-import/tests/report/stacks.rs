//! Made-up stacks that carry their names, as in a profile, so that no binary is needed.

use std::collections::HashMap;

use scope_trace::ids::{FileId, FunctionId};
use scope_trace::names::{Function, NamedAddress, Place, SourceLine};
use scope_trace::{Extras, Module, Sampling, StackFrame};

#[derive(Default)]
pub struct Stacks {
    functions: HashMap<String, FunctionId>,
}

impl Stacks {
    /// Adds a stack such as `heat:10 sweep:3 exp`. What has a line is in `src/solver.f90`, and
    /// what has none is in libm. A name in brackets stands for a stripped library.
    pub fn add(&mut self, stack: &str, period_ns: i64, extras: &mut Extras) -> u32 {
        let mut caller = None;
        for word in stack.split(' ') {
            let address = self.address(word, extras);
            let sampling = extras.sampling.get_or_insert_with(|| Sampling {
                period_ns,
                ..Sampling::default()
            });
            sampling.frames.push(StackFrame {
                caller,
                module: Some(0),
                address,
            });
            caller = Some(sampling.frames.len() as u32 - 1);
        }
        caller.unwrap()
    }

    /// A new address, in a place such as `sweep:3`. A function is declared where it is first met.
    pub fn address(&mut self, place: &str, extras: &mut Extras) -> u64 {
        let symbols = &mut extras.symbols;
        if symbols.addresses.is_empty() {
            extras.modules.push(Module::default());
            symbols.files.push("src/solver.f90".to_owned());
        }
        let (name, line) = place.rsplit_once(':').unwrap_or((place, ""));
        let line = line.parse().ok().map(|line| SourceLine {
            file: FileId(0),
            line,
        });
        let function = *self.functions.entry(name.to_owned()).or_insert_with(|| {
            symbols.functions.push(Function {
                name: name.to_owned(),
                library: line.map_or("libm.so.6", |_| "app").to_owned(),
                declared: line,
                is_named: !name.starts_with('['),
                lacks_debug_info: name.starts_with('['),
            });
            FunctionId::at(symbols.functions.len() - 1)
        });
        let address = symbols.addresses.len() as u64;
        symbols.addresses.push(NamedAddress {
            module: 0,
            address,
            places: vec![Place { function, line }],
        });
        address
    }
}
