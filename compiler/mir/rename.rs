//! Replaces registers by others throughout a function.

use cranelift_entity::EntityRef;

use super::Function;
use crate::target::{Operand, VReg};

impl Function {
    /// `renames` has an entry for each register: the one that takes its place.
    pub fn rename_registers(&mut self, renames: &[VReg]) {
        for operand in &mut self.operands {
            if let Operand::Virtual(register, ..) = operand {
                *register = renames[register.index()];
            }
        }
        self.vreg_lists.iter_mut().for_each(|register| *register = renames[register.index()]);
    }
}
