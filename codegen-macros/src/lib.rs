//! Procedural macros over the target description generator.

use std::path::PathBuf;

use cairn_targetdesc::Report;
use proc_macro::TokenStream;
use proc_macro2::Span;

fn expansion(outcome: Result<proc_macro2::TokenStream, Report>, place: Span) -> TokenStream {
    let error = |report| syn::Error::new(place, format!("the description has mistakes\n\n{report}"));
    outcome.unwrap_or_else(|report| error(report).into_compile_error()).into()
}

/// Defines `Ty`, `Op`, `Condition`, `Order` and the opcodes of the pseudos, from the base descriptions.
#[proc_macro]
pub fn base_definitions(_: TokenStream) -> TokenStream {
    expansion(cairn_targetdesc::base_definitions(), Span::call_site())
}

/// Generates a target from a description in your own crate: `target!("my.td")`.
///
/// The path counts from the folder of your `Cargo.toml`. The macro defines `static TARGET`, for `Options::target`, and
/// the enum `Instruction`, so give each target a module of its own. The crate is rebuilt when a file changes.
#[proc_macro]
pub fn target(input: TokenStream) -> TokenStream {
    let path = syn::parse_macro_input!(input as syn::LitStr);
    let folder = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    expansion(cairn_targetdesc::outside_target(&folder.join(path.value())), path.span())
}
