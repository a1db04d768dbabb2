//! Folds each instruction, and replaces it by an equal one that dominates it.
//!
//! A load is equal to an earlier load or store of the same address if nothing was written between them. That is known
//! only along blocks with one predecessor, which costs nothing to follow.

use std::collections::hash_map::Entry;

use cranelift_entity::packed_option::ReservedValue;
use rustc_hash::FxHashMap;

use super::fold::{converts_reference, fold};
use crate::analysis::{ControlFlow, Dominators, Node};
use crate::ir::{Block, Function, Module, Opcode, Type, Value};
use crate::transform::dead_code::is_removable;
use crate::transform::edit::{Cursor, replace_inst};

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    opcode: Opcode,
    ty: Type,
    /// For a load, the version of memory.
    immediate: u64,
    operands: [Value; 4],
}

impl Expression {
    fn new(opcode: Opcode, ty: Type, immediate: u64, given: &[Value]) -> Option<Self> {
        let mut operands = [Value::reserved_value(); 4];
        operands.get_mut(..given.len())?.copy_from_slice(given);
        Some(Expression { opcode, ty, immediate, operands })
    }
}

struct Numbering<'a> {
    module: &'a Module,
    func: &'a mut Function,
    dominators: &'a Dominators,
    /// The latest value of each expression, and the block from which on it is known.
    known: FxHashMap<Expression, (Value, Node)>,
    memory: u64,
    last_version: u64,
}

/// `flow` must have the dominators.
pub fn number_values(module: &Module, func: &mut Function, flow: &ControlFlow) {
    let known = FxHashMap::with_capacity_and_hasher(func.value_count() / 4, Default::default());
    let mut memory_after = vec![0; func.block_count()];
    let mut numbering = Numbering { module, func, dominators: &flow.dominators, known, memory: 0, last_version: 0 };
    for &node in flow.dominators.preorder() {
        match flow.graph.predecessors(node) {
            &[only] => numbering.memory = memory_after[only as usize],
            _ => numbering.change_memory(),
        }
        let mut cursor = Cursor::new(numbering.func, Block::from_u32(node));
        while let Some(inst) = cursor.advance(numbering.func) {
            if let Some(equal) = numbering.visit(inst, node) {
                replace_inst(numbering.func, inst, equal);
            }
        }
        memory_after[node as usize] = numbering.memory;
    }
    func.apply_replacements();
}

impl Numbering<'_> {
    fn change_memory(&mut self) {
        self.last_version += 1;
        self.memory = self.last_version;
    }

    fn visit(&mut self, inst: Value, node: Node) -> Option<Value> {
        self.func.resolve_operands(inst);
        if let Some(folded) = fold(&self.module.types, self.func, inst) {
            return Some(folded);
        }
        let (func, opcode) = (&*self.func, self.func.opcode(inst));
        let immediate = match opcode {
            Opcode::Load if func.memory_access(inst).is_plain() => self.memory,
            Opcode::Store if func.memory_access(inst).is_plain() => return self.note_store(inst, node),
            Opcode::Jump | Opcode::Branch | Opcode::Switch => return None,
            _ if opcode.is_pure() && !converts_reference(&self.module.types, func, inst) => func.immediate(inst),
            _ => {
                if !is_removable(func, inst) {
                    self.change_memory();
                }
                return None;
            }
        };
        let earlier =
            self.find_or_add(Expression::new(opcode, func.ty(inst), immediate, func.operands(inst))?, inst, node)?;
        if opcode != Opcode::Load {
            let promised_by_both = self.func.flags(earlier) & self.func.flags(inst);
            self.func.set_flags(earlier, promised_by_both);
        }
        Some(earlier)
    }

    fn note_store(&mut self, store: Value, node: Node) -> Option<Value> {
        self.change_memory();
        let [address, stored] = self.func.operand_array(store);
        self.known
            .insert(Expression::new(Opcode::Load, self.func.ty(stored), self.memory, &[address])?, (stored, node));
        None
    }

    /// In preorder, a value that doesn't dominate this block dominates no later one.
    fn find_or_add(&mut self, expression: Expression, inst: Value, node: Node) -> Option<Value> {
        match self.known.entry(expression) {
            Entry::Occupied(entry) if self.dominators.dominates(entry.get().1, node) => Some(entry.get().0),
            entry => {
                entry.insert_entry((inst, node));
                None
            }
        }
    }
}
