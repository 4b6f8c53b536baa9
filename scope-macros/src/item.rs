//! Going over one item, in any edition.
//!
//! syn knows only today's Rust. Edition 2015 also allows `fn scale(f64);` and `let async = 1;`.

use proc_macro2::{Delimiter, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};

use crate::tokens::is_word;

pub(crate) enum Read<T> {
    Parsed(T),
    /// If it has a body that can be profiled, the keyword that says of what kind.
    Skimmed(Option<&'static str>),
}

/// The compiler has accepted the item already, so one that syn refuses needs only to be passed.
pub(crate) fn read<T: Parse>(input: ParseStream) -> syn::Result<Read<T>> {
    let ahead = input.fork();
    if let Ok(item) = ahead.parse() {
        input.advance_to(&ahead);
        return Ok(Read::Parsed(item));
    }
    let mut header = Vec::new();
    loop {
        match input.parse()? {
            TokenTree::Punct(punct) if punct.as_char() == ';' => return Ok(Read::Skimmed(None)),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                return Ok(Read::Skimmed(keyword(&header)));
            }
            token => header.push(token),
        }
    }
}

/// One after any punctuation is part of a type, as in `static HOOK: fn()`.
fn keyword(header: &[TokenTree]) -> Option<&'static str> {
    let mut words = (header.iter()).take_while(|token| !matches!(token, TokenTree::Punct(_)));
    words.find_map(|word| {
        ["fn", "impl", "trait", "mod"]
            .into_iter()
            .find(|it| is_word(word, it))
    })
}
