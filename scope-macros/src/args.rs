//! The arguments of `#[profile(...)]`.

use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Path, Token, parse_quote};

const EXPECTED: &str = "expected `name = \"...\"`, `skip` or `crate = path`";

/// The crate that the attribute came from.
#[derive(Clone, Copy, Default)]
pub(crate) enum Library {
    #[default]
    Sdk,
    Core,
}

#[derive(Default)]
pub(crate) struct Args {
    pub(crate) library: Library,
    pub(crate) name: Option<Expr>,
    pub(crate) skip: bool,
    /// The attribute was put here by the one on the enclosing `impl`, `trait` or `mod`.
    pub(crate) inherited: bool,
    krate: Option<Path>,
}

impl Args {
    /// The path of the library. The default is absolute, so no local module shadows it.
    pub(crate) fn krate(&self) -> Path {
        self.krate.clone().unwrap_or_else(|| match self.library {
            Library::Sdk => parse_quote!(::scope),
            Library::Core => parse_quote!(::scope_core),
        })
    }

    /// The attribute that a container hands down to each of its items.
    pub(crate) fn inherited_attribute(&self) -> Attribute {
        let krate = self.krate();
        parse_quote!(#[#krate::profile(__inherited, crate = #krate)])
    }

    /// Removes what a container handed down: an item's own attribute wins, but for `crate`.
    pub(crate) fn replace_inherited(&mut self, attrs: &mut Vec<Attribute>) {
        attrs.retain(|attr| match attr.parse_args::<Args>() {
            Ok(outer) if outer.inherited => {
                self.krate = self.krate.take().or(outer.krate);
                false
            }
            _ => true,
        });
    }

    fn parse_one(&mut self, meta: &syn::meta::ParseNestedMeta) -> syn::Result<()> {
        let key = meta.path.get_ident().map(ToString::to_string);
        let repeated = match key.as_deref() {
            Some("name") => self.name.replace(parse_name(meta.value()?)?).is_some(),
            Some("crate") => self.krate.replace(parse_crate(meta.value()?)?).is_some(),
            Some("skip") => std::mem::replace(&mut self.skip, true),
            Some("__inherited") => std::mem::replace(&mut self.inherited, true),
            _ => return Err(meta.error(format_args!("unknown argument; {EXPECTED}"))),
        };
        if repeated {
            return Err(meta.error("this argument is given twice"));
        }
        if !meta.input.is_empty() && !meta.input.peek(Token![,]) {
            return Err(meta
                .input
                .error(format_args!("unexpected token; {EXPECTED}")));
        }
        Ok(())
    }
}

impl Parse for Args {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(LitStr) {
            let name: LitStr = input.parse()?;
            let message = format!("write `#[profile(name = {})]`", name.token());
            return Err(syn::Error::new(name.span(), message));
        }
        let mut args = Args::default();
        syn::meta::parser(|meta| args.parse_one(&meta)).parse2(input.parse()?)?;
        Ok(args)
    }
}

fn parse_name(input: ParseStream) -> syn::Result<Expr> {
    match input.parse()? {
        Expr::Lit(ExprLit { lit, .. }) if !matches!(&lit, Lit::Str(s) if !s.value().is_empty()) => {
            Err(syn::Error::new(
                lit.span(),
                "a region's name is a string that is not empty",
            ))
        }
        name => Ok(name),
    }
}

/// Takes the path bare or, as serde and tokio do, in quotes.
fn parse_crate(input: ParseStream) -> syn::Result<Path> {
    if input.peek(LitStr) {
        input.parse::<LitStr>()?.parse_with(Path::parse_mod_style)
    } else {
        Path::parse_mod_style(input)
    }
}
