//! The code that `#[profile]` adds to a function.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Item, Macro};

use crate::args::Args;
use crate::function::{Body, Function};
use crate::future::{self, ReturnedFuture};
use crate::tokens::{Braces, local};

pub(crate) fn function(function: &Function, args: &Args) -> TokenStream {
    let Function {
        attrs,
        qualifiers,
        sig,
        sig_tokens,
        body,
    } = function;
    let Body::Block(body) = body else {
        return function.to_token_stream();
    };
    // `main` begins before the session that it starts, so it is entered in a way of its own.
    let (enter, wrap) = if sig.ident == "main" && sig.inputs.is_empty() {
        (quote!(enter_main), quote!(wrap_main))
    } else {
        (quote!(enter), quote!(wrap))
    };
    let site = local("__scope_site");
    let guard = local("__scope_guard");
    let enter = quote!(let #guard = #site.#enter(););
    let wrap = quote!(#site.#wrap);

    // Clippy wants one exact body for each of these, unless a macro wrote the outer braces.
    let has_canonical_body = sig.ident == "clone" || sig.ident == "partial_cmp";

    let (sig, statements) = if sig.asyncness.is_some() {
        future::async_fn(sig, body, &wrap, &args.krate())
    } else if let Some(returned) = ReturnedFuture::find(sig, body) {
        let enter = returned.follows_statements().then_some(enter);
        let content = returned.wrapped(&wrap);
        (sig_tokens.clone(), quote!(#enter #content))
    } else if has_canonical_body {
        let content = body.as_expression();
        (sig_tokens.clone(), quote!(#enter #content))
    } else {
        let content = &body.content;
        (sig_tokens.clone(), quote!(#enter #content))
    };

    let definition = define_site(function, body, args);
    let allowed = allow_lints(body);
    let inner_attrs = &body.inner_attrs;
    let mut body = body.around(quote!(#(#inner_attrs)* let #site = #definition; #statements));
    if has_canonical_body {
        body.set_span(body.span().resolved_at(Span::call_site()));
    }
    quote!(#allowed #(#attrs)* #qualifiers #sig #body)
}

/// Leaves a function's code as it is. A constant that names it still counts as used.
pub(crate) fn nothing(function: &Function, args: &Args) -> TokenStream {
    let (Some(name), Body::Block(body)) = (&args.name, &function.body) else {
        return function.to_token_stream();
    };
    if let Expr::Lit(_) = name {
        return function.to_token_stream();
    }
    let Function {
        attrs,
        qualifiers,
        sig_tokens,
        ..
    } = function;
    let (allowed, inner_attrs, content) = (allow_lints(body), &body.inner_attrs, &body.content);
    let body = body.around(quote!(#(#inner_attrs)* const _: &str = #name; #content));
    quote!(#allowed #(#attrs)* #qualifiers #sig_tokens #body)
}

/// Clippy spares a body that is empty or begins with an item, which ours no longer does.
fn allow_lints(body: &Braces) -> Option<TokenStream> {
    if body.content.is_empty() {
        return Some(quote!(#[allow(clippy::inline_always, clippy::extra_unused_type_parameters)]));
    }
    let begins_with_item = |input: ParseStream| {
        // A macro may expand to items.
        let found = input.fork().parse::<Macro>().is_ok() || input.fork().parse::<Item>().is_ok();
        input.parse::<TokenStream>().map(|_| found)
    };
    matches!(begins_with_item.parse2(body.content.clone()), Ok(true))
        .then(|| quote!(#[allow(clippy::inline_always, clippy::items_after_statements)]))
}

/// An expression for this function's `&'static Site`.
fn define_site(function: &Function, body: &Braces, args: &Args) -> TokenStream {
    let krate = args.krate();
    let source = source(function.start(), body.group.span(), &krate);
    let (constructor, inner_item) = match &args.name {
        Some(name) => (quote!(named(#name, #source)), None),
        // An attribute on a method cannot see the `impl`; the type name of an inner item can.
        None => {
            let inner_item = quote! {
                fn __scope_path() -> &'static ::core::primitive::str {
                    ::core::any::type_name_of_val(&__scope_path)
                }
            };
            (quote!(function(__scope_path, #source)), Some(inner_item))
        }
    };
    quote!({
        #inner_item
        static __SCOPE_SITE: #krate::__private::Site = #krate::__private::Site::#constructor;
        &__SCOPE_SITE
    })
}

/// An expression for the `Source` that reaches from `first` to the end of `last`.
fn source(first: Span, last: Span, krate: &syn::Path) -> TokenStream {
    // These tell where their own tokens stand, so they get the user's. Those are of the user's
    // edition too, and in 2015 `::core` would mean an item of the user's crate.
    let start = quote_spanned!(first=> __scope_core::file!(), __scope_core::line!(), __scope_core::column!());
    let (first, end) = (first.unwrap(), last.unwrap().end());
    let extent = if first.file() == end.file() {
        crate::block_end::extent(first.line(), (end.line(), end.column().saturating_sub(1)))
    } else {
        quote!(::core::option::Option::None)
    };
    quote!({
        use ::core as __scope_core;
        #krate::__private::Source::new(#start, #extent)
    })
}
