//! Taking token streams apart without changing what they mean.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::buffer::Cursor;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr};

/// A variable that the user's code cannot see.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The tokens that a parser went over, as they were written.
pub(crate) fn between(mut cursor: Cursor, end: Cursor) -> TokenStream {
    let mut tokens = TokenStream::new();
    while cursor < end
        && let Some((token, next)) = cursor.token_tree()
    {
        tokens.extend([keep_precedence(token)]);
        cursor = next;
    }
    tokens
}

/// rustc forgets that a `$e:expr` is one operand once a procedural macro has handled it, so
/// `$e * 2` would change its value. Groups that are passed on unopened are not affected.
pub(crate) fn keep_precedence(token: TokenTree) -> TokenTree {
    if let TokenTree::Group(group) = &token
        && group.delimiter() == Delimiter::None
        && let Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Unary(_)) =
            syn::parse2(group.stream())
    {
        return Group::new(Delimiter::Parenthesis, group.stream()).into();
    }
    token
}

/// The `{ ... }` of a function, `impl`, `trait` or `mod`.
pub(crate) struct Braces {
    pub(crate) group: Group,
    pub(crate) inner_attrs: Vec<Attribute>,
    /// What follows the inner attributes.
    pub(crate) content: TokenStream,
}

impl Braces {
    /// Also finds the braces inside the invisible group of a `$body:block`.
    pub(crate) fn from_token(token: TokenTree) -> Option<Self> {
        let TokenTree::Group(group) = token else {
            return None;
        };
        match group.delimiter() {
            Delimiter::None => Self::from_token(group.stream().into_iter().last()?),
            Delimiter::Brace => {
                let (inner_attrs, rest) = split_inner_attrs.parse2(group.stream()).ok()?;
                let content = if inner_attrs.is_empty() {
                    group.stream()
                } else {
                    rest.into_iter().map(keep_precedence).collect()
                };
                Some(Self {
                    group,
                    inner_attrs,
                    content,
                })
            }
            _ => None,
        }
    }

    /// These braces around other content. Their span carries the user's edition, which decides
    /// when the temporaries of a block's last expression are dropped.
    pub(crate) fn around(&self, content: TokenStream) -> Group {
        respanned(&self.group, content)
    }

    /// The content as a block inside ours.
    pub(crate) fn as_expression(&self) -> TokenStream {
        let block = self.around(self.content.clone());
        quote!(#[allow(unused_braces)] #block)
    }
}

/// A group with the delimiters and span of `original`.
pub(crate) fn respanned(original: &Group, content: TokenStream) -> Group {
    let mut group = Group::new(original.delimiter(), content);
    group.set_span(original.span());
    group
}

fn split_inner_attrs(input: ParseStream) -> syn::Result<(Vec<Attribute>, TokenStream)> {
    Ok((Attribute::parse_inner(input)?, input.parse()?))
}

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}
