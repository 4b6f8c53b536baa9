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
    /// what has none is in libm.
    pub fn add(&mut self, stack: &str, period_ns: i64, extras: &mut Extras) -> u32 {
        let symbols = &mut extras.symbols;
        let sampling = extras.sampling.get_or_insert_with(|| {
            extras.modules.push(Module::default());
            symbols.files.push("src/solver.f90".to_owned());
            Sampling {
                period_ns,
                ..Sampling::default()
            }
        });
        let mut caller = None;
        for word in stack.split(' ') {
            let (name, line) = word.rsplit_once(':').unwrap_or((word, ""));
            let line = line.parse().ok().map(|line| SourceLine {
                file: FileId(0),
                line,
            });
            let function = *self.functions.entry(name.to_owned()).or_insert_with(|| {
                symbols.functions.push(Function {
                    name: name.to_owned(),
                    library: line.map_or("libm.so.6", |_| "app").to_owned(),
                    declared: line,
                    is_named: true,
                    lacks_debug_info: false,
                });
                FunctionId::at(symbols.functions.len() - 1)
            });
            let (address, places) = (sampling.frames.len() as u64, vec![Place { function, line }]);
            symbols.addresses.push(NamedAddress {
                module: 0,
                address,
                places,
            });
            sampling.frames.push(StackFrame {
                caller,
                module: Some(0),
                address,
            });
            caller = Some(address as u32);
        }
        caller.unwrap()
    }
}
