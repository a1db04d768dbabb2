//! What is left of a function once it is compiled. Every offset counts from the function's first byte.

use std::fmt;

use cairn_runtime::FunctionMaps;

use super::{ExceptionTable, PatchSite};
use crate::ir::GlobalId;
use crate::mir::PoolConstant;
use crate::target::FixupId;

/// A function's code, and the rows that it adds to the tables of its module.
#[derive(Clone, Debug, Default)]
pub struct CompiledFunction {
    pub code: Vec<u8>,
    /// What the code needs of its address, in bytes. The IR may ask for more.
    pub align: u32,
    /// Those that the function can't resolve itself.
    pub fixups: Vec<Fixup>,
    pub constants: Vec<PoolConstant>,
    /// Where the entries of each table lead. An entry is the 32-bit distance from the start of its table.
    pub jump_tables: Vec<Vec<u32>>,
    /// The number of each IR block whose `blockaddress` is taken, and its offset.
    pub block_addresses: Vec<(u32, u32)>,
    /// It has no records if the function has no stack map.
    pub maps: FunctionMaps,
    pub patch_sites: Vec<PatchSite>,
    /// The call frame instructions of its FDE, which continue from [`super::initial_unwind_program`].
    pub unwind_program: Vec<u8>,
    /// Present if it has a landing pad.
    pub exceptions: Option<ExceptionTable>,
    /// What its symbol has in `st_other`, besides the visibility.
    pub symbol_bits: u8,
    /// The size of the entry stub, which local calls skip.
    pub local_entry: u32,
    /// In order, if the machine function asked for it.
    pub trace: Vec<crate::mir::Traced>,
    pub debug: Option<Box<crate::debug::FunctionInfo>>,
    pub outside: Option<Box<Outside>>,
    /// The same code as text, if that was asked for.
    pub assembly: Option<Assembly>,
}

/// What a function's inline assembly adds to the module.
#[derive(Clone, Debug)]
pub struct Outside {
    /// Those that have other sections, or say something about a symbol.
    pub programs: Vec<crate::asm::Program>,
    /// The globals that it defines in the function's code, and their offsets.
    pub symbols: Vec<(GlobalId, u32)>,
}

/// A place in the code that depends on an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    pub offset: u32,
    pub kind: FixupId,
    pub referent: Referent,
    /// As in an ELF relocation: a distance is measured from `offset`, whichever end of the instruction `kind` names.
    pub addend: i64,
}

/// What a fixup refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Global(GlobalId),
    /// An entry of [`Target::symbols`](crate::target::Target::symbols), whose offset is in the addend already.
    Described(u32),
    /// The function's first byte. The addend says how far into it.
    OwnCode,
    /// An entry of [`CompiledFunction::constants`].
    Constant(u32),
    /// An entry of [`CompiledFunction::jump_tables`].
    JumpTable(u32),
}

/// How assembly text spells what lies outside a function.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    /// Keeps the function's labels apart from those of the others in its file.
    pub function: u32,
    /// Appends the name of a global, quoted if it has to be.
    pub global: &'a dyn Fn(GlobalId, &mut String),
}

/// What goes between a function's `.cfi_startproc` and its `.cfi_endproc`.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub text: String,
    /// [`Naming::function`].
    pub function: u32,
    /// The offset and number of each label in the text, in order.
    pub(super) labels: Vec<(u32, u32)>,
    /// Where in the text each entry of [`CompiledFunction::trace`] starts.
    pub starts: Vec<u32>,
}

impl Assembly {
    /// The label at an offset that the function's records, jump tables, block addresses or call sites name.
    pub fn label_at(&self, offset: u32) -> LabelName {
        let index = self.labels.partition_point(|&(at, _)| at < offset);
        LabelName::Code { function: self.function, label: self.labels[index].1 }
    }

    /// The last label up to an offset, and how far it is from there.
    pub fn label_before(&self, offset: u32) -> (LabelName, u32) {
        let (at, label) = self.labels[self.labels.partition_point(|&(at, _)| at <= offset) - 1];
        (LabelName::Code { function: self.function, label }, offset - at)
    }
}

/// A private symbol of assembly text. The text defines those of code, and only refers to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelName {
    Code { function: u32, label: u32 },
    Constant { function: u32, index: u32 },
    JumpTable { function: u32, index: u32 },
}

impl fmt::Display for LabelName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            LabelName::Code { function, label } => write!(f, ".LBB{function}_{label}"),
            LabelName::Constant { function, index } => write!(f, ".LCPI{function}_{index}"),
            LabelName::JumpTable { function, index } => write!(f, ".LJTI{function}_{index}"),
        }
    }
}
