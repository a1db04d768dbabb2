//! Shrink wrapping: the paths on which a function returns early run without its frame.
//!
//! A *bare* region grows from the entry for as long as its blocks need no frame. The best region is kept that has one
//! way into the rest of the function, and the prologue goes there. Since the allocator copies arguments to preserved
//! registers first thing, those copies are *deferred* to that place too, and bare blocks read their sources instead.

use smallvec::SmallVec;

use super::edit::{as_register, finish_block, new_jump, push_copy, redirect, retain_insts, written_by};
use crate::analysis::Graph;
use crate::mir::{Function, Inst, Traits};
use crate::target::{ClassId, MBlock, Opcode, Operand, PReg, RegSet, Target, Ty};

const MOST_BARE_BLOCKS: usize = 12;
/// A block that leaves the function, and that framed code reaches too, is duplicated if it is no longer than this.
const LONGEST_DUPLICATE: usize = 6;
/// The part of all calls that has to do without the frame.
const LEAST_GAIN: f32 = 0.05;

#[derive(Clone, Copy)]
struct Deferred {
    inst: Inst,
    to: PReg,
    from: PReg,
    bytes: u32,
}

/// A block that the region leads to.
#[derive(Clone, Copy)]
struct Way {
    block: MBlock,
    /// How many of its edges come from the region.
    edges: usize,
    traffic: f32,
    can_be_bare: bool,
}

#[derive(Clone, Default)]
struct Region {
    blocks: SmallVec<MBlock, MOST_BARE_BLOCKS>,
    ways: SmallVec<Way, MOST_BARE_BLOCKS>,
}

struct Wrapper {
    /// The registers that a prologue saves or uses.
    of_frame: RegSet,
    deferred: SmallVec<Deferred, 6>,
}

pub(super) fn shrink_wrap(func: &mut Function, graph: &mut Graph) {
    let (rules, entry) = (&func.target.facts.stack, func.order[0]);
    let needs_frame = func.frame.has_calls || func.frame.saves_registers || !func.slots.is_empty();
    if !needs_frame || func.frame.is_dynamic || func.frame.realign_to.is_some() || func.edges_of(entry).len() != 2 {
        return;
    }
    let own = [rules.stack_pointer, rules.frame_pointer, rules.return_address, rules.hardened.probes.limit];
    let of_frame = func.convention.preserved.iter().fold(RegSet::of(&own), |all, kept| all | RegSet::of(kept.regs));
    let mut wrapper = Wrapper { of_frame, deferred: SmallVec::new() };
    if wrapper.can_be_bare(func, entry, true) {
        func.fill_graph(graph);
        if let Some(region) = wrapper.best_region(func, graph) {
            wrapper.apply(func, graph, region);
        }
    }
}

impl Wrapper {
    fn can_be_bare(&mut self, func: &Function, block: MBlock, may_defer: bool) -> bool {
        let (data, mut overwritten) = (&func.blocks[block], RegSet::EMPTY);
        let (insts, goes_on) = (func.insts_of(block), !data.edges.is_empty());
        if goes_on && insts[insts.len() - 1].opcode != Opcode::JUMP || data.is_landing_pad || data.address_of.is_some()
        {
            return false;
        }
        for inst in insts {
            if let Some(copy) = self.as_deferred(func, inst).filter(|_| may_defer) {
                self.deferred.push(copy);
                continue;
            }
            let info = &func.target[inst.opcode];
            let written = written_by(func, inst);
            let is_call = (inst.site.is_some() || info.is_call) && !inst.traits.has(Traits::TAIL_CALL);
            if is_call || !(written & self.of_frame).is_empty() || !self.can_read_bare(func, inst, overwritten) {
                return false;
            }
            overwritten |= written & self.deferred.iter().map(|copy| copy.from).collect();
            if goes_on && !overwritten.is_empty() {
                return false;
            }
        }
        true
    }

    fn as_deferred(&self, func: &Function, inst: &Inst) -> Option<Deferred> {
        let storage = func.target.storages.iter().find(|storage| storage.copy == inst.opcode)?;
        let &[Operand::Reg(to), Operand::Reg(from)] = func.operands_of(inst) else { return None };
        let is_new = self.of_frame.contains(to) && !self.of_frame.contains(from) && self.copy_to(to).is_none();
        is_new.then(|| Deferred { inst: *inst, to, from, bytes: bytes_of(func.target, storage.class) })
    }

    fn copy_to(&self, register: PReg) -> Option<&Deferred> {
        self.deferred.iter().find(|copy| copy.to == register)
    }

    /// Whether each input is there without the frame. `overwritten` are the sources of deferred copies that aren't.
    fn can_read_bare(&self, func: &Function, inst: &Inst, overwritten: RegSet) -> bool {
        let (target, operands) = (func.target, func.operands_of(inst));
        let has_stand_in = |position: usize, register| {
            let stand_in = self.copy_to(register).zip(target.class_at(inst.opcode, operands, position));
            stand_in.is_some_and(|(copy, class)| {
                !overwritten.contains(copy.from)
                    && target[class].members.contains(copy.from)
                    && bytes_of(target, class) <= copy.bytes
            })
        };
        operands.iter().enumerate().all(|(position, operand)| match *operand {
            Operand::Reg(register) => !self.of_frame.contains(register) || has_stand_in(position, register),
            Operand::Slot(..) | Operand::InSlot(..) => false,
            _ => true,
        })
    }

    fn best_region(&mut self, func: &Function, graph: &Graph) -> Option<Region> {
        let (mut region, mut best, mut best_gain) = (Region::default(), None, LEAST_GAIN);
        let mut next = Some(func.order[0]);
        while let Some(block) = next.filter(|_| region.blocks.len() < MOST_BARE_BLOCKS) {
            self.grow(func, &mut region, block);
            let mut framed = region.ways.iter().filter(|way| !is_bare_exit(func, graph, way));
            if let (Some(way), None) = (framed.next(), framed.next())
                && 1.0 - way.traffic > best_gain
            {
                (best, best_gain) = (Some(region.clone()), 1.0 - way.traffic + LEAST_GAIN);
            }
            let can_join =
                |way: &&Way| way.can_be_bare && is_private(graph, way) && !func.edges_of(way.block).is_empty();
            next = region.ways.iter().find(can_join).map(|way| way.block);
        }
        best
    }

    fn grow(&mut self, func: &Function, region: &mut Region, block: MBlock) {
        region.blocks.push(block);
        region.ways.retain(|way| way.block != block);
        for edge in func.edges_of(block) {
            let traffic = func.blocks[block].frequency * edge.probability;
            match region.ways.iter_mut().find(|way| way.block == edge.to) {
                Some(way) => (way.edges, way.traffic) = (way.edges + 1, way.traffic + traffic),
                None => {
                    let can_be_bare = self.can_be_bare(func, edge.to, false);
                    region.ways.push(Way { block: edge.to, edges: 1, traffic, can_be_bare });
                }
            }
        }
    }

    fn apply(&self, func: &mut Function, graph: &Graph, region: Region) {
        self.remove_deferred(func);
        let mut bare = region.blocks.clone();
        for way in &region.ways {
            let is_exit = is_bare_exit(func, graph, way);
            if is_exit && is_private(graph, way) {
                bare.push(way.block);
                continue;
            }
            let stand_in = if is_exit { duplicate(func, way) } else { self.add_opening(func, way) };
            bare.extend(is_exit.then_some(stand_in));
            let position = func.order.iter().position(|&block| block == way.block).unwrap_or(func.order.len());
            func.order.insert(position, stand_in);
            for &block in &region.blocks {
                redirect(func, block, |to| if to == way.block { stand_in } else { to });
            }
        }
        for block in bare {
            self.read_sources(func, block);
            func.frameless_blocks.insert(block);
        }
    }

    fn remove_deferred(&self, func: &mut Function) {
        let is_same = |a: &Inst, b: &Inst| (a.opcode, a.first_operand) == (b.opcode, b.first_operand);
        retain_insts(func, func.order[0], |_, inst, _| !self.deferred.iter().any(|copy| is_same(&copy.inst, inst)));
    }

    fn add_opening(&self, func: &mut Function, way: &Way) -> MBlock {
        let (first, origin) = (func.insts.len(), func.insts_of(way.block)[0].origin);
        func.insts.extend(self.deferred.iter().map(|copy| Inst { origin, ..copy.inst }));
        let (jump, edges) = new_jump(func, way.block, origin);
        func.insts.push(jump);
        let opening = finish_block(func, first, edges, way.traffic);
        func.frame.opens_at = Some(opening);
        opening
    }

    fn read_sources(&self, func: &mut Function, block: MBlock) {
        for index in func.blocks[block].insts.clone() {
            for operand in &mut func.operands[func.insts[index as usize].operand_range()] {
                if let Some(copy) = as_register(operand).and_then(|register| self.copy_to(register)) {
                    *operand = Operand::Reg(copy.from);
                }
            }
        }
    }
}

/// Whether only the region leads there.
fn is_private(graph: &Graph, way: &Way) -> bool {
    graph.predecessors(way.block.as_u32()).iter().filter(|&&from| graph.is_reachable(from)).nth(way.edges).is_none()
}

fn is_bare_exit(func: &Function, graph: &Graph, way: &Way) -> bool {
    way.can_be_bare
        && func.edges_of(way.block).is_empty()
        && (func.insts_of(way.block).len() <= LONGEST_DUPLICATE || is_private(graph, way))
}

fn duplicate(func: &mut Function, way: &Way) -> MBlock {
    let first = func.insts.len();
    for index in func.blocks[way.block].insts.clone() {
        push_copy(func, func.insts[index as usize]);
    }
    let original = &mut func.blocks[way.block].frequency;
    *original = (*original - way.traffic).max(0.0);
    finish_block(func, first, 0..0, way.traffic)
}

/// The most that an operand of the class reads or writes.
fn bytes_of(target: &Target, class: ClassId) -> u32 {
    let types = Ty::ALL.iter().filter(|&&ty| target[class].types.contains(ty));
    types.map(|ty| ty.bytes()).max().unwrap_or(0)
}
