//! Reads `routines.txt`. The table is ours, so a mistake in it is a panic.

use std::collections::HashMap;

use crate::types::{Shape, Type};

/// One C routine and its Fortran counterparts.
#[derive(Clone, Debug)]
pub struct Routine {
    /// Its position in the table, by which the wrappers name its region.
    pub id: usize,
    /// The name in Fortran, as in `MPI_Send`.
    pub generic: String,
    /// Whether this is the large-count form.
    pub large: bool,
    /// Whether it may return with nothing found, and is then called again and again.
    pub is_poll: bool,
    pub parameters: Vec<Parameter>,
    pub hooks: Vec<Hook>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Hook {
    pub phase: Phase,
    pub name: &'static str,
    pub arguments: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    First,
    Waiting,
    Before,
    After,
}

impl Phase {
    /// In the order that they run in.
    pub const ALL: [Self; 4] = [Self::First, Self::Waiting, Self::Before, Self::After];
}

impl Routine {
    /// The name in C, and of the region.
    pub fn name(&self) -> String {
        format!("{}{}", self.generic, if self.large { "_c" } else { "" })
    }

    pub fn parameter(&self, name: &str) -> &Parameter {
        let found = self.parameters.iter().find(|p| p.name == name);
        found.unwrap_or_else(|| panic!("{} has no parameter `{name}`", self.generic))
    }

    pub fn fortran_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters
            .iter()
            .filter(|p| p.ty.shape != Shape::OnlyC)
    }

    pub fn hooks(&self, phase: Phase) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().filter(move |hook| hook.phase == phase)
    }

    /// The status parameter that hooks read, and an expression for its length.
    pub fn statuses(&self) -> Option<(&'static str, &'static str)> {
        self.parameters.iter().find_map(|p| match p.ty.shape {
            Shape::Status => Some((p.name, "1")),
            Shape::Statuses => Some((p.name, "n")),
            _ => None,
        })
    }
}

/// A routine as it is written down, before its parameters have types.
#[derive(Clone)]
struct Entry {
    names: Vec<String>,
    is_poll: bool,
    parameters: Vec<&'static str>,
    hooks: Vec<Hook>,
}

impl Entry {
    /// The form of a collective that returns a request, with the hook that says so.
    fn with_request(
        &self,
        rename: fn(&str) -> String,
        more: &[&'static str],
        hook: &'static str,
    ) -> Self {
        let hook = Hook {
            phase: Phase::After,
            name: hook,
            arguments: vec!["request"],
        };
        let kept = self.hooks.iter().filter(|it| it.phase != Phase::Waiting);
        Self {
            is_poll: false,
            names: self.names.iter().map(|name| rename(name)).collect(),
            parameters: [&self.parameters, more, &["request"]].concat(),
            hooks: [hook].into_iter().chain(kept.cloned()).collect(),
        }
    }
}

/// The name of each routine, by its id.
pub fn routine_names() -> Vec<String> {
    routines().iter().map(Routine::name).collect()
}

/// Every routine of the table, with all its derived forms.
pub fn routines() -> Vec<Routine> {
    let (types, entries) = parse(include_str!("../routines.txt"));
    let mut routines = Vec::new();
    for entry in &entries {
        let typed = |large| -> Vec<_> {
            let parameter = |&name| {
                let ty = types.get(name).and_then(|ty| Type::named(ty, large));
                let ty = ty.unwrap_or_else(|| panic!("`{name}` has no known type"));
                Parameter { name, ty }
            };
            entry.parameters.iter().map(parameter).collect()
        };
        let mut forms = vec![(false, typed(false)), (true, typed(true))];
        forms.dedup_by(|a, b| a.1 == b.1);
        for name in &entry.names {
            for (large, parameters) in forms.clone() {
                routines.push(Routine {
                    id: routines.len(),
                    generic: format!("MPI_{name}"),
                    large,
                    is_poll: entry.is_poll,
                    parameters,
                    hooks: entry.hooks.clone(),
                });
            }
        }
    }
    routines
}

fn parse(table: &'static str) -> (HashMap<&'static str, &'static str>, Vec<Entry>) {
    let mut types = HashMap::new();
    let mut entries: Vec<Entry> = Vec::new();
    for line in table.lines().map(str::trim) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some((ty, names)) = line.split_once(':') {
            types.extend(names.split_whitespace().map(|name| (name, ty)));
            continue;
        }
        let (head, list) = line.split_once('(').unwrap_or((line, ""));
        let words: Vec<_> = head.split_whitespace().collect();
        let list = list.trim_end_matches(')').split_whitespace().collect();
        let hook = |phase, name, arguments| Hook {
            phase,
            name,
            arguments,
        };
        match (&words[..], entries.last_mut()) {
            (&["first", name], Some(last)) => last.hooks.push(hook(Phase::First, name, list)),
            (&["waits", name], Some(last)) => last.hooks.push(hook(Phase::Waiting, name, list)),
            (&["before", name], Some(last)) => last.hooks.push(hook(Phase::Before, name, list)),
            (&["after", name], Some(last)) => last.hooks.push(hook(Phase::After, name, list)),
            (["poll"], Some(last)) => last.is_poll = true,
            (["collective"], Some(last)) => {
                let forms = [
                    last.with_request(|n| format!("I{}", n.to_lowercase()), &[], "nonblocking"),
                    last.with_request(|n| format!("{n}_init"), &["info"], "persistent"),
                ];
                entries.extend(forms);
            }
            _ => entries.push(Entry {
                names: words.into_iter().map(String::from).collect(),
                is_poll: false,
                parameters: list,
                hooks: Vec::new(),
            }),
        }
    }
    (types, entries)
}
