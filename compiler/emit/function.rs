//! Walks a function's blocks in order, and hands the assembler every instruction with its slots resolved.

use cairn_runtime::FunctionMaps;
use cranelift_entity::EntitySet;

use super::assembler::{Assembler, Buffers, Label, widen};
use super::call_sites::{self, Call};
use super::listing::Listing;
use super::maps::{self, PlacedRecord};
use super::patches::{self, PlacedPatch};
use super::unwind::UnwindRows;
use super::{Assembly, CompiledFunction, Naming, remarks};
use crate::error::{Error, Result};
use crate::frame::{FarBase, Frame, FrameStep, Sequence, UnwindRow};
use crate::ir::GlobalId;
use crate::mir::{Function, Inst, SlotPlace, Traced, Traits};
use crate::target::{Body, MBlock, Opcode, Operand, OperandKind, Slot, Symbol};

/// A return is repeated in place of a jump to it only if its epilogue has no more instructions than this.
const REPEATED_EPILOGUE: usize = 1;

/// Emits one function after another.
#[derive(Default)]
pub struct Emitter {
    buffers: Buffers,
    notes: Notes,
}

/// What is noted while instructions are written, to become tables once their places are known.
#[derive(Default)]
pub(super) struct Notes {
    pub unwind: UnwindRows,
    pub symbols: Vec<(GlobalId, Label)>,
    pub records: Vec<PlacedRecord>,
    pub patches: Vec<PlacedPatch>,
    pub calls: Vec<Call>,
    indirect_targets: EntitySet<MBlock>,
    pub operands: Vec<Operand>,
    /// Labels stand for offsets, until those are known.
    pub trace: Vec<Traced>,
}

/// What the unwind rows say at the present place, which depends on the code that lies before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Described {
    NoFrame,
    Frame,
    /// After an epilogue, some rows may still point into the frame that was.
    FormerFrame,
}

pub(super) struct Writer<'a> {
    pub func: &'a Function,
    pub frame: &'a Frame,
    pub assembler: Assembler<'a>,
    pub notes: &'a mut Notes,
    /// The offset up to which a runtime may overwrite the code.
    pub shadow_end: u32,
    /// The offset of the last safepoint's record.
    pub last_safepoint: Option<u32>,
    makes_pairs: bool,
    described: Described,
    /// Whether the rows of the frame have been put aside.
    is_remembered: bool,
    /// Whether a block that is yet to come starts inside the frame.
    frame_continues: bool,
}

impl Emitter {
    /// Encodes `func`, which is the body of `id`. With `naming`, prints it too.
    pub fn emit(
        &mut self,
        func: &Function,
        frame: &Frame,
        id: GlobalId,
        naming: Option<Naming>,
    ) -> Result<CompiledFunction> {
        self.notes.unwind.start(func.target);
        self.notes.records.clear();
        self.notes.patches.clear();
        self.notes.calls.clear();
        self.notes.symbols.clear();
        self.notes.trace.clear();
        self.notes.indirect_targets.clear();
        let buffers = std::mem::take(&mut self.buffers);
        let mut writer = Writer {
            func,
            frame,
            assembler: Assembler::new(func.target, func.features, buffers, func.blocks.len(), naming),
            notes: &mut self.notes,
            shadow_end: 0,
            last_safepoint: None,
            makes_pairs: func.target.storages.iter().any(|storage| storage.spill_pair.is_some()),
            described: Described::NoFrame,
            is_remembered: false,
            frame_continues: false,
        };
        let compiled = writer.write_function(id);
        self.buffers = writer.assembler.buffers;
        compiled.map_err(|error| error.or_at(func.frame.span.unwrap_or_default()))
    }
}

impl<'a> Writer<'a> {
    fn write_function(&mut self, id: GlobalId) -> Result<CompiledFunction> {
        let (func, frame) = (self.func, self.frame);
        let facts = &func.target.facts;
        self.assembler.bind(func.order[0].into());
        self.trace_block(func.order[0]);
        if let Some(marks) = frame.marks {
            self.assembler.put(marks.at_entry, &[]);
            self.find_indirect_targets();
        }
        let local_entry = self.write_entry_stub(id);
        let last_in_frame = func.order.iter().rposition(|&block| func.starts_in_frame(block));
        for (index, &block) in func.order.iter().enumerate() {
            self.frame_continues = last_in_frame.is_some_and(|last| last > index);
            if index > 0 {
                self.start_block(block);
            }
            if block == func.opening_block() {
                self.write_sequence(&frame.prologue);
                self.described = Described::Frame;
            }
            self.write_insts(block, func.order.get(index + 1).copied())?;
            self.close_shadow(0);
        }
        // Neither the function's entry nor a record of it may be the address of whatever follows.
        if self.assembler.offset() == self.last_safepoint.unwrap_or(0) {
            self.pad_at_least(1);
        }

        let (code, fixups) = self.assembler.finish()?;
        let listing = self.assembler.listing.take();
        let assembler = &self.assembler;
        let maps = maps::build(func, frame, &self.notes.records, assembler)?;
        let assembly = listing.map(|listing| self.finish_listing(listing, &maps));
        let offset_of = |block: MBlock| assembler.offset_of(block.into());
        let address_of = |&block: &MBlock| Some((func.blocks[block].address_of?, offset_of(block)));
        let asked = func.assemblies.iter().map(|assembly| super::program::alignment_of(&assembly.program.steps)).max();
        let loop_align = if func.aligned_blocks.is_empty() { 1 } else { facts.loop_align };
        Ok(CompiledFunction {
            code,
            align: facts.function_align.max(loop_align).max(asked.unwrap_or(1) as i32) as u32,
            fixups,
            constants: func.constants.clone(),
            jump_tables: func.jump_tables.iter().map(|table| table.iter().copied().map(offset_of).collect()).collect(),
            block_addresses: func.order.iter().filter_map(address_of).collect(),
            maps,
            patch_sites: patches::build(&self.notes.patches, assembler),
            unwind_program: self.notes.unwind.encode(assembler, 0),
            exceptions: call_sites::build(func, &self.notes.calls, assembler),
            symbol_bits: if frame.has_entry_stub { facts.stack.entry_stub_symbol_bits as u8 } else { 0 },
            local_entry,
            trace: self.settled_trace(),
            debug: None,
            outside: self.outside(),
            assembly,
        })
    }

    fn settled_trace(&self) -> Vec<Traced> {
        let offset_of = |label| self.assembler.offset_of(Label(label));
        let settle = |&it: &Traced| Traced {
            offset: offset_of(it.offset),
            return_address: it.return_address.map(offset_of),
            ..it
        };
        self.notes.trace.iter().map(settle).collect()
    }

    fn finish_listing(&self, listing: Listing, maps: &FunctionMaps) -> Assembly {
        let places = self.notes.records.iter().map(|placed| listing.places[placed.at.0 as usize]);
        let remarks: Vec<_> = places.zip(remarks::on_records(self.func, &self.notes.records, maps)).collect();
        let traced = self.notes.trace.iter().map(|traced| Label(traced.offset));
        let mut assembly = listing.finish(|label| self.assembler.offset_of(label), traced);
        assembly.insert(remarks);
        assembly
    }

    /// What comes before a block's first instruction, such as a prologue, counts as part of that.
    fn trace_block(&mut self, block: MBlock) {
        self.func.insts_of(block).first().inspect(|first| self.trace(block, first));
    }

    #[inline]
    fn trace(&mut self, block: MBlock, inst: &Inst) {
        if self.func.is_traced {
            let is_bare = self.func.frameless_blocks.contains(block) || self.func.frame.opens_at == Some(block);
            let offset = self.assembler.mark().0;
            self.notes.trace.push(Traced { offset, origin: inst.origin, is_bare, return_address: None });
        }
    }

    /// Gives its size.
    fn write_entry_stub(&mut self, id: GlobalId) -> u32 {
        let rules = &self.func.target.facts.stack;
        let Some(stub) = rules.entry_stub.filter(|_| self.frame.has_entry_stub) else { return 0 };
        self.put_with_symbol(stub, Symbol::global(id));
        self.assembler.offset()
    }

    fn start_block(&mut self, block: MBlock) {
        if self.func.aligned_blocks.contains(block) {
            let align = self.func.target.facts.loop_align as u32;
            self.assembler.align(align, align - 1);
        }
        self.assembler.bind(block.into());
        self.trace_block(block);
        match (self.func.starts_in_frame(block), self.described) {
            (true, Described::Frame) | (false, Described::NoFrame) => {}
            (true, _) => self.describe_frame(),
            (false, _) => self.describe_no_frame(),
        }
        if self.notes.indirect_targets.contains(block) {
            self.mark_branch_target();
        }
    }

    fn find_indirect_targets(&mut self) {
        let func = self.func;
        let is_reached =
            |&&block: &&MBlock| func.blocks[block].is_landing_pad || func.blocks[block].address_of.is_some();
        let targets = func.order.iter().filter(is_reached).chain(func.jump_tables.iter().flatten());
        self.notes.indirect_targets.extend(targets.copied());
    }

    pub fn mark_branch_target(&mut self) {
        if let Some(marks) = self.frame.marks {
            self.assembler.put(marks.at_label, &[]);
        }
    }

    fn describe_frame(&mut self) {
        if std::mem::take(&mut self.is_remembered) {
            self.row(UnwindRow::Recall);
        } else {
            self.frame.prologue.rows().for_each(|row| self.row(row));
        }
        self.described = Described::Frame;
    }

    fn describe_no_frame(&mut self) {
        let was_in_frame = self.described == Described::Frame;
        self.leave_frame();
        let rules = &self.func.target.facts.stack;
        self.row(UnwindRow::Cfa(rules.stack_pointer, rules.pushed_by_call.into()));
        for row in self.frame.prologue.rows() {
            match row {
                UnwindRow::Saved(register, _) => self.row(UnwindRow::Restored(register)),
                UnwindRow::ToggleSigned if was_in_frame => self.row(row),
                _ => {}
            }
        }
        self.described = Described::NoFrame;
    }

    /// Puts the frame's rows aside, if later code needs them.
    fn leave_frame(&mut self) {
        if self.described == Described::Frame && self.frame_continues && self.frame.prologue.rows().next().is_some() {
            self.row(UnwindRow::Remember);
            self.is_remembered = true;
        }
        self.described = Described::FormerFrame;
    }

    fn row(&mut self, row: UnwindRow) {
        self.notes.unwind.push(&mut self.assembler, row);
    }

    fn write_sequence(&mut self, sequence: &Sequence) {
        for step in &sequence.steps {
            match step {
                FrameStep::Inst(opcode, operands) => self.assembler.put(*opcode, &sequence.operands[operands.clone()]),
                FrameStep::Unwind(row) => self.row(*row),
            }
        }
    }

    fn write_epilogue(&mut self) {
        if self.described == Described::Frame {
            if self.frame.epilogue.rows().next().is_some() {
                self.leave_frame();
            }
            self.write_sequence(&self.frame.epilogue);
        }
    }

    fn write_insts(&mut self, block: MBlock, next: Option<MBlock>) -> Result<()> {
        let func = self.func;
        let mut indices = widen(&func.blocks[block].insts);
        while let Some(index) = indices.next() {
            let inst = &func.insts[index];
            let operands = func.operands_of(inst);
            self.trace(block, inst);
            if self.frame.is_plain(index) && self.assembler.offset() >= self.shadow_end {
                self.assembler.put_plain(inst.opcode, operands);
            } else if inst.traits.has(Traits::TAIL_CALL) {
                self.write_epilogue();
                self.put(inst.opcode, self.own_operands(inst))?;
            } else if inst.opcode == Opcode::ASSEMBLY {
                self.write_assembly(inst)?;
            } else if let Some(site) = inst.site.expand() {
                self.write_site(block, inst, site)?;
            } else if matches!(func.target[inst.opcode].body, Body::Pseudo) {
                self.write_pseudo(inst, next)?;
            } else if let [second, ..] = &func.insts[indices.clone()]
                && second.opcode == inst.opcode
                && self.makes_pairs
                && self.put_pair(inst, second).is_some()
            {
                indices.next();
            } else {
                self.put(inst.opcode, operands)?;
            }
        }
        Ok(())
    }

    fn write_pseudo(&mut self, inst: &Inst, next: Option<MBlock>) -> Result<()> {
        match inst.opcode {
            Opcode::JUMP => match self.func.label_of(inst).filter(|&to| Some(to) != next) {
                Some(to) if self.is_worth_repeating(to) => self.write_insts(to, None)?,
                Some(to) => self.put_with_symbol(self.func.target.facts.jump, Symbol::block(to)),
                None => {}
            },
            Opcode::RETURN => {
                self.write_epilogue();
                self.assembler.put(self.func.target.facts.stack.r#return, &[]);
            }
            _ => {}
        }
        Ok(())
    }

    fn is_worth_repeating(&self, block: MBlock) -> bool {
        self.func.repeatable_blocks.contains(block)
            && (!self.func.edges_of(block).is_empty()
                || self.described != Described::Frame
                || self.frame.epilogue.instruction_count() <= REPEATED_EPILOGUE)
    }

    /// The operands that the opcode declares, without those that a call adds.
    pub fn own_operands(&self, inst: &Inst) -> &'a [Operand] {
        let target = self.func.target;
        &self.func.operands_of(inst)[..target.width_of(target[inst.opcode].operands)]
    }

    /// For an instruction whose only operand is a symbol.
    fn put_with_symbol(&mut self, opcode: Opcode, symbol: Symbol) {
        let operand = self.func.target.symbol_operand(opcode, symbol, 0);
        self.assembler.put(opcode, &[operand]);
    }

    #[inline]
    fn put(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<()> {
        if self.assembler.offset() < self.shadow_end {
            self.keep_out_of_shadow(opcode);
        }
        self.put_unshadowed(opcode, operands)
    }

    #[inline]
    pub fn put_unshadowed(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<()> {
        if operands.iter().any(|operand| matches!(operand, Operand::Slot(..))) {
            return self.put_resolved(opcode, operands, Assembler::put);
        }
        self.assembler.put(opcode, operands);
        Ok(())
    }

    /// Turns the slots among the operands into addresses, and hands the instruction to `put`.
    pub fn put_resolved<T>(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        put: impl FnOnce(&mut Assembler<'a>, Opcode, &[Operand]) -> T,
    ) -> Result<T> {
        let target = self.func.target;
        let mut resolved = std::mem::take(&mut self.notes.operands);
        resolved.clear();
        resolved.extend_from_slice(operands);
        let (mut start, mut touched) = (0, None);
        for kind in target[opcode].operands {
            let OperandKind::Address(set) = *kind else {
                start += 1;
                continue;
            };
            let address = &mut resolved[start..][..usize::from(target[set].width)];
            start += address.len();
            if let Some((slot, offset)) = address.iter().find_map(as_slot) {
                self.prepare(self.frame.address_of(slot).plus(offset.into()).place(target, set, address))?;
                touched = Some(slot);
            }
        }
        let result = put(&mut self.assembler, opcode, &resolved);
        self.notes.operands = resolved;
        if let Some(slot) = touched.filter(|_| self.assembler.listing.is_some()) {
            self.explain_spill(opcode, slot);
        }
        Ok(result)
    }

    fn prepare(&mut self, far_base: FarBase) -> Result<()> {
        match far_base {
            FarBase::NotNeeded => {}
            FarBase::InScratch(scratch, value) => {
                let (add_offset, mut operands) = (self.func.target.facts.stack.add_offset, Vec::new());
                value.fill(self.func.target, add_offset, &[scratch], &mut operands);
                self.assembler.put(add_offset, &operands);
            }
            FarBase::Impossible => return Err(Error::new("an address lies 2 GiB or more from its stack frame")),
        }
        Ok(())
    }

    pub fn explain_spill(&mut self, opcode: Opcode, slot: Slot) {
        if self.func.slots[slot].place != SlotPlace::Spill {
            return;
        }
        let storages = self.func.target.storages;
        let what = if storages.iter().any(|storage| storage.spill == opcode || storage.spill_pair == Some(opcode)) {
            "spill"
        } else if storages.iter().any(|storage| storage.reload == opcode || storage.reload_pair == Some(opcode)) {
            "reload"
        } else {
            "folded"
        };
        self.assembler.comment(format_args!("{what} {slot}"));
    }
}

pub(super) fn as_slot(operand: &Operand) -> Option<(Slot, i32)> {
    if let Operand::Slot(slot, offset) = *operand { Some((slot, offset)) } else { None }
}
