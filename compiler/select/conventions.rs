//! The calling conventions that users have defined. They last as long as the process, as the described ones do.

use crate::error::{Error, Result};
use crate::ir;
use crate::target::{Convention, Target};

/// LLVM's own conventions have lower numbers.
const FIRST_NUMBER: usize = 1024;

static DEFINED: boxcar::Vec<(&'static Target, Convention)> = boxcar::Vec::new();

/// Gives the convention a number that functions and calls can have.
pub fn define_convention(target: &'static Target, convention: Convention) -> Result<ir::Convention> {
    let number = u16::try_from(FIRST_NUMBER + DEFINED.push((target, convention)));
    number.map(ir::Convention).map_err(|_| Error::new("too many calling conventions have been defined"))
}

pub(super) fn defined_convention(target: &Target, number: ir::Convention) -> Option<&'static Convention> {
    let (own_target, convention) = DEFINED.get(usize::from(number.0).checked_sub(FIRST_NUMBER)?)?;
    std::ptr::eq(*own_target, target).then_some(convention)
}
