//! Writes Rust: tables in the shapes of the compiler's `target` module, and functions for encodings and macros.

mod base;

pub use base::base_definitions;
use heck::ToUpperCamelCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident};

use crate::language::Value;

/// The enum variant for a record of `base/`.
fn variant(name: &str) -> Ident {
    format_ident!("{}", name.to_upper_camel_case())
}

/// A bit, a number or a string as a literal.
fn scalar(value: &Value) -> TokenStream {
    match value {
        Value::Bit(bit) => bit.to_token_stream(),
        Value::String(text) => text.to_token_stream(),
        _ => value.as_int().map(Literal::i64_unsuffixed).to_token_stream(),
    }
}
