//! Finds the registers that are the sign extension of their low half, on a target whose instructions leave them so.
//!
//! Block parameters and bitwise operations are taken to be extended until one of their inputs turns out not to be, so a
//! loop's counter stays extended all the way round.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

use crate::analysis::refill;
use crate::mir::{Function, Inst};
use crate::select::capabilities::Capabilities;
use crate::select::graph::Graph;
use crate::target::{Opcode, Operand, OperandKind, Ty, VReg};

#[derive(Default)]
pub struct Signs {
    extension: Option<Opcode>,
    /// By register.
    states: Vec<State>,
    /// By register: one more than the index of its last entry in `dependants`.
    last_dependant: Vec<u32>,
    /// A register that is extended only if another is, and the entry before it for that other.
    dependants: Vec<(VReg, u32)>,
    pending: Vec<VReg>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unknown,
    LikeInputs,
    Extended,
}

impl Signs {
    #[inline]
    pub fn is_extension(&self, inst: &Inst) -> bool {
        self.extension == Some(inst.opcode)
    }

    #[inline]
    pub fn is_extended(&self, register: VReg) -> bool {
        self.states[register.index()] != State::Unknown
    }

    /// `registers` has the register of each node that got one.
    pub fn compute(&mut self, can: &Capabilities, graph: &Graph, registers: &[PackedOption<VReg>], mir: &mut Function) {
        self.extension = can.sign_extension;
        if self.extension.is_none() {
            return;
        }
        refill(&mut self.states, mir.vregs.len(), State::Unknown);
        refill(&mut self.last_dependant, mir.vregs.len(), 0);
        self.dependants.clear();
        mir.insts.iter().for_each(|inst| self.note_instruction(mir, inst));
        for edge in &mir.edges {
            for (param, argument) in mir.blocks[edge.to].params.clone().zip(edge.args.clone()) {
                self.depend(mir.vreg_lists[param as usize], mir.vreg_lists[argument as usize]);
            }
        }
        for (node, register) in graph.nodes.values().zip(registers) {
            if let Some(register) = register.expand().filter(|_| node.ty == Ty::I64 && node.sign_bits > 32) {
                self.states[register.index()] = State::Extended;
            }
        }
        self.spread_doubt(mir);
        // A parameter may come to stand for an i64, and then all that flows into it has to be kept whole.
        for &register in mir.vreg_lists.iter().filter(|&&register| self.is_extended(register)) {
            let info = &mut mir.vregs[register];
            if info.ty == Ty::I32 {
                (info.ty, info.home) = (Ty::I64, None);
            }
        }
    }

    fn note_instruction(&mut self, mir: &Function, inst: &Inst) {
        let (target, operands) = (mir.target, mir.operands_of(inst));
        let kinds = target[inst.opcode].operands;
        let ([OperandKind::Register(class, ..), ..], 1..) = (kinds, target[inst.opcode].outputs) else { return };
        let Operand::Virtual(output, ..) = operands[0] else { return };
        if target[*class].sign_extended {
            self.states[output.index()] = State::Extended;
        } else if target[*class].passes_extension {
            for (position, operand) in operands.iter().enumerate().skip(target[inst.opcode].outputs.into()) {
                if let Operand::Virtual(input, ..) = *operand
                    && target
                        .class_at(inst.opcode, operands, position)
                        .is_some_and(|class| target[class].passes_extension)
                {
                    self.depend(output, input);
                }
            }
        }
    }

    fn depend(&mut self, register: VReg, on: VReg) {
        self.states[register.index()] = State::LikeInputs;
        self.dependants.push((register, self.last_dependant[on.index()]));
        self.last_dependant[on.index()] = self.dependants.len() as u32;
    }

    fn spread_doubt(&mut self, mir: &Function) {
        self.pending.extend(mir.vregs.keys().filter(|register| self.states[register.index()] == State::Unknown));
        while let Some(doubted) = self.pending.pop() {
            let mut link = self.last_dependant[doubted.index()];
            while link != 0 {
                let dependant;
                (dependant, link) = self.dependants[link as usize - 1];
                if self.states[dependant.index()] == State::LikeInputs {
                    self.states[dependant.index()] = State::Unknown;
                    self.pending.push(dependant);
                }
            }
        }
    }
}
