//! Gathers a module's DWARF: a unit for each of its compile units, with the code of functions and the global variables.

use gimli::constants::*;
use gimli::write::{
    self, Address, AttributeValue, EndianVec, FileId, LineProgram, LineString, RangeList, RelocateWriter, Relocation,
    Sections, UnitEntryId, UnitId,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, SectionId};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::{Field, GlobalId, MetadataId, MetadataNode, Module, NodeKind, codes};

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 5 };

/// What a relocation's symbol stands for.
#[derive(Clone, Copy)]
pub enum Subject {
    /// The first byte of a function's code, by the number given to [`Dwarf::add_function`].
    Code(u32),
    Global(GlobalId),
    /// The offset of a thread-local variable in its module's block.
    ThreadLocal(GlobalId),
}

impl Subject {
    pub(super) fn address(self, offset: u32) -> Address {
        let (kind, number) = match self {
            Subject::Code(number) => (0, number),
            Subject::Global(id) => (1, id.as_u32()),
            Subject::ThreadLocal(id) => (2, id.as_u32()),
        };
        Address::Symbol { symbol: 3 * number as usize + kind, addend: offset.into() }
    }

    pub fn of(symbol: usize) -> Subject {
        let number = (symbol / 3) as u32;
        match symbol % 3 {
            0 => Subject::Code(number),
            1 => Subject::Global(GlobalId::from_u32(number)),
            _ => Subject::ThreadLocal(GlobalId::from_u32(number)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct DwarfOptions {
    /// An assembler may give code another size, so no distance within it is written as a number.
    pub for_assembler: bool,
    /// There is a relocation for [`Subject::ThreadLocal`].
    pub locates_thread_locals: bool,
}

/// The contents of one section.
#[derive(Clone)]
pub struct DebugSection {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl RelocateWriter for DebugSection {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub unit: UnitId,
    pub id: UnitEntryId,
}

pub(super) struct Unit {
    pub id: UnitId,
    node: MetadataNode,
    pub code: Vec<write::Range>,
    /// Nodes that its functions retain, among which may be imports.
    pub retained: Vec<MetadataId>,
}

pub struct Dwarf<'m> {
    pub(super) module: &'m Module,
    pub(super) out: write::Dwarf,
    pub(super) options: DwarfOptions,
    pub(super) units: indexmap::IndexMap<MetadataId, Unit, rustc_hash::FxBuildHasher>,
    files: FxHashMap<(UnitId, MetadataId), Option<FileId>>,
    /// The entries that are made once for the module, or for namespaces once for each unit.
    pub(super) shared: FxHashMap<(MetadataId, Option<UnitId>), Option<Entry>>,
    /// Those of them that have no attributes yet.
    pub(super) unfilled: Vec<(Entry, MetadataNode)>,
    /// The entry of each scope that has code of its own, and of each global variable.
    pub(super) concrete: FxHashMap<MetadataId, Entry>,
}

impl<'m> Dwarf<'m> {
    /// `None` if the module asks for no debug information.
    pub fn new(module: &'m Module, options: DwarfOptions) -> Option<Self> {
        let (out, units, files, shared, unfilled, concrete) = Default::default();
        let mut dwarf = Dwarf { module, options, out, units, files, shared, unfilled, concrete };
        for &id in &module.debug_units {
            let is_wanted = |node: &MetadataNode| node.kind == NodeKind::Unit && node.number(Field::EmissionKind) != 0;
            if let Some(node) = module.node(id).filter(|node| is_wanted(node) && !dwarf.units.contains_key(&id)) {
                dwarf.add_unit(id, node);
            }
        }
        Some(dwarf).filter(|dwarf| !dwarf.units.is_empty())
    }

    fn add_unit(&mut self, key: MetadataId, node: MetadataNode) {
        let file = self.module.child(&node, Field::File);
        let text = |field| file.as_ref().and_then(|file| self.module.text(file, field));
        let (name, folder) = (text(Field::Filename).unwrap_or(b"<unknown>".into()), text(Field::Directory));
        let [line_folder, line_name] = [folder.clone().unwrap_or(b".".into()), name.clone()].map(LineString::String);
        let lines = LineProgram::new(ENCODING, LineEncoding::default(), line_folder, None, line_name, None);
        let id = self.out.units.add(write::Unit::new(ENCODING, lines));
        let root = self.root(id);
        self.set_text(root, DW_AT_producer, self.module.text(&node, Field::Producer));
        self.set(root, DW_AT_language, AttributeValue::Language(DwLang(node.number(Field::Language) as u16)));
        self.set_text(root, DW_AT_name, Some(name));
        self.set_text(root, DW_AT_comp_dir, folder);
        self.units.insert(key, Unit { id, node, code: Vec::new(), retained: Vec::new() });
    }

    pub(super) fn root(&self, unit: UnitId) -> Entry {
        Entry { unit, id: self.out.units.get(unit).root() }
    }

    pub(super) fn file(&mut self, unit: UnitId, id: Option<MetadataId>) -> Option<FileId> {
        *self.files.entry((unit, id?)).or_insert_with_key(|&(_, id)| {
            let (node, lines) = (self.module.node(id)?, &mut self.out.units.get_mut(unit).line_program);
            let folder = self.module.text(&node, Field::Directory).map(LineString::String);
            let folder = folder.map_or(lines.default_directory(), |folder| lines.add_directory(folder));
            Some(lines.add_file(LineString::String(self.module.text(&node, Field::Filename)?), folder, None))
        })
    }

    /// Adds what belongs to no function, and gives the sections that aren't empty.
    pub fn finish(mut self) -> Result<Vec<(SectionId, DebugSection)>> {
        let (module, homes, units) = (self.module, self.homes_of_globals(), std::mem::take(&mut self.units));
        let is_full = |unit: &&Unit| unit.node.number(Field::EmissionKind) == codes::FULL_DEBUG;
        for Unit { id: unit, node, .. } in units.values().filter(is_full) {
            self.add_globals(*unit, node, &homes);
            let types = module.items(node, Field::Enums).chain(module.items(node, Field::RetainedTypes));
            types.flatten().for_each(|id| _ = self.shared_entry(id, *unit));
        }
        self.fill_shared_entries();
        for Unit { id: unit, node, code, retained } in units.into_values() {
            module.items(&node, Field::Imports).flatten().chain(retained).for_each(|id| _ = self.add_import(unit, id));
            if !code.is_empty() {
                let list = self.out.units.get_mut(unit).ranges.add(RangeList(code));
                self.set(self.root(unit), DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
                self.set(self.root(unit), DW_AT_ranges, AttributeValue::RangeListRef(list));
            }
        }
        self.fill_shared_entries();
        self.write()
    }

    fn write(mut self) -> Result<Vec<(SectionId, DebugSection)>> {
        let empty = DebugSection { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() };
        let (mut sections, mut written) = (Sections::new(empty.clone()), Vec::new());
        let outcome = self.out.write(&mut sections).and_then(|()| {
            sections.for_each_mut(|id, section| {
                written.push((id, std::mem::replace(section, empty.clone())));
                Ok(())
            })
        });
        outcome.map_err(|error| Error::new(format!("cannot write the debug information: {error}")))?;
        written.retain(|(_, section)| !section.bytes.slice().is_empty());
        Ok(written)
    }
}
