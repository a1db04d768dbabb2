//! The operands of machine instructions, and the kinds that describe them.

use cranelift_entity::entity_impl;

use super::{ClassId, FixupId, ImmediateId, ModeId, ModeSetId, PReg};
use crate::ir::GlobalId;

/// A virtual register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "v");

/// A block of machine IR.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MBlock(u32);
entity_impl!(MBlock, "b");

/// A piece of the stack frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// An address takes several operands in a row: `Mode`, that mode's operands, and `None` up to its set's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    None,
    Virtual(VReg, Role, Constraint),
    /// Before allocation, only a reserved register.
    Reg(PReg),
    /// A condition is its discriminant.
    Imm(Immediate),
    Symbol(FixupId, Symbol, i32),
    Mode(ModeId),
    /// The address of a slot plus an offset: the base of a mode, or a Direct location in a stack map.
    Slot(Slot, i32),
    /// What lies in a slot at an offset: an Indirect location in a stack map.
    InSlot(Slot, i32),
}

/// An `i64` that is aligned to four bytes, to keep operands small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub struct Immediate(i64);

impl Immediate {
    #[inline]
    pub const fn get(self) -> i64 {
        self.0
    }
}

impl Operand {
    #[inline]
    pub const fn imm(value: i64) -> Operand {
        Operand::Imm(Immediate(value))
    }

    /// For encoders, which run once every register is known.
    #[inline]
    pub fn register_number(self) -> usize {
        match self {
            Operand::Reg(register) => usize::from(register.0),
            other => unreachable!("{other:?} is encoded as a register"),
        }
    }

    /// For encoders, which see a symbol as zero.
    #[inline]
    pub fn number_or_zero(self) -> i64 {
        if let Operand::Imm(value) = self { value.get() } else { 0 }
    }

    /// The same symbol with another fixup. Any other operand stays as it is.
    #[inline]
    #[must_use]
    pub fn under_fixup(self, fixup: FixupId) -> Operand {
        if let Operand::Symbol(_, symbol, offset) = self { Operand::Symbol(fixup, symbol, offset) } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Use,
    /// Must still be in its place when the instruction has finished, so it shares with no output or clobber.
    LateUse,
    Def,
    /// Written before all inputs are read.
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    Class(ClassId),
    Fixed(PReg),
    /// For an input: in the register of the output that has this index.
    Tied(u8),
    /// A register, a slot or a constant.
    Anywhere,
}

/// What a fixup refers to. It is packed so that an operand takes twelve bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Global,
    Block,
    /// An entry of the function's constant pool.
    Constant,
    JumpTable,
    /// An entry of [`Target::symbols`](super::Target::symbols).
    Described,
    /// A label in the macro that is being expanded.
    Local,
}

impl Symbol {
    pub fn global(global: GlobalId) -> Symbol {
        Symbol { kind: SymbolKind::Global, index: global.as_u32() }
    }

    pub fn block(block: MBlock) -> Symbol {
        Symbol { kind: SymbolKind::Block, index: block.as_u32() }
    }

    pub fn as_block(self) -> Option<MBlock> {
        (self.kind == SymbolKind::Block).then(|| MBlock::from_u32(self.index))
    }
}

/// An operand as an instruction or a mode declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// The class gives the spelling; the constraint is `Fixed` for a class of one, and `Tied` for a tied input.
    Register(ClassId, Role, Constraint),
    Immediate(ImmediateId),
    Symbol(FixupId),
    Address(ModeSetId),
}

/// An `Imm` or a `Choices`.
pub struct ImmediateInfo {
    pub name: &'static str,
    pub fits: fn(i64) -> bool,
    /// For a `Choices`, each value and its spelling.
    pub choices: &'static [(i64, &'static str)],
    /// Whether its values are conditions.
    pub is_condition: bool,
}

pub struct FixupInfo {
    pub name: &'static str,
    pub elf: u32,
    pub asm: &'static str,
    pub refers_to: FixupTarget,
    pub origin: FixupOrigin,
    pub fits: fn(i64) -> bool,
    pub patch: fn(i64) -> i64,
    pub bytes: u8,
    pub align: u8,
    pub defined_here: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupTarget {
    TheSymbol,
    ItsGotEntry,
    KnownToLinker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupOrigin {
    Absolute,
    InstStart,
    InstEnd,
    InstPage,
    TocPointer,
    PairedLabel,
}

pub struct ModeInfo {
    pub name: &'static str,
    pub operands: &'static [OperandKind],
    /// In the form of [`InstInfo::asm`](super::InstInfo::asm).
    pub asm: &'static str,
    pub extension: IndexExtension,
    // Which of `operands` has each name.
    pub base: Option<u8>,
    pub index: Option<u8>,
    pub scale: Option<u8>,
    pub disp: Option<u8>,
    pub sym: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexExtension {
    WholeIndex,
    SignedIndex,
    UnsignedIndex,
}

/// A `OneOf`, or a single mode.
pub struct ModeSet {
    pub modes: &'static [ModeId],
    /// How many operands such an address takes, the `Mode` included.
    pub width: u8,
}
