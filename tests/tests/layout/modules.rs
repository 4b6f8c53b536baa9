//! Reads a crate's modules: what each defines, brings in with `use`, and mentions.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use syn::{Attribute, Expr, ExprLit, ForeignItem, Ident, Item, ItemMod, Lit};

use crate::mentions::{Mentions, Names, is_test_only};

/// A source file, by the path of its module. The crate's first file has the empty path.
pub type File = Names;

#[derive(Default)]
pub struct Module {
    /// The file that it is written in, which is an ancestor's if the module is inline.
    pub file: File,
    /// Its items. An exported macro is an item of the crate's root, wherever it is written.
    pub items: Vec<(String, File)>,
    pub mentions: Mentions,
}

pub type Modules = BTreeMap<Names, Module>;

/// The modules of the crate that starts at `first`, without those that only tests have.
pub fn read(first: &Path) -> Modules {
    let mut modules = Modules::new();
    read_file(first, first.parent().unwrap(), &[], &mut modules);
    modules
}

/// `folder` is where the files of the module's children are.
fn read_file(source: &Path, folder: &Path, path: &[String], modules: &mut Modules) {
    let text = fs::read_to_string(source).unwrap_or_else(|error| panic!("{source:?}: {error}"));
    let parsed = syn::parse_file(&text).unwrap_or_else(|error| panic!("{source:?}: {error}"));
    if !is_test_only(&parsed.attrs) {
        let place = Place {
            source,
            folder,
            path,
            file: path,
        };
        place.read_items(&parsed.items, modules);
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    source: &'a Path,
    folder: &'a Path,
    path: &'a [String],
    file: &'a [String],
}

impl Place<'_> {
    fn read_items(self, items: &[Item], modules: &mut Modules) {
        modules.entry(self.path.to_vec()).or_default().file = self.file.to_vec();
        for item in items {
            if let Item::Mod(child) = item {
                self.read_child(child, modules);
                continue;
            }
            let defined = defined_by(item).into_iter();
            let defined =
                Vec::from_iter(defined.map(|name| (name.to_string(), self.file.to_vec())));
            if matches!(item, Item::Macro(it) if attribute(&it.attrs, "macro_export").is_some()) {
                modules
                    .entry(Names::new())
                    .or_default()
                    .items
                    .extend(defined.clone());
            }
            let module = modules.get_mut(self.path).unwrap();
            if module.mentions.add(item) {
                module.items.extend(defined);
            }
        }
    }

    fn read_child(self, child: &ItemMod, modules: &mut Modules) {
        if is_test_only(&child.attrs) {
            return;
        }
        let name = child.ident.to_string();
        let folder = &self.folder.join(&name);
        let path = &[self.path, &[name]].concat();
        if let Some((_, items)) = &child.content {
            Place {
                folder,
                path,
                ..self
            }
            .read_items(items, modules);
        } else if let Some(chosen) = chosen_path(&child.attrs) {
            let source = self.source.with_file_name(chosen);
            read_file(&source, source.parent().unwrap(), path, modules);
        } else {
            let beside = Some(folder.with_extension("rs")).filter(|file| file.exists());
            read_file(
                &beside.unwrap_or(folder.join("mod.rs")),
                folder,
                path,
                modules,
            );
        }
    }
}

fn attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|it| it.path().is_ident(name))
}

fn chosen_path(attributes: &[Attribute]) -> Option<PathBuf> {
    match &attribute(attributes, "path")?
        .meta
        .require_name_value()
        .ok()?
        .value
    {
        Expr::Lit(ExprLit {
            lit: Lit::Str(path),
            ..
        }) => Some(path.value().into()),
        _ => None,
    }
}

fn defined_by(item: &Item) -> Vec<&Ident> {
    match item {
        Item::Const(it) => vec![&it.ident],
        Item::Enum(it) => vec![&it.ident],
        Item::Fn(it) => vec![&it.sig.ident],
        Item::Macro(it) => Vec::from_iter(&it.ident),
        Item::Static(it) => vec![&it.ident],
        Item::Struct(it) => vec![&it.ident],
        Item::Trait(it) => vec![&it.ident],
        Item::Type(it) => vec![&it.ident],
        Item::Union(it) => vec![&it.ident],
        Item::ForeignMod(block) => (block.items.iter())
            .filter_map(|item| match item {
                ForeignItem::Fn(it) => Some(&it.sig.ident),
                ForeignItem::Static(it) => Some(&it.ident),
                _ => None,
            })
            .collect(),
        _ => Vec::new(),
    }
}
