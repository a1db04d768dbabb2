//! Tells onlookers what became of the IR values of the function last selected. Nothing here affects the selection.

use super::Selector;
use super::graph::{Id, is_integer};
use crate::ir::{self, Value};
use crate::target::{Op, Slot, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selected {
    /// A register plus a constant. An integer narrower than the register is in its low bits.
    Register(VReg, i64),
    /// An address in a stack object.
    Stack(Slot, i32),
    Bits(u64),
}

impl Selector {
    /// `None` if the value was never computed by itself, or is kept in several parts or another format.
    pub fn selected(&self, func: &ir::Function, value: Value) -> Option<Selected> {
        if func.is_constant(value) {
            return func.constant_bits(value).map(Selected::Bits);
        }
        let (id, ty) = (self.legalising.only_node(value)?, func.ty(value));
        let is_as_is = if ty.is_int() || ty.is_ptr() {
            is_integer(self.graph[id].ty)
        } else {
            (ty.is_float() && !is_integer(self.graph[id].ty)) && ty.bits() == 8 * self.graph[id].ty.bytes()
        };
        let (node, constant) = (&self.graph[id], self.graph.constant(self.graph[id].args[1]));
        // What an instruction has absorbed may still follow from its operand.
        let absorbed = || match (node.op, self.node(node.args[0])?) {
            (Op::Trunc, source) => Some(source),
            (Op::Add, Selected::Register(base, _)) => Some(Selected::Register(base, constant?)),
            _ => None,
        };
        self.node(id).or_else(absorbed).filter(|_| is_as_is)
    }

    fn node(&self, id: Id) -> Option<Selected> {
        let stack = self.graph.stack_address(id).map(|(slot, offset)| Selected::Stack(slot, offset));
        let register = || self.choosing.register_of(id).map(|register| Selected::Register(register, 0));
        self.graph.unsigned(id).map(Selected::Bits).or(stack).or_else(register)
    }
}
