//! Module-level assembly in an object file: its sections, its symbols, and the code and data between them.

use std::borrow::Cow;

use object::elf;
use rustc_hash::FxHashSet;

use super::Builder;
use super::builder::align_of;
use super::model::*;
use crate::asm::{Program, Reader, Step, global_named, split_operands, unquote};
use crate::emit::{Referent, assemble_steps};
use crate::error::{Error, Result};
use crate::ir::Visibility;

fn refusal(what: String) -> Error {
    Error::new(format!("{what} is not supported in module-level assembly")).help("use -filetype=asm, and an assembler")
}

/// The section that has this name, and these flags if they are given.
fn header(name: &str, letters: Option<&str>) -> Option<SectionHeader<'static>> {
    let usual = [(".text", "ax"), (".data", "aw"), (".rodata", "a")].into_iter().find(|it| name.starts_with(it.0));
    let mut flags = elf::SectionFlags::default();
    for letter in letters.or(usual.map(|usual| usual.1))?.chars() {
        flags |= [elf::SHF_ALLOC, elf::SHF_WRITE, elf::SHF_EXECINSTR]["awx".find(letter)?];
    }
    Some(SectionHeader { flags, ..SectionHeader::read_only(Cow::Owned(name.to_owned())) })
}

impl<'m> Builder<'m> {
    /// `text` is the section that it starts in.
    pub(super) fn add_module_assembly(&mut self, text: SectionId) -> Result<()> {
        let mut reader = Reader::new(self.object.target, self.module);
        reader.read(&self.module.asm)?;
        let (program, mut sections, mut start) = (reader.program, vec![text], 0);
        for (index, step) in program.steps.iter().enumerate() {
            let section = sections[sections.len() - 1];
            let is_code = self.object.sections[section].header.has(elf::SHF_EXECINSTR);
            let next = match step {
                Step::Directive(name, arguments) => self.switch_section(&mut sections, name, arguments)?,
                // Data is padded with zeros.
                Step::Align { .. } => !is_code,
                _ => false,
            };
            if next {
                self.add_steps(section, &program, &program.steps[start..index])?;
                start = index + 1;
                if let Step::Align { align, .. } = *step {
                    self.align(section, align_of(align))?;
                }
            }
        }
        self.add_steps(sections[sections.len() - 1], &program, &program.steps[start..])?;
        let mut directives = program.steps.iter().filter_map(|step| match step {
            Step::Directive(name, arguments) => Some((name, split_operands(arguments))),
            _ => None,
        });
        directives.try_for_each(|(name, arguments)| self.describe_symbols(name, &arguments))
    }

    /// Says whether the directive is one that does.
    fn switch_section(&mut self, sections: &mut Vec<SectionId>, directive: &str, text: &str) -> Result<bool> {
        let arguments: Vec<&str> = split_operands(text).into_iter().map(unquote).collect();
        let wanted = match (directive, &arguments[..]) {
            (".text" | ".data", []) => header(directive, None),
            (".section" | ".pushsection", [name, rest @ ..]) => {
                let is_plain = matches!(rest, [] | [_] | [_, "@progbits" | "%progbits"]);
                header(name, rest.first().copied()).filter(|_| is_plain)
            }
            (".popsection", []) if sections.len() > 1 => return Ok(sections.pop().is_some()),
            (".text" | ".data" | ".section" | ".pushsection" | ".popsection", _) => None,
            _ => return Ok(false),
        };
        let section = self.section(wanted.ok_or_else(|| refusal(format!("`{directive} {text}`")))?);
        sections.pop_if(|_| directive != ".pushsection");
        sections.push(section);
        Ok(true)
    }

    fn add_steps(&mut self, section: SectionId, program: &Program, steps: &[Step]) -> Result<()> {
        let labels = || steps.iter().filter_map(|step| if let Step::Label(label) = *step { Some(label) } else { None });
        let own: FxHashSet<u32> = labels().collect();
        if let Some(label) = program.labels_used_in(steps).find(|label| !own.contains(label)) {
            return Err(refusal(format!("using the label `{}` from elsewhere", program.labels[label as usize])));
        }
        let (compiled, offsets) = assemble_steps(self.object.target, program, steps)?;
        self.align(section, align_of(compiled.align))?;
        let here = self.label(section, Name::Anonymous);
        let start = self.object.sections[section].append(&compiled.code);
        for fixup in compiled.fixups {
            let symbol = if let Referent::Global(id) = fixup.referent { self.global_symbol(id) } else { here };
            let (offset, form) = (start + u64::from(fixup.offset), Form::Fixup(fixup.kind));
            self.object.sections[section].fields.push(Field { offset, form, symbol, addend: fixup.addend });
        }
        for (name, offset) in labels().map(|label| &program.labels[label as usize]).zip(offsets) {
            if name.is_empty() || name.starts_with(".L") {
                continue;
            } else if self.module.global(global_named(self.module, name)).is_emitted() {
                return Err(Error::new(format!("both the module and its assembly define `{name}`")));
            }
            let symbol = self.symbol_named(name);
            (symbol.place, symbol.binding) = (Place::InSection(section, start + u64::from(offset)), elf::STB_LOCAL);
        }
        Ok(())
    }

    fn symbol_named(&mut self, name: &str) -> &mut Symbol<'m> {
        let symbol = self.global_symbol(global_named(self.module, unquote(name)));
        &mut self.object.symbols[symbol]
    }

    fn describe_symbols(&mut self, directive: &str, arguments: &[&str]) -> Result<()> {
        let change: fn(&mut Symbol) = match (directive, arguments) {
            (".globl" | ".global", _) => |symbol| symbol.binding = elf::STB_GLOBAL,
            (".weak", _) => |symbol| symbol.binding = elf::STB_WEAK,
            (".hidden", _) => |symbol| symbol.visibility = Visibility::Hidden,
            (".protected", _) => |symbol| symbol.visibility = Visibility::Protected,
            (".type", [_, "@function" | "%function"]) => |symbol| symbol.kind = elf::STT_FUNC,
            (".type", [_, "@object" | "%object"]) => |symbol| symbol.kind = elf::STT_OBJECT,
            (".size", [name, size]) => {
                let symbol = self.symbol_named(name);
                symbol.size = size.parse().unwrap_or(symbol.size);
                return Ok(());
            }
            (".text" | ".data" | ".section" | ".pushsection" | ".popsection" | ".ident" | ".file", _) => return Ok(()),
            _ => return Err(refusal(format!("the directive `{directive}`"))),
        };
        let names = if directive == ".type" { &arguments[..1] } else { arguments };
        names.iter().for_each(|name| change(self.symbol_named(name)));
        Ok(())
    }
}
