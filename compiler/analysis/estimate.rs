//! Branch probabilities for a function of the IR: its own weights where it has them, and otherwise guesses.
//!
//! The guesses are those of Ball and Larus, in order of trust: paths that end badly are rare, loops repeat, and two
//! values are seldom equal.

use smallvec::SmallVec;

use super::{ControlFlow, Graph, refill};
use crate::ir::{Block, FloatPredicate, FnFlags, Function, IntPredicate, Intrinsic, Module, Opcode, Value};

const NORMAL: f32 = 1.0;
const COLD: f32 = 1.0 / 16.0;
const EXCEPTIONAL: f32 = 1e-6;
const LOOP_EXIT: f32 = 1.0 / 31.0;

/// Odds that a condition holds.
const LIKELY: f32 = 20.0 / 12.0;
const UNLIKELY: f32 = 1.0 / LIKELY;
const EXPECTED: f32 = 2000.0;

impl Graph {
    /// Makes this the graph of `func`. Nodes are numbered as its blocks, with edges in the same order.
    pub fn fill(&mut self, func: &Function) {
        self.clear();
        for block in func.blocks() {
            func.edges(block).iter().for_each(|edge| self.add_edge(edge.target.as_u32(), edge.weight as f32));
            self.end_node();
        }
        self.finish(Block::ENTRY.as_u32());
    }
}

impl ControlFlow {
    /// Guesses the probabilities of the edges without weights. The graph and its loops have to be those of `func`.
    pub fn estimate(&mut self, module: &Module, func: &Function) {
        if self.graph.edge_count() == 0 {
            return;
        }
        refill(&mut self.warmth, func.block_count(), NORMAL);
        for rank in (0..self.graph.reverse_postorder().len()).rev() {
            let node = self.graph.reverse_postorder()[rank];
            let block = Block::from_u32(node);
            let onward = func.successors(block).map(|target| self.warmth[target.as_u32() as usize]).reduce(f32::max);
            self.warmth[node as usize] = own_warmth(module, func, block).min(onward.unwrap_or(NORMAL));
            if func.edges(block).len() > 1 && func.edges(block).iter().all(|edge| edge.weight == 0) {
                self.guess_weights(func, block);
            }
        }
    }

    fn guess_weights(&mut self, func: &Function, block: Block) {
        let node = block.as_u32();
        let weight = |&target: &u32| {
            self.warmth[target as usize] * if self.loops.is_exit(node, target) { LOOP_EXIT } else { NORMAL }
        };
        let mut weights: SmallVec<f32, 8> = self.graph.successors(node).iter().map(weight).collect();
        let terminator = func.terminator(block);
        if func.opcode(terminator) == Opcode::Branch {
            let condition = func.operand(terminator);
            if let Some(odds) = expected_odds(func, condition) {
                weights.copy_from_slice(&[odds, 1.0]);
            } else if weights[0] == weights[1] {
                weights[0] *= guessed_odds(func, condition);
            }
        }
        self.graph.set_weights(node, &weights);
    }
}

fn own_warmth(module: &Module, func: &Function, block: Block) -> f32 {
    if matches!(func.opcode(func.terminator(block)), Opcode::Unreachable | Opcode::Resume) {
        return EXCEPTIONAL;
    }
    let warmth = |inst| match func.opcode(inst) {
        Opcode::LandingPad => Some(EXCEPTIONAL),
        Opcode::Call => match module.call_flags(func, inst) {
            flags if flags.contains(FnFlags::NO_RETURN) => Some(EXCEPTIONAL),
            flags => flags.contains(FnFlags::COLD).then_some(COLD),
        },
        _ => None,
    };
    func.insts(block).find_map(warmth).unwrap_or(NORMAL)
}

/// The odds of a condition that is `llvm.expect`, or compares it with a constant.
fn expected_odds(func: &Function, condition: Value) -> Option<f32> {
    let (hinted, compared, when_equal) = match func.opcode(condition) {
        Opcode::ICmp if func.int_predicate(condition) <= IntPredicate::Ne => {
            let [left, right] = func.operand_array(condition);
            (left, func.as_uint(right)?, func.int_predicate(condition) == IntPredicate::Eq)
        }
        _ => (condition, 1, true),
    };
    (func.intrinsic(hinted)? == Intrinsic::Expect).then_some(())?;
    let holds = (func.as_uint(func.call_args(hinted)[1])? == compared) == when_equal;
    Some(if holds { EXPECTED } else { 1.0 / EXPECTED })
}

fn guessed_odds(func: &Function, condition: Value) -> f32 {
    match func.opcode(condition) {
        Opcode::ICmp => integer_odds(func, condition),
        Opcode::FCmp => match func.float_predicate(condition) {
            FloatPredicate::Oeq | FloatPredicate::Ueq => UNLIKELY,
            FloatPredicate::One | FloatPredicate::Une => LIKELY,
            FloatPredicate::Uno => EXCEPTIONAL,
            FloatPredicate::Ord => 1.0 / EXCEPTIONAL,
            _ => 1.0,
        },
        _ => 1.0,
    }
}

fn integer_odds(func: &Function, compare: Value) -> f32 {
    use IntPredicate::{Eq, Ne, Sgt, Slt};
    let [left, right] = func.operand_array(compare);
    let tests_one_bit =
        func.opcode(left) == Opcode::And && func.as_uint(func.operands(left)[1]).is_some_and(u64::is_power_of_two);
    let constant = if func.ty(left).is_ptr() { Some(0) } else { func.as_int(right).filter(|_| !tests_one_bit) };
    match (func.int_predicate(compare), constant) {
        (Eq, Some(0 | -1)) | (Slt, Some(0 | 1)) => UNLIKELY,
        (Ne | Sgt, Some(0 | -1)) => LIKELY,
        _ => 1.0,
    }
}
