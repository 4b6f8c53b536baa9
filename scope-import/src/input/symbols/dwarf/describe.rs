//! The name and the declaration of the function behind an entry.
//!
//! An entry says little itself. A copy or a clone refers to the function that it was made from,
//! and a method's body to its declaration in the class, so the facts are gathered along that chain.

use gimli::{AttributeValue, Result, UnitOffset};
use scope_trace::demangle;

use super::unit::{Unit, Units, Value};

/// No real chain of references, or of scopes, is as long. A damaged one may be a circle.
const MAX_STEPS: usize = 32;

#[derive(Debug)]
pub(crate) struct Description {
    pub name: Option<String>,
    /// The file and the line. Debug information that has only line tables has none.
    pub declared: Option<(String, u32)>,
}

/// Where references lead: the units of the file, and those of its supplement.
#[derive(Clone, Copy)]
pub(super) struct Describer<'u, 'a> {
    pub units: &'u Units<'a>,
    pub supplement: Option<&'u Units<'a>>,
}

type Address<'u, 'a> = (&'u Unit<'a>, UnitOffset);

#[derive(Default)]
struct Facts<'u, 'a> {
    symbol: Option<String>,
    /// With the entry that gives it, which is the one inside the function's scopes.
    name: Option<(String, Address<'u, 'a>)>,
    file: Option<String>,
    line: Option<u32>,
}

impl<'u, 'a> Describer<'u, 'a> {
    pub(super) fn describe(self, unit: &'u Unit<'a>, entry: UnitOffset) -> Result<Description> {
        let mut facts = self.facts((unit, entry))?;
        // GCC puts the body of an OpenMP region inside the procedure that it is written in.
        for _ in 0..MAX_STEPS {
            match &facts.name {
                Some((name, (unit, entry))) if name.contains("._omp_") => {
                    let Some(host) = unit.parent(*entry)? else {
                        break;
                    };
                    if unit.raw.entry(host)?.tag() != gimli::DW_TAG_subprogram {
                        break;
                    }
                    facts = self.facts((unit, host))?;
                }
                _ => break,
            }
        }
        let name = match (facts.mangled_name(), facts.name) {
            (Some(name), _) => Some(name),
            (None, Some((name, at))) => Some(demangle::cut(self.qualified(&name, at)?)),
            (None, None) => facts.symbol.as_deref().map(demangle::name),
        };
        let declared = facts.file.zip(facts.line.filter(|&line| line > 0));
        Ok(Description { name, declared })
    }

    fn facts(self, mut at: Address<'u, 'a>) -> Result<Facts<'u, 'a>> {
        let mut facts = Facts::default();
        for _ in 0..MAX_STEPS {
            let (unit, mut next) = (at.0, None);
            for attribute in unit.raw.entry(at.1)?.attrs() {
                match (attribute.name(), attribute.value()) {
                    (gimli::DW_AT_linkage_name | gimli::DW_AT_MIPS_linkage_name, value)
                        if facts.symbol.is_none() =>
                    {
                        facts.symbol = Some(unit.text(value)?);
                    }
                    (gimli::DW_AT_name, value) => facts.name = Some((unit.text(value)?, at)),
                    (gimli::DW_AT_decl_file, AttributeValue::FileIndex(index))
                        if facts.file.is_none() =>
                    {
                        facts.file = unit.file(index)?;
                    }
                    (gimli::DW_AT_decl_line, value) if facts.line.is_none() => {
                        facts.line = value.udata_value().and_then(|it| it.try_into().ok());
                    }
                    (gimli::DW_AT_abstract_origin | gimli::DW_AT_specification, value) => {
                        next = self.follow(unit, value)?;
                    }
                    _ => {}
                }
            }
            let Some(next) = next else { break };
            at = next;
        }
        Ok(facts)
    }

    fn follow(self, unit: &'u Unit<'a>, reference: Value<'a>) -> Result<Option<Address<'u, 'a>>> {
        let holder = self
            .supplement
            .filter(|it| std::ptr::eq(it.dwarf, unit.dwarf));
        match reference {
            AttributeValue::UnitRef(offset) => Ok(Some((unit, offset))),
            AttributeValue::DebugInfoRef(offset) => {
                holder.unwrap_or(self.units).find(offset).map(Some)
            }
            AttributeValue::DebugInfoRefSup(offset) => {
                self.supplement.map(|it| it.find(offset)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// Puts the names of its scopes before `name`: `solver::sweep::inner`.
    fn qualified(self, name: &str, (mut unit, mut entry): Address<'u, 'a>) -> Result<String> {
        let is_rust = unit.language == Some(gimli::DW_LANG_Rust);
        let mut names = vec![demangle::plain(name, is_rust).to_owned()];
        while let Some(parent) = unit.parent(entry)?.filter(|_| names.len() < MAX_STEPS) {
            let facts = self.facts((unit, parent))?;
            if let Some(whole) = facts.mangled_name() {
                names.push(whole);
                break;
            }
            let is_namespace = unit.raw.entry(parent)?.tag() == gimli::DW_TAG_namespace;
            let nameless = if is_namespace {
                "(anonymous namespace)"
            } else {
                "{lambda}"
            };
            let (name, at) = facts
                .name
                .unwrap_or_else(|| (nameless.to_owned(), (unit, parent)));
            names.push(demangle::plain(&name, is_rust).to_owned());
            (unit, entry) = at;
        }
        names.reverse();
        Ok(names.join("::"))
    }
}

impl Facts<'_, '_> {
    /// Some compilers give the symbol of a function that they made up as its name.
    fn mangled_name(&self) -> Option<String> {
        let name = self.name.as_ref().map(|(name, _)| name);
        self.symbol
            .iter()
            .chain(name)
            .find_map(|it| demangle::mangled(it))
    }
}
