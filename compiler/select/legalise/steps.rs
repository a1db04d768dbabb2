//! The variables that a loop steps on: equal ones are merged, and each step is put off until its result is needed.
//!
//! In `*p++ = x`, the new pointer comes before the last use of the old one. The two would need a register each, and a
//! copy at the end of the loop.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::Legaliser;
use crate::ir::{Block, Opcode, Type, Value};

const MOST_DELAYED: usize = 8;
const MOST_COUNTERS: usize = 8;

impl Legaliser<'_> {
    /// Unrolling gives a loop a second counter, which often starts and steps as its index does.
    pub(super) fn merge_counters(&mut self, header: Block) {
        let func = self.func;
        let &[one, other] = self.flow.graph.predecessors(header.as_u32()) else { return };
        let edge_from = |block| func.edges(Block::from_u32(block)).iter().find(|edge| edge.target == header);
        let (Some(&one), Some(&other)) = (edge_from(one), edge_from(other)) else { return };
        let mut counters = SmallVec::<_, MOST_COUNTERS>::new();
        for (position, &param) in func.params(header).iter().enumerate() {
            let args = [one, other].map(|edge| func.edge_args(edge)[position]);
            let stepping = |way: usize| match (func.opcode(args[way]), func.ty(param)) {
                (Opcode::Add, Type::I32 | Type::I64) if func.operand(args[way]) == param => {
                    let (start, step) = (func.as_int(args[1 - way])?, func.as_int(func.operands(args[way])[1])?);
                    Some((way, func.ty(param), start, step))
                }
                _ => None,
            };
            let Some(course) = stepping(0).or_else(|| stepping(1)) else { continue };
            if let Some(&(_, twin)) = counters.iter().find(|(known, _)| *known == course) {
                self.define(param, &[twin]);
            } else if counters.len() < MOST_COUNTERS {
                counters.push((course, self.one(param)));
            }
        }
    }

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
