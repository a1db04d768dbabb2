//! Turns the records of machine IR into stack maps, with DWARF's register numbers and the frame's offsets.

use cairn_runtime::{FrameRule, FunctionMaps, LiveOut, Location, RecordKind, SavedRegister};

use super::assembler::{Assembler, Label, widen};
use super::roots::RootRanges;
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::mir::{self, Function, Inst, Record, Safepoint, Site};
use crate::target::{Operand, PReg, Slot, Target};

const WORD_BYTES: u16 = 8;

pub(super) struct PlacedRecord {
    pub at: Label,
    pub inst: Inst,
    pub view: View,
}

/// A patchpoint that is a safepoint gets a record of each kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    Site,
    Safepoint,
}

pub(super) fn build(
    func: &Function,
    frame: &Frame,
    records: &[PlacedRecord],
    code: &Assembler,
) -> Result<FunctionMaps> {
    if records.is_empty() {
        return Ok(FunctionMaps::default());
    }
    let mut builder = Builder { func, frame, maps: describe_frame(func.target, frame), roots: RootRanges::default() };
    for root in &func.roots {
        let location = builder.locate(root.location, root.bytes)?;
        builder.roots.add(location, root.safepoints.clone());
    }
    builder.roots.start();
    for placed in records {
        builder.add_record(placed, code.offset_of(placed.at))?;
    }
    builder.finish()
}

fn describe_frame(target: &Target, frame: &Frame) -> FunctionMaps {
    let (rules, shape) = (&target.facts.stack, &frame.shape);
    let (frame_register, frame_offset) =
        if shape.is_fixed() { (rules.stack_pointer, shape.depth) } else { shape.cfa(rules) };
    let saves = frame.saves.iter().filter(|save| save.register != rules.return_address && save.ty.bytes() <= 8);
    FunctionMaps {
        stack_size: shape.is_fixed().then(|| (shape.depth - i64::from(rules.pushed_by_call)) as u64),
        frame: FrameRule {
            stack_pointer: target.dwarf_number(rules.stack_pointer),
            frame_register: target.dwarf_number(frame_register),
            frame_offset,
            return_address_offset: shape.return_address_at,
        },
        saved_registers: saves
            .map(|save| SavedRegister { register: target.dwarf_number(save.register), offset: save.from_cfa })
            .collect(),
        ..FunctionMaps::default()
    }
}

struct Builder<'a> {
    func: &'a Function,
    frame: &'a Frame,
    maps: FunctionMaps,
    roots: RootRanges,
}

impl Builder<'_> {
    fn add_record(&mut self, placed: &PlacedRecord, offset: u32) -> Result<()> {
        let func = self.func;
        let Some(site) = placed.inst.site.expand().map(|site| &func.sites[site]) else { return Ok(()) };
        let Some(record) = &site.record else { return Ok(()) };
        let operands = func.operands_of(&placed.inst);
        let (values, listed) = operands[record.first_value as usize..].split_at(record.values as usize);
        let (value_sizes, pair_sizes) = func.recorded_sizes[widen(&record.sizes)].split_at(values.len());
        let values = values.iter().copied().zip(value_sizes.iter().copied());

        let (View::Safepoint, Some(safepoint)) = (placed.view, record.safepoint) else {
            let registers = operands.iter().skip(1).take(record.register_operands as usize);
            let values = self.locate_all(registers.map(|&operand| (operand, WORD_BYTES)).chain(values), record)?;
            let live_outs = live_outs(func.target, site, record);
            self.maps.push_record(record.id, offset, RecordKind::Site, values, live_outs);
            return Ok(());
        };
        // A patchpoint's values are read at its start, and need not survive its call.
        let deopt_state = self.locate_all(values.filter(|_| record.kind == mir::RecordKind::Statepoint), record)?;
        let kind = RecordKind::Statepoint { calling_convention: safepoint.convention, flags: safepoint.flags };
        let index = self.maps.push_record(record.id, offset, kind, deopt_state, []);
        let pairs = self.listed_roots(safepoint, listed, pair_sizes)?;
        self.roots.visit(site.safepoint_number, index, pairs, &mut self.maps.roots);
        Ok(())
    }

    fn listed_roots(
        &self,
        safepoint: Safepoint,
        listed: &[Operand],
        sizes: &[u16],
    ) -> Result<Vec<(Location, Location)>> {
        let (pairs, slots) = listed.split_at(2 * safepoint.listed_pairs as usize);
        let mut roots = Vec::with_capacity(listed.len());
        for (pair, &size) in pairs.as_chunks::<2>().0.iter().zip(sizes) {
            // A pointer to a stack object never moves, and a Direct location would stand for the object's contents.
            if !pair.iter().any(|operand| matches!(operand, Operand::Slot(..))) {
                roots.push((self.locate(pair[0], size)?, self.locate(pair[1], size)?));
            }
        }
        for &slot in &slots[..safepoint.listed_slots as usize] {
            let object = self.locate(slot, WORD_BYTES)?;
            roots.push((object, object));
        }
        Ok(roots)
    }

    fn finish(mut self) -> Result<FunctionMaps> {
        let records = 0..self.maps.records.len() as u32;
        self.roots.finish(records.end, &mut self.maps.roots);
        for &(slot, offset) in &self.func.slot_roots {
            let word = self.locate(Operand::InSlot(slot, offset), WORD_BYTES)?;
            self.maps.roots.push(cairn_runtime::Root { base: word, derived: word, records: records.clone() });
        }
        Ok(self.maps)
    }

    fn locate_all(&self, values: impl Iterator<Item = (Operand, u16)>, record: &Record) -> Result<Vec<Location>> {
        let located: Result<_> = values.map(|(operand, size)| self.locate(operand, size)).collect();
        located.map_err(|error| error.or_at(record.span.unwrap_or_default()))
    }

    fn locate(&self, operand: Operand, size: u16) -> Result<Location> {
        Ok(match operand {
            Operand::Reg(register) => Location::Register { register: self.func.target.dwarf_number(register), size },
            Operand::Imm(value) => Location::Constant(value.get()),
            Operand::Slot(slot, offset) => {
                let (register, offset) = self.address(slot, offset)?;
                Location::Direct { register, offset }
            }
            Operand::InSlot(slot, offset) => {
                let (register, offset) = self.address(slot, offset)?;
                Location::Indirect { register, offset, size }
            }
            _ => return Err(Error::new(format!("internal error: a stack map can't describe {operand:?}"))),
        })
    }

    fn address(&self, slot: Slot, offset: i32) -> Result<(u16, i32)> {
        let address = self.frame.address_of(slot).plus(offset.into());
        let offset =
            address.offset.try_into().map_err(|_| Error::new("a recorded address is too far from its frame"))?;
        Ok((self.func.target.dwarf_number(address.base), offset))
    }
}

fn live_outs(target: &Target, site: &Site, record: &Record) -> Vec<LiveOut> {
    if record.kind != mir::RecordKind::PatchPoint {
        return Vec::new();
    }
    let describe = |register| LiveOut { register: target.dwarf_number(register), size: width_of(target, register) };
    let mut live_outs: Vec<_> = site.live_outs.iter().map(describe).collect();
    live_outs.sort_by_key(|live_out| live_out.register);
    live_outs
}

/// The most bytes that a value in the register can have.
fn width_of(target: &Target, register: PReg) -> u8 {
    let storages = target.storages.iter().filter(|storage| target[storage.class].members.contains(register));
    storages.flat_map(|storage| storage.types).map(|ty| ty.bytes() as u8).max().unwrap_or(WORD_BYTES as u8)
}
