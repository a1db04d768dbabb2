//! Builds the instructions on the right side of a pattern.

use cranelift_entity::packed_option::PackedOption;

use super::Chooser;
use crate::mir::{SlotInfo, SlotPlace, Traits};
use crate::select::graph::{Id, Node};
use crate::select::matcher::{Bindings, evaluate};
use crate::target::{
    Build, Constraint, FixupId, MAX_BINDINGS, ModeId, ModeSetId, Opcode, Operand, OperandKind, PReg, Role, Slot,
    Symbol, SymbolKind, Ty, VReg,
};

/// The size of a pattern's `scratch_slot`.
const SCRATCH_BYTES: u64 = 32;

pub struct Instance {
    steps: std::slice::Iter<'static, Build>,
    bindings: Bindings,
    /// What the right side has named, by binding.
    named: [PackedOption<VReg>; MAX_BINDINGS],
    /// For each of its instructions.
    traits: Traits,
}

impl Instance {
    pub fn new(steps: &'static [Build], bindings: Bindings, traits: Traits) -> Instance {
        Instance { steps: steps.iter(), bindings, named: [None.into(); MAX_BINDINGS], traits }
    }

    fn next(&mut self) -> Build {
        *self.steps.next().expect("the generator counts operands")
    }

    fn node(&self, binding: u8) -> Id {
        self.bindings[usize::from(binding)]
    }
}

impl Chooser<'_> {
    /// Builds a whole right side, whose value goes to `result`. The root's own extra operands go to its last instruction.
    pub(super) fn instantiate(&mut self, instance: &mut Instance, root: Id, result: Option<VReg>) {
        match instance.next() {
            Build::Inst(opcode, output) => drop(self.instruction(instance, opcode, output, result, root)),
            step => {
                let source = self.register_operand(instance, step, self.graph[root].ty, Constraint::Anywhere);
                result.into_iter().for_each(|result| self.copy(result, source));
            }
        }
    }

    /// Builds an instruction after its operands, and gives the wanted output.
    fn instruction(
        &mut self,
        instance: &mut Instance,
        opcode: Opcode,
        wanted: u8,
        result: Option<VReg>,
        root: Id,
    ) -> Option<VReg> {
        let info = &self.target[opcode];
        let (outputs, inputs) = info.operands.split_at(info.outputs.into());
        let start = self.scratch.operands.len();
        let mut value = None;
        for (index, &kind) in (0..).zip(outputs) {
            let OperandKind::Register(class, role, constraint) = kind else { continue };
            let awaited = match index {
                _ if index == wanted => result,
                1 => self.scratch.by_products.remove(&root),
                _ => None,
            };
            let register = awaited.unwrap_or_else(|| self.mir.new_vreg(self.target[class].ty));
            value = value.or((index == wanted).then_some(register));
            self.scratch.operands.push(Operand::Virtual(register, role, constraint));
        }
        inputs.iter().for_each(|&kind| self.push_operand(instance, kind));
        if info.reads_flags {
            self.produce_flags(instance);
        }
        self.finish_instruction(opcode, start, instance.traits, root);
        value
    }

    fn produce_flags(&mut self, instance: &mut Instance) {
        match instance.next() {
            Build::Binding(binding) => self.select(instance.node(binding), None),
            Build::Inst(opcode, output) => drop(self.instruction(instance, opcode, output, None, Id::NONE)),
            step => unreachable!("{step:?} gives no flags"),
        }
        if let Some(producer) = self.scratch.insts.last_mut() {
            producer.traits = producer.traits.with(Traits::FLAGS_ARE_READ);
        }
    }

    #[inline]
    fn push_operand(&mut self, instance: &mut Instance, kind: OperandKind) {
        let step = instance.next();
        let operand = match kind {
            OperandKind::Register(class, _, constraint) => {
                let operand = self.register_operand(instance, step, self.target[class].ty, constraint);
                if self.target[class].sign_extended { self.sign_extended(instance, step, operand) } else { operand }
            }
            OperandKind::Address(set) => return self.push_built_address(instance, step, set),
            OperandKind::Symbol(fixup) => self.fixed_operand(instance, step, Some(fixup)),
            OperandKind::Immediate(_) => self.fixed_operand(instance, step, None),
        };
        self.scratch.operands.push(operand);
    }

    /// The same operand, but extended if it is an i32 that the pattern matched.
    fn sign_extended(&mut self, instance: &Instance, step: Build, operand: Operand) -> Operand {
        let (Build::Binding(binding), Operand::Virtual(narrow, role, constraint)) = (step, operand) else {
            return operand;
        };
        let Some(opcode) = self.can.sign_extension.filter(|_| self.graph[instance.node(binding)].ty == Ty::I32) else {
            return operand;
        };
        let (wide, start) = (self.mir.new_vreg(Ty::I64), self.scratch.operands.len());
        for (&kind, register) in self.target[opcode].operands.iter().zip([wide, narrow]) {
            if let OperandKind::Register(_, role, constraint) = kind {
                self.scratch.operands.push(Operand::Virtual(register, role, constraint));
            }
        }
        self.finish_instruction(opcode, start, Traits::PURE, Id::NONE);
        Operand::Virtual(wide, role, constraint)
    }

    #[inline]
    fn register_operand(&mut self, instance: &mut Instance, step: Build, ty: Ty, constraint: Constraint) -> Operand {
        if let Some(zero) = self.zero_register(instance, step, constraint) {
            return Operand::Reg(zero);
        }
        let register = match step {
            Build::Register(register) => return Operand::Reg(register),
            Build::Binding(binding) => {
                instance.named[usize::from(binding)].expand().unwrap_or_else(|| self.register(instance.node(binding)))
            }
            Build::Inst(opcode, output) => {
                self.instruction(instance, opcode, output, None, Id::NONE).expect("the generator saw an output")
            }
            Build::Name(binding) => {
                let inner = instance.next();
                let operand = self.register_operand(instance, inner, ty, constraint);
                if let Operand::Virtual(register, ..) = operand {
                    instance.named[usize::from(binding)] = register.into();
                }
                return operand;
            }
            Build::ScratchSlot => {
                let slot = self.scratch_slot();
                let address = self.graph.add_stack_address(slot, 0);
                self.register(address)
            }
            _ => {
                let number = self.number(instance, step);
                let constant = self.graph.nodes.push(Node::constant(ty, number));
                self.register(constant)
            }
        };
        Operand::Virtual(register, Role::Use, constraint)
    }

    fn zero_register(&self, instance: &Instance, step: Build, constraint: Constraint) -> Option<PReg> {
        let (zero, Constraint::Class(class)) = (self.target.facts.zero_register?, constraint) else { return None };
        let is_zero = match step {
            Build::Binding(binding) => {
                self.graph.constant(instance.node(binding)) == Some(0) && instance.named[usize::from(binding)].is_none()
            }
            _ => step == Build::Constant(0),
        };
        (is_zero && self.target[class].members.contains(zero)).then_some(zero)
    }

    fn scratch_slot(&mut self) -> Slot {
        let slots = &mut self.mir.slots;
        *self
            .scratch_slot
            .get_or_insert_with(|| slots.push(SlotInfo { size: SCRATCH_BYTES, align: 16, place: SlotPlace::Local }))
    }

    /// An immediate or a symbol.
    fn fixed_operand(&mut self, instance: &mut Instance, step: Build, fixup: Option<FixupId>) -> Operand {
        match (step, fixup) {
            (Build::Fixup(fixup), _) => {
                let symbol = instance.next();
                self.fixed_operand(instance, symbol, Some(fixup))
            }
            (Build::Described(index), Some(fixup)) => {
                let symbol = Symbol { kind: SymbolKind::Described, index: index.into() };
                Operand::Symbol(fixup, symbol, self.target.symbols[usize::from(index)].1)
            }
            (Build::Binding(binding), Some(fixup)) if self.graph.constant(instance.node(binding)).is_none() => {
                let symbol = self.graph.symbol(instance.node(binding)).expect("the pattern matched a symbol");
                Operand::Symbol(fixup, symbol.symbol, symbol.offset)
            }
            _ => Operand::imm(self.number(instance, step)),
        }
    }

    fn number(&self, instance: &mut Instance, step: Build) -> i64 {
        evaluate(self.target, self.graph, &instance.bindings, &mut instance.steps, step, self.root.ty)
    }

    fn push_built_address(&mut self, instance: &mut Instance, step: Build, set: ModeSetId) {
        match step {
            Build::Mode(mode) => {
                let end = self.scratch.operands.len() + usize::from(self.target[set].width);
                self.push_mode(instance, mode);
                self.scratch.operands.resize(end, Operand::None);
            }
            Build::Binding(binding) => self.push_address(set, instance.node(binding)),
            Build::ScratchSlot => {
                let slot = self.scratch_slot();
                let address = self.graph.add_stack_address(slot, 0);
                self.push_address(set, address);
            }
            _ => unreachable!("{step:?} is no address"),
        }
    }

    fn push_mode(&mut self, instance: &mut Instance, mode: ModeId) {
        let info = &self.target[mode];
        self.scratch.operands.push(Operand::Mode(mode));
        for (position, &kind) in (0..).zip(info.operands) {
            if Some(position) == info.base && instance.steps.as_slice()[0] == Build::ScratchSlot {
                instance.next();
                let slot = self.scratch_slot();
                self.scratch.operands.push(Operand::Slot(slot, 0));
            } else {
                self.push_operand(instance, kind);
            }
        }
    }
}
