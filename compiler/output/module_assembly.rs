//! What assembly adds to an object besides the code of functions: sections, symbols, and module-level code.

use std::borrow::Cow;

use object::elf;

use super::Builder;
use super::builder::align_of;
use super::functions::Placed;
use super::model::*;
use crate::asm::{self, Attribute, Program, Reader, Step, Value};
use crate::emit::{Referent, Routine, assemble_steps};
use crate::error::{Error, Result};
use crate::ir::GlobalId;
use crate::target;

impl<'m> Builder<'m> {
    /// `text` is the section that it starts in.
    pub(super) fn add_module_assembly(&mut self, text: SectionId) -> Result<()> {
        let mut reader = Reader::new(self.object.target, self.module);
        let read = reader.read(&self.module.asm).and_then(|()| reader.finish("", |name| !name.starts_with(".L")));
        let program =
            read.map_err(|error| error.help("with -filetype=asm, module-level assembly is copied as it is"))?;
        self.add_code(text, &program, &program.steps)?;
        self.add_other_sections(&program, None)
    }

    /// Adds what a function's inline assembly has outside its code.
    pub(super) fn add_inline_assembly(&mut self, function: &Placed<'_>) -> Result<()> {
        let Some(outside) = &function.compiled.outside else { return Ok(()) };
        for &(global, offset) in &outside.symbols {
            let (symbol, (label, addend)) = (self.claim_symbol(global)?, self.code_address(function, offset));
            self.make_alias(symbol, label, addend);
        }
        let group = self.group_of(self.module.global(function.id))?;
        outside.programs.iter().try_for_each(|program| self.add_other_sections(program, group))
    }

    fn add_other_sections(&mut self, program: &Program, function_group: Option<GroupId>) -> Result<()> {
        for section in &program.sections {
            let &asm::Section { kind, flags, entry_size, .. } = section;
            let (name, group) = (Cow::Owned(section.name.clone()), function_group.filter(|_| section.follows_function));
            let id = self.section(SectionHeader { name, kind, flags, entry_size, group, linked_to: None });
            let is_empty = |step: &Step| match step {
                Step::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
                step => !matches!(step, Step::Address(..)),
            };
            if kind == elf::SHT_NOBITS && (section.is_code() || !section.steps.iter().all(is_empty)) {
                return Err(Error::new(format!("the section {} can hold only zeros", section.name)));
            } else if section.is_code() {
                self.add_code(id, program, &section.steps)?;
            } else {
                section.steps.iter().try_for_each(|step| self.add_data(id, program, step))?;
            }
        }
        self.symbol_attributes.extend_from_slice(&program.attributes);
        Ok(())
    }

    fn add_code(&mut self, section: SectionId, program: &Program, steps: &[Step]) -> Result<()> {
        let code = assemble_steps(self.object.target, program, steps)?;
        self.align(section, align_of(code.align))?;
        let here = self.label(section, Name::Anonymous);
        let start = self.object.sections[section].append(&code.bytes);
        for fixup in code.fixups {
            let symbol = if let Referent::Global(id) = fixup.referent { self.global_symbol(id) } else { here };
            let (offset, form) = (start + u64::from(fixup.offset), Form::Fixup(fixup.kind));
            self.object.sections[section].fields.push(Field { offset, form, symbol, addend: fixup.addend });
        }
        for (global, offset) in code.symbols {
            let symbol = self.claim_symbol(global)?;
            self.make_alias(symbol, here, offset.into());
        }
        for routine in code.routines {
            let place = Place::InSection(section, start + u64::from(routine.range.start));
            let first = self.object.symbols.push(Symbol { place, ..Symbol::local(Name::Anonymous) });
            let Routine { range, unwind_program, is_signal_frame } = routine;
            self.add_frame_description(first, range.len(), &unwind_program, None, is_signal_frame)?;
        }
        Ok(())
    }

    fn add_data(&mut self, section: SectionId, program: &Program, step: &Step) -> Result<()> {
        let facts = &self.object.target.facts;
        match *step {
            Step::Label(label) => {
                if let Some(global) = program.globals[label as usize] {
                    let symbol = self.claim_symbol(global)?;
                    self.define(symbol, section);
                }
            }
            Step::Bytes(ref bytes) if self.object.sections[section].header.is_stored() => {
                self.object.sections[section].append(bytes);
            }
            Step::Bytes(ref zeros) => _ = self.object.sections[section].append_zeros(zeros.len() as u64)?,
            Step::Address(size, Value { symbol: Some(symbol), minus, number }) => {
                let absolute = Form::Fixup(if size == 8 { facts.absolute64 } else { facts.absolute32 });
                let form = minus.map_or(absolute, |origin| Form::Distance { size, origin: self.symbol_of(origin) });
                let symbol = self.symbol_of(symbol);
                self.object.sections[section].append_field(size.into(), form, symbol, number);
            }
            Step::Align { align, .. } => self.align(section, align_of(align))?,
            _ => return Err(Error::new("assembly has an instruction in a section of data")),
        }
        Ok(())
    }

    /// Outside code, assembly refers only to globals.
    fn symbol_of(&mut self, symbol: target::Symbol) -> SymbolId {
        self.global_symbol(GlobalId::from_u32(symbol.index))
    }

    /// The symbol of a global that assembly is about to define. It is local until a directive says otherwise.
    fn claim_symbol(&mut self, id: GlobalId) -> Result<SymbolId> {
        let (global, symbol) = (self.module.global(id), self.global_symbol(id));
        if global.is_emitted() || self.object.symbols[symbol].place != Place::Undefined {
            return Err(Error::new(format!("assembly defines `{}`, which the module has already", global.name)));
        }
        self.object.symbols[symbol].binding = elf::STB_LOCAL;
        Ok(symbol)
    }

    /// Applies the directives about symbols, once all of those are defined.
    pub(super) fn describe_symbols(&mut self) -> Result<()> {
        let mut attributes = std::mem::take(&mut self.symbol_attributes);
        // A definition makes its symbol local, and a version copies all that is known of its symbol.
        attributes.sort_by_key(|(_, it)| (!matches!(it, Attribute::Equals(_)), matches!(it, Attribute::Version(_))));
        for (global, attribute) in attributes {
            let id = self.global_symbol(global);
            let symbol = &mut self.object.symbols[id];
            match attribute {
                Attribute::Global => symbol.binding = elf::STB_GLOBAL,
                Attribute::Weak => symbol.binding = elf::STB_WEAK,
                Attribute::Visibility(visibility) => symbol.visibility = visibility,
                Attribute::Function => symbol.kind = elf::STT_FUNC,
                Attribute::Object => symbol.kind = elf::STT_OBJECT,
                Attribute::Size(size) => {
                    self.object.symbols[id].size = self.size_of(size).ok_or_else(|| unknown("size"))?
                }
                Attribute::Equals(place) => self.equate(global, place)?,
                Attribute::Version(name) if symbol.place == Place::Undefined => symbol.name = Name::Listed(name.into()),
                Attribute::Version(name) => {
                    let version = Symbol { name: Name::Listed(name.into()), alias_of: Some((id, 0)), ..symbol.clone() };
                    self.object.symbols.push(version);
                }
            }
        }
        Ok(())
    }

    fn size_of(&mut self, size: Value) -> Option<u64> {
        let mut place_of = |symbol| {
            let symbol = self.symbol_of(symbol);
            self.object.symbols[symbol].place
        };
        match (size.symbol.map(&mut place_of), size.minus.map(place_of)) {
            (None, None) => size.number.try_into().ok(),
            (Some(Place::InSection(home, end)), Some(Place::InSection(other, start))) if home == other => {
                end.checked_add_signed(size.number)?.checked_sub(start)
            }
            _ => None,
        }
    }

    fn equate(&mut self, global: GlobalId, place: Value) -> Result<()> {
        let (alias, target) = (self.claim_symbol(global)?, place.symbol.map(|symbol| self.symbol_of(symbol)));
        let target = target.filter(|&target| self.object.symbols[target].place != Place::Undefined);
        let target = target.ok_or_else(|| unknown("value"))?;
        self.make_alias(alias, target, place.number);
        let Symbol { kind, size, target_bits, .. } = self.object.symbols[target];
        let alias = &mut self.object.symbols[alias];
        if place.number == 0 {
            (alias.kind, alias.size, alias.target_bits) = (kind, size, target_bits);
        }
        Ok(())
    }
}

fn unknown(what: &str) -> Error {
    Error::new(format!("the {what} that assembly gives a symbol depends on something that this module doesn't define"))
}
