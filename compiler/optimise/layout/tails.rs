//! Blocks that end alike, and go on to the same place, get one copy of their common tail.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::edit::{finish_block, new_jump, push_copy};
use crate::analysis::refill;
use crate::mir::{Function, Inst, NO_ORIGIN};
use crate::target::{MBlock, Opcode};

/// A shorter tail isn't worth another jump, unless it is all there is to its blocks.
const SHORTEST_TAIL: usize = 3;

#[derive(Default)]
pub(super) struct Tails {
    /// How many blocks just jump to each block, and last how many leave the function.
    arrivals: Vec<u32>,
    /// Blocks that may have a tail in common are neighbours.
    candidates: Vec<(Option<MBlock>, u64, MBlock)>,
    /// Each new block, and the last of those that lead to it.
    added: Vec<(MBlock, MBlock)>,
    group: Vec<MBlock>,
}

impl Tails {
    /// Tells whether anything was merged.
    pub fn merge(&mut self, func: &mut Function) -> bool {
        self.find_candidates(func);
        self.added.clear();
        // What is left of the blocks may end alike again, and every round uses up instructions.
        while self.candidates.len() > 1 {
            let mut candidates = std::mem::take(&mut self.candidates);
            candidates.sort_unstable();
            for similar in candidates.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|similar| similar.len() > 1) {
                self.merge_group(func, similar.iter().map(|candidate| candidate.2));
            }
        }
        self.insert_added(func);
        !self.added.is_empty()
    }

    fn find_candidates(&mut self, func: &Function) {
        let exit = func.blocks.len();
        let index_of = |next: Option<MBlock>| next.map_or(exit, |next| next.as_u32() as usize);
        let ends = || func.order.iter().filter_map(|&block| Some((block, way_out(func, block)?)));
        refill(&mut self.arrivals, exit + 1, 0);
        ends().for_each(|(_, next)| self.arrivals[index_of(next)] += 1);
        self.candidates.clear();
        for (block, next) in ends() {
            if self.arrivals[index_of(next)] > 1 {
                self.add_candidate(func, block, next);
            }
        }
    }

    fn add_candidate(&mut self, func: &Function, block: MBlock, next: Option<MBlock>) {
        let body = body_of(func, block);
        let tail = &body[body.len().saturating_sub(SHORTEST_TAIL)..];
        if !tail.is_empty() && tail.iter().all(|inst| can_be_shared(func, inst)) {
            let mut hasher = FxHasher::default();
            func.frameless_blocks.contains(block).hash(&mut hasher);
            tail.iter().for_each(|inst| (inst.opcode, func.operands_of(inst)).hash(&mut hasher));
            self.candidates.push((next, hasher.finish(), block));
        }
    }

    fn merge_group(&mut self, func: &mut Function, similar: impl Iterator<Item = MBlock>) {
        let mut group = std::mem::take(&mut self.group);
        group.clear();
        group.extend(similar);
        let length = common_length(func, &group);
        let is_frameless = |&block: &MBlock| func.frameless_blocks.contains(block);
        let is_alike = group.iter().all(|block| is_frameless(block) == is_frameless(&group[0]));
        if is_alike && (length >= SHORTEST_TAIL || group.iter().all(|&block| body_of(func, block).len() == length)) {
            let tail = split_off(func, &group, length);
            self.added.extend(group.last().map(|&last| (last, tail)));
            group.iter().for_each(|&block| self.add_candidate(func, block, Some(tail)));
        }
        self.group = group;
    }

    /// Puts each tail after a block that leads to it, the later ones first since those lead to the earlier.
    fn insert_added(&mut self, func: &mut Function) {
        if self.added.is_empty() {
            return;
        }
        self.added.sort_unstable_by_key(|&(after, tail)| (after, std::cmp::Reverse(tail)));
        for block in std::mem::take(&mut func.order) {
            let first = self.added.partition_point(|&(after, _)| after < block);
            func.order.push(block);
            func.order.extend(self.added[first..].iter().take_while(|added| added.0 == block).map(|added| added.1));
        }
    }
}

/// For a block that has no choice to make: the block that it jumps to, if it doesn't leave the function.
fn way_out(func: &Function, block: MBlock) -> Option<Option<MBlock>> {
    match func.edges_of(block) {
        [] => Some(None),
        [edge] if func.insts_of(block).last()?.opcode == Opcode::JUMP && edge.to != block => Some(Some(edge.to)),
        _ => None,
    }
}

/// The instructions of a block without its `JUMP`.
fn body_of(func: &Function, block: MBlock) -> &[Inst] {
    match func.insts_of(block) {
        [body @ .., last] if last.opcode == Opcode::JUMP => body,
        all => all,
    }
}

fn can_be_shared(func: &Function, inst: &Inst) -> bool {
    let site = inst.site.expand().map(|site| &func.sites[site]);
    inst.opcode != Opcode::INCOMING && site.is_none_or(|site| site.record.is_none() && !site.returns_twice)
}

fn common_length(func: &Function, group: &[MBlock]) -> usize {
    let is_same = |a: &Inst, b: &Inst| {
        let clobbers = |inst: &Inst| inst.site.map(|site| func.sites[site].clobbers);
        (a.opcode, func.operands_of(a), clobbers(a)) == (b.opcode, func.operands_of(b), clobbers(b))
            && a.traits == b.traits
            && can_be_shared(func, b)
    };
    let model = body_of(func, group[0]).iter().rev().take_while(|inst| can_be_shared(func, inst));
    let is_everywhere = |&(distance, inst): &(usize, &Inst)| {
        group[1..]
            .iter()
            .all(|&block| body_of(func, block).iter().nth_back(distance).is_some_and(|it| is_same(inst, it)))
    };
    model.enumerate().take_while(is_everywhere).count()
}

/// Moves the last `length` instructions of the bodies to a new block.
fn split_off(func: &mut Function, group: &[MBlock], length: usize) -> MBlock {
    let (model, first) = (func.blocks[group[0]].clone(), func.insts.len());
    let tail_start =
        |func: &Function, block: MBlock| func.blocks[block].insts.start + (body_of(func, block).len() - length) as u32;
    for index in tail_start(func, group[0])..model.insts.end {
        push_copy(func, Inst { origin: NO_ORIGIN, ..func.insts[index as usize] });
    }
    let frequency = group.iter().map(|&block| func.blocks[block].frequency).sum();
    let tail = finish_block(func, first, model.edges, frequency);
    if func.frameless_blocks.contains(group[0]) {
        func.frameless_blocks.insert(tail);
    }
    for &block in group {
        let cut = tail_start(func, block);
        let (jump, edges) = new_jump(func, tail, func.insts[cut as usize].origin);
        func.insts[cut as usize] = jump;
        (func.blocks[block].insts.end, func.blocks[block].edges) = (cut + 1, edges);
    }
    tail
}
