//! Puts off the step of a loop variable until its result is needed.
//!
//! In `*p++ = x`, the new pointer comes before the last use of the old one. The two would need a register each, and a
//! copy at the end of the loop.

use cranelift_entity::EntityRef;

use super::Legaliser;
use crate::ir::{Opcode, Type, Value};

const MOST_DELAYED: usize = 8;

impl Legaliser<'_> {
    /// Lowers the steps that `inst` has to follow, and says whether it is put off itself.
    #[inline]
    pub(super) fn delay_step(&mut self, inst: Value) -> bool {
        if !self.tables.delayed.is_empty() {
            self.catch_up(inst);
        }
        let is_delayed = self.is_passed_on(inst) && self.tables.delayed.len() < MOST_DELAYED && self.is_step(inst);
        if is_delayed {
            self.tables.delayed.push(inst);
        }
        is_delayed
    }

    /// Whether a value is an argument of an edge, or has as many uses as can be counted.
    #[inline]
    pub(super) fn is_passed_on(&self, value: Value) -> bool {
        self.tables.uses[value.index()] == u8::MAX
    }

    fn is_step(&self, inst: Value) -> bool {
        let func = self.func;
        matches!(
            (func.opcode(inst), func.ty(inst)),
            (Opcode::Add, Type::I32 | Type::I64) | (Opcode::GetElementPtr, Type::PTR)
        ) && matches!(*func.operands(inst), [old, step] if !self.is_used_once(old) && func.is_constant(step))
            && self.options.optimise
            && !func.is_managed
    }

    fn catch_up(&mut self, user: Value) {
        let (func, mut index) = (self.func, 0);
        while let Some(&step) = self.tables.delayed.get(index) {
            if func.opcode(user).is_terminator() || func.operands(user).contains(&step) {
                self.tables.delayed.remove(index);
                self.origin = step.as_u32();
                self.lower(step);
            } else {
                index += 1;
            }
        }
    }
}
