//! Leads every branch past the blocks that only jump, and removes those.

use super::edit::redirect;
use crate::analysis::refill;
use crate::mir::Function;
use crate::target::{MBlock, Opcode};

#[derive(Default)]
pub(super) struct Threading {
    /// Where each block's predecessors should go instead.
    forward: Vec<Option<MBlock>>,
}

impl Threading {
    pub fn run(&mut self, func: &mut Function) {
        refill(&mut self.forward, func.blocks.len(), None);
        let mut found = false;
        for &block in &func.order[1..] {
            let is_jump = matches!(func.insts_of(block), [inst] if inst.opcode == Opcode::JUMP);
            if is_jump
                && func.frame.opens_at != Some(block)
                && func.blocks[block].address_of.is_none()
                && !func.blocks[block].is_landing_pad
            {
                // A block that would lead to itself is an endless loop, and stays.
                let destination = self.destination(func.edges_of(block)[0].to);
                self.forward[block.as_u32() as usize] = Some(destination).filter(|&to| to != block);
                found = true;
            }
        }
        if found {
            self.bypass(func);
        }
    }

    /// Follows `forward` to its end, and shortens the way for next time.
    fn destination(&mut self, mut block: MBlock) -> MBlock {
        while let Some(next) = self.forward[block.as_u32() as usize] {
            let after = self.forward[next.as_u32() as usize].unwrap_or(next);
            self.forward[block.as_u32() as usize] = Some(after);
            block = after;
        }
        block
    }

    fn bypass(&mut self, func: &mut Function) {
        func.order.retain(|block| self.forward[block.as_u32() as usize].is_none());
        func.jump_tables.iter_mut().flatten().for_each(|entry| *entry = self.destination(*entry));
        for index in 0..func.order.len() {
            let block = func.order[index];
            if redirect(func, block, |to| self.destination(to)) {
                drop_needless_branch(func, block);
            }
        }
    }
}

/// Removes a conditional branch that leads where the jump after it does.
fn drop_needless_branch(func: &mut Function, block: MBlock) {
    let Some(branch) = func.conditional_branch(block) else { return };
    if let [taken, other] = func.edges_of_mut(block)
        && taken.to == other.to
    {
        taken.probability = 1.0;
        func.insts[branch] = func.insts[branch + 1];
        func.blocks[block].insts.end -= 1;
        func.blocks[block].edges.end -= 1;
    }
}
