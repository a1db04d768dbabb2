//! Which section a function or variable goes into. The names and flags are those that llc chooses.

use std::borrow::Cow;

use object::elf::{self, SectionType};

use super::Builder;
use super::model::*;
use crate::error::{Error, Result};
use crate::ir::{Align, ComdatId, ComdatKind, FnFlags, Global, GlobalId, GlobalKind, Linkage};

/// What a definition needs of its section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contents {
    Code,
    ReadOnly,
    /// Ends in its only zero character, and may share its address.
    String {
        character_size: u8,
        align: Align,
    },
    /// Of this size, and may share its address.
    Constant(u8),
    /// Written only by the dynamic linker.
    Relocated,
    Writable,
    Zeros,
    ThreadLocal,
    ThreadLocalZeros,
}

impl Contents {
    fn default_header(self) -> SectionHeader<'static> {
        let zeros = |header| SectionHeader { kind: elf::SHT_NOBITS, ..header };
        match self {
            Contents::Code => SectionHeader::loaded(".text", elf::SHF_EXECINSTR),
            Contents::ReadOnly => SectionHeader::read_only(".rodata"),
            Contents::String { character_size, align } => {
                let name = format!(".rodata.str{character_size}.{}", align.bytes());
                let header = SectionHeader::loaded(name, elf::SHF_MERGE | elf::SHF_STRINGS);
                SectionHeader { entry_size: character_size, ..header }
            }
            Contents::Constant(size) => SectionHeader::constants(size),
            Contents::Relocated => SectionHeader::loaded(".data.rel.ro", elf::SHF_WRITE),
            Contents::Writable => SectionHeader::loaded(".data", elf::SHF_WRITE),
            Contents::Zeros => zeros(SectionHeader::loaded(".bss", elf::SHF_WRITE)),
            Contents::ThreadLocal => SectionHeader::loaded(".tdata", elf::SHF_WRITE | elf::SHF_TLS),
            Contents::ThreadLocalZeros => zeros(SectionHeader::loaded(".tbss", elf::SHF_WRITE | elf::SHF_TLS)),
        }
    }

    /// The attribute through which `#pragma clang section` names a section for such contents.
    fn section_attribute(self) -> Option<&'static str> {
        match self {
            Contents::Code => Some("implicit-section-name"),
            Contents::ReadOnly | Contents::String { .. } | Contents::Constant(_) => Some("rodata-section"),
            Contents::Relocated => Some("relro-section"),
            Contents::Writable => Some("data-section"),
            Contents::Zeros => Some("bss-section"),
            Contents::ThreadLocal | Contents::ThreadLocalZeros => None,
        }
    }
}

/// Names that imply a type, alone or before a dot.
const TYPED_NAMES: [(&str, SectionType); 7] = [
    (".bss", elf::SHT_NOBITS),
    (".sbss", elf::SHT_NOBITS),
    (".tbss", elf::SHT_NOBITS),
    (".init_array", elf::SHT_INIT_ARRAY),
    (".fini_array", elf::SHT_FINI_ARRAY),
    (".preinit_array", elf::SHT_PREINIT_ARRAY),
    (".note", elf::SHT_NOTE),
];

/// The header of a section that the input names. The linker must not merge its contents.
pub(super) fn named_header<'m>(name: impl Into<Cow<'m, str>>, contents: Contents) -> SectionHeader<'m> {
    let name = name.into();
    let matches = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let kind = TYPED_NAMES.iter().find(|(stem, _)| matches(stem)).map_or(elf::SHT_PROGBITS, |&(_, kind)| kind);
    let contents = match contents {
        _ if matches(".tdata") || matches(".tbss") => Contents::ThreadLocal,
        _ if kind == elf::SHT_NOBITS => Contents::Zeros,
        Contents::String { .. } | Contents::Constant(_) => Contents::ReadOnly,
        other => other,
    };
    SectionHeader { kind, ..SectionHeader::loaded(name, contents.default_header().flags) }
}

impl<'m> Builder<'m> {
    /// The section for a global's own bytes.
    pub(super) fn section_of(&mut self, id: GlobalId, contents: Contents) -> Result<SectionId> {
        let global = self.module.global(id);
        let attributes = self.module.attrs(global.attrs);
        let from_attribute = || attributes.string(contents.section_attribute()?);
        let mut header = match global.section.as_deref().or_else(from_attribute) {
            Some(name) => named_header(name, contents),
            None => self.unnamed_header(id, contents),
        };
        header.group = self.group_of(global)?;
        if self.retained.contains(&id) {
            header.flags |= elf::SHF_GNU_RETAIN;
        }
        Ok(self.section(header))
    }

    fn unnamed_header(&self, id: GlobalId, contents: Contents) -> SectionHeader<'m> {
        let global = self.module.global(id);
        let mut header = contents.default_header();
        let has_own_section = self.has_own_section(id) && (global.comdat.is_some() || !header.has(elf::SHF_MERGE));
        let attributes = self.module.attrs(global.attrs);
        // The final dot tells `.text.hot.` from the section of a function that is called `hot`.
        if contents == Contents::Code && attributes.has(FnFlags::HOT | FnFlags::COLD) {
            header.name = if attributes.has(FnFlags::HOT) { ".text.hot." } else { ".text.unlikely." }.into();
        }
        if has_own_section {
            header.name = with_suffix(header.name.trim_end_matches('.'), global).into();
        }
        header
    }

    /// Whether the linker should be able to drop or keep the global by itself.
    fn has_own_section(&self, id: GlobalId) -> bool {
        let global = self.module.global(id);
        let asked = match global.kind {
            GlobalKind::Function => self.options.function_sections,
            _ => self.options.data_sections,
        };
        asked || global.comdat.is_some() || self.retained.contains(&id)
    }

    /// A read-only section, named after `stem`, for tables that must go wherever a function goes.
    pub(super) fn companion_section(&mut self, function: GlobalId, stem: &'static str) -> Result<SectionId> {
        let global = self.module.global(function);
        let name = if self.has_own_section(function) { with_suffix(stem, global).into() } else { Cow::from(stem) };
        let header = SectionHeader { group: self.group_of(global)?, ..SectionHeader::read_only(name) };
        Ok(self.section(header))
    }

    pub(super) fn group_of(&mut self, global: &Global) -> Result<Option<GroupId>> {
        global.comdat.map(|comdat| self.group(comdat).map_err(|error| error.or_at(global.span))).transpose()
    }

    fn group(&mut self, id: ComdatId) -> Result<GroupId> {
        if let Some(group) = self.groups[id].expand() {
            return Ok(group);
        }
        let comdat = &self.module.comdats[id];
        if !matches!(comdat.kind, ComdatKind::Any | ComdatKind::NoDeduplicate) {
            return Err(Error::new(format!("ELF has no comdats of kind `{}`, which ${} is", comdat.kind, comdat.name)));
        }
        let namesake = self.module.find_global(&comdat.name).filter(|&global| {
            let global = self.module.global(global);
            global.is_emitted() && global.linkage != Linkage::Private
        });
        let signature = match namesake {
            Some(global) => self.global_symbol(global),
            None => self.object.symbols.push(Symbol::local(Name::Listed(Cow::Borrowed(&comdat.name)))),
        };
        let group = self.object.groups.push(Group { signature, is_comdat: comdat.kind == ComdatKind::Any });
        self.groups[id] = group.into();
        Ok(group)
    }
}

fn with_suffix(stem: &str, global: &Global) -> String {
    let mut name = [stem, "."].concat();
    super::symbols::name_of(global).write(&mut name);
    name
}
