//! Chooses instructions for the graph.
//!
//! It goes backward, so that a node is reached after all of its users. One that none of them wanted in a register has
//! been absorbed by their patterns, and is passed over.

mod address;
mod finish;
mod instantiate;
mod signs;
mod uses;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use self::instantiate::Instance;
use super::capabilities::Capabilities;
use super::graph::{Extra, Graph, Id, Node};
use super::matcher::Matcher;
use crate::analysis::refill;
use crate::mir::{self, Inst, PointerKind, Traits, VRegInfo};
use crate::target::{Build, Constraint, MBlock, Match, Op, Opcode, Operand, OperandKind, Role, Slot, Target, Ty, VReg};

/// How many nodes are moved to one root at most.
const MAX_SUNK: u32 = 8;
/// A node moves to its user if that runs at most this often for each of its own runs.
const SINKING_GAIN: f32 = 0.75;

/// The chooser's buffers, which serve function after function.
#[derive(Default)]
pub struct Scratch {
    uses: uses::Uses,
    registers: Vec<PackedOption<VReg>>,
    /// The operands of the instructions that are being built, innermost last.
    operands: Vec<Operand>,
    /// The instructions for the current root, in order.
    insts: Vec<Inst>,
    /// By node: the register that is waiting for its second output.
    by_products: FxHashMap<Id, VReg>,
    finisher: finish::Finisher,
}

impl Scratch {
    /// The register that a node ended up with.
    pub fn register_of(&self, id: Id) -> Option<VReg> {
        self.registers.get(id.index())?.map(|register| self.finisher.renames[register.index()])
    }
}

/// A node that no pattern takes, and the IR instruction that it comes from.
pub struct Unmatched {
    pub description: String,
    pub origin: u32,
}

struct Chooser<'a> {
    target: &'static Target,
    can: &'a Capabilities,
    graph: &'a mut Graph,
    mir: &'a mut mir::Function,
    scratch: &'a mut Scratch,
    /// The node that instructions are being chosen for.
    root: Node,
    /// How many nodes of other blocks have been moved to the root.
    sunk: u32,
    scratch_slot: Option<Slot>,
    unmatched: Option<Unmatched>,
}

pub fn choose(
    can: &Capabilities,
    graph: &mut Graph,
    mir: &mut mir::Function,
    scratch: &mut Scratch,
) -> Result<(), Unmatched> {
    scratch.uses.compute(graph, mir);
    refill(&mut scratch.registers, graph.nodes.len(), None.into());
    scratch.by_products.clear();
    let root = graph[Id::NONE];
    let mut chooser =
        Chooser { target: can.target, can, graph, mir, scratch, root, sunk: 0, scratch_slot: None, unmatched: None };
    for position in (0..chooser.mir.order.len()).rev() {
        chooser.choose_block(chooser.mir.order[position]);
    }
    if let Some(unmatched) = chooser.unmatched {
        return Err(unmatched);
    }
    for &(load, slot) in &graph.homes {
        if let Some(register) =
            scratch.registers[load.index()].expand().filter(|_| graph[load].pointer == PointerKind::Untracked)
        {
            mir.vregs[register].home = Some(slot);
        }
    }
    scratch.finisher.signs.compute(can, graph, &scratch.registers, mir);
    scratch.finisher.finish(mir);
    Ok(())
}

impl Chooser<'_> {
    fn choose_block(&mut self, block: MBlock) {
        let nodes = self.graph.blocks[block].nodes.clone();
        let start = self.mir.insts.len() as u32;
        // Arguments of edges are made ready before the branch or the call that the last jump follows.
        let ends_in_jump = self.graph[Id::from_u32(nodes.end - 1)].op == Op::Pseudo;
        let mut terminators = if ends_in_jump && self.mir.blocks[block].edges.len() == 2 { 2 } else { 1 };
        for id in nodes.rev().map(Id::from_u32) {
            let (node, register) = (&self.graph[id], self.scratch.registers[id.index()].expand());
            if (register.is_none() && !node.is_pinned) || node.op == Op::Given {
                continue;
            }
            (self.root, self.sunk) = (*node, 0);
            self.select(id, register);
            self.flush();
            terminators -= 1;
            if terminators == 0 {
                self.pass_edge_arguments(block);
                self.flush();
            }
        }
        let first_param = self.mir.vreg_lists.len() as u32;
        for position in self.graph.blocks[block].params.clone() {
            let param = self.graph.lists[position as usize];
            if self.scratch.uses.of(param).count > 0 {
                let register = self.own_register(param);
                self.mir.vreg_lists.push(register);
            }
        }
        self.mir.blocks[block].params = first_param..self.mir.vreg_lists.len() as u32;
        self.mir.blocks[block].insts = start..self.mir.insts.len() as u32;
    }

    /// The function's instructions are gathered from last to first.
    #[inline]
    fn flush(&mut self) {
        while let Some(inst) = self.scratch.insts.pop() {
            self.mir.insts.push(inst);
        }
    }

    fn pass_edge_arguments(&mut self, block: MBlock) {
        for index in self.mir.blocks[block].edges.clone() {
            let edge = self.mir.edges[index as usize].clone();
            let start = self.mir.vreg_lists.len() as u32;
            for (param, argument) in self.graph.blocks[edge.to].params.clone().zip(edge.args) {
                if self.scratch.uses.of(self.graph.lists[param as usize]).count > 0 {
                    let register = self.register(self.graph.lists[argument as usize]);
                    self.mir.vreg_lists.push(register);
                }
            }
            self.mir.edges[index as usize].args = start..self.mir.vreg_lists.len() as u32;
        }
    }

    #[inline]
    fn own_register(&mut self, id: Id) -> VReg {
        let (entry, node) = (&mut self.scratch.registers[id.index()], &self.graph[id]);
        entry.expand().unwrap_or_else(|| {
            let register = self.mir.vregs.push(VRegInfo { ty: node.ty, pointer: node.pointer, home: None });
            *entry = register.into();
            register
        })
    }

    /// A register that holds a node's value for the instruction that is being built.
    #[inline]
    fn register(&mut self, mut id: Id) -> VReg {
        let Node { op, ty, args: [source, ..], .. } = self.graph[id];
        if op == Op::Trunc && self.can.truncation_is_free
            || op == Op::Bitcast && ty.is_vector() && self.graph[source].ty.is_vector()
        {
            id = source;
        }
        if !self.graph[id].floats {
            if !self.should_sink(id) {
                return self.own_register(id);
            }
            self.sunk += 1;
        }
        let node = &self.graph[id];
        let register = self.mir.vregs.push(VRegInfo { ty: node.ty, pointer: node.pointer, home: None });
        self.select(id, Some(register));
        register
    }

    /// Whether the root's instructions may do the work of another node, which then gets none of its own.
    #[inline]
    fn may_absorb(&self, id: Id) -> bool {
        let (node, root) = (&self.graph[id], &self.root);
        if node.floats || node.ty == Ty::Flags {
            return true;
        }
        let frequency = |block: MBlock| self.mir.blocks[block].frequency;
        let is_movable = if node.op.reads_memory() || self.graph.has_safepoints {
            node.block == root.block && node.epoch == root.epoch
        } else {
            node.block == root.block || frequency(root.block) <= frequency(node.block)
        };
        is_movable && !node.is_pinned && (self.scratch.uses.of(id).count == 1 || self.is_free_to_repeat(id))
    }

    /// Each of several comparisons can test a mask for itself, and each of several products can widen its factors.
    fn is_free_to_repeat(&self, id: Id) -> bool {
        let node = &self.graph[id];
        match node.op {
            Op::And => !self.scratch.uses.of(id).beyond_flags && self.graph[node.args[1]].op == Op::Constant,
            Op::Zext => self.root.op == Op::Mul && node.block == self.root.block,
            Op::SextLow | Op::SextHigh | Op::ZextLow | Op::ZextHigh => node.block == self.root.block,
            _ => false,
        }
    }

    /// Whether a node of another block is better computed here, at its only use.
    #[inline]
    fn should_sink(&self, id: Id) -> bool {
        let (node, blocks) = (&self.graph[id], &self.mir.blocks);
        if node.block == self.root.block || self.sunk >= MAX_SUNK || self.scratch.uses.of(id).count != 1 {
            return false;
        }
        // With a second register operand it would keep more alive than it frees.
        let registers = node.operands().iter().filter(|&&operand| !self.graph[operand].floats).count();
        registers == 1
            && blocks[self.root.block].frequency < blocks[node.block].frequency * SINKING_GAIN
            && !(node.op.reads_memory() || matches!(node.op, Op::OpaqueCopy | Op::Set | Op::Select | Op::ByProduct))
            && self.may_absorb(id)
    }

    /// Adds the instructions that compute a node into `result`, or that have its effect.
    fn select(&mut self, id: Id, result: Option<VReg>) {
        let node = &self.graph[id];
        let start = self.scratch.operands.len();
        match (node.op, result) {
            (Op::Pseudo, _) => {
                self.finish_instruction(self.graph.attachments[node.bits as usize].opcode, start, Traits::NONE, id)
            }
            (Op::Undefined, Some(result)) => {
                self.scratch.operands.push(Operand::Virtual(result, Role::Def, self.class_of(node.ty)));
                self.finish_instruction(Opcode::UNDEFINED, start, Traits::PURE, Id::NONE);
            }
            (Op::OpaqueCopy, Some(result)) => {
                let source = Operand::Virtual(self.register(node.args[0]), Role::Use, Constraint::Anywhere);
                self.copy(result, source);
            }
            (Op::StackAddress, Some(result)) => self.take_stack_address(id, result),
            (Op::ByProduct, Some(result)) => self.take_by_product(id, result),
            (Op::Fma, _) => {
                self.choose_fused_form(id);
                self.select_by_pattern(id, result);
            }
            _ => self.select_by_pattern(id, result),
        }
    }

    /// Leaves `result` for the instruction of the main operation to define, unless that has no other use.
    fn take_by_product(&mut self, id: Id, result: VReg) {
        let main = self.graph[id].args[0];
        if self.can.has_by_product(self.graph[main].op, self.graph[main].ty) && self.may_absorb(main) {
            return self.select_by_pattern(id, Some(result));
        }
        self.own_register(main);
        let first = *self.scratch.by_products.entry(main).or_insert(result);
        if first != result {
            self.copy(result, Operand::Virtual(first, Role::Use, Constraint::Anywhere));
        }
    }

    /// Has a fused multiply-add overwrite a factor that ends here, if its addend would have to be copied first.
    fn choose_fused_form(&mut self, id: Id) {
        let Node { ty, args, block, .. } = self.graph[id];
        let ends_here = |operand: Id| {
            let node = &self.graph[operand];
            let is_local = node.block == block && !node.floats && node.op != Op::Fneg;
            is_local && self.scratch.uses.of(operand).count == 1
        };
        if self.can.is_legal(Op::FmaOverFactor, ty, ty)
            && !ends_here(args[2])
            && let Some(factor) = (0..2).find(|&factor| ends_here(args[factor]))
        {
            self.graph[id].op = Op::FmaOverFactor;
            self.graph[id].args.swap(0, factor);
        }
    }

    fn select_by_pattern(&mut self, id: Id, result: Option<VReg>) {
        let reads_memory = std::cell::Cell::new(false);
        let mut matcher = Matcher::new(self.target, self.graph, |inner| {
            let node = &self.graph[inner];
            let is_absorbed = self.may_absorb(inner);
            reads_memory.set(reads_memory.get() || (is_absorbed && node.op.reads_memory() && !node.floats));
            is_absorbed
        });
        let node = &self.graph[id];
        let Some(pattern) = matcher.best(self.can, id) else {
            let types: Vec<Ty> = node.operands().iter().map(|&operand| self.graph[operand].ty).collect();
            let description = format!("`{}` from {types:?} to {:?}", node.op.name(), node.ty);
            self.unmatched.get_or_insert(Unmatched { description, origin: self.root.origin });
            return;
        };
        let may_trap = matches!(node.op, Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem | Op::ByProduct);
        let is_pure = node.floats || !(node.is_pinned || node.op.reads_memory() || reads_memory.get() || may_trap);
        let mut traits = if is_pure { Traits::PURE } else { Traits::NONE };
        if node.op == Op::CmpEqual && matches!(pattern.from, [_, Match::Value(..), Match::Constant(0)]) {
            traits = traits.with(Traits::TESTS_ZERO);
        }
        let mut instance = Instance::new(pattern.to, matcher.bindings, traits);
        let first = self.scratch.insts.len();
        self.instantiate(&mut instance, id, result);
        if self.scratch_slot.is_some() && pattern.to.contains(&Build::ScratchSlot) {
            self.scratch.insts[first..]
                .iter_mut()
                .for_each(|inst| inst.traits = Traits(inst.traits.0 & !Traits::PURE.0));
        }
    }

    fn class_of(&self, ty: Ty) -> Constraint {
        self.can.storage(ty).map_or(Constraint::Anywhere, |storage| Constraint::Class(storage.class))
    }

    fn copy(&mut self, to: VReg, from: Operand) {
        let (start, class) = (self.scratch.operands.len(), self.class_of(self.mir.vregs[to].ty));
        let from =
            if let Operand::Virtual(register, ..) = from { Operand::Virtual(register, Role::Use, class) } else { from };
        self.scratch.operands.extend([Operand::Virtual(to, Role::Def, class), from]);
        self.finish_instruction(Opcode::COPY, start, Traits::NONE, Id::NONE);
    }

    fn take_stack_address(&mut self, id: Id, result: VReg) {
        let (opcode, start) = (self.target.facts.stack.add_offset, self.scratch.operands.len());
        if let [OperandKind::Register(_, role, constraint), OperandKind::Address(set)] = *self.target[opcode].operands {
            self.scratch.operands.push(Operand::Virtual(result, role, constraint));
            self.push_address(set, id);
        }
        self.finish_instruction(opcode, start, Traits::PURE, Id::NONE);
    }

    /// Makes an instruction of the operands from `start` on, and of those that the node `owner` has attached.
    #[inline]
    fn finish_instruction(&mut self, opcode: Opcode, start: usize, mut traits: Traits, owner: Id) {
        let mut site = None;
        if let Some(attachment) = self.graph.attachment(owner).cloned() {
            self.push_extras(&attachment, start);
            (traits, site) = (attachment.traits, attachment.site);
        }
        let (first_operand, operand_count) =
            (self.mir.operands.len() as u32, (self.scratch.operands.len() - start) as u32);
        self.mir.operands.extend_from_slice(&self.scratch.operands[start..]);
        self.scratch.operands.truncate(start);
        self.scratch.insts.push(Inst {
            opcode,
            traits,
            operand_count,
            first_operand,
            site: site.into(),
            origin: self.root.origin,
        });
    }

    fn push_extras(&mut self, attachment: &super::graph::Attachment, start: usize) {
        for index in attachment.extras.clone() {
            let operand = match self.graph.extras[index as usize] {
                Extra::Literal(operand) => operand,
                Extra::Input(value, role, constraint) => Operand::Virtual(self.register(value), role, constraint),
                Extra::Output(value, role, constraint) => Operand::Virtual(self.own_register(value), role, constraint),
                Extra::Recorded(value, role) => match (self.graph.constant(value), self.graph.stack_address(value)) {
                    (Some(constant), _) => Operand::imm(constant),
                    (_, Some((slot, offset))) => Operand::Slot(slot, offset),
                    _ => Operand::Virtual(self.register(value), role, Constraint::Anywhere),
                },
            };
            self.scratch.operands.push(operand);
        }
        if let Some(record) = attachment.site.and_then(|site| self.mir.sites[site].record.as_mut()) {
            let listed = record.safepoint.map_or(0, |safepoint| 2 * safepoint.listed_pairs + safepoint.listed_slots);
            record.first_value = (self.scratch.operands.len() - start) as u32 - record.values - listed;
        }
    }
}
