//! What the passes over allocated code have in common.

use std::ops::Range;

use crate::mir::{Block, Edge, Function, Inst, Traits};
use crate::target::{MBlock, Opcode, Operand, PReg, RegSet, Symbol};

/// Sends each edge of a block, and the branch that takes it, where `map` says. Tells whether any changed.
pub(super) fn redirect(func: &mut Function, block: MBlock, mut map: impl FnMut(MBlock) -> MBlock) -> bool {
    let mut changed = false;
    for edge in func.edges_of_mut(block) {
        let to = map(edge.to);
        changed |= std::mem::replace(&mut edge.to, to) != to;
    }
    if changed {
        for inst in func.blocks[block].insts.clone() {
            relabel(&mut func.operands[func.insts[inst as usize].operand_range()], &mut map);
        }
    }
    changed
}

pub(super) fn relabel(operands: &mut [Operand], mut map: impl FnMut(MBlock) -> MBlock) {
    for operand in operands {
        if let Operand::Symbol(_, symbol, _) = operand
            && let Some(label) = symbol.as_block()
        {
            *symbol = Symbol::block(map(label));
        }
    }
}

/// Appends to the pools a copy of an instruction, which has operands of its own.
pub(super) fn push_copy(func: &mut Function, inst: Inst) {
    let first_operand = func.operands.len() as u32;
    func.operands.extend_from_within(inst.operand_range());
    func.insts.push(Inst { first_operand, ..inst });
}

/// A `JUMP`, and the edges of a block that ends in it.
pub(super) fn new_jump(func: &mut Function, to: MBlock, origin: u32) -> (Inst, Range<u32>) {
    let (first_operand, edge) = (func.operands.len() as u32, func.edges.len() as u32);
    func.operands.push(func.target.symbol_operand(func.target.facts.jump, Symbol::block(to), 0));
    func.edges.push(Edge { to, args: 0..0, probability: 1.0 });
    let (opcode, traits, site) = (Opcode::JUMP, Traits::NONE, None.into());
    (Inst { opcode, traits, operand_count: 1, first_operand, site, origin }, edge..edge + 1)
}

/// Makes a block of the pool's instructions from `first` on. The caller gives it a place in `order`.
pub(super) fn finish_block(func: &mut Function, first: usize, edges: Range<u32>, frequency: f32) -> MBlock {
    func.blocks.push(Block { insts: first as u32..func.insts.len() as u32, edges, frequency, ..Block::default() })
}

/// Drops the instructions of a block that `keep` rejects. It sees each with those that have been kept before it.
pub(super) fn retain_insts(
    func: &mut Function,
    block: MBlock,
    mut keep: impl FnMut(&Function, &Inst, &[Inst]) -> bool,
) {
    let Range { start, end } = func.blocks[block].insts;
    let (start, mut kept) = (start as usize, start as usize);
    for index in start..end as usize {
        if keep(func, &func.insts[index], &func.insts[start..kept]) {
            func.insts[kept] = func.insts[index];
            kept += 1;
        }
    }
    func.blocks[block].insts.end = kept as u32;
}

pub(super) fn as_register(operand: &Operand) -> Option<PReg> {
    if let Operand::Reg(register) = *operand { Some(register) } else { None }
}

/// The registers that an instruction's opcode says it changes. Calls and pseudos change more.
pub(super) fn written_by(func: &Function, inst: &Inst) -> RegSet {
    let info = &func.target[inst.opcode];
    info.clobbers | func.operands_of(inst)[..info.outputs.into()].iter().filter_map(as_register).collect()
}
