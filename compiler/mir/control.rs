//! Questions about the branches of machine IR.

use super::{Edge, Function, Inst, span_of};
use crate::analysis::{ControlFlow, Graph};
use crate::target::{MBlock, Opcode, Operand};

impl Function {
    #[inline]
    pub fn edges_of_mut(&mut self, block: MBlock) -> &mut [Edge] {
        &mut self.edges[span_of(&self.blocks[block].edges)]
    }

    /// The block that a branch or a `JUMP` names.
    pub fn label_of(&self, inst: &Inst) -> Option<MBlock> {
        self.operands_of(inst).iter().find_map(|operand| match *operand {
            Operand::Symbol(_, symbol, _) => symbol.as_block(),
            _ => None,
        })
    }

    /// The index in `insts` of the block's conditional branch, if it has one right before its `JUMP`.
    pub fn conditional_branch(&self, block: MBlock) -> Option<usize> {
        let ([.., branch, jump], [taken, _]) = (self.insts_of(block), self.edges_of(block)) else { return None };
        let is_branch = jump.opcode == Opcode::JUMP && branch.site.is_none() && self.label_of(branch) == Some(taken.to);
        is_branch.then(|| self.blocks[block].insts.end as usize - 2)
    }

    /// The block whose top the prologue goes at.
    pub fn opening_block(&self) -> MBlock {
        self.frame.opens_at.unwrap_or(self.order[0])
    }

    /// Whether the frame is there when the block is reached.
    pub fn starts_in_frame(&self, block: MBlock) -> bool {
        block != self.opening_block() && !self.frameless_blocks.contains(block)
    }

    /// Fills the graph and the loops of `flow`.
    pub fn find_loops(&self, flow: &mut ControlFlow) {
        self.fill_graph(&mut flow.graph);
        flow.loops.compute(&flow.graph);
    }

    /// Makes `graph` this function's, with a node for each block under its own number.
    pub fn fill_graph(&self, graph: &mut Graph) {
        graph.clear();
        for block in self.blocks.keys() {
            self.edges_of(block).iter().for_each(|edge| graph.add_edge(edge.to.as_u32(), edge.probability));
            graph.end_node();
        }
        graph.finish(self.order[0].as_u32());
    }
}
