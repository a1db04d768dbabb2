//! Turns the module's DWARF into sections, with relocations for addresses and for offsets into other sections.

use gimli::write::{Relocation, RelocationTarget};
use object::elf;
use rustc_hash::FxHashMap;

use super::Builder;
use super::functions::Placed;
use super::model::*;
use crate::debug::Subject;
use crate::error::Result;

impl Builder<'_> {
    pub(super) fn add_debug_info(&mut self, function: &Placed<'_>) {
        if let (Some(dwarf), Some(info)) = (&mut self.dwarf, &function.compiled.debug) {
            dwarf.add_function(info, function.start.as_u32());
            let labels = function.compiled.assembly.as_ref().map(|assembly| (function.start, assembly.only_labels()));
            self.debug_labels.extend(labels);
        }
    }

    pub(super) fn finish_debug_sections(&mut self) -> Result<()> {
        let Some(dwarf) = self.dwarf.take() else { return Ok(()) };
        let contents = dwarf.finish()?;
        let mut places = FxHashMap::default();
        for &(id, _) in &contents {
            let mut header = SectionHeader { flags: Default::default(), ..SectionHeader::read_only(id.name()) };
            if id == gimli::SectionId::DebugStr {
                (header.flags, header.entry_size) = (elf::SHF_MERGE | elf::SHF_STRINGS, 1);
            }
            let section = self.section(header);
            places.insert(id, (section, self.label(section, Name::Anonymous)));
        }
        for (id, mut content) in contents {
            let section = places[&id].0;
            let start = self.object.sections[section].append(content.bytes.slice());
            content.relocations.sort_by_key(|relocation| relocation.offset);
            for Relocation { offset, size, target, addend, .. } in content.relocations {
                let facts = &self.object.target.facts;
                let form = Form::Fixup(if size == 8 { facts.absolute64 } else { facts.absolute32 });
                let field = |symbol| Field { offset: start + offset as u64, form, symbol, addend };
                let field = match target {
                    RelocationTarget::Section(id) => field(places[&id].1),
                    RelocationTarget::Symbol(symbol) => match Subject::of(symbol) {
                        Subject::Code(number) => self.by_nearest_label(field(SymbolId::from_u32(number))),
                        Subject::Global(id) => field(self.global_symbol(id)),
                        Subject::ThreadLocal(id) => {
                            let symbol = self.global_symbol(id);
                            self.as_thread_offset(section, field(symbol))
                        }
                    },
                };
                self.object.sections[section].fields.push(field);
            }
        }
        Ok(())
    }

    /// In assembly text, only a label knows where a place in the code ends up.
    fn by_nearest_label(&mut self, field: Field) -> Field {
        let Some(labels) = self.debug_labels.get(&field.symbol) else { return field };
        let ((label, rest), place) =
            (labels.label_before(field.addend as u32), self.object.symbols[field.symbol].place);
        let symbol = self.object.symbols.push(Symbol { place, ..Symbol::local(Name::Label(label)) });
        Field { symbol, addend: rest.into(), ..field }
    }

    /// gimli relocates no other operand than that of `DW_OP_addr`, which is as long as that of `DW_OP_const8u`.
    fn as_thread_offset(&mut self, section: SectionId, field: Field) -> Field {
        let facts = &self.object.target.facts;
        self.object.sections[section].bytes[field.offset as usize - 1] = gimli::DW_OP_const8u.0;
        let form = facts.thread_offset64.map_or(field.form, Form::Fixup);
        Field { form, addend: facts.thread_offset_bias.into(), ..field }
    }
}
