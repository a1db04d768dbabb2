//! Lifts instructions whose inputs don't change out of innermost loops.
//!
//! The IR comes with its own invariants lifted. These are the ones that selection makes: scaled strides, extensions,
//! and steps of the expansions of vector operations.

use std::hash::BuildHasher;

use cranelift_entity::EntityRef;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{ConstantPlacement, Known, MIN_GAIN, terminator_start};
use crate::analysis::{Loop, Loops, refill};
use crate::mir::{Function, Inst, PointerKind, Traits};
use crate::target::{MBlock, Operand, Role, VReg};

fn registers(func: &Function, inst: &Inst, outputs: bool) -> impl Iterator<Item = VReg> {
    func.operands_of(inst).iter().filter_map(move |operand| match *operand {
        Operand::Virtual(register, role, _) if matches!(role, Role::Def | Role::EarlyDef) == outputs => Some(register),
        _ => None,
    })
}

impl ConstantPlacement {
    /// Says whether anything was lifted.
    pub(super) fn lift_invariants(&mut self, func: &Function, loops: &Loops) -> bool {
        let before = self.lifted.len();
        self.varies_in.clear();
        for &block in &func.order {
            // Across a call, a value would cost a callee-saved register.
            let is_simple = |&id: &Loop| loops.subtree(id).len() == 1 && self.call_frequency[id as usize] == 0.0;
            if let Some(id) = loops.innermost(block.as_u32()).filter(is_simple)
                && let Some(preheader) = self.preheaders[id as usize]
            {
                if self.varies_in.is_empty() {
                    refill(&mut self.varies_in, func.vregs.len(), None);
                }
                self.lift_from(func, block, id, [preheader, MBlock::from_u32(loops.header(id))]);
            }
        }
        self.lifted.len() > before
    }

    /// Blocks come in reverse postorder, so each definition is seen before its uses.
    fn lift_from(&mut self, func: &Function, block: MBlock, id: Loop, [preheader, header]: [MBlock; 2]) {
        func.params_of(block).iter().for_each(|param| self.varies_in[param.index()] = Some(id));
        let frequency = |block: MBlock| func.blocks[block].frequency;
        let pays =
            frequency(block) >= MIN_GAIN * frequency(preheader) && MIN_GAIN * frequency(block) >= frequency(header);
        for index in func.blocks[block].insts.clone() {
            let inst = &func.insts[index as usize];
            if self.is_moved[index as usize] {
                continue;
            }
            if pays && self.is_invariant(func, inst, id) && self.is_ready(func, inst, preheader) {
                self.lift(func, Known { inst: index, block }, preheader);
                self.is_moved[index as usize] = true;
            } else {
                registers(func, inst, true).for_each(|output| self.varies_in[output.index()] = Some(id));
            }
        }
    }

    /// Moves an instruction to a preheader, unless the same one has gone there already.
    fn lift(&mut self, func: &Function, here: Known, preheader: MBlock) {
        let renamed = |operand: &Operand| match *operand {
            Operand::Virtual(input, role, constraint) => {
                Operand::Virtual(self.renames[input.index()], role, constraint)
            }
            other => other,
        };
        let describe = |index: u32| {
            let inst = &func.insts[index as usize];
            let [Operand::Virtual(output, ..), rest @ ..] = func.operands_of(inst) else { return None };
            let rest: SmallVec<Operand, 6> = rest.iter().map(renamed).collect();
            Some((*output, (inst.opcode, func.vregs[*output].ty, rest)))
        };
        let Some((output, identity)) = describe(here.inst) else { return };
        let key = (FxBuildHasher.hash_one(&identity), Some(preheader));
        match self.known.get(&key).and_then(|known| describe(known.inst)).filter(|twin| twin.1 == identity) {
            Some((twin, _)) => self.renames[output.index()] = twin,
            None => {
                self.known.insert(key, here);
                self.lifted.push((terminator_start(func, preheader), here.inst));
            }
        }
    }

    /// A constant that has stayed where it is has done so for a reason.
    fn is_invariant(&self, func: &Function, inst: &Inst, id: Loop) -> bool {
        let is_plain = |register: VReg| func.vregs[register].pointer == PointerKind::Untracked;
        let is_steady =
            |input: VReg| self.varies_in[self.renames[input.index()].index()] != Some(id) && is_plain(input);
        inst.traits == Traits::PURE
            && registers(func, inst, false).all(is_steady)
            && registers(func, inst, false).next().is_some()
            && registers(func, inst, true).all(is_plain)
            && matches!(func.operands_of(inst), [Operand::Virtual(_, Role::Def | Role::EarlyDef, _), ..])
            && !func.target[inst.opcode].reads_flags
    }

    /// Whether the inputs are there before the preheader's branch sets its flags.
    fn is_ready(&self, func: &Function, inst: &Inst, preheader: MBlock) -> bool {
        let ending = &func.insts[terminator_start(func, preheader) as usize..func.blocks[preheader].insts.end as usize];
        let is_late = |input: VReg| {
            ending.iter().flat_map(|late| registers(func, late, true)).any(|late| late == self.renames[input.index()])
        };
        !registers(func, inst, false).any(is_late)
    }
}
