//! The code of calls, stack maps, patchpoints and statepoints, and the shadows that a runtime may overwrite.

use super::assembler::Label;
use super::call_sites::Call;
use super::function::Writer;
use super::maps::{PlacedRecord, View};
use super::patches::PlacedPatch;
use crate::error::{Error, Result};
use crate::mir::{Inst, Record, RecordKind, SiteId};
use crate::target::{Body, MBlock, Opcode, Operand};

/// Keeps offsets within 32 bits, and a typing mistake from filling the memory.
const MAX_CODE_BYTES: u64 = 1 << 30;

impl Writer<'_> {
    pub fn write_site(&mut self, block: MBlock, inst: &Inst, site: SiteId) -> Result<()> {
        let site = &self.func.sites[site];
        let start = self.label_for_unwinding();
        match &site.record {
            Some(record) => self.write_recorded(inst, record)?,
            None if self.func.is_traced => {
                self.make_room_for_call(inst);
                self.put_call(inst)?;
            }
            None => {
                self.make_room_for_call(inst);
                self.put_unshadowed(inst.opcode, self.own_operands(inst))?;
            }
        }
        // `longjmp` comes back with an indirect jump.
        if site.returns_twice {
            self.mark_branch_target();
        }
        if let Some((start, end)) = start.zip(self.label_for_unwinding()) {
            let pad = self.func.edges_of(block).last().map(|edge| Label::from(edge.to));
            self.notes.calls.push(Call { start, end, landing: pad.zip(site.handler) });
        }
        Ok(())
    }

    /// Only a function with landing pads needs a table of call sites.
    fn label_for_unwinding(&mut self) -> Option<Label> {
        (!self.func.handlers.is_empty()).then(|| self.assembler.label_here())
    }

    fn write_recorded(&mut self, inst: &Inst, record: &Record) -> Result<()> {
        if u64::from(self.assembler.offset()) + u64::from(record.patch_bytes) > MAX_CODE_BYTES {
            return Err(refusal(record, "takes its function past 1 GiB of code"));
        }
        self.close_shadow(0);
        if record.kind != RecordKind::Statepoint {
            self.start_record(inst);
        }
        let return_address = match inst.opcode {
            Opcode::STACKMAP => {
                self.shadow_end = self.assembler.offset() + record.patch_bytes;
                let start = self.assembler.label_here();
                self.note_patch(record, start, None);
                return Ok(());
            }
            Opcode::PATCHPOINT | Opcode::STATEPOINT => self.write_patch(inst, record)?,
            _ => self.put_call(inst)?,
        };
        if record.safepoint.is_some() {
            self.last_safepoint = Some(self.assembler.offset());
            self.notes.records.push(PlacedRecord { at: return_address, inst: *inst, view: View::Safepoint });
        }
        Ok(())
    }

    /// Gives the place that the call returns to.
    fn put_call(&mut self, inst: &Inst) -> Result<Label> {
        let label = self.put_resolved(inst.opcode, self.own_operands(inst), |assembler, opcode, operands| {
            assembler.labelling_return(|assembler| assembler.put(opcode, operands))
        })?;
        if let Some(traced) = self.notes.trace.last_mut() {
            traced.return_address = Some(label.0);
        }
        Ok(label)
    }

    fn start_record(&mut self, inst: &Inst) {
        // A runtime finds a safepoint by its address, so no other record may share that.
        if self.last_safepoint == Some(self.assembler.offset()) {
            self.pad_at_least(1);
        }
        let at = self.assembler.label_here();
        self.notes.records.push(PlacedRecord { at, inst: *inst, view: View::Site });
    }

    /// Writes exactly the reserved bytes, and gives the place that a call in them returns to.
    fn write_patch(&mut self, inst: &Inst, record: &Record) -> Result<Label> {
        let call = if inst.opcode == Opcode::PATCHPOINT { self.patchpoint_call(inst, record)? } else { None };
        let call_bytes = call.map_or(0, |(opcode, callee)| self.assembler.measure(opcode, &[callee]));
        let Some(padding) = record.patch_bytes.checked_sub(call_bytes) else {
            return Err(
                refusal(record, "is too small for its call").help(format!("reserve at least {call_bytes} bytes"))
            );
        };
        let nop = self.assembler.smallest_nop();
        if padding % nop != 0 {
            return Err(
                refusal(record, "can't be filled with instructions").help(format!("reserve a multiple of {nop}"))
            );
        }
        // A safepoint's record is at the return address, which a call that is patched in has to keep.
        let before = if record.safepoint.is_some() || call.is_none() { padding } else { 0 };
        let start = self.assembler.label_here();
        self.assembler.pad(before);
        let return_address = self.assembler.labelling_return(|assembler| {
            if let Some((opcode, callee)) = call {
                assembler.put(opcode, &[callee]);
            }
        });
        self.assembler.pad(padding - before);
        self.note_patch(record, start, Some(return_address));
        Ok(return_address)
    }

    fn note_patch(&mut self, record: &Record, start: Label, return_address: Option<Label>) {
        let (id, size) = (record.id, record.patch_bytes);
        self.notes.patches.extend((size > 0).then_some(PlacedPatch { id, start, size, return_address }));
    }

    fn patchpoint_call(&self, inst: &Inst, record: &Record) -> Result<Option<(Opcode, Operand)>> {
        let target = self.func.target;
        let rules = &target.facts.patching;
        match self.func.operands_of(inst)[0] {
            Operand::Imm(address) if address.get() == 0 => Ok(None),
            Operand::Imm(address) if target.takes_immediate(rules.call_address, address.get()) => {
                Ok(Some((rules.call_address, Operand::Imm(address))))
            }
            Operand::Symbol(_, symbol, addend) => {
                Ok(Some((rules.call_symbol, target.symbol_operand(rules.call_symbol, symbol, addend))))
            }
            _ => Err(refusal(record, "has a target that no call can reach")),
        }
    }

    /// A call may end exactly where a shadow does, but not return into it.
    fn make_room_for_call(&mut self, inst: &Inst) {
        if self.assembler.offset() < self.shadow_end {
            let operands = self.own_operands(inst);
            let is_plain = matches!(self.func.target[inst.opcode].body, Body::Encoding(..))
                && !operands.iter().any(|operand| matches!(operand, Operand::Slot(..)));
            let size = if is_plain { self.assembler.measure(inst.opcode, operands) } else { 0 };
            self.close_shadow(size);
        }
    }

    /// A macro may have labels or calls inside it.
    #[cold]
    pub fn keep_out_of_shadow(&mut self, opcode: Opcode) {
        let info = &self.func.target[opcode];
        if info.is_call || matches!(info.body, Body::Macro(_)) {
            self.close_shadow(0);
        }
    }

    /// Fills the present shadow with nops, but for its last `spare` bytes.
    #[inline]
    pub fn close_shadow(&mut self, spare: u32) {
        let missing = self.shadow_end.saturating_sub(self.assembler.offset() + spare);
        if missing > 0 {
            self.pad_at_least(missing);
        }
    }

    pub fn pad_at_least(&mut self, bytes: u32) {
        let nop = self.assembler.smallest_nop();
        self.assembler.pad(bytes.next_multiple_of(nop));
    }
}

pub(super) fn name_of(record: &Record) -> &'static str {
    match record.kind {
        RecordKind::StackMap => "stackmap",
        RecordKind::PatchPoint => "patchpoint",
        RecordKind::Statepoint => "statepoint",
    }
}

fn refusal(record: &Record, cause: &str) -> Error {
    let message = format!("{} {} of {} bytes {cause}", name_of(record), record.id, record.patch_bytes);
    Error::at(record.span.unwrap_or_default(), message)
}
