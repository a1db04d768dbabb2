//! Terminators, and branches on several conditions at once.

use super::Legaliser;
use super::blocks::Destination;
use crate::ir::{Edge, Opcode, Value};
use crate::select::build::Test;
use crate::select::graph::Id;
use crate::target::{self, Condition, Op, Ty};

/// How deep a tree of `and` and `or` may be for its leaves to get a branch each.
const MAX_SPLIT_DEPTH: u32 = 4;
/// How many blocks at the start of a function may get returns of their own.
const EARLY_BLOCKS: usize = 6;

impl Legaliser<'_> {
    pub(super) fn lower_terminator(&mut self, inst: Value) {
        let edges = self.func.edges(self.source);
        match self.func.opcode(inst) {
            Opcode::Jump if self.returns_early(edges[0]) => self.return_along(edges[0]),
            Opcode::Jump => {
                let to = self.destination(edges[0]);
                self.jump(&to);
            }
            Opcode::Branch => self.lower_branch(inst, [edges[0], edges[1]]),
            Opcode::Switch => self.lower_switch(inst),
            Opcode::IndirectBr if !edges.is_empty() => self.lower_indirect_branch(inst),
            Opcode::Ret => self.lower_return(inst),
            Opcode::Resume => self.lower_resume(inst),
            _ => self.end_unreachable(),
        }
    }

    fn lower_branch(&mut self, inst: Value, edges: [Edge; 2]) {
        let returns = edges.map(|edge| self.returns_early(edge) && edges[0].target != edges[1].target);
        let ways = [0, 1].map(|way| if returns[way] { self.extra_block() } else { self.destination(edges[way]) });
        let [taken, other] = &ways;
        self.pass_tested_zero(inst, [taken, other]);
        let probability = self.flow.graph.probabilities(self.source.as_u32())[0];
        let depth = if self.options.optimise && taken.block != other.block { MAX_SPLIT_DEPTH } else { 0 };
        self.branch_on(self.func.operand(inst), taken, other, probability, depth);
        for way in (0..2).filter(|&way| returns[way]) {
            self.start_block(ways[way].block);
            self.return_along(edges[way]);
        }
    }

    /// Whether an edge near the entry, and before any call, leads to a block that only returns its parameter. With a
    /// return of its own, it needs neither the register that the other paths put their results in, nor their frame.
    #[inline]
    fn returns_early(&self, edge: Edge) -> bool {
        let func = self.func;
        let is_early = self.mir.order.len() <= EARLY_BLOCKS && self.mir.sites.is_empty();
        is_early && self.options.optimise && !func.is_managed && {
            let last = func.terminator(edge.target);
            func.opcode(last) == Opcode::Ret
                && func.first_inst(edge.target) == Some(last)
                && func.params(edge.target).len() == 1
                && func.operands(last) == func.params(edge.target)
        }
    }

    fn return_along(&mut self, edge: Edge) {
        let (last, result) = (self.func.terminator(edge.target), self.edge_arguments(edge));
        self.define(self.func.operand(last), &result);
        self.origin = last.as_u32();
        self.lower_return(last);
    }

    /// Where a loop has just found a variable to be zero and passes zero on, passing the variable needs no instruction.
    #[inline]
    fn pass_tested_zero(&mut self, branch: Value, [taken, other]: [&Destination; 2]) {
        if self.mir.blocks[self.block].loop_depth == 0 || taken.block == other.block {
            return;
        }
        let condition = self.one(self.func.operand(branch));
        let Some(Test { condition, op: Op::CmpEqual, left, right }) = self.as_test(condition) else { return };
        if self.graph[left].op == Op::Given && self.graph.constant(right) == Some(0) && !self.func.is_managed {
            self.replace_argument(if condition == Condition::Eq { taken } else { other }, right, left);
        }
    }

    pub(super) fn end_unreachable(&mut self) {
        self.pseudo(target::Opcode::UNREACHABLE, []);
        self.end_block();
    }

    /// The operands of a logical `and` (true) or `or` (false) that nothing else uses.
    fn junction(&self, condition: Value) -> Option<(bool, Value, Value)> {
        let func = self.func;
        if !self.is_used_once(condition) || func.block_of(condition) != Some(self.source) {
            return None;
        }
        match (func.opcode(condition), func.operands(condition)) {
            (Opcode::And, &[left, right]) => Some((true, left, right)),
            (Opcode::Or, &[left, right]) => Some((false, left, right)),
            (Opcode::Select, &[left, right, other]) if func.as_uint(other) == Some(0) => Some((true, left, right)),
            (Opcode::Select, &[left, other, right]) if func.as_uint(other) == Some(1) => Some((false, left, right)),
            _ => None,
        }
    }

    fn branch_on(&mut self, condition: Value, taken: &Destination, other: &Destination, probability: f32, depth: u32) {
        let Some((is_and, left, right)) = self.junction(condition).filter(|_| depth > 0) else {
            let condition = self.one(condition);
            let test = self.test(condition);
            return self.branch(test, taken, other, probability);
        };
        // Each of the two is taken to decide half of the cases that one can decide alone.
        let second = self.extra_block();
        let remaining = if is_and {
            let passes = (1.0 + probability) / 2.0;
            self.branch_on(left, &second, other, passes, depth - 1);
            probability / passes
        } else {
            let decides = probability / 2.0;
            self.branch_on(left, taken, &second, decides, depth - 1);
            decides / (1.0 - decides)
        };
        self.start_block(second.block);
        self.branch_on(right, taken, other, remaining, depth - 1);
    }

    /// A `select` of booleans, which is often a logical operation in disguise.
    pub(super) fn choose_boolean(&mut self, condition: Id, if_true: Id, if_false: Id) -> Id {
        let (op, other, negated) = match (self.graph.constant(if_true), self.graph.constant(if_false)) {
            (_, Some(0)) => (Op::And, if_true, 0),
            (Some(1), _) => (Op::Or, if_false, 0),
            (Some(0), _) => (Op::And, if_false, 1),
            (_, Some(1)) => (Op::Or, if_true, 1),
            _ => {
                let test = self.test(condition);
                return self.choose(test, if_true, if_false);
            }
        };
        let condition = self.binary_imm(Op::Xor, condition, negated);
        self.node(op, Ty::I32, &[condition, other])
    }
}
