//! `.eh_frame` and `.gcc_except_table`, around the rows and call sites that each function brings.
//!
//! Both are read-only, so they reach personality routines and type descriptions through pointers in writable data.

use gimli::constants::{DW_EH_PE_indirect, DW_EH_PE_pcrel, DW_EH_PE_sdata4};
use gimli::leb128::write::Leb128;
use object::elf;
use rustc_hash::FxHashMap;

use super::Builder;
use super::builder::align_of;
use super::functions::Placed;
use super::model::*;
use crate::emit::{UNWIND_DATA_ALIGN, initial_unwind_program};
use crate::error::{Error, Result};
use crate::ir::{GlobalId, Visibility};

/// The 32-bit distance to something.
pub(super) const DIRECT_POINTER: u8 = DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0;
/// The 32-bit distance to a word that holds something's address.
pub(super) const INDIRECT_POINTER: u8 = DIRECT_POINTER | DW_EH_PE_indirect.0;

pub(crate) const UNWIND_SECTION: &str = ".eh_frame";

const POINTER_SIZE: u8 = 4;
const ENTRY_ALIGN: u64 = 4;
const CIE_VERSION: u8 = 1;
/// Room for a common entry and one function, which is all that most modules of a JIT have.
const FIRST_ENTRIES_BYTES: usize = 128;

#[derive(Default)]
pub(super) struct UnwindTables {
    section: Option<SectionId>,
    bytes_written: u64,
    /// The offset of the common entry for each pointer to a personality routine, and for signal frames.
    common_entries: FxHashMap<(Option<SymbolId>, bool), u64>,
    personality_pointers: FxHashMap<GlobalId, SymbolId>,
    type_pointers: FxHashMap<GlobalId, SymbolId>,
}

/// What the unwinder needs to find a function's landing pads.
#[derive(Clone, Copy)]
pub(super) struct Handlers {
    /// A pointer to the routine.
    pub personality: SymbolId,
    pub table: SymbolId,
}

impl Builder<'_> {
    pub(super) fn add_exception_table(&mut self, function: &Placed<'_>) -> Result<Option<Handlers>> {
        let Some(exceptions) = &function.compiled.exceptions else { return Ok(None) };
        let routine = self.module.personality(self.module.global(function.id));
        let routine = routine.ok_or_else(|| Error::new("a function with landing pads needs a personality routine"))?;
        let personality = self.personality_pointer(routine)?;
        exceptions.type_infos.iter().flatten().try_for_each(|&type_info| self.add_type_pointer(type_info))?;

        let id = self.companion_section(function.id, ".gcc_except_table")?;
        let table = self.label(id, Name::Anonymous);
        if let Some(assembly) = &function.compiled.assembly {
            let mut text = String::new();
            let pointer_to = |global| super::assembly::symbol_name(&self.object, self.unwind.type_pointers[&global]);
            exceptions.print(assembly, |global| pointer_to(global).to_string(), &mut text);
            self.note(id, 0, NoteKind::Text(text));
        } else {
            let form = Form::Fixup(self.object.target.facts.relative32);
            let section = &mut self.object.sections[id];
            for (offset, type_info) in section.append_with(|bytes| exceptions.encode(bytes)) {
                let symbol = self.unwind.type_pointers[&type_info];
                section.fields.push(Field { offset: offset as u64, form, symbol, addend: 0 });
            }
        }
        Ok(Some(Handlers { personality, table }))
    }

    /// The pointer that all compilers call `DW.ref.NAME`, so that the linker can share it, and with it common entries.
    fn personality_pointer(&mut self, routine: GlobalId) -> Result<SymbolId> {
        if let Some(&pointer) = self.unwind.personality_pointers.get(&routine) {
            return Ok(pointer);
        }
        let global = self.module.global(routine);
        let (pointer, group) = if global.linkage.is_local() {
            (self.object.symbols.push(Symbol::local(Name::Anonymous)), None)
        } else {
            let name = Name::Listed(format!("DW.ref.{}", global.symbol_name()).into());
            let (binding, visibility, kind) = (elf::STB_WEAK, Visibility::Hidden, elf::STT_OBJECT);
            let signature =
                self.object.symbols.push(Symbol { binding, visibility, kind, size: 8, ..Symbol::local(name) });
            (signature, Some(self.object.groups.push(Group { signature, is_comdat: true })))
        };
        self.unwind.personality_pointers.insert(routine, pointer);
        self.add_pointer(pointer, group, routine).map(|()| pointer)
    }

    fn add_type_pointer(&mut self, type_info: GlobalId) -> Result<()> {
        if self.unwind.type_pointers.contains_key(&type_info) {
            return Ok(());
        }
        let pointer = self.object.symbols.push(Symbol::local(Name::Anonymous));
        self.unwind.type_pointers.insert(type_info, pointer);
        self.add_pointer(pointer, None, type_info)
    }

    /// Defines `pointer` as a word that holds the address of `target`.
    fn add_pointer(&mut self, pointer: SymbolId, group: Option<GroupId>, target: GlobalId) -> Result<()> {
        let section = self.section(SectionHeader { group, ..SectionHeader::loaded(".data.rel.ro", elf::SHF_WRITE) });
        self.align(section, align_of(8))?;
        self.define(pointer, section);
        let target = self.global_symbol(target);
        self.append_address(section, target, 0);
        Ok(())
    }

    /// Whether variables or assembly have been put in the section.
    pub(crate) fn has_foreign_unwind_entries(&self) -> bool {
        let sections = self.object.sections.values().filter(|section| section.header.name == UNWIND_SECTION);
        sections.map(|section| section.size).sum::<u64>() > self.unwind.bytes_written
    }

    /// Adds a function's frame description entry.
    pub(super) fn add_unwind_entry(&mut self, function: &Placed<'_>, handlers: Option<Handlers>) -> Result<()> {
        let compiled = function.compiled;
        self.add_frame_description(function.start, compiled.code.len(), &compiled.unwind_program, handlers, false)
    }

    /// The same for any code. The caller of a signal frame was interrupted, so its address is no return address.
    pub(super) fn add_frame_description(
        &mut self,
        code: SymbolId,
        size: usize,
        program: &[u8],
        handlers: Option<Handlers>,
        is_signal_frame: bool,
    ) -> Result<()> {
        let id = self.unwind.section.unwrap_or_else(|| self.section(SectionHeader::read_only(UNWIND_SECTION)));
        self.unwind.section = Some(id);
        let common_entry = self.common_entry(id, handlers.map(|handlers| handlers.personality), is_signal_frame)?;
        let start = self.object.sections[id].append(&[0; 4]);
        self.object.sections[id].append(&((start + 4 - common_entry) as u32).to_le_bytes());
        self.append_relative(id, code);
        self.object.sections[id].append(&(size as u32).to_le_bytes());
        self.object.sections[id].append(&[if handlers.is_some() { POINTER_SIZE } else { 0 }]);
        if let Some(handlers) = handlers {
            self.append_relative(id, handlers.table);
        }
        self.finish_entry(id, start, program)
    }

    /// The offset of the common information entry for functions with this personality.
    fn common_entry(&mut self, id: SectionId, personality: Option<SymbolId>, is_signal_frame: bool) -> Result<u64> {
        if let Some(&offset) = self.unwind.common_entries.get(&(personality, is_signal_frame)) {
            return Ok(offset);
        }
        let target = self.object.target;
        let section = &mut self.object.sections[id];
        section.bytes.reserve(FIRST_ENTRIES_BYTES);
        // Its length, and the id zero that marks a common entry.
        let start = section.append(&[0; 8]);
        section.append(&[CIE_VERSION]);
        section.append(if personality.is_some() { b"zPLR" } else { b"zR" });
        section.append(if is_signal_frame { b"S\0" } else { b"\0" });
        section.append(Leb128::unsigned(target.facts.inst_align as u64).bytes());
        section.append(Leb128::signed(UNWIND_DATA_ALIGN.into()).bytes());
        section.append(&[target.dwarf_number(target.facts.stack.return_address) as u8]);
        // The size of what the letters after `z` announce, and then that.
        if let Some(personality) = personality {
            section.append(&[3 + POINTER_SIZE, INDIRECT_POINTER]);
            self.append_relative(id, personality);
            self.object.sections[id].append(&[DIRECT_POINTER, DIRECT_POINTER]);
        } else {
            section.append(&[1, DIRECT_POINTER]);
        }
        self.unwind.common_entries.insert((personality, is_signal_frame), start);
        self.finish_entry(id, start, &initial_unwind_program(target)).map(|()| start)
    }

    /// Appends an entry's instructions, pads them with zeros, which are `DW_CFA_nop`, and fills in the length.
    fn finish_entry(&mut self, id: SectionId, start: u64, program: &[u8]) -> Result<()> {
        self.object.sections[id].append(program);
        self.align(id, align_of(ENTRY_ALIGN))?;
        let section = &mut self.object.sections[id];
        self.unwind.bytes_written += section.size - start;
        let length = (section.size - start - 4) as u32;
        section.bytes[start as usize..][..4].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }
}
