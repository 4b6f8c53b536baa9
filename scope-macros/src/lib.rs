//! The `#[profile]` attribute of `scope-sdk` and `scope-core`, which re-export it.
//!
//! Use it through one of those: they choose among the attributes here.
//!
//! A function's body is passed on as the tokens it came as, so error messages, lints and editors
//! see the user's own code.

mod args;
mod block_end;
mod container;
mod function;
mod future;
mod instrument;
mod item;
mod tokens;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};

use args::{Args, Library};
use container::Container;
use function::Function;

#[expect(missing_docs, reason = "documented where scope-sdk re-exports it")]
#[proc_macro_attribute]
pub fn profile(args: TokenStream, item: TokenStream) -> TokenStream {
    expand(args, item, Library::Sdk, instrument::function)
}

/// `#[profile]` under `--cfg scope_off`: checks the same things, and changes no function.
///
/// `scope-sdk` chooses between the two, because `RUSTFLAGS` do not reach this crate in a build
/// with `--target`.
#[proc_macro_attribute]
pub fn profile_off(args: TokenStream, item: TokenStream) -> TokenStream {
    expand(args, item, Library::Sdk, instrument::nothing)
}

/// Records each call of a function, or of every function in an `impl`, `trait` or inline `mod`.
///
/// It takes the same arguments as `scope::profile`: `name = "..."`, `skip` and `crate = path`.
#[proc_macro_attribute]
pub fn core_profile(args: TokenStream, item: TokenStream) -> TokenStream {
    expand(args, item, Library::Core, instrument::function)
}

/// Records each call of a function, or of every function in an `impl`, `trait` or inline `mod`,
/// once an application links `scope-sdk`. Until then it adds no code.
///
/// It takes the same arguments as `scope::profile`: `name = "..."`, `skip` and `crate = path`.
#[proc_macro_attribute]
pub fn core_profile_off(args: TokenStream, item: TokenStream) -> TokenStream {
    expand(args, item, Library::Core, instrument::nothing)
}

/// The extent of the `region!` that the given name was written in.
#[doc(hidden)]
#[proc_macro]
pub fn region_extent(name: TokenStream) -> TokenStream {
    block_end::region_extent(name).into()
}

type Instrument = fn(&Function, &Args) -> proc_macro2::TokenStream;

fn expand(
    args: TokenStream,
    item: TokenStream,
    library: Library,
    instrument: Instrument,
) -> TokenStream {
    let item = proc_macro2::TokenStream::from(item);
    try_expand(args.into(), &item, library, instrument)
        .unwrap_or_else(|error| {
            // The item stays, or each of its uses would be an error too.
            let error = error.into_compile_error();
            quote!(#error #item)
        })
        .into()
}

fn try_expand(
    args: proc_macro2::TokenStream,
    item: &proc_macro2::TokenStream,
    library: Library,
    instrument: Instrument,
) -> syn::Result<proc_macro2::TokenStream> {
    let mut args: Args = syn::parse2(args)?;
    args.library = library;
    if let Ok(mut function) = syn::parse2::<Function>(item.clone()) {
        args.replace_inherited(&mut function.attrs);
        return match function.check() {
            Ok(()) if !args.skip => Ok(instrument(&function, &args)),
            Err(error) if !args.skip && !args.inherited => Err(error),
            _ => Ok(function.into_token_stream()),
        };
    }
    let mut container: Container = syn::parse2(item.clone())?;
    args.replace_inherited(&mut container.attrs);
    container.expand(&args)
}
