//! What is known about each instruction, and the buffers that generated encoders and macros write to.

use std::ops::Range;

use super::{Features, Opcode, Operand, OperandKind, RegSet};

pub struct InstInfo {
    pub name: &'static str,
    /// Outputs, then inputs. An address is one entry here, and several [`Operand`]s in an instruction.
    pub operands: &'static [OperandKind],
    pub outputs: u8,
    /// `$0` to `$9` are entries of `operands`, and `$$` is a dollar sign.
    pub asm: &'static str,
    pub body: Body,
    pub clobbers: RegSet,
    pub needs: Features,
    pub reads_flags: bool,
    pub writes_flags: bool,
    pub tests_output: bool,
    pub remat: bool,
    pub is_call: bool,
    /// Its pattern is a plain `zext`.
    pub is_zero_extension: bool,
    pub relaxed: Option<Opcode>,
    pub opposite: Option<Opcode>,
    pub untied: Option<Opcode>,
    pub keeping_flags: Option<Opcode>,
    pub commute: Option<Commute>,
    pub folds: &'static [Fold],
}

impl InstInfo {
    /// What generated tables start from.
    pub const PLAIN: InstInfo = InstInfo {
        name: "",
        operands: &[],
        outputs: 0,
        asm: "",
        body: Body::Pseudo,
        clobbers: RegSet::EMPTY,
        needs: Features(0),
        reads_flags: false,
        writes_flags: false,
        tests_output: false,
        remat: false,
        is_call: false,
        is_zero_extension: false,
        relaxed: None,
        opposite: None,
        untied: None,
        keeping_flags: None,
        commute: None,
        folds: &[],
    };
}

pub enum Body {
    Pseudo,
    /// Instructions whose encodings have the same shape share a function, and differ in the constants.
    Encoding(fn(&[Operand], &[u32], &mut Encoded), &'static [u32]),
    Macro(fn(&[Operand], &mut Expansion)),
}

/// Two inputs that may swap. Indices count [`Operand`]s.
#[derive(Clone, Copy, Debug)]
pub struct Commute {
    pub first: u8,
    pub second: u8,
    /// For a `select`, the condition that flips when they do.
    pub condition: Option<u8>,
}

/// Another instruction, which does the same with one register operand in memory.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    /// The input that is loaded instead. Indices count [`Operand`]s.
    pub operand: u8,
    /// That input is tied, and its output is stored back to the same place.
    pub updates: bool,
    pub bytes: u8,
    pub opcode: Opcode,
    /// For each entry of the new instruction's `operands`, the old operand that it takes, or `None` for the address.
    pub sources: &'static [Option<u8>],
}

/// Where an encoder writes.
#[derive(Default)]
pub struct Encoded {
    pub bytes: Vec<u8>,
    /// Set by `(fixup)`: the offset in `bytes` of the instruction's symbol.
    pub fixup_at: usize,
}

impl Encoded {
    /// Appends the low `count` bytes of a field.
    #[inline]
    pub fn put(&mut self, field: u64, count: usize) {
        let end = self.bytes.len() + count;
        self.bytes.extend_from_slice(&field.to_le_bytes());
        self.bytes.truncate(end);
    }
}

/// Where a macro writes. A macro that another uses is a step like any instruction.
#[derive(Default)]
pub struct Expansion {
    pub steps: Vec<Step>,
    pub operands: Vec<Operand>,
}

impl Expansion {
    pub fn push(&mut self, opcode: Opcode, operands: &[Operand]) {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.steps.push(Step::Inst(opcode, start..self.operands.len() as u32));
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Inst(Opcode, Range<u32>),
    /// Defines a `SymbolKind::Local`. Each macro numbers its own from zero.
    Label(u32),
    ReturnAddress,
}

/// The instructions and fixups with which the JIT links and patches code.
pub struct Linking {
    pub branches: &'static [super::FixupId],
    pub veneer: Opcode,
    pub jump: Opcode,
    pub after_call: Option<Opcode>,
    pub global_pointer_symbol: &'static str,
    pub caches: Caches,
}

/// How instructions that were written as data reach the processors. With neither way, they need no help.
pub struct Caches {
    pub function: Option<&'static str>,
    pub routine: Option<Opcode>,
    pub block_bytes: i32,
}
