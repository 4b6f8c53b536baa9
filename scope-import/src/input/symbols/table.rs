//! Gives each function and each file of a run one id.

use rustc_hash::FxHashMap;
use scope_trace::ids::{FileId, FunctionId};
use scope_trace::names::{Function, SourceLine};

#[derive(Debug, Default)]
pub(super) struct Table {
    pub files: Vec<String>,
    pub functions: Vec<Function>,
    file_ids: FxHashMap<String, FileId>,
    /// By library, name and file, so that two private functions of one name stay apart.
    function_ids: FxHashMap<(String, String, Option<FileId>), FunctionId>,
}

impl Table {
    pub(super) fn file(&mut self, path: &str) -> FileId {
        if let Some(&id) = self.file_ids.get(path) {
            return id;
        }
        let id = FileId::at(self.files.len());
        self.files.push(path.to_owned());
        self.file_ids.insert(path.to_owned(), id);
        id
    }

    pub(super) fn function(&mut self, function: Function) -> FunctionId {
        let file = function.declared.map(|it| it.file);
        self.function_in(file, function)
    }

    /// For a function whose `file` may be known, though no line of it is yet.
    pub(super) fn function_in(&mut self, file: Option<FileId>, function: Function) -> FunctionId {
        let key = (function.library.clone(), function.name.clone(), file);
        let next = FunctionId::at(self.functions.len());
        let id = *self.function_ids.entry(key).or_insert(next);
        if id == next {
            self.functions.push(function);
        } else if let Some(line) = function.declared {
            self.begins_by(id, line);
        }
        id
    }

    /// Notes that a function begins no later than `line`. Its OpenMP bodies begin further down.
    pub(super) fn begins_by(&mut self, function: FunctionId, line: SourceLine) {
        let declared = &mut self.functions[function.index()].declared;
        *declared = Some(declared.map_or(line, |known| known.min(line)));
    }

    /// The function that stands for all the code without a name in `library`.
    pub(super) fn nameless(&mut self, library: &str, lacks_debug_info: bool) -> FunctionId {
        self.function(Function {
            name: format!("[{}]", library.trim_matches(['[', ']'])),
            library: library.to_owned(),
            declared: None,
            is_named: false,
            lacks_debug_info,
        })
    }
}
