//! Inline assembly.

use super::Legaliser;
use crate::ir::{Opcode, Value};
use crate::select::build::Parts;

impl Legaliser<'_> {
    pub(super) fn lower_inline_assembly(&mut self, call: Value) -> Parts {
        let func = self.func;
        let is_empty = func.as_inline_asm(func.callee(call)).is_some_and(|asm| asm.template.trim().is_empty());
        if !is_empty || !func.ty(call).is_void() || func.opcode(call) != Opcode::Call {
            return self.unsupported("inline assembly with instructions or results", func.ty(call));
        }
        self.keep_alive(func.call_args(call));
        Parts::new()
    }
}
