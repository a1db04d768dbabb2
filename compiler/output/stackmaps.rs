//! The stack map sections. `cairn_runtime` encodes the tables; this ties them to the code.

use std::collections::BTreeMap;

use cairn_runtime::compact::{self, OffsetWidth};
use cairn_runtime::version3;
use object::elf;
use rustc_hash::FxHashMap;

use super::builder::align_of;
use super::functions::Placed;
use super::model::*;
use super::{Builder, StackMapFormat};
use crate::error::{Error, Result};
use crate::ir::GlobalId;

#[derive(Default)]
pub(super) struct StackMapTables {
    /// A group has its own table, so that the records of a discarded copy don't stand for the copy that is kept.
    version3: BTreeMap<Option<GroupId>, Version3Table>,
    /// The index and data sections that go with each section of code.
    compact: FxHashMap<SectionId, (SectionId, SectionId)>,
}

#[derive(Default)]
struct Version3Table {
    writer: version3::Writer,
    functions: Vec<SymbolId>,
    /// For assembly text, each record's offset. Where they go is known only when the table is finished.
    record_offsets: Vec<Field>,
}

impl Builder<'_> {
    pub(super) fn add_stack_maps(&mut self, function: &Placed<'_>) -> Result<()> {
        match self.options.stack_map_format {
            _ if function.compiled.maps.records.is_empty() => Ok(()),
            StackMapFormat::Llvm => self.add_version3(function),
            StackMapFormat::Compact => self.add_compact(function),
        }
    }

    /// The module's own declaration of the table's symbol, through which it expects to see every record.
    fn declared_table(&self) -> Option<GlobalId> {
        self.module.find_global(version3::SYMBOL).filter(|&id| !self.module.global(id).is_emitted())
    }

    fn add_version3(&mut self, function: &Placed<'_>) -> Result<()> {
        let (group, address) = match self.object.sections[function.section].header.group {
            // Nothing outside a group may refer to a local symbol in it.
            Some(_) if self.declared_table().is_some() => (None, self.global_symbol(function.id)),
            group => (group, function.start),
        };
        let offsets = self.record_offset_fields(function, 0);
        let table = self.stack_maps.version3.entry(group).or_default();
        table.functions.push(address);
        table.record_offsets.extend(offsets);
        table.writer.add_function(&function.compiled.maps).map_err(|error| Error::new(error.to_string()))
    }

    /// For assembly text, a field for each record's offset, in a column at `start`.
    fn record_offset_fields(&mut self, function: &Placed<'_>, start: u64) -> Vec<Field> {
        let records = if self.options.assembly { &function.compiled.maps.records[..] } else { &[] };
        let positions = (start..).step_by(size_of::<u32>());
        records.iter().zip(positions).map(|(record, at)| self.code_offset_field(function, record.offset, at)).collect()
    }

    pub(super) fn finish_stack_maps(&mut self) -> Result<()> {
        for (group, table) in std::mem::take(&mut self.stack_maps.version3) {
            // Writable, for the addresses' dynamic relocations; retained, as nothing refers to it.
            let header = SectionHeader::loaded(version3::SECTION, elf::SHF_WRITE | elf::SHF_GNU_RETAIN);
            let section = self.section(SectionHeader { group, ..header });
            self.align(section, align_of(version3::ALIGNMENT))?;
            if group.is_none() && self.module.find_global(version3::SYMBOL) == self.declared_table() {
                let symbol = self.described_symbol(version3::SYMBOL);
                self.object.symbols[symbol] = Symbol::local(Name::Listed(version3::SYMBOL.into()));
                self.define(symbol, section);
            }
            self.append_version3(section, table);
        }
        Ok(())
    }

    fn append_version3(&mut self, section: SectionId, table: Version3Table) {
        let finished = table.writer.finish();
        let form = Form::Fixup(self.object.target.facts.absolute64);
        let section = &mut self.object.sections[section];
        let start = section.append(&finished.bytes);
        for (index, symbol) in table.functions.into_iter().enumerate() {
            let offset = start + version3::Table::address_field(index) as u64;
            section.fields.push(Field { offset, form, symbol, addend: 0 });
        }
        let offsets = table.record_offsets.into_iter().zip(finished.offset_fields);
        section.fields.extend(offsets.map(|(field, at)| Field { offset: start + at as u64, ..field }));
    }

    fn add_compact(&mut self, function: &Placed<'_>) -> Result<()> {
        let (index, data) = self.compact_sections(function)?;
        let label = self.label(data, Name::Anonymous);
        let width = if self.options.assembly { OffsetWidth::Full } else { OffsetWidth::Smallest };
        let write = |bytes: &mut Vec<u8>| compact::write_function(&function.compiled.maps, width, bytes);
        let column = self.object.sections[data].append_with(write);
        let offsets = self.record_offset_fields(function, column as u64);
        self.object.sections[data].fields.extend(offsets);
        self.append_relative(index, function.start);
        self.append_relative(index, label);
        Ok(())
    }

    fn compact_sections(&mut self, function: &Placed<'_>) -> Result<(SectionId, SectionId)> {
        if let Some(&sections) = self.stack_maps.compact.get(&function.section) {
            return Ok(sections);
        }
        let (group, linked_to) = (self.object.sections[function.section].header.group, Some(function.start));
        let [index, data] = [compact::INDEX_SECTION, compact::DATA_SECTION]
            .map(|name| self.section(SectionHeader { group, linked_to, ..SectionHeader::read_only(name) }));
        self.align(index, align_of(compact::ENTRY_FIELD_SIZE))?;
        self.stack_maps.compact.insert(function.section, (index, data));
        Ok((index, data))
    }
}
