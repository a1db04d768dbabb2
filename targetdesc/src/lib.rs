//! Target descriptions, and the generator that turns them into Rust.
//!
//! `language` evaluates `.td` files to records, `model` checks those, and `generate` writes tables and functions.

mod description;
mod dump;
mod generate;
mod language;
mod model;
mod source;

use std::error::Error;
use std::path::{Path, PathBuf};

pub use description::Description;
use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
pub use source::{Embedded, Report};

/// The folder that holds `base/` and a folder for each built-in target.
pub const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// The folders of the built-in targets, by name.
pub fn target_folders() -> std::io::Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(FOLDER)?.map(|entry| Ok(entry?.path()));
    let mut folders = entries.collect::<std::io::Result<Vec<_>>>()?;
    folders.retain(|folder| folder.join("target.td").is_file() && !folder.ends_with("base"));
    folders.sort();
    Ok(folders)
}

/// Makes a crate that expands a macro depend on the files of a description.
fn dependencies(description: &Description) -> TokenStream {
    let paths = description.files().map(|path| path.display().to_string());
    quote!(#(const _: &[u8] = include_bytes!(#paths);)*)
}

/// Generated code is written for rustc, not for readers.
fn generated_lints() -> TokenStream {
    quote!(#[allow(unused, nonstandard_style, unreachable_patterns, unused_comparisons, clippy::all)])
}

/// The enums that all targets share.
pub fn base_definitions() -> Result<TokenStream, Report> {
    let base = Description::read(&Path::new(FOLDER).join("base/base.td"))?;
    let (definitions, dependencies) = (generate::base_definitions(&base.records), dependencies(&base));
    Ok(quote!(#definitions #dependencies))
}

/// The items `TARGET` and `Instruction`, for a description in another crate.
pub fn outside_target(path: &Path) -> Result<TokenStream, Report> {
    let description = Description::read(path)?;
    let items: TokenStream =
        description.generate(&quote!(::cairn::target))?.parse().expect("generated Rust has valid tokens");
    let (dependencies, lints) = (dependencies(&description), generated_lints());
    Ok(quote! {
        #lints mod described { #items #dependencies }
        #lints pub use described::{Instruction, TARGET};
    })
}

/// A commented description to start a new target from.
pub fn skeleton(name: &str) -> String {
    include_str!("skeleton.td").replace("TARGET_NAME", name)
}

/// Writes `embedded.rs` into `out`: an expression of type [`Embedded`].
pub fn write_embedded(out: &Path) -> Result<(), Box<dyn Error>> {
    let mut paths = Vec::new();
    for folder in target_folders()?.into_iter().chain([Path::new(FOLDER).join("base")]) {
        paths.extend(std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?);
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "td"));
    paths.sort();
    let names = paths.iter().filter_map(|path| Some(path.strip_prefix(FOLDER).ok()?.to_string_lossy()));
    let paths = paths.iter().map(|path| path.to_string_lossy());
    Ok(std::fs::write(out.join("embedded.rs"), quote!(&[#((#names, include_str!(#paths))),*]).to_string())?)
}

/// Writes `targets.rs` into `out`, with a module for each built-in target and the list `TARGETS`.
///
/// `only` is a list of folder names with commas between them, or `None` for all targets.
pub fn write_targets(out: &Path, only: Option<&str>) -> Result<(), Box<dyn Error>> {
    let name = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut folders = target_folders()?;
    if let Some(only) = only {
        let wanted: Vec<_> = only.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        if let Some(unknown) = wanted.iter().find(|wanted| !folders.iter().any(|folder| name(folder) == **wanted)) {
            return Err(format!("there is no target `{unknown}` in {FOLDER}").into());
        }
        folders.retain(|folder| wanted.contains(&&*name(folder)));
    }
    let (mut modules, mut reports) = (Vec::new(), String::new());
    for folder in &folders {
        match Description::read(folder).and_then(|description| description.generate(&quote!(crate::target))) {
            Ok(items) => {
                let module = name(folder).to_snake_case();
                std::fs::write(out.join(format!("target_{module}.rs")), items)?;
                modules.push(format_ident!("{module}"));
            }
            Err(report) => reports += &report.0,
        }
    }
    if !reports.is_empty() {
        return Err(Report(reports).into());
    }
    let (files, lints) = (modules.iter().map(|module| format!("target_{module}.rs")), generated_lints());
    let targets = quote! {
        #(#lints pub mod #modules { include!(#files); })*
        /// Every built-in target.
        pub static TARGETS: &[&crate::target::Target] = &[#(&#modules::TARGET),*];
    };
    Ok(std::fs::write(out.join("targets.rs"), targets.to_string())?)
}
