//! Sorts steps into sections. A label that is used outside its own section becomes a global, which the linker resolves.

use object::elf::{self, SectionFlags, SectionType};

use super::text::unquote;
use super::{Attribute, Program, Reader, Step, global_named};
use crate::error::{Error, Result};
use crate::ir::{Global, GlobalId, Linkage, Type};
use crate::target::{Operand, Symbol, SymbolKind};

/// The starts of names that imply flags, or a type.
const USUAL_SECTIONS: [(&str, &str, &str); 6] = [
    (".text", "ax", "progbits"),
    (".data", "aw", "progbits"),
    (".rodata", "a", "progbits"),
    (".bss", "aw", "nobits"),
    (".init_array", "aw", "init_array"),
    (".note", "", "note"),
];
const TYPES: [(&str, SectionType); 4] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("note", elf::SHT_NOTE),
];
const FLAGS: [(char, SectionFlags); 6] = [
    ('a', elf::SHF_ALLOC),
    ('w', elf::SHF_WRITE),
    ('x', elf::SHF_EXECINSTR),
    ('M', elf::SHF_MERGE),
    ('S', elf::SHF_STRINGS),
    ('R', elf::SHF_GNU_RETAIN),
];

/// A section other than the one that the assembly starts in.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub entry_size: u8,
    /// The flag `?`: the linker keeps or drops it with the function that has the assembly.
    pub follows_function: bool,
    pub steps: Vec<Step>,
}

impl Section {
    fn described(name: &str, arguments: &[&str]) -> Option<Section> {
        let usual = USUAL_SECTIONS.into_iter().find(|usual| name.starts_with(usual.0));
        let (_, letters, kind) = usual.unwrap_or(("", "", "progbits"));
        let letters = arguments.first().map_or(letters, |letters| unquote(letters));
        let kind = arguments.get(1).map_or(kind, |kind| unquote(kind).trim_start_matches(['@', '%']));
        let mut flags = SectionFlags::default();
        for letter in letters.chars().filter(|&letter| letter != '?') {
            flags |= FLAGS.into_iter().find(|flag| flag.0 == letter)?.1;
        }
        let entry_size = match arguments {
            [_, _, size] if letters.contains('M') => size.parse().ok()?,
            _ if arguments.len() > 2 || letters.contains('M') => return None,
            _ => 0,
        };
        let kind = TYPES.into_iter().find(|known| known.0 == kind)?.1;
        let follows_function = letters.contains('?');
        Some(Section { name: name.to_owned(), kind, flags, entry_size, follows_function, steps: Vec::new() })
    }

    pub fn is_code(&self) -> bool {
        self.flags.0 & elf::SHF_EXECINSTR.0 != 0
    }
}

/// Where steps go. `None` is the section that the assembly starts in.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    current: Option<usize>,
    previous: Option<usize>,
}

impl Program {
    /// Brings the steps of a section into `steps`, or puts them back.
    fn exchange_steps(&mut self, section: Option<usize>) {
        if let Some(index) = section {
            std::mem::swap(&mut self.steps, &mut self.sections[index].steps);
        }
    }
}

impl Reader<'_> {
    pub(super) fn switch_section(&mut self, directive: &str, arguments: &[&str]) -> Option<()> {
        let Position { current, previous } = self.position;
        let next = match (directive, arguments) {
            (".previous", []) => Position { current: previous, previous: current },
            (".popsection", []) => self.pushed_positions.pop()?,
            (".text" | ".data" | ".bss", []) => {
                Position { current: self.find_section(directive, &[])?, previous: current }
            }
            (".section" | ".pushsection", [name, rest @ ..]) => {
                self.pushed_positions.extend((directive == ".pushsection").then_some(self.position));
                Position { current: self.find_section(unquote(name), rest)?, previous: current }
            }
            _ => return None,
        };
        self.move_to(next);
        Some(())
    }

    fn move_to(&mut self, next: Position) {
        self.program.exchange_steps(self.position.current);
        self.program.exchange_steps(next.current);
        self.position = next;
    }

    fn find_section(&mut self, name: &str, arguments: &[&str]) -> Option<Option<usize>> {
        let (section, sections) = (Section::described(name, arguments)?, &mut self.program.sections);
        let add = || {
            sections.push(section);
            sections.len() - 1
        };
        Some((name != ".text").then(|| *self.section_numbers.entry(name.to_owned()).or_insert_with(add)))
    }

    pub(super) fn is_in_code(&self) -> bool {
        self.position.current.is_none_or(|index| self.program.sections[index].is_code())
    }

    /// Gives the program. `owner` keeps its private symbols apart from those of other assembly, and `is_symbol` says
    /// whether a label is known outside by its name.
    pub fn finish(mut self, owner: &str, is_symbol: impl Fn(&str) -> bool) -> Result<Program> {
        self.move_to(Position::default());
        let Program { sections, labels, .. } = &self.program;
        let mut homes = vec![None; labels.len()];
        for (index, section) in sections.iter().enumerate() {
            labels_in(&section.steps).for_each(|label| homes[label as usize] = Some(index));
        }
        let global_of = |name: &String| (!name.is_empty() && is_symbol(name)).then(|| global_named(self.module, name));
        self.program.globals = labels.iter().map(global_of).collect();
        for section in [None].into_iter().chain((0..self.program.sections.len()).map(Some)) {
            self.move_to(Position { current: section, previous: None });
            let is_code = self.is_in_code();
            self.export_labels(owner, |label| !is_code || homes[label as usize] != section)?;
        }
        self.move_to(Position::default());
        let mut attributes = std::mem::take(&mut self.program.attributes);
        for (_, attribute) in &mut attributes {
            if let Attribute::Size(value) | Attribute::Equals(value) = attribute {
                value.symbols().for_each(|symbol| self.export(owner, symbol, |_| true));
            }
        }
        Ok(Program { attributes, ..self.program })
    }

    /// Makes the current section's steps refer to globals in place of the labels that are out of its reach.
    fn export_labels(&mut self, owner: &str, is_far: impl Fn(u32) -> bool + Copy) -> Result<()> {
        let mut steps = std::mem::take(&mut self.program.steps);
        for step in &mut steps {
            match step {
                Step::Inst(opcode, range) => {
                    let range = range.start as usize..range.end as usize;
                    let mut operands = self.program.operands[range.clone()].to_vec();
                    for operand in &mut operands {
                        if let Operand::Symbol(_, symbol, _) = operand {
                            self.export(owner, symbol, is_far);
                        }
                    }
                    self.lengthen_unless_local(opcode, &mut operands);
                    self.program.operands[range].copy_from_slice(&operands);
                }
                Step::Address(_, value) if value.minus.is_some() && self.is_in_code() => {
                    return Err(Error::new("a distance between labels is supported only in a section of data"));
                }
                Step::Address(_, value) => value.symbols().for_each(|symbol| self.export(owner, symbol, is_far)),
                _ => {}
            }
        }
        self.program.steps = steps;
        Ok(())
    }

    fn export(&mut self, owner: &str, symbol: &mut Symbol, is_far: impl Fn(u32) -> bool) {
        if symbol.kind == SymbolKind::Local && is_far(symbol.index) {
            let private = || self.private_global(&format!("asm.{owner}.{}", { symbol.index }));
            let global = self.program.globals[symbol.index as usize].unwrap_or_else(private);
            self.program.globals[symbol.index as usize] = Some(global);
            *symbol = Symbol::global(global);
        }
    }

    fn private_global(&self, name: &str) -> GlobalId {
        let make = || Global { linkage: Linkage::Private, dso_local: true, ..Global::variable(name, Type::I8) };
        self.module.find_or_add_global(name, make)
    }
}

/// The labels that some steps place.
pub fn labels_in(steps: &[Step]) -> impl Iterator<Item = u32> {
    steps.iter().filter_map(|step| if let Step::Label(label) = *step { Some(label) } else { None })
}
