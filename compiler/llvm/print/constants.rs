//! Spells operands: the names of values, and constants.

use std::fmt::{Display, Formatter, Result};

use super::{commas, shown};
use crate::ir::{Module, Name, Opcode, Quoted, Type, Value, Values};
use crate::llvm::constants::data_elements;

#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub module: &'a Module,
    pub values: &'a Values,
}

impl Operands<'_> {
    pub fn ty(self, value: Value) -> impl Display {
        self.module.types.display(self.values.ty(value))
    }

    pub fn typed(self, value: Value) -> impl Display {
        shown(move |f| write!(f, "{} {}", self.ty(value), self.bare(value)))
    }

    pub fn typed_list(self, list: &[Value]) -> impl Display {
        commas(list.iter().map(move |&value| self.typed(value)))
    }

    pub fn bare(self, value: Value) -> impl Display {
        shown(move |f| if self.values.is_constant(value) { self.constant(f, value) } else { write!(f, "{value}") })
    }

    fn constant(self, f: &mut Formatter, value: Value) -> Result {
        let Operands { module, values } = self;
        let (opcode, ty) = (values.opcode(value), values.ty(value));
        if let Some(words) = values.as_words(value) {
            return number(f, ty, words);
        }
        if let Some((id, offset)) = values.as_global(value) {
            let name = Name(&module.global(id).name);
            return match offset {
                0 => write!(f, "@{name}"),
                _ => write!(f, "getelementptr (i8, {ty:?} @{name}, i64 {offset})"),
            };
        }
        if let Some((id, label)) = values.as_block_address(value) {
            return write!(f, "blockaddress(@{}, %l{})", Name(&module.global(id).name), label.0);
        }
        let members = self.typed_list(values.operands(value));
        match opcode {
            Opcode::Zero if ty.is_ptr() => f.write_str("null"),
            Opcode::Zero if ty == Type::TOKEN => f.write_str("none"),
            Opcode::Zero | Opcode::Undef | Opcode::Poison => write!(f, "{opcode}"),
            Opcode::Data => self.data(f, value),
            Opcode::Metadata => write!(f, "!{}", Quoted(values.bytes(value))),
            Opcode::Aggregate => match module.types.as_struct(ty) {
                Some(structure) if structure.packed => write!(f, "<{{ {members} }}>"),
                Some(_) => write!(f, "{{ {members} }}"),
                None if ty.is_vector() => write!(f, "<{members}>"),
                None => write!(f, "[{members}]"),
            },
            Opcode::GetElementPtr => {
                write!(f, "{opcode} ({}, {members})", module.types.display(values.gep_source_type(value)))
            }
            _ if opcode.is_cast() => write!(f, "{opcode} ({members} to {ty:?})"),
            _ if opcode.is_binary() => write!(f, "{opcode} ({members})"),
            // An instruction that a faulty pass removed but left in use.
            _ => write!(f, "{value}"),
        }
    }

    fn data(self, f: &mut Formatter, value: Value) -> Result {
        let bytes = self.values.bytes(value);
        match self.module.types.as_array(self.values.ty(value)) {
            Some((element, _)) if element != Type::I8 => {
                let spell = |bits| shown(move |f| write!(f, "{element:?} ").and_then(|()| number(f, element, &[bits])));
                write!(f, "[{}]", commas(data_elements(element, bytes).map(spell)))
            }
            _ => write!(f, "c{}", Quoted(bytes)),
        }
    }
}

fn number(f: &mut Formatter, ty: Type, words: &[u64]) -> Result {
    match (ty, words) {
        (Type::I1, &[bit]) => write!(f, "{}", bit != 0),
        (Type::HALF, &[bits]) => write!(f, "0xH{bits:04X}"),
        (Type::BFLOAT, &[bits]) => write!(f, "0xR{bits:04X}"),
        (Type::FLOAT, &[bits]) => write!(f, "0x{:016X}", widen(bits as u32)),
        (Type::DOUBLE, &[bits]) => write!(f, "0x{bits:016X}"),
        (Type::X86_FP80, &[low, high]) => write!(f, "0xK{high:04X}{low:016X}"),
        (Type::FP128, &[low, high]) => write!(f, "0xL{low:016X}{high:016X}"),
        (Type::PPC_FP128, &[low, high]) => write!(f, "0xM{low:016X}{high:016X}"),
        (_, &[bits]) => write!(f, "{}", (bits << (64 - ty.bits())) as i64 >> (64 - ty.bits())),
        _ => f.write_str("u0x").and_then(|()| words.iter().rev().try_for_each(|word| write!(f, "{word:016X}"))),
    }
}

/// The double that stands for a float. A NaN keeps its payload, which the processor's conversion doesn't promise.
fn widen(bits: u32) -> u64 {
    let float = f32::from_bits(bits);
    if !float.is_nan() {
        return f64::from(float).to_bits();
    }
    let payload = u64::from(bits & !f32::NEG_INFINITY.to_bits()) << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | payload
}
