//! Where each part of an object goes, before its memory is chosen.

use cranelift_entity::SecondaryMap;
use object::elf;

use super::Linker;
use super::free_list::{Extent, GRAIN};
use super::memory::Allocation;
use crate::output::UNWIND_SECTION;
use crate::output::model::{Form, Object, Place, Section, SectionId, SymbolId};
use crate::target::FixupTarget;

pub(super) const WORD: usize = size_of::<usize>();
/// libgcc's `__emutls_object`: size, alignment, a word of its own, and the address of the first value or null.
pub(super) type ThreadLocalControl = [usize; 4];

/// An offset in one of an object's two ranges of memory.
#[derive(Clone, Copy)]
pub(super) enum Offset {
    Code(usize),
    Data(usize),
}

impl Offset {
    pub fn within(self, allocation: &Allocation) -> usize {
        match self {
            Offset::Code(offset) => allocation.code.start + offset,
            Offset::Data(offset) => allocation.data.start + offset,
        }
    }
}

/// What the linker adds for a symbol.
#[derive(Clone, Copy, Default)]
pub(super) struct Additions {
    /// A word that holds its address.
    pub slot: Option<Offset>,
    /// Code that jumps through the slot.
    pub veneer: Option<Offset>,
    /// A common variable, or the control block of a thread-local one.
    pub storage: Option<Offset>,
}

/// Whatever is never written lies with the code.
#[derive(Default)]
pub(super) struct Layout {
    pub code: Extent,
    pub data: Extent,
    /// `None` for those that are not loaded.
    pub sections: SecondaryMap<SectionId, Option<Offset>>,
    pub symbols: SecondaryMap<SymbolId, Additions>,
}

impl Layout {
    pub fn new(linker: &Linker, object: &Object<'_>) -> Layout {
        let mut layout = Layout::default();
        let loaded = || object.sections.iter().filter(|(_, section)| section.header.has(elf::SHF_ALLOC));
        for (id, section) in loaded() {
            layout.sections[id] = Some(layout.place(section));
        }
        for (id, symbol) in object.symbols.iter() {
            match symbol.place {
                Place::Undefined if symbol.binding != elf::STB_LOCAL => layout.symbols[id].slot = Some(layout.slot()),
                Place::Common(align) => layout.add_storage(id, symbol.size as usize, align.bytes() as usize),
                _ if symbol.kind == elf::STT_TLS => layout.add_storage(id, size_of::<ThreadLocalControl>(), WORD),
                _ => {}
            }
        }
        for field in loaded().flat_map(|(_, section)| &section.fields) {
            let Form::Fixup(kind) = field.form else { continue };
            let Additions { slot, veneer, .. } = layout.symbols[field.symbol];
            let is_import = object.symbols[field.symbol].place == Place::Undefined;
            if slot.is_none() && linker.target[kind].refers_to == FixupTarget::ItsGotEntry {
                layout.symbols[field.symbol].slot = Some(layout.slot());
            } else if veneer.is_none() && is_import && linker.rules.branches.contains(&kind) {
                layout.symbols[field.symbol].veneer = Some(layout.veneer(linker));
            }
        }
        // The start of its code identifies an object, so even an empty one has some.
        layout.code.size = layout.code.size.max(1);
        layout
    }

    fn place(&mut self, section: &Section<'_>) -> Offset {
        let (header, size, align) = (&section.header, section.size as usize, section.align.bytes() as usize);
        if header.has(elf::SHF_WRITE) {
            return Offset::Data(self.data.reserve(size.max(1), align));
        }
        let terminator = if header.name == UNWIND_SECTION { size_of::<u32>() } else { 0 };
        Offset::Code(self.code.reserve(size + terminator, align))
    }

    fn add_storage(&mut self, symbol: SymbolId, size: usize, align: usize) {
        self.symbols[symbol].storage = Some(Offset::Data(self.data.reserve(size, align)));
    }

    pub fn slot(&mut self) -> Offset {
        Offset::Data(self.data.reserve(WORD, WORD))
    }

    pub fn veneer(&mut self, linker: &Linker) -> Offset {
        let size = linker.snippets.veneer.len();
        Offset::Code(self.code.reserve(size, size.next_power_of_two().min(GRAIN)))
    }
}
