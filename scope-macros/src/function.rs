//! A function, parsed no further than its signature.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Signature, Token, Visibility};

use crate::tokens::{self, Braces};

pub(crate) struct Function {
    pub(crate) attrs: Vec<Attribute>,
    /// The visibility and `default`.
    pub(crate) qualifiers: TokenStream,
    pub(crate) sig: Signature,
    /// `sig` as it was written.
    pub(crate) sig_tokens: TokenStream,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Block(Braces),
    Missing(Token![;]),
}

impl Function {
    /// Says why this function cannot be profiled, if it cannot.
    pub(crate) fn check(&self) -> syn::Result<()> {
        let refuse = |span, message| Err(syn::Error::new(span, message));
        if let Some(constness) = &self.sig.constness {
            return refuse(
                constness.span,
                "a `const fn` cannot be profiled, because it may run at compile time; \
                 remove `const`, or profile its caller",
            );
        }
        if let Body::Missing(_) = self.body {
            return refuse(
                self.sig.ident.span(),
                "this function has no body to profile; put `#[profile]` on its implementations",
            );
        }
        if self.attrs.iter().any(is_naked) {
            return refuse(
                self.sig.ident.span(),
                "a naked function holds only assembly and cannot be profiled; profile its caller",
            );
        }
        Ok(())
    }

    /// The first token after the attributes.
    pub(crate) fn start(&self) -> Span {
        let mut header = self
            .qualifiers
            .clone()
            .into_iter()
            .chain(self.sig_tokens.clone());
        // An empty `$vis` is a group with nothing in it.
        let first = header.find(|token| !token.to_string().is_empty());
        first.map_or(self.sig.fn_token.span, |token| token.span())
    }
}

fn is_naked(attr: &Attribute) -> bool {
    attr.path().is_ident("unsafe") && attr.parse_args::<syn::Ident>().is_ok_and(|i| i == "naked")
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attrs = Attribute::parse_outer(input)?;
        let start = input.cursor();
        input.parse::<Visibility>()?;
        input.parse::<Option<Token![default]>>()?;
        let sig_start = input.cursor();
        let sig = input.parse()?;
        let sig_tokens = tokens::between(sig_start, input.cursor());
        let body = match input.parse()? {
            Some(semicolon) => Body::Missing(semicolon),
            None => Braces::from_token(input.parse()?)
                .map(Body::Block)
                .ok_or_else(|| input.error("expected a body"))?,
        };
        let qualifiers = tokens::between(start, sig_start);
        Ok(Self {
            attrs,
            qualifiers,
            sig,
            sig_tokens,
            body,
        })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attrs,
            qualifiers,
            sig_tokens,
            ..
        } = self;
        tokens.extend(quote!(#(#attrs)* #qualifiers #sig_tokens));
        match &self.body {
            Body::Block(braces) => braces.group.to_tokens(tokens),
            Body::Missing(semicolon) => semicolon.to_tokens(tokens),
        }
    }
}
