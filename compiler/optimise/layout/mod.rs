//! Puts the blocks of allocated code in their final order, so that the likely paths fall through.
//!
//! On the way, needless jumps and moves go, equal tails are merged, and early returns are taken out of the frame.

mod branches;
mod edit;
mod moves;
mod order;
mod tails;
mod threading;
mod wrapping;

use cranelift_entity::EntityRef;

use crate::analysis::{Graph, Loops};
use crate::mir::Function;
use crate::target::{MBlock, Opcode};

/// The most instructions that are repeated to give a predecessor its own indirect jump, and so its own prediction.
const REPEATED_DISPATCH: usize = 12;
/// The same for a return, which counts itself.
const REPEATED_RETURN: usize = 2;

/// Lays out one function after another.
#[derive(Default)]
pub struct BlockLayout {
    threading: threading::Threading,
    tails: tails::Tails,
    moves: moves::Moves,
    graph: Graph,
    loops: Loops,
    order: order::Order,
}

impl BlockLayout {
    /// Without `optimise` the order stays, and only needless jumps go.
    pub fn run(&mut self, func: &mut Function, optimise: bool) {
        self.threading.run(func);
        if optimise {
            wrapping::shrink_wrap(func, &mut self.graph);
            if self.tails.merge(func) {
                self.threading.run(func);
            }
            func.fill_graph(&mut self.graph);
            self.moves.remove_redundant(func, &self.graph);
            self.loops.compute(&self.graph);
            self.order.run(func, &self.graph, &self.loops);
            mark_repeatable(func);
        }
        branches::favour_next_block(func);
    }
}

fn mark_repeatable(func: &mut Function) {
    for index in 1..func.order.len() {
        let block = func.order[index];
        if is_repeatable(func, block) {
            func.repeatable_blocks.insert(block);
        }
    }
}

fn is_repeatable(func: &Function, block: MBlock) -> bool {
    let insts = func.insts_of(block);
    let most = match insts.last().map(|inst| inst.opcode) {
        Some(Opcode::RETURN) => REPEATED_RETURN,
        Some(Opcode::JUMP) => return false,
        _ if !func.edges_of(block).is_empty() && func.blocks[block].loop_depth > 0 => REPEATED_DISPATCH,
        _ => return false,
    };
    insts.len() <= most && insts.iter().all(|inst| inst.site.is_none()) && !func.blocks[block].is_landing_pad
}

fn block_of(node: u32) -> MBlock {
    MBlock::new(node as usize)
}
