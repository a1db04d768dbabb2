//! Sections and symbols: what an object file holds, before it is written in any form.

use std::borrow::Cow;

use cranelift_entity::{PrimaryMap, entity_impl};
use object::elf::{self, SectionFlags, SectionType, SymbolBind, SymbolType};

use crate::emit::LabelName;
use crate::error::{Error, Result};
use crate::ir::{Align, Visibility};
use crate::target::{FixupId, Target};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(u32);
entity_impl!(SectionId, "section");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(u32);
entity_impl!(GroupId, "group");

/// The most that a section may store. 32-bit relocations could not span more.
pub const MAX_STORED_SIZE: u64 = 1 << 32;

/// The contents of an object file. Names borrow from the module.
pub struct Object<'m> {
    pub target: &'static Target,
    pub source_filename: Option<&'m str>,
    /// The module's own assembly, which assembly text repeats as it is.
    pub module_assembly: &'m str,
    pub sections: PrimaryMap<SectionId, Section<'m>>,
    pub symbols: PrimaryMap<SymbolId, Symbol<'m>>,
    pub groups: PrimaryMap<GroupId, Group>,
}

/// Sections that the linker keeps or drops together.
pub struct Group {
    pub signature: SymbolId,
    /// Whether the linker keeps only one group with this signature.
    pub is_comdat: bool,
}

/// What tells one section from another. Whatever asks for an equal header goes into the same section.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SectionHeader<'m> {
    pub name: Cow<'m, str>,
    pub kind: SectionType,
    /// Those that `group` and `linked_to` imply are left out.
    pub flags: SectionFlags,
    /// The size of the pieces that the linker may merge.
    pub entry_size: u8,
    pub group: Option<GroupId>,
    /// A label in the section that this one follows, in order and in being kept.
    pub linked_to: Option<SymbolId>,
}

impl<'m> SectionHeader<'m> {
    /// Stored bytes that are loaded, with `flags` besides.
    pub fn loaded(name: impl Into<Cow<'m, str>>, flags: SectionFlags) -> Self {
        let (kind, flags) = (elf::SHT_PROGBITS, elf::SHF_ALLOC | flags);
        SectionHeader { name: name.into(), kind, flags, entry_size: 0, group: None, linked_to: None }
    }

    pub fn read_only(name: impl Into<Cow<'m, str>>) -> Self {
        Self::loaded(name, SectionFlags::default())
    }

    /// Constants of one size, of which the linker keeps one copy each.
    pub fn constants(size: u8) -> Self {
        SectionHeader { entry_size: size, ..Self::loaded(format!(".rodata.cst{size}"), elf::SHF_MERGE) }
    }

    pub fn has(&self, flag: SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    pub fn is_stored(&self) -> bool {
        self.kind != elf::SHT_NOBITS
    }

    pub fn all_flags(&self) -> SectionFlags {
        let implied = [(self.group.is_some(), elf::SHF_GROUP), (self.linked_to.is_some(), elf::SHF_LINK_ORDER)];
        implied.into_iter().filter(|&(applies, _)| applies).fold(self.flags, |flags, (_, flag)| flags | flag)
    }
}

pub struct Section<'m> {
    pub header: SectionHeader<'m>,
    pub align: Align,
    /// Where the JIT has put it, or else zero.
    pub address: u64,
    pub size: u64,
    /// Empty if the section is not stored.
    pub bytes: Vec<u8>,
    /// In order of offset. Their bytes are zero.
    pub fields: Vec<Field>,
    /// In order of offset, and only for assembly text.
    pub notes: Vec<Note>,
}

impl Section<'_> {
    pub fn append(&mut self, bytes: &[u8]) -> u64 {
        let start = self.size;
        self.bytes.extend_from_slice(bytes);
        self.size += bytes.len() as u64;
        start
    }

    /// Lets `write` append to the bytes.
    pub fn append_with<T>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let result = write(&mut self.bytes);
        self.size = self.bytes.len() as u64;
        result
    }

    pub fn append_zeros(&mut self, count: u64) -> Result<u64> {
        let start = self.size;
        let limit = if self.header.is_stored() { MAX_STORED_SIZE } else { i64::MAX as u64 };
        let too_large = || Error::new(format!("the section {} is too large", self.header.name));
        self.size = start.checked_add(count).filter(|&size| size <= limit).ok_or_else(too_large)?;
        if self.header.is_stored() {
            self.bytes.try_reserve(count as usize).map_err(|_| too_large())?;
            self.bytes.resize(self.size as usize, 0);
        }
        Ok(start)
    }

    /// Appends `size` bytes that will hold an address or a distance.
    pub fn append_field(&mut self, size: usize, form: Form, symbol: SymbolId, addend: i64) {
        let offset = self.append(&[0; 8][..size]);
        self.fields.push(Field { offset, form, symbol, addend });
    }
}

/// Bytes that depend on the address `symbol + addend`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset: u64,
    pub form: Form,
    pub symbol: SymbolId,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Fixup(FixupId),
    /// The distance from `origin`, in `size` bytes.
    Distance {
        size: u8,
        origin: SymbolId,
    },
}

/// What assembly text says in place of `length` bytes, since an assembler may give code another size than cairn does.
pub struct Note {
    pub offset: u64,
    pub length: u64,
    pub kind: NoteKind,
}

pub enum NoteKind {
    Align(Align),
    Label(SymbolId),
    Text(String),
}

#[derive(Clone, Debug)]
pub enum Name<'m> {
    /// In the symbol table.
    Listed(Cow<'m, str>),
    /// A private global. This and the following are listed only if a relocation can't do without them.
    Private(&'m str),
    /// A second name for a global, which cannot be preempted.
    LocalAlias(&'m str),
    /// One that a function's assembly text uses.
    Label(LabelName),
    Anonymous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Undefined,
    InSection(SectionId, u64),
    Common(Align),
}

#[derive(Clone, Debug)]
pub struct Symbol<'m> {
    pub name: Name<'m>,
    pub place: Place,
    pub size: u64,
    pub kind: SymbolType,
    pub binding: SymbolBind,
    pub visibility: Visibility,
    /// The target's own part of `st_other`.
    pub target_bits: u8,
    /// The symbol and offset that this one is another name for. `place` has the same address.
    pub alias_of: Option<(SymbolId, i64)>,
}

impl<'m> Symbol<'m> {
    /// A symbol that is not yet defined, and that no other object sees.
    pub fn local(name: Name<'m>) -> Self {
        Symbol {
            name,
            place: Place::Undefined,
            size: 0,
            kind: elf::STT_NOTYPE,
            binding: elf::STB_LOCAL,
            visibility: Visibility::Default,
            target_bits: 0,
            alias_of: None,
        }
    }

    /// Appends the name, without quotes.
    pub fn write_name(&self, id: SymbolId, out: &mut String) {
        match &self.name {
            Name::Anonymous => out.push_str(&format!(".Ltmp{}", id.as_u32())),
            name => name.write(out),
        }
    }
}

impl Name<'_> {
    /// Appends the name, without quotes. An anonymous one is empty.
    pub fn write(&self, out: &mut String) {
        match self {
            Name::Listed(name) => out.push_str(name),
            Name::Private(name) => out.extend([".L", name]),
            Name::LocalAlias(name) => out.extend([".L", name, "$local"]),
            Name::Label(label) => out.push_str(&label.to_string()),
            Name::Anonymous => {}
        }
    }
}
