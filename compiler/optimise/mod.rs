//! Passes that improve machine IR.

mod constants;
mod layout;
mod pairs;

pub use constants::ConstantPlacement;
pub use layout::BlockLayout;
pub use pairs::Pairer;
