//! Prints an [`Object`] as assembly text, in the GNU syntax that `llvm-mc` reads.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use object::elf::{self, SectionFlags, SectionType};
use rustc_hash::FxHashSet;

use super::model::*;
use super::symbols::{name_of, needs_local_alias};
use super::unwind::{DIRECT_POINTER, Handlers, INDIRECT_POINTER};
use crate::error::{Error, Result};
use crate::ir::{GlobalId, Module, Visibility};

const BYTES_PER_LINE: usize = 64;

const FLAG_LETTERS: [(SectionFlags, char); 9] = [
    (elf::SHF_ALLOC, 'a'),
    (elf::SHF_WRITE, 'w'),
    (elf::SHF_EXECINSTR, 'x'),
    (elf::SHF_MERGE, 'M'),
    (elf::SHF_STRINGS, 'S'),
    (elf::SHF_TLS, 'T'),
    (elf::SHF_LINK_ORDER, 'o'),
    (elf::SHF_GROUP, 'G'),
    (elf::SHF_GNU_RETAIN, 'R'),
];

/// Appends the name by which a function's text refers to a global.
pub fn write_global_name(module: &Module, position_independent: bool, id: GlobalId, out: &mut String) {
    let global = module.global(id);
    let is_aliased = position_independent && needs_local_alias(module, global);
    let mut name = String::new();
    if is_aliased { Name::LocalAlias(global.symbol_name()) } else { name_of(global) }.write(&mut name);
    let _ = write!(out, "{}", Quoted(name));
}

/// A symbol's or a section's name, in quotes unless it is a plain word.
pub(super) struct Quoted<T>(T);

impl<T: AsRef<str>> Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.0.as_ref();
        let starts_word = |c: char| c.is_ascii_alphabetic() || c == '_' || c == '.';
        if name.len() > usize::from(name.starts_with('.'))
            && name.starts_with(starts_word)
            && !name.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
            && name.chars().all(|c| starts_word(c) || c.is_ascii_digit() || c == '$')
        {
            return f.write_str(name);
        }
        write!(f, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

/// Bytes as a string literal.
struct Literal<'a>(&'a [u8]);

impl Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b' '..=b'~' => f.write_char(byte.into())?,
                _ => ['\\', octal(byte >> 6), octal(byte >> 3), octal(byte)]
                    .into_iter()
                    .try_for_each(|c| f.write_char(c))?,
            }
        }
        f.write_char('"')
    }
}

fn octal(bits: u8) -> char {
    char::from(b'0' + (bits & 7))
}

pub(super) fn symbol_name(object: &Object<'_>, id: SymbolId) -> Quoted<String> {
    let mut name = String::new();
    object.symbols[id].write_name(id, &mut name);
    Quoted(name)
}

/// A function's code with the directives that enclose it.
pub(super) fn function_text(object: &Object<'_>, symbol: SymbolId, code: &str, handlers: Option<Handlers>) -> String {
    let name = |id| symbol_name(object, id);
    let handlers = handlers.map_or_else(String::new, |Handlers { personality, table }| {
        format!(
            "\t.cfi_personality {INDIRECT_POINTER}, {}\n\t.cfi_lsda {DIRECT_POINTER}, {}\n",
            name(personality),
            name(table)
        )
    });
    format!("\t.cfi_startproc\n{handlers}{code}\t.cfi_endproc\n\t.size\t{0}, .-{0}\n", name(symbol))
}

/// The text of the file.
pub fn print_assembly(object: &Object<'_>) -> Result<String> {
    let symbol_names = object.symbols.keys().map(|id| symbol_name(object, id).0);
    let mut names = symbol_names.chain(object.sections.values().map(|section| section.header.name.to_string()));
    if let Some(name) = names.find(|name| name.contains(char::is_control)) {
        return Err(Error::new(format!("assembly text cannot spell the name {name:?}")).help("use -filetype=obj"));
    }
    let mut printer = Printer { object, out: String::new() };
    printer.print().map_err(|error| Error::new(error.to_string()))?;
    Ok(printer.out)
}

struct Printer<'a> {
    object: &'a Object<'a>,
    out: String,
}

impl Printer<'_> {
    fn print(&mut self) -> fmt::Result {
        let object = self.object;
        object.target.facts.asm_preamble.iter().try_for_each(|line| writeln!(self.out, "\t{line}"))?;
        if let Some(name) = object.source_filename {
            writeln!(self.out, "\t.file\t{}", Literal(name.as_bytes()))?;
        }
        self.out.push_str(object.module_assembly);
        let mut names = FxHashSet::default();
        for (id, section) in &object.sections {
            // An assembler knows some names, such as `.llvm_stackmaps`, already, and without the flag that retains them.
            let header = &section.header;
            let name_is_taken = !names.insert((&header.name, header.group)) || header.has(elf::SHF_GNU_RETAIN);
            self.section_directive(header, name_is_taken.then_some(id))?;
            self.contents(section)?;
        }
        let signatures: FxHashSet<SymbolId> = object.groups.values().map(|group| group.signature).collect();
        for (id, symbol) in &object.symbols {
            let name = symbol_name(object, id);
            match (symbol.alias_of, symbol.place) {
                (Some((target, offset)), _) => {
                    writeln!(self.out, "\t.set\t{name}, {}", self.sum(target, offset))?;
                    self.attributes(id)?;
                }
                (None, Place::Common(align)) => {
                    self.attributes(id)?;
                    writeln!(self.out, "\t.comm\t{name}, {}, {}", symbol.size, align.bytes())?;
                }
                (None, Place::Undefined) if !signatures.contains(&id) => self.attributes(id)?,
                (None, _) => {}
            }
        }
        Ok(())
    }

    fn section_directive(&mut self, header: &SectionHeader<'_>, unique: Option<SectionId>) -> fmt::Result {
        let flags = header.all_flags();
        let letters: String =
            FLAG_LETTERS.iter().filter(|(flag, _)| flags.0 & flag.0 != 0).map(|pair| pair.1).collect();
        write!(self.out, "\n\t.section\t{},\"{letters}\",@{}", Quoted(&header.name), type_name(header.kind))?;
        if header.entry_size != 0 {
            write!(self.out, ",{}", header.entry_size)?;
        }
        if let Some(symbol) = header.linked_to {
            write!(self.out, ",{}", symbol_name(self.object, symbol))?;
        }
        if let Some(Group { signature, is_comdat }) = header.group.map(|group| &self.object.groups[group]) {
            write!(self.out, ",{}{}", symbol_name(self.object, *signature), if *is_comdat { ",comdat" } else { "" })?;
        }
        if let Some(id) = unique {
            write!(self.out, ",unique,{}", id.as_u32())?;
        }
        writeln!(self.out)
    }

    fn contents(&mut self, section: &Section<'_>) -> fmt::Result {
        let mut printed = 0;
        for note in &section.notes {
            self.data(section, printed..note.offset)?;
            match &note.kind {
                NoteKind::Align(align) => writeln!(self.out, "\t.p2align\t{}", align.log2())?,
                NoteKind::Label(symbol) => {
                    self.attributes(*symbol)?;
                    writeln!(self.out, "{}:", symbol_name(self.object, *symbol))?;
                }
                NoteKind::Text(text) => self.out.push_str(text),
            }
            printed = note.offset + note.length;
        }
        self.data(section, printed..section.size)
    }

    /// States a symbol's binding, visibility, type and size.
    fn attributes(&mut self, id: SymbolId) -> fmt::Result {
        let (symbol, name) = (&self.object.symbols[id], symbol_name(self.object, id));
        if symbol.binding != elf::STB_LOCAL {
            writeln!(self.out, "\t.{}\t{name}", if symbol.binding == elf::STB_WEAK { "weak" } else { "globl" })?;
        }
        if symbol.visibility != Visibility::Default {
            writeln!(self.out, "\t.{}\t{name}", symbol.visibility)?;
        }
        if symbol.target_bits != 0 {
            let directive = self.object.target.facts.stack.entry_stub_directive;
            writeln!(self.out, "\t{}", directive.replace("$sym", &name.to_string()))?;
        }
        let kind = match symbol.kind {
            elf::STT_FUNC => return writeln!(self.out, "\t.type\t{name},@function"),
            elf::STT_GNU_IFUNC => return writeln!(self.out, "\t.type\t{name},@gnu_indirect_function"),
            elf::STT_OBJECT => "object",
            elf::STT_TLS => "tls_object",
            _ => return Ok(()),
        };
        writeln!(self.out, "\t.type\t{name},@{kind}")?;
        match symbol.place {
            Place::InSection(..) => writeln!(self.out, "\t.size\t{name}, {}", symbol.size),
            Place::Undefined | Place::Common(_) => Ok(()),
        }
    }

    fn data(&mut self, section: &Section<'_>, mut range: Range<u64>) -> fmt::Result {
        if !section.header.is_stored() {
            return self.zeros(range.end - range.start);
        }
        let first = section.fields.partition_point(|field| field.offset < range.start);
        for field in section.fields[first..].iter().take_while(|field| field.offset < range.end) {
            self.bytes(&section.bytes[range.start as usize..field.offset as usize])?;
            range.start = field.offset + u64::from(self.field(field)?);
        }
        self.bytes(&section.bytes[range.start as usize..range.end as usize])
    }

    /// Prints a field of data, and returns its size.
    fn field(&mut self, field: &Field) -> Result<u8, fmt::Error> {
        let facts = &self.object.target.facts;
        let (size, origin) = match field.form {
            Form::Distance { size, origin } => (size, format!("-{}", symbol_name(self.object, origin))),
            Form::Fixup(fixup) if Some(fixup) == facts.thread_offset64 => {
                let offset = self.object.target[fixup].asm.replace("$sym", &self.sum(field.symbol, 0));
                return writeln!(self.out, "\t.quad\t{offset}{:+}", field.addend).map(|()| 8);
            }
            Form::Fixup(fixup) => {
                let is_wide = fixup == facts.absolute64 || Some(fixup) == facts.relative64;
                let is_relative = fixup == facts.relative32 || Some(fixup) == facts.relative64;
                (if is_wide { 8 } else { 4 }, String::from(if is_relative { "-." } else { "" }))
            }
        };
        let directive = ["byte", "short", "long", "quad"][size.ilog2() as usize];
        writeln!(self.out, "\t.{directive}\t{}{origin}", self.sum(field.symbol, field.addend))?;
        Ok(size)
    }

    fn sum(&self, symbol: SymbolId, addend: i64) -> String {
        let name = symbol_name(self.object, symbol);
        if addend == 0 { name.to_string() } else { format!("{name}{addend:+}") }
    }

    fn bytes(&mut self, mut bytes: &[u8]) -> fmt::Result {
        while !bytes.is_empty() {
            let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
            self.zeros(zeros as u64)?;
            let line;
            (line, bytes) = bytes[zeros..].split_at(BYTES_PER_LINE.min(bytes.len() - zeros));
            match line {
                [] => {}
                [text @ .., 0] => writeln!(self.out, "\t.asciz\t{}", Literal(text))?,
                _ => writeln!(self.out, "\t.ascii\t{}", Literal(line))?,
            }
        }
        Ok(())
    }

    fn zeros(&mut self, count: u64) -> fmt::Result {
        if count == 0 { Ok(()) } else { writeln!(self.out, "\t.zero\t{count}") }
    }
}

fn type_name(kind: SectionType) -> &'static str {
    match kind {
        elf::SHT_NOBITS => "nobits",
        elf::SHT_NOTE => "note",
        elf::SHT_INIT_ARRAY => "init_array",
        elf::SHT_FINI_ARRAY => "fini_array",
        elf::SHT_PREINIT_ARRAY => "preinit_array",
        _ => "progbits",
    }
}
