//! The image of a constant in memory: runs of bytes, and addresses for the linker to fill in.

use super::{BlockLabel, GlobalId, Module, Opcode, Type, Value, Values};
use crate::error::{Error, Result};

/// Something whose address only the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Global(GlobalId),
    Block(GlobalId, BlockLabel),
}

/// A part of a constant's image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Bytes(&'a [u8]),
    /// `target - minus + addend`, in `size` bytes.
    Address {
        size: u8,
        target: Symbol,
        minus: Option<Symbol>,
        addend: i64,
    },
}

/// Gives `visit` each piece of a constant with its offset, in ascending order. What it leaves out is zero.
pub fn flatten(module: &Module, values: &Values, value: Value, visit: &mut dyn FnMut(u64, Piece)) -> Result<()> {
    Flattener { module, values, visit }.constant(value, 0)
}

struct Flattener<'a> {
    module: &'a Module,
    values: &'a Values,
    visit: &'a mut dyn FnMut(u64, Piece),
}

/// `plus - minus + addend`.
#[derive(Clone, Copy, Default)]
struct Sum {
    plus: Option<Symbol>,
    minus: Option<Symbol>,
    addend: i64,
}

impl Sum {
    fn number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.addend)
    }

    fn negated(self) -> Sum {
        Sum { plus: self.minus, minus: self.plus, addend: self.addend.wrapping_neg() }
    }

    fn add(mut self, mut other: Sum) -> Option<Sum> {
        if self.plus == other.minus {
            (self.plus, other.minus) = (None, None);
        }
        let at_most_one = |a: Option<Symbol>, b| a.and(b).is_none().then_some(a.or(b));
        let addend = self.addend.wrapping_add(other.addend);
        Some(Sum { plus: at_most_one(self.plus, other.plus)?, minus: at_most_one(self.minus, other.minus)?, addend })
    }
}

impl Flattener<'_> {
    fn constant(&mut self, value: Value, offset: u64) -> Result<()> {
        let (values, ty) = (self.values, self.values.ty(value));
        match values.opcode(value) {
            Opcode::Zero | Opcode::Undef | Opcode::Poison => {}
            Opcode::Data => (self.visit)(offset, Piece::Bytes(values.bytes(value))),
            Opcode::Aggregate if ty.scalar_bits() % 8 != 0 => self.packed_lanes(value, offset)?,
            Opcode::Aggregate => {
                for (index, &member) in values.operands(value).iter().enumerate() {
                    let (_, at) = self.module.types.member(ty, index as u64).ok_or_else(unsupported)?;
                    self.constant(member, offset + at)?;
                }
            }
            _ => match values.as_words(value) {
                Some(words) => self.words(words, ty, offset),
                None => self.expression(value, offset).ok_or_else(unsupported)?,
            },
        }
        Ok(())
    }

    fn words(&mut self, words: &[u64], ty: Type, offset: u64) {
        let size = ty.bits().div_ceil(8) as usize;
        for (start, word) in (0..size).step_by(8).zip(words) {
            (self.visit)(offset + start as u64, Piece::Bytes(&word.to_le_bytes()[..8.min(size - start)]));
        }
    }

    /// Lanes that are not whole bytes follow each other bit by bit.
    fn packed_lanes(&mut self, vector: Value, offset: u64) -> Result<()> {
        let ty = self.values.ty(vector);
        let width = ty.scalar_bits() as usize;
        let mut packed = vec![0u64; ty.bits().div_ceil(64) as usize];
        for (index, &lane) in self.values.operands(vector).iter().enumerate() {
            if self.values.is_undefined(lane) {
                continue;
            }
            let words = self.values.as_words(lane).ok_or_else(unsupported)?;
            for (from, to) in (index * width..(index + 1) * width).enumerate() {
                packed[to / 64] |= (words[from / 64] >> (from % 64) & 1) << (to % 64);
            }
        }
        self.words(&packed, ty, offset);
        Ok(())
    }

    fn expression(&mut self, value: Value, offset: u64) -> Option<()> {
        let ty = self.values.ty(value);
        let sum = self.evaluate(value)?;
        if let Some(number) = sum.number() {
            self.words(&[number as u64 & u64::MAX >> (64 - ty.bits())], ty, offset);
        } else {
            let size = [8, 16, 32, 64].contains(&ty.bits()).then_some((ty.bits() / 8) as u8)?;
            (self.visit)(offset, Piece::Address { size, target: sum.plus?, minus: sum.minus, addend: sum.addend });
        }
        Some(())
    }

    /// The value of a scalar expression, right in as many low bits as its type has.
    fn evaluate(&self, value: Value) -> Option<Sum> {
        let (values, ty) = (self.values, self.values.ty(value));
        if !ty.is_scalar() || ty.bits() > 64 {
            return None;
        }
        let operand = |index: usize| self.evaluate(values.operands(value)[index]);
        let number = |addend| Some(Sum { addend, ..Sum::default() });
        let address = |symbol, addend| Some(Sum { plus: Some(symbol), minus: None, addend });
        match values.opcode(value) {
            Opcode::Zero | Opcode::Undef | Opcode::Poison => number(0),
            Opcode::Int | Opcode::Float => number(values.immediate(value) as i64),
            Opcode::Global => {
                values.as_global(value).and_then(|(id, offset)| address(Symbol::Global(id), offset.into()))
            }
            Opcode::BlockAddress => {
                values.as_block_address(value).and_then(|(id, label)| address(Symbol::Block(id, label), 0))
            }
            Opcode::Trunc | Opcode::PtrToInt | Opcode::Bitcast | Opcode::AddrSpaceCast => operand(0),
            Opcode::IntToPtr | Opcode::ZExt | Opcode::SExt => {
                let unused = 64u32.checked_sub(values.ty(values.operand(value)).bits())?;
                match values.opcode(value) {
                    _ if unused == 0 => operand(0),
                    Opcode::SExt => number(operand(0)?.number()? << unused >> unused),
                    _ => number(operand(0)?.number()? & (u64::MAX >> unused) as i64),
                }
            }
            Opcode::Add => operand(0)?.add(operand(1)?),
            Opcode::Sub => operand(0)?.add(operand(1)?.negated()),
            Opcode::Mul => number(operand(0)?.number()?.wrapping_mul(operand(1)?.number()?)),
            Opcode::Xor => number(operand(0)?.number()? ^ operand(1)?.number()?),
            Opcode::GetElementPtr => {
                let address = values.gep_address(&self.module.types, value);
                address.terms.iter().try_fold(operand(0)?.add(number(address.offset)?)?, |sum, &(index, scale)| {
                    let index = self.evaluate(index).filter(|_| values.ty(index) == Type::I64)?;
                    sum.add(if scale == 1 { index } else { number(index.number()?.wrapping_mul(scale as i64))? })
                })
            }
            _ => None,
        }
    }
}

fn unsupported() -> Error {
    Error::new("unsupported constant expression in an initialiser")
        .help("a linker can only work out a symbol, less another, plus a number")
}
