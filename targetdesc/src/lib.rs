//! Target descriptions, and the generator that turns them into Rust.

mod generate;
pub mod language;
pub mod source;

use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;
use source::{Report, Sources};

/// The folder that holds `base/` and a folder for each built-in target.
pub const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// The enums that all targets share.
pub fn base_definitions() -> Result<TokenStream, Report> {
    let mut sources = Sources::default();
    let records = language::evaluate(&Path::new(FOLDER).join("base/base.td"), &[PathBuf::from(FOLDER)], &mut sources);
    let definitions = generate::base_definitions(&records.map_err(|mistakes| Report(sources.render(&mistakes)))?);
    let paths = sources.paths().map(|path| path.display().to_string());
    Ok(quote!(#definitions #(const _: &[u8] = include_bytes!(#paths);)*))
}
