//! Procedural macros over the target description generator.

use proc_macro::TokenStream;

/// Defines `Ty`, `Op`, `Condition`, `Order` and the opcodes of the pseudos, from the base descriptions.
#[proc_macro]
pub fn base_definitions(_: TokenStream) -> TokenStream {
    cairn_targetdesc::base_definitions().unwrap_or_else(|report| panic!("{report}")).into()
}
