//! Joins two loads or two stores of neighbouring memory into one instruction, on targets that have such pairs.
//!
//! It runs on SSA, where only memory limits how far an access can move: the later load goes up to the earlier one, and
//! the earlier store goes down to the later one.

use crate::mir::{Function, Inst, Traits};
use crate::target::{ModeId, ModeInfo, Opcode, Operand, OperandKind, Slot, Target, VReg};

/// How many instructions may lie between the two.
const REACH: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Register(VReg),
    Slot(Slot),
}

/// A load or a store of a whole register, at a constant distance from a base.
#[derive(Clone, Copy)]
struct Access {
    /// The instruction that does two of these, unless this is two already.
    pair: Option<Opcode>,
    is_store: bool,
    value: Operand,
    base: Base,
    offset: i64,
    bytes: i64,
}

impl Access {
    fn of(func: &Function, inst: &Inst) -> Option<Access> {
        let storage = func.target.storages.iter().find(|it| inst.opcode == it.reload || inst.opcode == it.spill)?;
        let (is_store, operands) = (inst.opcode == storage.spill, func.operands_of(inst));
        let pair = if is_store { storage.spill_pair } else { storage.reload_pair };
        let (&value, address) = if is_store { operands.split_last() } else { operands.split_first() }?;
        let [Operand::Mode(mode), parts @ ..] = address else { return None };
        let mode = &func.target[*mode];
        let Operand::Imm(disp) = parts[usize::from(mode.disp.filter(|_| mode.index.is_none())?)] else { return None };
        let (base, offset) = match parts[usize::from(mode.base?)] {
            Operand::Virtual(register, ..) => (Base::Register(register), disp.get()),
            Operand::Slot(slot, offset) => (Base::Slot(slot), disp.get() + i64::from(offset)),
            _ => return None,
        };
        Some(Access { pair, is_store, value, base, offset, bytes: storage.types[0].bytes() as i64 })
    }

    fn is_beside(&self, other: &Access) -> bool {
        self.pair == other.pair && self.base == other.base && (self.offset - other.offset).abs() == self.bytes
    }

    /// Whether the two may be done in either order.
    fn commutes_with(&self, other: &Access) -> bool {
        let is_apart = self.offset + self.bytes <= other.offset || other.offset + other.bytes <= self.offset;
        !(self.is_store || other.is_store) || (self.base == other.base && is_apart)
    }
}

struct Entry {
    inst: Inst,
    access: Option<Access>,
}

/// Pairs the accesses of one function after another.
#[derive(Default)]
pub struct Pairer {
    block: Vec<Entry>,
}

impl Pairer {
    pub fn run(&mut self, func: &mut Function) {
        if func.has_volatile_accesses || func.target.storages.iter().all(|storage| storage.spill_pair.is_none()) {
            return;
        }
        let mut end = 0;
        for position in 0..func.order.len() {
            let block = func.order[position];
            self.block.clear();
            for index in func.blocks[block].insts.clone() {
                self.add(func, func.insts[index as usize]);
            }
            let start = end;
            for entry in &self.block {
                func.insts[end as usize] = entry.inst;
                end += 1;
            }
            func.blocks[block].insts = start..end;
        }
        func.insts.truncate(end as usize);
    }

    fn add(&mut self, func: &mut Function, inst: Inst) {
        let access = Access::of(func, &inst);
        match access.and_then(|access| self.join_to_earlier(func, inst, access)) {
            None => self.block.push(Entry { inst, access }),
            Some((index, pair)) if access.is_some_and(|access| access.is_store) => {
                self.block.remove(index);
                self.block.push(pair);
            }
            Some((index, pair)) => self.block[index] = pair,
        }
    }

    /// The position of the instruction that `inst` pairs with, and the pair.
    fn join_to_earlier(&self, func: &mut Function, inst: Inst, later: Access) -> Option<(usize, Entry)> {
        let recent = self.block.iter().enumerate().rev().take(REACH);
        let (index, earlier) =
            recent.filter_map(|(index, entry)| Some((index, entry.access?))).find(|it| it.1.is_beside(&later))?;
        let moved = if later.is_store { earlier } else { later };
        let may_cross = |Entry { inst, access }: &Entry| match access {
            Some(access) => moved.commutes_with(access),
            None => inst.traits.has(Traits::PURE) || inst.opcode == Opcode::COPY,
        };
        if !self.block[index + 1..].iter().all(may_cross) {
            return None;
        }
        let (low, high) = if earlier.offset < later.offset { (earlier, later) } else { (later, earlier) };
        Some((index, join(func, inst, low, high)?))
    }
}

/// The instruction that does both accesses, and what it covers.
fn join(func: &mut Function, like: Inst, low: Access, high: Access) -> Option<Entry> {
    let (mode, address) = pair_address(func.target, &low)?;
    let (first_operand, values) = (func.operands.len() as u32, [low.value, high.value]);
    let (outputs, inputs) = values.split_at(if low.is_store { 0 } else { 2 });
    func.operands.extend(outputs.iter().chain(&[Operand::Mode(mode)]).chain(&address).chain(inputs));
    let operand_count = func.operands.len() as u32 - first_operand;
    let inst = Inst { opcode: low.pair?, traits: Traits::NONE, first_operand, operand_count, ..like };
    Some(Entry { inst, access: Some(Access { pair: None, bytes: 2 * low.bytes, ..low }) })
}

/// The mode and its operands, if the pair that starts with `low` can reach it.
fn pair_address(target: &Target, low: &Access) -> Option<(ModeId, [Operand; 2])> {
    let as_address = |kind: &OperandKind| if let OperandKind::Address(set) = *kind { Some(set) } else { None };
    let &[mode] = target[target[low.pair?].operands.iter().find_map(as_address)?].modes else { return None };
    let ModeInfo { operands: &[OperandKind::Register(_, role, constraint), OperandKind::Immediate(disp)], .. } =
        target[mode]
    else {
        return None;
    };
    let base = match low.base {
        Base::Register(register) => Operand::Virtual(register, role, constraint),
        Base::Slot(slot) => Operand::Slot(slot, 0),
    };
    (target[disp].fits)(low.offset).then_some((mode, [base, Operand::imm(low.offset)]))
}
