//! Places a compiled function: its code, its constants and jump tables, and its rows in the module's tables.

use smallvec::SmallVec;

use super::Builder;
use super::builder::align_of;
use super::model::*;
use super::placement::Contents;
use crate::emit::{CompiledFunction, LabelName, Referent};
use crate::error::{Error, Result};
use crate::ir::{Align, BlockLabel, Global, GlobalId};
use crate::target::FixupOrigin;

const JUMP_TABLE_ENTRY_SIZE: u8 = 4;

/// A function whose code is in its section.
pub(super) struct Placed<'a> {
    pub id: GlobalId,
    pub compiled: &'a CompiledFunction,
    pub section: SectionId,
    /// The first byte of the compiled code. Unlike the function's own symbol, this can't be preempted.
    pub start: SymbolId,
}

impl<'m> Builder<'m> {
    /// Adds a function that the module defines.
    pub fn add_function(&mut self, id: GlobalId, compiled: &CompiledFunction) -> Result<()> {
        let global = self.module.global(id);
        self.place_function(id, compiled).map_err(|error| error.or_at(global.span).in_function(&global.name))
    }

    fn place_function(&mut self, id: GlobalId, compiled: &CompiledFunction) -> Result<()> {
        let section = self.section_of(id, Contents::Code)?;
        if !self.object.sections[section].header.is_stored() {
            return Err(Error::new(format!(
                "the section {} cannot hold code",
                self.object.sections[section].header.name
            )));
        }
        let symbol = self.add_entry(id, compiled, section)?;
        let start = self.label(section, Name::Anonymous);
        let offset = self.object.sections[section].append(&compiled.code);
        let function = Placed { id, compiled, section, start };

        self.add_fixups(&function, offset)?;
        for &(label, offset) in &compiled.block_addresses {
            let block = self.block_symbol(id, BlockLabel(label));
            let (label, addend) = self.code_address(&function, offset);
            self.make_alias(block, label, addend);
        }
        self.add_inline_assembly(&function)?;
        let exceptions = self.add_exception_table(&function)?;
        match &compiled.assembly {
            Some(assembly) => {
                let text = super::assembly::function_text(&self.object, symbol, &assembly.text, exceptions);
                self.note(section, compiled.code.len() as u64, NoteKind::Text(text));
            }
            None => self.add_unwind_entry(&function, exceptions)?,
        }
        self.add_debug_info(&function);
        self.add_stack_maps(&function)
    }

    /// Adds all that comes before the code: alignment, prefix data, the symbol, and prologue data.
    fn add_entry(&mut self, id: GlobalId, compiled: &CompiledFunction, section: SectionId) -> Result<SymbolId> {
        let global = self.module.global(id);
        let size_of = |data: Option<_>| data.map_or(0, |data| self.data_size(global, data));
        let mark = global.type_mark.get().into_iter().flat_map(|&mark| self.module.numbers(mark));
        let mark: Vec<u8> = mark.flat_map(|number| (number as u32).to_le_bytes()).collect();
        if !matches!(mark.len(), 0 | 8) {
            return Err(Error::new(
                "`!func_sanitize` is supported only with two numbers, as LLVM 17 and newer have it",
            ));
        }
        let (prefix_size, prologue_size) = (size_of(global.prefix) + mark.len() as u64, size_of(global.prologue));
        let instruction_align = align_of(self.object.target.facts.inst_align);
        if prologue_size > 0 && (compiled.local_entry > 0 || prologue_size % instruction_align.bytes() != 0) {
            return Err(Error::new("prologue data must be whole instructions, in a function without an entry stub"));
        }
        self.align(section, align_of(compiled.align).max(global.align.unwrap_or(Align::ONE)))?;
        self.object.sections[section].append_zeros(instruction_align.round_up(prefix_size) - prefix_size)?;
        global.prefix.map_or(Ok(()), |prefix| self.append_constant(section, global, prefix))?;
        self.object.sections[section].append(&mark);
        let symbol = self.define_global(id, section, prologue_size + compiled.code.len() as u64, compiled.symbol_bits);
        global.prologue.map_or(Ok(()), |prologue| self.append_constant(section, global, prologue))?;
        Ok(symbol)
    }

    fn data_size(&self, owner: &Global, data: crate::ir::Value) -> u64 {
        self.module.types.size(self.module.constants_of(owner).ty(data))
    }

    fn add_fixups(&mut self, function: &Placed<'_>, code_offset: u64) -> Result<()> {
        let constants = self.add_constants(function.compiled)?;
        let jump_tables = self.add_jump_tables(function)?;
        for fixup in &function.compiled.fixups {
            let mut addend = fixup.addend;
            let symbol = match fixup.referent {
                // Linkers look for the other fixup at the symbol itself.
                Referent::OwnCode if self.object.target[fixup.kind].origin == FixupOrigin::PairedLabel => {
                    let offset = code_offset.wrapping_add_signed(std::mem::take(&mut addend));
                    let place = Place::InSection(function.section, offset);
                    self.object.symbols.push(Symbol { place, ..Symbol::local(Name::Anonymous) })
                }
                Referent::Global(id) => self.symbol_for_code(id),
                Referent::Described(index) => self.described_symbol(self.object.target.symbols[index as usize].0),
                Referent::OwnCode => function.start,
                Referent::Constant(index) => constants[index as usize],
                Referent::JumpTable(index) => jump_tables[index as usize],
            };
            let (offset, form) = (code_offset + u64::from(fixup.offset), Form::Fixup(fixup.kind));
            self.object.sections[function.section].fields.push(Field { offset, form, symbol, addend });
        }
        Ok(())
    }

    fn add_constants(&mut self, compiled: &CompiledFunction) -> Result<SmallVec<SymbolId, 8>> {
        let mut symbols = SmallVec::new();
        for (index, constant) in (0..).zip(&compiled.constants) {
            // Assembly text has its own label for each use, and leaves sharing to the linker.
            if let (Some(&symbol), None) = (self.pool.get(constant), &compiled.assembly) {
                symbols.push(symbol);
                continue;
            }
            let section = self.section(SectionHeader::constants(constant.bytes));
            self.align(section, align_of(constant.bytes))?;
            let symbol = self.label(section, label_name(compiled, |function| LabelName::Constant { function, index }));
            self.object.sections[section].append(&constant.bits.to_le_bytes()[..constant.bytes.into()]);
            self.pool.insert(*constant, symbol);
            symbols.push(symbol);
        }
        Ok(symbols)
    }

    fn add_jump_tables(&mut self, function: &Placed<'_>) -> Result<SmallVec<SymbolId, 8>> {
        let mut symbols = SmallVec::new();
        for (index, table) in (0..).zip(&function.compiled.jump_tables) {
            let section = self.companion_section(function.id, ".rodata")?;
            self.align(section, align_of(JUMP_TABLE_ENTRY_SIZE))?;
            let name = label_name(function.compiled, |function| LabelName::JumpTable { function, index });
            let origin = self.label(section, name);
            for &offset in table {
                let (symbol, addend) = self.code_address(function, offset);
                let form = Form::Distance { size: JUMP_TABLE_ENTRY_SIZE, origin };
                self.object.sections[section].append_field(JUMP_TABLE_ENTRY_SIZE.into(), form, symbol, addend);
            }
            symbols.push(origin);
        }
        Ok(symbols)
    }

    /// A symbol and addend for a place in the code. In assembly text, only its label knows where that ends up.
    pub(super) fn code_address(&mut self, function: &Placed<'_>, offset: u32) -> (SymbolId, i64) {
        let Some(assembly) = &function.compiled.assembly else { return (function.start, offset.into()) };
        let place = self.object.symbols[function.start].place;
        (self.object.symbols.push(Symbol { place, ..Symbol::local(Name::Label(assembly.label_at(offset))) }), 0)
    }

    /// A field for the 32-bit distance from the start of the code to `code_offset`.
    pub(super) fn code_offset_field(&mut self, function: &Placed<'_>, code_offset: u32, offset: u64) -> Field {
        let (symbol, addend) = self.code_address(function, code_offset);
        Field { offset, form: Form::Distance { size: 4, origin: function.start }, symbol, addend }
    }
}

fn label_name(compiled: &CompiledFunction, name: impl FnOnce(u32) -> LabelName) -> Name<'static> {
    compiled.assembly.as_ref().map_or(Name::Anonymous, |assembly| Name::Label(name(assembly.function)))
}
