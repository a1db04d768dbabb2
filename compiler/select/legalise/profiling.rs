//! The calls that `-pg` and `-finstrument-functions-after-inlining` ask for at a function's entry and returns.

use super::Legaliser;
use crate::target::Ty;

pub const AT_ENTRY: &str = "instrument-function-entry-inlined";
pub const AT_EXIT: &str = "instrument-function-exit-inlined";

impl Legaliser<'_> {
    /// Calls the routine that an attribute of the function names, if it has that attribute.
    pub(super) fn call_profiler(&mut self, attribute: &str) {
        let Some(routine) = self.module.function_attrs(self.func.id).string(attribute) else { return };
        let slot = self.return_address_slot(0);
        let caller = self.load(Ty::I64, slot);
        // `mcount` takes the return address on some targets, and on the others ignores it.
        if routine.starts_with("__cyg_profile_func_") {
            let own = self.global_address(self.func.id);
            self.call_library(routine, &[own, caller], &[]);
        } else {
            self.call_library(routine, &[caller], &[]);
        }
    }
}
