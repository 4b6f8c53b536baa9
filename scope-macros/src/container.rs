//! `#[profile]` on an `impl`, a `trait` or an inline `mod`.
//!
//! A container only hands the attribute down to its items, as their last one. The compiler then
//! expands an item's own `#[profile(skip)]` first, even from a `cfg_attr`, and that removes ours.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, ImplItem, Item, Meta, TraitItem, parse_quote};

use crate::args::Args;
use crate::item::{self, Read::Parsed, Read::Skimmed};
use crate::tokens::{self, Braces};

pub(crate) struct Container {
    pub(crate) attrs: Vec<Attribute>,
    kind: Kind,
    header: TokenStream,
    braces: Braces,
}

#[derive(Clone, Copy)]
enum Kind {
    Impl,
    Trait,
    Mod,
}

/// What a container does with one of its items.
enum Role {
    Profiled,
    Import,
    Other,
}

impl Parse for Container {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let misplaced = || {
            let message =
                "`#[profile]` goes on a function, an `impl`, a `trait` or an inline `mod`";
            syn::Error::new(Span::call_site(), message)
        };
        let attrs = Attribute::parse_outer(input)?;
        let start = input.cursor();
        let kind = match item::read(input)? {
            Parsed(Item::Impl(_)) | Skimmed(Some("impl")) => Kind::Impl,
            Parsed(Item::Trait(_)) | Skimmed(Some("trait")) => Kind::Trait,
            Parsed(Item::Mod(_)) | Skimmed(Some("mod")) => Kind::Mod,
            _ => return Err(misplaced()),
        };
        let mut header: Vec<_> = tokens::between(start, input.cursor()).into_iter().collect();
        let braces = header
            .pop()
            .and_then(Braces::from_token)
            .ok_or_else(misplaced)?;
        Ok(Self {
            attrs,
            kind,
            header: header.into_iter().collect(),
            braces,
        })
    }
}

impl Container {
    pub(crate) fn expand(&self, args: &Args) -> syn::Result<TokenStream> {
        if let Some(name) = &args.name {
            let message = "`name` goes on a single function; here each is named by its path";
            return Err(syn::Error::new_spanned(name, message));
        }
        let Self {
            attrs,
            header,
            braces,
            ..
        } = self;
        let each_item = |input: ParseStream| {
            let mut items = TokenStream::new();
            while !input.is_empty() {
                items.extend(self.expand_item(input, args)?);
            }
            Ok(items)
        };
        let items = each_item.parse2(braces.content.clone())?;
        let inner_attrs = &braces.inner_attrs;
        let body = braces.around(quote!(#(#inner_attrs)* #items));
        Ok(quote!(#(#attrs)* #header #body))
    }

    fn expand_item(&self, input: ParseStream, args: &Args) -> syn::Result<TokenStream> {
        let mut attrs = Attribute::parse_outer(input)?;
        let start = input.cursor();
        let role = self.kind.parse_item(input)?;
        let item = tokens::between(start, input.cursor());
        match role {
            Role::Profiled => {
                if let Kind::Mod = self.kind {
                    attrs.iter_mut().for_each(|attr| qualify(attr, args));
                }
                if !args.skip {
                    attrs.push(args.inherited_attribute());
                }
            }
            // `qualify` may have taken this import's only use.
            Role::Import if mentions_profile(item.clone()) => {
                attrs.push(parse_quote!(#[allow(unused_imports)]));
            }
            Role::Import | Role::Other => {}
        }
        Ok(quote!(#(#attrs)* #item))
    }
}

impl Kind {
    fn parse_item(self, input: ParseStream) -> syn::Result<Role> {
        let profiled = match self {
            Kind::Impl => matches!(
                item::read(input)?,
                Parsed(ImplItem::Fn(_)) | Skimmed(Some(_))
            ),
            Kind::Trait => match item::read(input)? {
                Parsed(TraitItem::Fn(function)) => function.default.is_some(),
                other => matches!(other, Skimmed(Some(_))),
            },
            Kind::Mod => match item::read(input)? {
                Parsed(Item::Use(_)) => return Ok(Role::Import),
                Parsed(Item::Fn(_) | Item::Impl(_) | Item::Trait(_)) | Skimmed(Some(_)) => true,
                Parsed(Item::Mod(module)) => module.content.is_some(),
                _ => false,
            },
        };
        Ok(if profiled {
            Role::Profiled
        } else {
            Role::Other
        })
    }
}

/// Lets a module's items say `#[profile(skip)]` without importing the attribute again.
fn qualify(attr: &mut Attribute, args: &Args) {
    if let Meta::Path(path) | Meta::List(syn::MetaList { path, .. }) = &mut attr.meta
        && path.is_ident("profile")
    {
        let krate = args.krate();
        *path = parse_quote!(#krate::#path);
    }
}

fn mentions_profile(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions_profile(group.stream()),
        token => tokens::is_word(&token, "profile"),
    })
}
