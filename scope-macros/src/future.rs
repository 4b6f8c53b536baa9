//! Functions whose work is done by a future, which is timed poll by poll.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{FnArg, Pat, PatType, Path, ReceiverKind, ReturnType, Signature, Type, parse_quote};

use crate::tokens::{self, Braces, is_word, local};

/// The signature and statements of an `async fn` whose body runs inside `wrap(...)`.
pub(crate) fn async_fn(
    sig: &Signature,
    body: &Braces,
    wrap: &TokenStream,
    krate: &Path,
) -> (TokenStream, TokenStream) {
    let mut sig = sig.clone();
    let moves: Vec<_> = sig
        .inputs
        .iter_mut()
        .enumerate()
        .map(move_argument)
        .collect();

    // An async block has no declared type for its results to coerce to. A `return` that is never
    // taken, once outside the block and once inside, gives it the function's.
    let (output, value) = (local("__scope_output"), local("__scope_value"));
    let diverges = matches!(&sig.output, ReturnType::Type(_, ty) if is_never(ty));
    let declare = (!diverges).then(|| quote!(let #output = #krate::__private::Output::UNKNOWN;));
    let infer = (!diverges).then(
        || quote!(if let ::core::option::Option::Some(#value) = #output.none() { return #value; }),
    );

    let body = body.as_expression();
    let statements = quote! {
        #declare
        #infer
        #wrap(async move {
            #infer
            #(#moves)*
            // This block is of our edition, so it drops the body's last temporaries before the
            // arguments, as an `async fn` of any edition does.
            #body
        })
        .await
    };
    (sig.into_token_stream(), statements)
}

fn is_never(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_never(&group.elem),
        ty => matches!(ty, Type::Never(_)),
    }
}

/// Statements that move an argument into the async block whole. Left to itself, the block would
/// capture only what it uses and drop that in the order of use.
fn move_argument((index, argument): (usize, &mut FnArg)) -> TokenStream {
    match argument {
        FnArg::Receiver(receiver) if matches!(receiver.kind, ReceiverKind::Reference(..)) => {
            TokenStream::new()
        }
        // `self` cannot be bound again. As a capture it outlives the block's variables, which is
        // right for the first argument.
        FnArg::Receiver(syn::Receiver { self_token, .. }) => quote!(let _ = &#self_token;),
        FnArg::Typed(argument) => rebind(index, argument),
    }
}

fn rebind(index: usize, argument: &mut PatType) -> TokenStream {
    let is_any =
        |attr: &syn::Attribute, names: &[&str]| names.iter().any(|n| attr.path().is_ident(n));
    let is_lint = |attr: &mut _| is_any(attr, &["allow", "expect", "warn", "deny", "forbid"]);
    let lints: Vec<_> = argument.attrs.extract_if(.., is_lint).collect();
    let cfgs: Vec<_> = argument
        .attrs
        .iter()
        .filter(|attr| is_any(attr, &["cfg"]))
        .collect();

    let pattern = &argument.pat;
    let (name, whole) = match &**pattern {
        Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => {
            (parameter_name(&binding.ident), None)
        }
        // What the pattern does not bind is dropped right after what it does.
        _ => {
            let name = local(&format!("arg{index}"));
            let whole = quote!(#(#cfgs)* let mut #name = #name;);
            (name, Some(whole))
        }
    };
    let statements = quote!(#whole #(#cfgs)* #(#lints)* let #pattern = #name;);
    *argument.pat = parse_quote!(#name);
    statements
}

/// Keeps the name, for rustdoc and other attributes. Using an `_unused` one would be linted, so
/// that becomes a variable of ours with the same spelling.
fn parameter_name(ident: &Ident) -> Ident {
    let mut name = ident.clone();
    if name.to_string().starts_with('_') {
        name.set_span(Span::mixed_site());
    }
    name
}

/// A body that ends in `async { ... }` or, as async-trait writes it, `Box::pin(async { ... })`.
pub(crate) struct ReturnedFuture {
    before: Vec<TokenTree>,
    block: Vec<TokenTree>,
    pin_arguments: Option<proc_macro2::Group>,
}

impl ReturnedFuture {
    pub(crate) fn find(sig: &Signature, body: &Braces) -> Option<Self> {
        if let ReturnType::Default = sig.output {
            return None;
        }
        let mut before: Vec<_> = body.content.clone().into_iter().collect();
        if let [start @ .., ty, _, _, pin, TokenTree::Group(arguments)] = &before[..]
            && is_word(ty, "Box")
            && is_word(pin, "pin")
            && start
                .iter()
                .rfind(|token| !is_in_path(token))
                .is_none_or(ends_statement)
        {
            let pin_arguments = Some(arguments.clone());
            let mut inside: Vec<_> = arguments.stream().into_iter().collect();
            let block = split_off_async_block(&mut inside).filter(|_| inside.is_empty())?;
            before.pop();
            return Some(Self {
                before,
                block,
                pin_arguments,
            });
        }
        let block = split_off_async_block(&mut before)?;
        let is_whole_expression = before.last().is_none_or(ends_statement);
        is_whole_expression.then_some(Self {
            before,
            block,
            pin_arguments: None,
        })
    }

    /// Whether the function does work of its own before it returns the future.
    pub(crate) fn follows_statements(&self) -> bool {
        self.before.iter().any(ends_statement)
    }

    pub(crate) fn wrapped(self, wrap: &TokenStream) -> TokenStream {
        let before = self.before.into_iter().map(tokens::keep_precedence);
        let block = self.block;
        let future = quote!(#wrap(#(#block)*));
        let future = match &self.pin_arguments {
            Some(arguments) => tokens::respanned(arguments, future).into_token_stream(),
            None => future,
        };
        quote!(#(#before)* #future)
    }
}

fn split_off_async_block(tokens: &mut Vec<TokenTree>) -> Option<Vec<TokenTree>> {
    let start = tokens.iter().rposition(|token| is_word(token, "async"))?;
    let is_block = match &tokens[start + 1..] {
        [block] => is_braced(block),
        [capture, block] => is_word(capture, "move") && is_braced(block),
        _ => false,
    };
    is_block.then(|| tokens.split_off(start))
}

fn is_in_path(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(punct) => punct.as_char() == ':',
        token => matches!(token, TokenTree::Ident(_)),
    }
}

fn is_braced(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn ends_statement(token: &TokenTree) -> bool {
    is_braced(token) || matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';')
}
