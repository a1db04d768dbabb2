//! The state of an object that is being put together, and the small steps that every part of it takes.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::*;
use super::stackmaps::StackMapTables;
use super::unwind::UnwindTables;
use crate::debug::{Dwarf, DwarfOptions};
use crate::emit::{Assembly, assemble_instruction};
use crate::error::{Error, Result};
use crate::ir::{Align, BlockLabel, ComdatId, GlobalId, Module};
use crate::mir::PoolConstant;
use crate::target::Target;

/// The layout of the stack map sections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackMapFormat {
    /// LLVM's `.llvm_stackmaps`, version 3.
    #[default]
    Llvm,
    /// `cairn_stackmaps` and `cairn_stackmaps_data`.
    Compact,
}

/// The options that decide where things go.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputOptions {
    pub position_independent: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub stack_map_format: StackMapFormat,
    /// The object will be printed as assembly text, so every function comes with its own.
    pub assembly: bool,
    /// A linker will lay out the thread-local variables.
    pub is_for_linker: bool,
}

/// Collects a module's definitions. The result depends only on the order of the calls.
pub struct Builder<'m> {
    pub(super) module: &'m Module,
    pub(super) options: OutputOptions,
    pub(super) object: Object<'m>,
    sections: FxHashMap<SectionHeader<'m>, SectionId>,
    pub(super) groups: SecondaryMap<ComdatId, PackedOption<GroupId>>,
    pub(super) global_symbols: SecondaryMap<GlobalId, PackedOption<SymbolId>>,
    pub(super) local_aliases: FxHashMap<GlobalId, SymbolId>,
    pub(super) described_symbols: FxHashMap<&'static str, SymbolId>,
    /// The blocks of each function whose addresses data holds.
    pub(super) block_symbols: FxHashMap<GlobalId, FxHashMap<BlockLabel, SymbolId>>,
    pub(super) pool: FxHashMap<PoolConstant, SymbolId>,
    /// The members of `llvm.used`.
    pub(super) retained: FxHashSet<GlobalId>,
    /// What code is padded with. Empty until some has to be.
    nop: Vec<u8>,
    /// What the directives of assembly say about symbols.
    pub(super) symbol_attributes: Vec<(GlobalId, crate::asm::Attribute)>,
    pub(super) stack_maps: StackMapTables,
    pub(super) unwind: UnwindTables,
    pub(super) dwarf: Option<Dwarf<'m>>,
    /// For assembly text: the labels of each function that has debug information, by the start of its code.
    pub(super) debug_labels: FxHashMap<SymbolId, Assembly>,
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m Module, target: &'static Target, options: OutputOptions) -> Result<Self> {
        let object = Object {
            target,
            source_filename: module.source_filename.as_deref(),
            module_assembly: &module.asm,
            sections: PrimaryMap::new(),
            symbols: PrimaryMap::with_capacity(2 * module.global_count()),
            groups: PrimaryMap::new(),
        };
        let locates_thread_locals = options.is_for_linker && target.facts.thread_offset64.is_some();
        let mut builder = Builder {
            module,
            options,
            object,
            sections: FxHashMap::default(),
            groups: SecondaryMap::new(),
            global_symbols: SecondaryMap::with_capacity(module.global_count()),
            local_aliases: FxHashMap::default(),
            described_symbols: FxHashMap::default(),
            block_symbols: FxHashMap::default(),
            pool: FxHashMap::default(),
            retained: super::variables::used_globals(module),
            nop: Vec::new(),
            symbol_attributes: Vec::new(),
            stack_maps: StackMapTables::default(),
            unwind: UnwindTables::default(),
            dwarf: Dwarf::new(module, DwarfOptions { for_assembler: options.assembly, locates_thread_locals }),
            debug_labels: FxHashMap::default(),
        };
        let text = builder.section(SectionHeader::loaded(".text", elf::SHF_EXECINSTR));
        if !options.assembly && !module.asm.is_empty() {
            builder.add_module_assembly(text)?;
        }
        Ok(builder)
    }

    /// Adds what depends on all the definitions: aliases and module-wide tables.
    pub fn finish(mut self) -> Result<Object<'m>> {
        self.define_leftover_blocks();
        self.define_aliases()?;
        self.describe_symbols()?;
        self.finish_stack_maps()?;
        self.finish_debug_sections()?;
        self.add_properties()?;
        self.add_attributes();
        // Without this empty section, linkers assume that the code needs an executable stack.
        self.section(SectionHeader { flags: Default::default(), ..SectionHeader::read_only(".note.GNU-stack") });
        Ok(self.object)
    }

    pub(super) fn section(&mut self, header: SectionHeader<'m>) -> SectionId {
        *self.sections.entry(header).or_insert_with_key(|header| {
            let (bytes, fields, notes) = Default::default();
            let section =
                Section { header: header.clone(), align: Align::ONE, address: 0, size: 0, bytes, fields, notes };
            self.object.sections.push(section)
        })
    }

    /// Says how assembly text spells the last `length` bytes of a section.
    pub(super) fn note(&mut self, section: SectionId, length: u64, kind: NoteKind) {
        if self.options.assembly {
            let section = &mut self.object.sections[section];
            section.notes.push(Note { offset: section.size - length, length, kind });
        }
    }

    pub(super) fn align(&mut self, id: SectionId, align: Align) -> Result<()> {
        let section = &mut self.object.sections[id];
        section.align = section.align.max(align);
        let padding = align.round_up(section.size) - section.size;
        let start = section.append_zeros(padding)? as usize;
        if padding > 0 && section.header.has(elf::SHF_EXECINSTR) && section.header.is_stored() {
            if self.nop.is_empty() {
                self.nop = shortest_nop(self.object.target)?;
            }
            section.bytes[start..].rchunks_exact_mut(self.nop.len()).for_each(|room| room.copy_from_slice(&self.nop));
        }
        if align != Align::ONE {
            self.note(id, padding, NoteKind::Align(align));
        }
        Ok(())
    }

    /// Gives a symbol the address of the end of a section.
    pub(super) fn define(&mut self, symbol: SymbolId, section: SectionId) {
        self.object.symbols[symbol].place = Place::InSection(section, self.object.sections[section].size);
        self.note(section, 0, NoteKind::Label(symbol));
    }

    /// A new local symbol at the end of a section.
    pub(super) fn label(&mut self, section: SectionId, name: Name<'m>) -> SymbolId {
        let symbol = self.object.symbols.push(Symbol::local(name));
        self.define(symbol, section);
        symbol
    }

    /// Appends the 64-bit address of a symbol.
    pub(super) fn append_address(&mut self, section: SectionId, symbol: SymbolId, addend: i64) {
        self.object.sections[section].append_field(8, Form::Fixup(self.object.target.facts.absolute64), symbol, addend);
    }

    /// Appends the 32-bit distance from here to a symbol.
    pub(super) fn append_relative(&mut self, section: SectionId, symbol: SymbolId) {
        self.object.sections[section].append_field(4, Form::Fixup(self.object.target.facts.relative32), symbol, 0);
    }
}

fn shortest_nop(target: &'static Target) -> Result<Vec<u8>> {
    let nops = target.facts.nops.iter().map(|&nop| Ok(assemble_instruction(target, nop, &[], None)?.code));
    let shortest = nops.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(Vec::len);
    shortest.ok_or_else(|| Error::new(format!("{} describes no instruction to pad code with", target.facts.triple)))
}

/// An alignment that a target description or a format states.
pub(super) fn align_of(bytes: impl TryInto<u64>) -> Align {
    Align::covering(bytes.try_into().unwrap_or(1))
}
