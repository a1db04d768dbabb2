//! Invokes, landing pads and `resume`.

use super::Legaliser;
use super::blocks::Destination;
use crate::ir::{Flags, Value};
use crate::mir::{Clause, Handler, SiteId, selector_of};
use crate::select::build::Parts;
use crate::select::graph::Extra;
use crate::target::{Constraint, Opcode, Role, Ty};

impl Legaliser<'_> {
    /// The number that stands for a type, or for any type if it is null.
    pub(super) fn selector(&mut self, type_info: Value) -> u32 {
        let global = self.func.as_global(type_info).map(|(global, _)| global);
        selector_of(&mut self.mir.type_infos, global)
    }

    /// Gives the current block's invoke its handler, and works out what its landing pad is passed.
    pub(super) fn prepare_unwinding(&mut self, site: SiteId) -> Destination {
        let func = self.func;
        let edge = func.edges(self.source)[1];
        let pad = func.first_inst(edge.target).expect("the verifier saw a landing pad");
        let clause = |&clause: &Value| match self.module.types.as_array(func.ty(clause)) {
            None => Clause::Catch(self.selector(clause)),
            Some((_, length)) if func.operands(clause).is_empty() => {
                Clause::Filter((0..length.min(1)).map(|_| self.selector(clause)).collect())
            }
            Some(_) => Clause::Filter(func.operands(clause).iter().map(|&member| self.selector(member)).collect()),
        };
        let clauses = func.operands(pad).iter().map(clause).collect();
        let mir = &mut *self.mir;
        mir.sites[site].handler = Some(mir.handlers.len() as u32);
        mir.handlers.push(Handler { is_cleanup: func.flags(pad).intersects(Flags::CLEANUP), clauses });
        self.destination(edge)
    }

    /// Ends the block after the call, and goes on in a new one where it has returned.
    pub(super) fn continue_after_invoke(&mut self, pad: &Destination) {
        let (returned, probability) = (self.extra_block(), self.flow.graph.probabilities(self.source.as_u32())[0]);
        self.add_edge(&returned, probability);
        self.add_edge(pad, 1.0 - probability);
        self.end_with_jump(returned.block);
        self.start_block(returned.block);
    }

    pub(super) fn lower_landing_pad(&mut self, inst: Value) -> Parts {
        let (block, registers) = (self.block, self.target.facts.exception_regs);
        self.mir.blocks[block].is_landing_pad = true;
        let types = self.part_types(self.func.ty(inst));
        if types.len() > registers.len() || types.iter().any(|ty| !matches!(ty, Ty::I32 | Ty::I64)) {
            return self
                .unsupported("a landing pad whose value is more than a pointer and a selector", self.func.ty(inst));
        }
        let parts: Parts = types.iter().map(|&ty| self.given(ty)).collect();
        let output = |(&part, &register)| Extra::Output(part, Role::Def, Constraint::Fixed(register));
        self.pseudo(Opcode::INCOMING, parts.iter().zip(registers).map(output));
        parts
    }

    pub(super) fn lower_resume(&mut self, inst: Value) {
        let exception = self.parts(self.func.operand(inst));
        let site = self.mir.sites.next_key();
        self.call_library("_Unwind_Resume", &exception[..exception.len().min(1)], &[]);
        self.mir.sites[site].may_unwind = true;
        self.end_unreachable();
    }
}
