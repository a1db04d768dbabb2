//! Writes an [`Object`] as a relocatable ELF file.
//!
//! Section headers come in this order: groups, the object's sections, their relocations, then the symbol and string
//! tables. So every index is known before a byte is written.

use cranelift_entity::{EntityRef, SecondaryMap};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader as ElfSection, Sym};
use object::{LittleEndian, elf};

use super::model::*;
use crate::error::{Error, Result};
use crate::ir::Visibility;
use crate::target::{FixupId, FixupOrigin, FixupTarget};

/// Only the address in memory has to honour a larger alignment.
const MAX_FILE_ALIGNMENT: u64 = 64;

/// The bytes of the file.
pub fn write_elf(mut object: Object<'_>) -> Result<Vec<u8>> {
    resolve_distances(&mut object)?;
    let machine = elf::Machine(object.target.facts.elf_machine as u16);
    let size = |section: &Section<'_>| section.bytes.len() + 24 * section.fields.len() + 256;
    let estimate = object.sections.values().map(size).sum::<usize>() + 64 * object.symbols.len() + 1024;
    let mut out = Vec::new();
    out.try_reserve(estimate).map_err(|_| Error::new("the object file is too large for the memory that is left"))?;
    let encoder = Encoder::new(LittleEndian, true, machine);
    let writer = Writer { object: &object, encoder, out, headers: Vec::new(), strings: String::from("\0") };
    writer.write(machine)
}

/// Turns each distance into a number, or into a relocation that is relative to its own place.
fn resolve_distances(object: &mut Object<'_>) -> Result<()> {
    let (facts, symbols) = (&object.target.facts, &object.symbols);
    for (id, section) in &mut object.sections {
        let mut relocations = Vec::with_capacity(section.fields.len());
        for mut field in std::mem::take(&mut section.fields) {
            let Form::Distance { size, origin } = field.form else {
                relocations.push(field);
                continue;
            };
            let target = &symbols[field.symbol];
            match (target.place, symbols[origin].place) {
                (Place::InSection(home, to), Place::InSection(origin_home, from))
                    if home == origin_home && (target.binding != elf::STB_WEAK || home != id) =>
                {
                    let distance = to.wrapping_sub(from).wrapping_add_signed(field.addend).to_le_bytes();
                    section.bytes[field.offset as usize..][..size.into()].copy_from_slice(&distance[..size.into()]);
                }
                (_, Place::InSection(origin_home, from)) if origin_home == id && size >= 4 => {
                    let fixup = if size == 4 { Some(facts.relative32) } else { facts.relative64 };
                    field.form = Form::Fixup(fixup.ok_or_else(|| inexpressible(target, &symbols[origin]))?);
                    field.addend = field.addend.wrapping_add_unsigned(field.offset.wrapping_sub(from));
                    relocations.push(field);
                }
                _ => return Err(inexpressible(target, &symbols[origin])),
            }
        }
        section.fields = relocations;
    }
    Ok(())
}

fn inexpressible(target: &Symbol<'_>, origin: &Symbol<'_>) -> Error {
    let mut message = String::from("no relocation gives the distance from `");
    origin.name.write(&mut message);
    message.push_str("` to `");
    target.name.write(&mut message);
    Error::new(message + "`").help("one of the two must be in the section of the variable that holds the distance")
}

struct Writer<'a> {
    object: &'a Object<'a>,
    encoder: Encoder<LittleEndian>,
    out: Vec<u8>,
    /// All but the null header.
    headers: Vec<ElfSection>,
    /// The names of symbols and of sections.
    strings: String,
}

/// The symbol table. Index zero means that a symbol is not listed.
#[derive(Default)]
struct SymbolTable {
    entries: Vec<Sym>,
    local_count: u32,
    of_symbol: SecondaryMap<SymbolId, u32>,
    of_section: SecondaryMap<SectionId, u32>,
}

impl SymbolTable {
    fn push(&mut self, entry: Sym) -> u32 {
        self.entries.push(entry);
        self.entries.len() as u32
    }
}

fn local_entry(kind: elf::SymbolType) -> Sym {
    let (st_other, st_shndx) = Default::default();
    Sym { section: None, st_name: 0, st_info: elf::STB_LOCAL | kind, st_other, st_shndx, st_value: 0, st_size: 0 }
}

impl Writer<'_> {
    fn write(mut self, machine: elf::Machine) -> Result<Vec<u8>> {
        let object = self.object;
        self.out.resize(self.encoder.file_header_size() as usize, 0);
        let relocated: Vec<SectionId> =
            object.sections.keys().filter(|&id| !object.sections[id].fields.is_empty()).collect();
        let first_relocations = (1 + object.groups.len() + object.sections.len()) as u32;
        let symbol_table_index = first_relocations + relocated.len() as u32;
        let symbols = self.list_symbols();

        self.write_groups(&relocated, first_relocations, symbol_table_index, &symbols);
        let names = self.write_sections();
        for &id in &relocated {
            self.write_relocations(id, names[id], symbol_table_index, &symbols);
        }
        self.write_symbols(symbol_table_index, &symbols);
        let string_table = ElfSection { sh_name: self.add_string(".strtab"), ..self.encoder.strtab_section_header() };
        if self.strings.len() > u32::MAX as usize {
            return Err(Error::new("the names of the symbols and sections are too large for an ELF file"));
        }
        self.add_section(string_table, |writer| writer.out.extend(writer.strings.as_bytes()));
        self.write_headers(machine)
    }

    fn index_of(&self, section: SectionId) -> u32 {
        (1 + self.object.groups.len() + section.index()) as u32
    }

    fn add_string(&mut self, string: &str) -> u32 {
        self.add_string_with(|strings| strings.push_str(string))
    }

    fn add_string_with(&mut self, write: impl FnOnce(&mut String)) -> u32 {
        let offset = self.strings.len() as u32;
        write(&mut self.strings);
        self.strings.push('\0');
        offset
    }

    /// Appends a header, and the contents that `write` produces.
    fn add_section(&mut self, mut header: ElfSection, write: impl FnOnce(&mut Self)) {
        self.pad_to(header.sh_addralign.clamp(1, MAX_FILE_ALIGNMENT));
        header.sh_offset = self.out.len() as u64;
        write(self);
        header.sh_size = header.sh_size.max(self.out.len() as u64 - header.sh_offset);
        self.headers.push(header);
    }

    fn pad_to(&mut self, align: u64) {
        self.out.resize(self.out.len().next_multiple_of(align as usize), 0);
    }

    /// The section and offset that can stand for a field's symbol, if that has no other reason to be listed.
    fn section_relative(&self, field: &Field, fixup: FixupId) -> Option<(SectionId, u64)> {
        let symbol = &self.object.symbols[field.symbol];
        let Place::InSection(section, offset) = symbol.place else { return None };
        let needs_symbol = matches!(symbol.name, Name::Listed(_))
            || self.object.target[fixup].refers_to != FixupTarget::TheSymbol
            || self.object.target[fixup].origin == FixupOrigin::PairedLabel
            || symbol.target_bits != 0
            || symbol.kind == elf::STT_GNU_IFUNC
            // The linker finds a mergeable piece by the symbol's address, which the addend must not move.
            || field.addend != 0 && self.object.sections[section].header.has(elf::SHF_MERGE);
        (!needs_symbol).then_some((section, offset))
    }

    fn list_symbols(&mut self) -> SymbolTable {
        let object = self.object;
        let mut table = SymbolTable::default();
        if let Some(name) = object.source_filename {
            table.push(Sym { st_name: self.add_string(name), st_shndx: elf::SHN_ABS, ..local_entry(elf::STT_FILE) });
        }
        let mut is_needed = SecondaryMap::<SymbolId, bool>::with_capacity(object.symbols.len());
        for (field, fixup) in object.sections.values().flat_map(relocations) {
            match self.section_relative(field, fixup) {
                Some((id, _)) if table.of_section[id] == 0 => {
                    let entry = Sym { section: Some(self.index_of(id)), ..local_entry(elf::STT_SECTION) };
                    table.of_section[id] = table.push(entry);
                }
                Some(_) => {}
                None => is_needed[field.symbol] = true,
            }
        }
        for locals in [true, false] {
            for (id, symbol) in &object.symbols {
                let is_listed = is_needed[id] || matches!(symbol.name, Name::Listed(_));
                if is_listed && locals == (symbol.binding == elf::STB_LOCAL) {
                    table.of_symbol[id] = table.push(self.symbol_entry(id, symbol));
                }
            }
            if locals {
                table.local_count = 1 + table.entries.len() as u32;
            }
        }
        // A signature that names nothing else is defined in its group's own section.
        for (id, group) in &object.groups {
            let entry = &mut table.entries[table.of_symbol[group.signature] as usize - 1];
            if object.symbols[group.signature].place == Place::Undefined {
                entry.section = Some(1 + id.as_u32());
            }
        }
        table
    }

    fn symbol_entry(&mut self, id: SymbolId, symbol: &Symbol<'_>) -> Sym {
        let (section, st_shndx, st_value) = match symbol.place {
            Place::Undefined => (None, elf::SHN_UNDEF, 0),
            Place::InSection(section, offset) => (Some(self.index_of(section)), elf::SHN_UNDEF, offset),
            Place::Common(align) => (None, elf::SHN_COMMON, align.bytes()),
        };
        let visibility = match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let st_name = self.add_string_with(|strings| symbol.write_name(id, strings));
        let st_other = elf::SymbolOther(symbol.target_bits).with_visibility(visibility);
        Sym {
            section,
            st_name,
            st_info: symbol.binding | symbol.kind,
            st_other,
            st_shndx,
            st_value,
            st_size: symbol.size,
        }
    }

    fn write_groups(
        &mut self,
        relocated: &[SectionId],
        first_relocations: u32,
        symbol_table: u32,
        symbols: &SymbolTable,
    ) {
        let object = self.object;
        let mut members = SecondaryMap::<GroupId, Vec<u32>>::new();
        let sections = object.sections.keys().map(|id| (id, self.index_of(id)));
        for (id, index) in sections.chain(relocated.iter().copied().zip(first_relocations..)) {
            if let Some(group) = object.sections[id].header.group {
                members[group].push(index);
            }
        }
        let sh_name = if object.groups.is_empty() { 0 } else { self.add_string(".group") };
        for (id, group) in &object.groups {
            let (sh_link, sh_info) = (symbol_table, symbols.of_symbol[group.signature]);
            let flags = if group.is_comdat { elf::GRP_COMDAT.0 } else { 0 };
            self.add_section(
                ElfSection { sh_name, sh_link, sh_info, ..self.encoder.comdat_section_header() },
                |writer| {
                    writer.out.extend([flags].iter().chain(&members[id]).flat_map(|word| word.to_le_bytes()));
                },
            );
        }
    }

    /// Returns the name of each section's relocations, of which its own is the tail.
    fn write_sections(&mut self) -> SecondaryMap<SectionId, u32> {
        let mut relocation_names = SecondaryMap::new();
        for (id, section) in &self.object.sections {
            let header = &section.header;
            let prefix = if section.fields.is_empty() { "" } else { ".rela" };
            relocation_names[id] = self.add_string_with(|strings| strings.extend([prefix, &header.name]));
            let sh_link = match header.linked_to.map(|symbol| self.object.symbols[symbol].place) {
                Some(Place::InSection(linked, _)) => self.index_of(linked),
                _ => 0,
            };
            let header = ElfSection {
                sh_name: relocation_names[id] + prefix.len() as u32,
                sh_type: header.kind,
                sh_addr: self.object.sections[id].address,
                sh_flags: header.all_flags(),
                sh_size: section.size,
                sh_link,
                sh_addralign: section.align.bytes(),
                sh_entsize: header.entry_size.into(),
                ..ElfSection::default()
            };
            self.add_section(header, |writer| writer.out.extend_from_slice(&section.bytes));
        }
        relocation_names
    }

    fn write_relocations(&mut self, id: SectionId, sh_name: u32, symbol_table: u32, symbols: &SymbolTable) {
        let section = &self.object.sections[id];
        let sh_flags = elf::SHF_INFO_LINK | section.header.all_flags() & elf::SHF_GROUP;
        let (sh_link, sh_info) = (symbol_table, self.index_of(id));
        let header = ElfSection { sh_name, sh_flags, sh_link, sh_info, ..self.encoder.relocation_section_header(true) };
        self.add_section(header, |writer| {
            for (field, fixup) in relocations(section) {
                let (r_sym, r_addend) = match writer.section_relative(field, fixup) {
                    Some((home, offset)) => (symbols.of_section[home], field.addend.wrapping_add_unsigned(offset)),
                    None => (symbols.of_symbol[field.symbol], field.addend),
                };
                let r_type = elf::RelocationType(writer.object.target[fixup].elf);
                writer.encoder.relocation(
                    &mut writer.out,
                    true,
                    &Rel { r_offset: field.offset, r_sym, r_type, r_addend },
                );
            }
        });
    }

    fn write_symbols(&mut self, own_index: u32, symbols: &SymbolTable) {
        // Section indices from 0xff00 up don't fit in a symbol, and go into a table of their own.
        let has_large_indices = own_index >= elf::SHN_LORESERVE.into();
        let mut large_indices = vec![0];
        let string_table = own_index + 1 + u32::from(has_large_indices);
        let header = self.encoder.symtab_section_header(string_table, symbols.local_count);
        let sh_name = self.add_string(".symtab");
        self.add_section(ElfSection { sh_name, ..header }, |writer| {
            writer.encoder.null_symbol(&mut writer.out);
            let write = |entry| writer.encoder.symbol(&mut writer.out, entry).unwrap_or(0);
            large_indices.extend(symbols.entries.iter().map(write));
        });
        if has_large_indices {
            let header = self.encoder.symtab_shndx_section_header(own_index);
            let sh_name = self.add_string(".symtab_shndx");
            self.add_section(ElfSection { sh_name, ..header }, |writer| {
                writer.out.extend(large_indices.iter().flat_map(|index: &u32| index.to_le_bytes()));
            });
        }
    }

    fn write_headers(mut self, e_machine: elf::Machine) -> Result<Vec<u8>> {
        let object = self.object;
        self.pad_to(self.encoder.address_size());
        let count = self.headers.len() as u32;
        let (e_shoff, section_num) = (self.out.len() as u64, count + 1);
        let layout = FileHeaderLayout { e_shoff, section_num, shstrtab_index: count, ..FileHeaderLayout::default() };
        self.encoder.null_section_header(&mut self.out, &layout);
        self.headers.iter().for_each(|header| self.encoder.section_header(&mut self.out, header));

        let uses_gnu_extension = object.sections.values().any(|section| section.header.has(elf::SHF_GNU_RETAIN))
            || object.symbols.values().any(|symbol| symbol.kind == elf::STT_GNU_IFUNC);
        let os_abi = if uses_gnu_extension { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        let e_flags = elf::FileFlags(object.target.facts.elf_flags as u32);
        let header = FileHeader { os_abi, e_type: elf::ET_REL, e_machine, e_flags, ..FileHeader::default() };
        let written = self.encoder.file_header(&mut self.out.as_mut_slice(), &header, &layout);
        written.map_err(|error| Error::new(error.to_string()))?;
        Ok(self.out)
    }
}

/// A section's fields, once its distances are resolved.
fn relocations<'a>(section: &'a Section<'_>) -> impl Iterator<Item = (&'a Field, FixupId)> {
    section.fields.iter().filter_map(|field| match field.form {
        Form::Fixup(fixup) => Some((field, fixup)),
        Form::Distance { .. } => None,
    })
}
