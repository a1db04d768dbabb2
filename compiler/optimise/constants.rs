//! Shares constants and addresses between nearby uses, and lifts them out of loops, with whatever else doesn't change.
//!
//! The selector makes each anew for every use. Keeping one costs a register, so it is kept only where no call lies in
//! between; where registers run short all the same, the allocator makes it again.

mod invariants;

use std::hash::BuildHasher;

use cranelift_entity::EntityRef;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::{ControlFlow, Graph, Loop, Loops, refill};
use crate::mir::{Function, Inst, Traits};
use crate::target::{Constraint, MBlock, Operand, Role, Ty, VReg};

/// How many blocks up a run of single predecessors a constant is looked for.
const MAX_ANCESTORS: usize = 6;
/// How many loops a constant leaves at most.
const MAX_LIFT: usize = 3;
/// A lifted constant has to save this many runs for each one that it costs.
const MIN_GAIN: f32 = 2.0;

/// Where a constant has been made.
#[derive(Clone, Copy)]
struct Known {
    inst: u32,
    block: MBlock,
}

/// An instruction that reads no register.
#[derive(Clone, Copy)]
struct Candidate {
    at: Known,
    output: VReg,
    /// The index after the last call before it in its block, or zero.
    after_call: u32,
}

#[derive(Default)]
pub struct ConstantPlacement {
    /// In the order of the code.
    candidates: Vec<Candidate>,
    /// By register: some instruction reads it from any register, and leaves it there.
    is_shareable: Vec<bool>,
    /// By block: the index after its last call, or zero.
    after_last_call: Vec<u32>,
    /// By loop: how often calls run in it.
    call_frequency: Vec<f32>,
    /// By loop: the block that alone enters it, if there is one.
    preheaders: Vec<Option<MBlock>>,
    /// By a hash of the instruction, and the preheader for one that is lifted.
    known: FxHashMap<(u64, Option<MBlock>), Known>,
    renames: Vec<VReg>,
    is_moved: Vec<bool>,
    /// The first instruction of a preheader's terminator, and what goes before it.
    lifted: Vec<(u32, u32)>,
    insts: Vec<Inst>,
    /// By register: the innermost loop in which it changes.
    varies_in: Vec<Option<Loop>>,
}

/// The output of an instruction that reads no register.
fn constant_output(func: &Function, inst: &Inst) -> Option<VReg> {
    if inst.traits != Traits::PURE {
        return None;
    }
    let [Operand::Virtual(output, _, Constraint::Class(_)), inputs @ ..] = func.operands_of(inst) else { return None };
    let reads_register = inputs.iter().any(|operand| matches!(operand, Operand::Virtual(..)));
    (!reads_register && !func.target[inst.opcode].reads_flags).then_some(*output)
}

impl ConstantPlacement {
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow) {
        if !self.survey(func) {
            return;
        }
        self.survey_loops(func, flow);
        self.known.clear();
        self.lifted.clear();
        self.renames.clear();
        self.renames.extend(func.vregs.keys());
        refill(&mut self.is_moved, func.insts.len(), false);
        let mut is_changed = false;
        for index in 0..self.candidates.len() {
            is_changed |= self.place(func, flow, self.candidates[index]);
        }
        if self.lift_invariants(func, &flow.loops) || is_changed {
            self.rebuild(func);
        }
    }

    /// Says whether there is anything to place.
    fn survey(&mut self, func: &Function) -> bool {
        refill(&mut self.is_shareable, func.vregs.len(), false);
        refill(&mut self.after_last_call, func.blocks.len(), 0);
        self.candidates.clear();
        for &block in &func.order {
            let mut after_call = 0;
            for (inst, index) in func.insts_of(block).iter().zip(func.blocks[block].insts.start..) {
                if inst.site.is_some() {
                    after_call = index + 1;
                } else if let Some(output) = constant_output(func, inst) {
                    self.candidates.push(Candidate { at: Known { inst: index, block }, output, after_call });
                } else {
                    for operand in func.operands_of(inst) {
                        if let Operand::Virtual(register, Role::Use, Constraint::Class(_)) = operand {
                            self.is_shareable[register.index()] = true;
                        }
                    }
                }
            }
            self.after_last_call[block.index()] = after_call;
        }
        self.candidates.retain(|candidate| self.is_shareable[candidate.output.index()]);
        self.candidates.len() > 1 || func.blocks.values().any(|block| block.loop_depth > 0)
    }

    fn survey_loops(&mut self, func: &Function, ControlFlow { graph, loops, .. }: &ControlFlow) {
        refill(&mut self.call_frequency, loops.count(), 0.0);
        for &block in func.order.iter().filter(|block| self.after_last_call[block.index()] != 0) {
            if let Some(inner) = loops.innermost(block.as_u32()) {
                self.call_frequency[inner as usize] += func.blocks[block].frequency;
            }
        }
        for inner in (0..loops.count() as Loop).rev() {
            if let Some(outer) = loops.parent(inner) {
                self.call_frequency[outer as usize] += self.call_frequency[inner as usize];
            }
        }
        let preheader = |id: Loop| {
            let mut entries = graph.predecessors(loops.header(id)).iter().filter(|&&block| !loops.contains(id, block));
            let block = MBlock::from_u32(*entries.next().filter(|_| loops.is_reducible())?);
            let ends_plainly = func.edges_of(block).len() == 1 || func.conditional_branch(block).is_some();
            (ends_plainly && entries.next().is_none()).then_some(block)
        };
        self.preheaders.clear();
        self.preheaders.extend((0..loops.count() as Loop).map(preheader));
    }

    /// The preheader that a constant of this block is best made in.
    fn lift_target(&self, func: &Function, loops: &Loops, block: MBlock) -> Option<MBlock> {
        let (uses, mut best) = (func.blocks[block].frequency, None);
        let around = std::iter::successors(loops.innermost(block.as_u32()), |&inner| loops.parent(inner));
        for id in around.take(MAX_LIFT) {
            let Some(preheader) = self.preheaders[id as usize] else { break };
            let cost = func.blocks[preheader].frequency + self.call_frequency[id as usize];
            if cost * MIN_GAIN > best.map_or(uses, |best: MBlock| func.blocks[best].frequency) {
                break;
            }
            best = Some(preheader);
        }
        best
    }

    /// Whether what was made at `known` is still in a register in `block`, whose last call so far ends at `after_call`.
    fn reaches(&self, graph: &Graph, known: Known, mut block: MBlock, mut after_call: u32) -> bool {
        for _ in 0..MAX_ANCESTORS {
            if block == known.block {
                return known.inst >= after_call;
            }
            let (0, &[parent]) = (after_call, graph.predecessors(block.as_u32())) else { return false };
            (block, after_call) = (MBlock::from_u32(parent), self.after_last_call[parent as usize]);
        }
        false
    }

    /// Says whether the instruction leaves its place.
    fn place(&mut self, func: &Function, flow: &ControlFlow, candidate: Candidate) -> bool {
        let Candidate { at: here, output, after_call } = candidate;
        let identity =
            |index: u32| (func.insts[index as usize].opcode, &func.operands_of(&func.insts[index as usize])[1..]);
        let preheader = self.lift_target(func, &flow.loops, here.block);
        let key = (FxBuildHasher.hash_one(identity(here.inst)), preheader);
        let twin = self.known.get(&key).filter(|&&known| {
            identity(known.inst) == identity(here.inst)
                && (preheader.is_some() || self.reaches(&flow.graph, known, here.block, after_call))
        });
        let twin = twin.and_then(|known| constant_output(func, &func.insts[known.inst as usize]));
        let is_alike = |one: Ty, other: Ty| one == other || one.is_vector() && other.is_vector();
        if let Some(twin) = twin.filter(|&twin| is_alike(func.vregs[twin].ty, func.vregs[output].ty)) {
            self.renames[output.index()] = twin;
        } else {
            self.known.insert(key, here);
            let Some(preheader) = preheader else { return false };
            self.lifted.push((terminator_start(func, preheader), here.inst));
        }
        self.is_moved[here.inst as usize] = true;
        true
    }

    fn rebuild(&mut self, func: &mut Function) {
        self.lifted.sort_unstable();
        let mut lifted = self.lifted.iter().peekable();
        self.insts.clear();
        for &block in &func.order {
            let start = self.insts.len() as u32;
            for index in func.blocks[block].insts.clone() {
                while let Some(&(_, inst)) = lifted.next_if(|&&(before, _)| before == index) {
                    self.insts.push(func.insts[inst as usize]);
                }
                if !self.is_moved[index as usize] {
                    self.insts.push(func.insts[index as usize]);
                }
            }
            func.blocks[block].insts = start..self.insts.len() as u32;
        }
        std::mem::swap(&mut func.insts, &mut self.insts);
        func.rename_registers(&self.renames);
    }
}

/// The index of the block's jump, or of its branch, or of what sets the flags for that.
fn terminator_start(func: &Function, block: MBlock) -> u32 {
    let Some(branch) = func.conditional_branch(block) else { return func.blocks[block].insts.end - 1 };
    let sets_flags = |&index: &usize| func.target[func.insts[index].opcode].writes_flags;
    let producer = (func.blocks[block].insts.start as usize..branch).rev().find(sets_flags);
    producer.filter(|_| func.target[func.insts[branch].opcode].reads_flags).unwrap_or(branch) as u32
}
