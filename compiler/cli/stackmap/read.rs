//! Finds the tables in an ELF file, and the functions that they point at.
//!
//! An address in a table may still be a relocation: in an object file, and in a position-independent one.

use std::collections::HashMap;

use cairn_runtime::{RecordView, compact, version3};
use object::read::elf::{ElfFile64, ElfSection64, FileHeader};
use object::{
    LittleEndian, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation, RelocationTarget,
    SectionIndex, SymbolKind,
};

use super::{Frame, Function, Record, Result};

type Section<'a> = ElfSection64<'a, 'a, LittleEndian>;

/// In an object file, a section and an offset. In a linked file, just an address.
type Address = (Option<SectionIndex>, u64);

struct File<'a> {
    elf: &'a ElfFile64<'a, LittleEndian>,
    function_names: HashMap<Address, &'a str>,
    /// What the dynamic linker will store at each address.
    dynamic: HashMap<u64, Address>,
}

/// The file's `e_machine`, and its functions that have records.
pub fn functions(bytes: &[u8]) -> Result<(u16, Vec<Function>)> {
    let elf = ElfFile64::parse(bytes).map_err(|error| format!("not a 64-bit little-endian ELF file: {error}"))?;
    let file = File::new(&elf);
    let mut functions = Vec::new();
    for section in elf.sections() {
        match section.name()? {
            version3::SECTION => file.read_version3(&section, &mut functions)?,
            compact::INDEX_SECTION if file.is_object() => file.read_unlinked_compact(&section, &mut functions)?,
            compact::INDEX_SECTION => file.read_linked_compact(&section, &mut functions)?,
            _ => {}
        }
    }
    Ok((elf.elf_header().e_machine(LittleEndian).0, functions))
}

impl<'a> File<'a> {
    fn new(elf: &'a ElfFile64<'a, LittleEndian>) -> Self {
        let mut file = File { elf, function_names: HashMap::new(), dynamic: HashMap::new() };
        for symbol in elf.symbols().chain(elf.dynamic_symbols()).filter(|symbol| symbol.kind() == SymbolKind::Text) {
            if let (Ok(name), true) = (symbol.name(), symbol.is_definition()) {
                file.function_names.entry(file.address_of(&symbol)).or_insert(name);
            }
        }
        let relocations = elf.dynamic_relocations().into_iter().flatten();
        file.dynamic = relocations.filter_map(|(at, relocation)| Some((at, file.target_of(&relocation)?))).collect();
        file
    }

    fn is_object(&self) -> bool {
        self.elf.kind() == ObjectKind::Relocatable
    }

    fn address_of(&self, symbol: &impl ObjectSymbol<'a>) -> Address {
        (symbol.section_index().filter(|_| self.is_object()), symbol.address())
    }

    fn target_of(&self, relocation: &Relocation) -> Option<Address> {
        let symbols = if self.is_object() { self.elf.symbol_table() } else { self.elf.dynamic_symbol_table() };
        let (section, base) = match relocation.target() {
            RelocationTarget::Symbol(index) => self.address_of(&symbols?.symbol_by_index(index).ok()?),
            _ => (None, 0),
        };
        Some((section, base.wrapping_add_signed(relocation.addend())))
    }

    /// What each relocated offset of a section in an object file points at.
    fn relocations(&self, section: &Section<'a>) -> HashMap<u64, Address> {
        let mut targets = HashMap::new();
        for (offset, relocation) in section.relocations().filter(|_| self.is_object()) {
            // An assembler may write a distance as two relocations, of which the second subtracts the place.
            if let Some(target) = self.target_of(&relocation) {
                targets.entry(offset).or_insert(target);
            }
        }
        targets
    }

    fn function(&self, address: Address, frame: Frame, records: Vec<Record>) -> Function {
        Function {
            name: self.function_names.get(&address).map(|&name| name.to_owned()),
            address: address.1,
            frame,
            records,
        }
    }

    fn read_version3(&self, section: &Section<'a>, out: &mut Vec<Function>) -> Result<()> {
        let relocations = self.relocations(section);
        for function in version3::functions(section.data()?)? {
            let field = function.address_field as u64;
            let relocated =
                relocations.get(&field).or_else(|| self.dynamic.get(&section.address().wrapping_add(field)));
            let address = relocated.copied().unwrap_or((None, function.address));
            let records = function.records.iter().map(read_record).collect::<Result<_>>()?;
            out.push(self.function(address, Frame::Version3 { stack_size: function.stack_size }, records));
        }
        Ok(())
    }

    fn read_linked_compact(&self, index: &Section<'a>, out: &mut Vec<Function>) -> Result<()> {
        let data = self.elf.section_by_name(compact::DATA_SECTION).ok_or("the compact table's data is missing")?;
        for entry in
            compact::Table::at_addresses(index.data()?, index.address(), data.data()?, data.address())?.functions()
        {
            let (address, function) = entry?;
            out.push(self.read_compact((None, address), &function)?);
        }
        Ok(())
    }

    fn read_unlinked_compact(&self, index: &Section<'a>, out: &mut Vec<Function>) -> Result<()> {
        let relocations = self.relocations(index);
        for entry in (0..index.data()?.len() as u64).step_by(compact::ENTRY_SIZE) {
            let fields = (relocations.get(&entry), relocations.get(&(entry + compact::ENTRY_FIELD_SIZE as u64)));
            let (Some(&address), Some(&(Some(section), offset))) = fields else {
                return Err("an entry of the compact table lacks a relocation".into());
            };
            let data = self.elf.section_by_index(section)?.data()?.get(offset as usize..).unwrap_or_default();
            out.push(self.read_compact(address, &compact::Function::parse(data)?)?);
        }
        Ok(())
    }

    fn read_compact(&self, address: Address, function: &compact::Function<'_>) -> Result<Function> {
        let saved = function.layout.saved_registers().collect::<std::result::Result<_, _>>()?;
        let records = function.records().map(|record| read_record(&record?)).collect::<Result<_>>()?;
        Ok(self.function(address, Frame::Compact { rule: function.layout.frame, saved }, records))
    }
}

fn read_record(record: &RecordView<'_>) -> Result<Record> {
    Ok(Record {
        id: record.id,
        offset: record.offset,
        kind: record.kind,
        values: record.values().collect::<std::result::Result<_, _>>()?,
        roots: record.roots().collect::<std::result::Result<_, _>>()?,
        live_outs: record.live_outs().collect(),
    })
}
