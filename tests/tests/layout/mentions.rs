//! The paths that a module's code mentions, as they are written.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, Meta, Token, UseTree, Visibility};

/// The parts of a path, such as `crate`, `run` and `Rank`.
pub type Names = Vec<String>;

/// The name that a `use` of a whole module's items goes by.
pub const GLOB: &str = "*";

/// One name of a `use`.
pub struct Use {
    pub name: String,
    pub path: Names,
    pub is_reexport: bool,
}

#[derive(Default)]
pub struct Mentions {
    pub uses: Vec<Use>,
    /// Those outside a `use`. A macro's last name ends in `!`.
    pub paths: BTreeSet<Names>,
}

impl Mentions {
    /// Adds those of `item`. Returns false, and adds none, if only tests have the item.
    pub fn add(&mut self, item: &Item) -> bool {
        let mut walk = Walk::default();
        walk.visit_item(item);
        let is_variable = |path: &Names| path.len() == 1 && walk.variables.contains(&path[0]);
        self.paths
            .extend(walk.paths.iter().filter(|path| !is_variable(path)).cloned());
        self.uses.extend(walk.uses);
        !is_test_only(attributes(item))
    }
}

pub fn is_test_only(attributes: &[Attribute]) -> bool {
    fn needs_test(condition: &Meta) -> bool {
        match condition {
            Meta::Path(name) => name.is_ident("test"),
            Meta::List(list) if list.path.is_ident("cfg") || list.path.is_ident("all") => list
                .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                .is_ok_and(|conditions| conditions.iter().any(needs_test)),
            _ => false,
        }
    }
    attributes
        .iter()
        .any(|attribute| needs_test(&attribute.meta))
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(it) => &it.attrs,
        Item::Enum(it) => &it.attrs,
        Item::Fn(it) => &it.attrs,
        Item::Impl(it) => &it.attrs,
        Item::Macro(it) => &it.attrs,
        Item::Mod(it) => &it.attrs,
        Item::Static(it) => &it.attrs,
        Item::Struct(it) => &it.attrs,
        Item::Trait(it) => &it.attrs,
        Item::Type(it) => &it.attrs,
        Item::Use(it) => &it.attrs,
        _ => &[],
    }
}

/// A walk through one item.
#[derive(Default)]
struct Walk {
    uses: Vec<Use>,
    paths: Vec<Names>,
    variables: BTreeSet<String>,
}

impl Walk {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree, is_reexport: bool) {
        let below = |name: &syn::Ident| match name.to_string() {
            name if name == "self" && !prefix.is_empty() => prefix.to_vec(),
            name => [prefix, &[name]].concat(),
        };
        let (name, path) = match tree {
            UseTree::Path(it) => return self.add_use(&below(&it.ident), &it.tree, is_reexport),
            UseTree::Group(it) => {
                return it
                    .items
                    .iter()
                    .for_each(|tree| self.add_use(prefix, tree, is_reexport));
            }
            UseTree::Name(it) => (below(&it.ident).pop().unwrap(), below(&it.ident)),
            UseTree::Rename(it) => (it.rename.to_string(), below(&it.ident)),
            UseTree::Glob(_) => (GLOB.to_owned(), prefix.to_vec()),
        };
        self.uses.push(Use {
            name,
            path,
            is_reexport,
        });
    }

    /// Finds the paths in what a macro or an attribute is given, which need not be Rust.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let is = |at: usize, sign| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == sign);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let follows = |sign| is(at.wrapping_sub(1), sign);
            match token {
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Ident(first) => {
                    let is_member = follows('.') && !is(at.wrapping_sub(2), '.');
                    let is_placeholder = follows('#') || follows('$') && first != "crate";
                    let mut path = vec![first.to_string()];
                    while is(at + 1, ':')
                        && is(at + 2, ':')
                        && let Some(TokenTree::Ident(next)) = tokens.get(at + 3)
                    {
                        path.push(next.to_string());
                        at += 3;
                    }
                    if is(at + 1, '!') && !is(at + 2, '=') {
                        path.last_mut().unwrap().push('!');
                    }
                    let is_label = is(at + 1, ':') && !is(at + 2, ':')
                        || is(at + 1, '=') && !is(at + 2, '=') && !is(at + 2, '>');
                    if !(is_member || is_placeholder || is_label && path.len() == 1) {
                        self.paths.push(path);
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }
}

fn names(path: &syn::Path) -> Names {
    path.segments
        .iter()
        .map(|it| it.ident.to_string())
        .collect()
}

impl Visit<'_> for Walk {
    fn visit_item(&mut self, item: &Item) {
        if !is_test_only(attributes(item)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if !is_test_only(&function.attrs) {
            visit::visit_impl_item_fn(self, function);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(names(path));
        visit::visit_path(self, path);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        // A name in capitals is a constant or a variant.
        match pattern.ident.to_string() {
            name if name.starts_with(char::is_uppercase) => self.paths.push(vec![name]),
            name => _ = self.variables.insert(name),
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let mut path = names(&call.path);
        path.last_mut().unwrap().push('!');
        self.paths.push(path);
        self.add_tokens(call.tokens.clone());
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        // An attribute's single words are its own, such as `inline` or `default`.
        let mut inside = Self::default();
        inside.paths.push(names(attribute.path()));
        if let Meta::List(list) = &attribute.meta {
            inside.add_tokens(list.tokens.clone());
        }
        self.paths
            .extend(inside.paths.into_iter().filter(|path| path.len() > 1));
    }

    fn visit_visibility(&mut self, _: &Visibility) {}
}
