//! Follows each path, through every `use` on its way, to the file that defines the item.

use std::collections::BTreeSet;
use std::path::Path;

use crate::mentions::{GLOB, Names};
use crate::modules::{self, File, Modules};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Module(Names),
    Item {
        file: File,
        name: String,
    },
    /// A path into another crate, or a name of the prelude.
    Outside(Names),
}

/// What each file of a crate takes from elsewhere.
pub type Imports = BTreeSet<(File, Target)>;

/// The imports of the crate that starts at `first`.
pub fn imports(first: &Path) -> Imports {
    let modules = modules::read(first);
    let mut imports = Imports::new();
    for (here, module) in &modules {
        let uses = module
            .mentions
            .uses
            .iter()
            .map(|it| (&it.path, it.is_reexport));
        for (path, is_reexport) in uses.chain(module.mentions.paths.iter().map(|it| (it, false))) {
            let mut search = Search {
                modules: &modules,
                under_way: Vec::new(),
            };
            for target in search.path(here, path) {
                let is_import = match &target {
                    // What is taken from it counts, where it is mentioned.
                    Target::Module(_) => false,
                    // To pass on a child's item is not to use it.
                    Target::Item { file, .. } if is_reexport => !file.starts_with(&module.file),
                    Target::Item { file, .. } => *file != module.file,
                    Target::Outside(_) => true,
                };
                imports.extend(is_import.then(|| (module.file.clone(), target)));
            }
        }
    }
    imports
}

struct Search<'a> {
    modules: &'a Modules,
    /// Globs can lead in circles, and `use name::name` leads to itself.
    under_way: Vec<(Names, String)>,
}

impl Search<'_> {
    /// What `path` means in the module `here`. It can be several things, such as a module and a
    /// function, or one item for each system.
    fn path(&mut self, here: &Names, path: &[String]) -> Vec<Target> {
        let mut found = match path[0].as_str() {
            "crate" => vec![Target::Module(Names::new())],
            "self" => vec![Target::Module(here.clone())],
            name => self.name(here, name),
        };
        if found.is_empty() {
            return vec![Target::Outside(path.to_vec())];
        }
        for name in &path[1..] {
            // A function may share its name with a module, but no path goes through a function.
            if found.iter().any(|it| matches!(it, Target::Module(_))) {
                found.retain(|it| matches!(it, Target::Module(_)));
            }
            found = found
                .into_iter()
                .flat_map(|outer| self.member(outer, name))
                .collect();
        }
        found
    }

    fn member(&mut self, outer: Target, name: &str) -> Vec<Target> {
        match outer {
            Target::Module(module) => match self.name(&module, name) {
                // No item is in sight, so a macro has defined it.
                found if found.is_empty() => {
                    let file = self.modules[&module].file.clone();
                    vec![Target::Item {
                        file,
                        name: name.to_owned(),
                    }]
                }
                found => found,
            },
            Target::Outside(path) => vec![Target::Outside([path, vec![name.to_owned()]].concat())],
            item => vec![item],
        }
    }

    fn name(&mut self, here: &Names, name: &str) -> Vec<Target> {
        let name = name.trim_end_matches('!');
        if let ("super", [parent @ .., _]) = (name, &here[..]) {
            return vec![Target::Module(parent.to_vec())];
        }
        let module = &self.modules[here];
        let child = [here, &[name.to_owned()][..]].concat();
        let mut found = Vec::from_iter(
            self.modules
                .contains_key(&child)
                .then_some(Target::Module(child)),
        );
        let items = module.items.iter().filter(|(it, _)| it == name).cloned();
        found.extend(items.map(|(name, file)| Target::Item { file, name }));

        let question = (here.clone(), name.to_owned());
        if self.under_way.contains(&question) {
            return found;
        }
        self.under_way.push(question);
        let uses = |name| {
            module
                .mentions
                .uses
                .iter()
                .filter(move |it| it.name == name)
        };
        for named in uses(name) {
            found.extend(self.path(here, &named.path));
        }
        if found.is_empty() {
            for glob in uses(GLOB) {
                for source in self.path(here, &glob.path) {
                    if let Target::Module(source) = source {
                        found.extend(self.name(&source, name));
                    }
                }
            }
        }
        self.under_way.pop();
        found
    }
}
