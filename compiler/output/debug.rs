//! Turns the module's DWARF into sections, with relocations for addresses and for offsets into other sections.

use gimli::write::RelocationTarget;
use object::elf;
use rustc_hash::FxHashMap;

use super::Builder;
use super::model::*;
use crate::debug::Subject;
use crate::error::Result;

impl Builder<'_> {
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
        let facts = &self.object.target.facts;
        for (id, mut content) in contents {
            let section = places[&id].0;
            let start = self.object.sections[section].append(content.bytes.slice());
            content.relocations.sort_by_key(|relocation| relocation.offset);
            for relocation in content.relocations {
                let symbol = match relocation.target {
                    RelocationTarget::Section(id) => places[&id].1,
                    RelocationTarget::Symbol(symbol) => match Subject::of(symbol) {
                        Subject::Code(number) => SymbolId::from_u32(number),
                        Subject::Variable(id) => self.global_symbol(id),
                    },
                };
                let form = Form::Fixup(if relocation.size == 8 { facts.absolute64 } else { facts.absolute32 });
                let field = Field { offset: start + relocation.offset as u64, form, symbol, addend: relocation.addend };
                self.object.sections[section].fields.push(field);
            }
        }
        Ok(())
    }
}
