//! Tells in constant time whether a safepoint can lie between a value's definition and a use.
//!
//! Take the heap's layout as one SSA variable that each safepoint assigns. A version of it is an epoch. Some path from
//! a definition to a use passes a safepoint exactly when the two see different epochs. The same holds of a
//! coroutine's suspends.

use cranelift_entity::EntityRef;

use super::frontier::Frontiers;
use crate::analysis::ControlFlow;
use crate::ir::{Block, Function, Value};

/// The time from one safepoint, or one merge of several, to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Epoch(u32);

impl Epoch {
    /// The epoch in which the function starts.
    pub const FIRST: Epoch = Epoch(0);
}

pub struct Epochs {
    /// For each value, the epochs in which it reads its operands and in which it is defined.
    spans: Vec<[Epoch; 2]>,
}

impl Epochs {
    /// `flow` must have its dominators.
    pub fn find(func: &Function, flow: &ControlFlow, is_safepoint: impl Fn(Value) -> bool) -> Self {
        let order = flow.dominators.preorder();
        let collects = |&node: &u32| func.insts(Block::from_u32(node)).any(&is_safepoint);
        let mut is_merge = vec![false; func.block_count()];
        let mut frontiers = Frontiers::default();
        for &node in frontiers.prepare(flow).merges(&flow.dominators, order.iter().copied().filter(collects), 1) {
            is_merge[node as usize] = true;
        }
        let mut epochs = Epochs { spans: vec![[Epoch::FIRST; 2]; func.value_count()] };
        let mut fresh = (1..).map(Epoch);
        for &node in order {
            let mut epoch = match flow.dominators.immediate_dominator(node) {
                Some(_) if is_merge[node as usize] => fresh.next().unwrap(),
                Some(parent) => epochs.leaving(func, Block::from_u32(parent)),
                None => Epoch::FIRST,
            };
            let block = Block::from_u32(node);
            for value in func.params(block).iter().copied().chain(func.insts(block)) {
                let after = if is_safepoint(value) { fresh.next().unwrap() } else { epoch };
                epochs.spans[value.index()] = [std::mem::replace(&mut epoch, after), after];
            }
        }
        epochs
    }

    /// Whether the value existed when the epochs were found.
    pub fn knows(&self, value: Value) -> bool {
        value.index() < self.spans.len()
    }

    /// When an instruction reads its operands.
    pub fn reading(&self, inst: Value) -> Epoch {
        self.spans[inst.index()][0]
    }

    pub fn defining(&self, value: Value) -> Epoch {
        self.spans[value.index()][1]
    }

    /// When the edges of a block read their arguments.
    pub fn leaving(&self, func: &Function, block: Block) -> Epoch {
        self.defining(func.terminator(block))
    }
}
