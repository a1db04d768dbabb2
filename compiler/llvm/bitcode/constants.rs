//! Decodes blocks of constants, and builds a constant's nodes each time that it is used.

use smallvec::SmallVec;

use super::bitstream::{Cursor, Record};
use super::fields::{Fields, binary_opcode, cast_opcode, signed};
use super::malformed;
use crate::error::{Error, Result};
use crate::ir::{AsmFlags, BlockLabel, GlobalId, InlineAsm, Module, Opcode, Operation, Type, Types, Value};
use crate::llvm::constants::{Constants, MAX_DEPTH, data_size, global_address, too_deep};
use crate::llvm::unsupported;

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const OLD_GEP: u64 = 12;
const OLD_INBOUNDS_GEP: u64 = 20;
const BLOCK_ADDRESS: u64 = 21;
const DATA: u64 = 22;
const OLD_INRANGE_GEP: u64 = 24;
const POISON: u64 = 26;
const DSO_LOCAL_EQUIVALENT: u64 = 27;
const NO_CFI: u64 = 29;
const INLINE_ASM: u64 = 30;
const INRANGE_GEP: u64 = 31;
const GEP: u64 = 32;
const BYTE: u64 = 35;
const WIDE_BYTE: u64 = 36;

pub enum Constant {
    Zero,
    Undef,
    Poison,
    /// An integer or float, or a vector with it in every lane.
    Number(SmallVec<u64, 2>),
    Data(Vec<u8>),
    /// An aggregate or an expression, with the numbers of its operands.
    Compound(Opcode, u64, Box<[u64]>),
    /// The global with this number, under another spelling.
    Global(u64),
    BlockAddress(u64, BlockLabel),
    Asm(Box<InlineAsm>),
    /// A kind of record that is an error only if it is used.
    Unsupported(u64),
}

/// Constants with consecutive value numbers.
#[derive(Default)]
pub struct ConstantTable {
    pub first: usize,
    pub entries: Vec<(Type, Constant)>,
}

impl ConstantTable {
    pub fn end(&self) -> usize {
        self.first + self.entries.len()
    }

    #[inline]
    pub fn get(&self, number: u64) -> Option<&(Type, Constant)> {
        self.entries.get((number as usize).wrapping_sub(self.first))
    }

    /// The function's number and the label in each `blockaddress`.
    pub fn block_addresses(&self) -> impl Iterator<Item = (u64, BlockLabel)> {
        self.entries.iter().filter_map(|entry| match entry.1 {
            Constant::BlockAddress(function, label) => Some((function, label)),
            _ => None,
        })
    }

    /// Appends the constants of a block.
    pub fn read(&mut self, mut cursor: Cursor, record: &mut Record, table: &[Type], types: &Types) -> Result<()> {
        let mut ty = Type::I32;
        while cursor.next_record(record)? {
            let mut fields = Fields(&record.fields);
            if record.code == SET_TYPE {
                ty = fields.entry(table)?;
                if !types.is_sized(ty) && ty != Type::TOKEN {
                    return Err(malformed("a constant has a type without values"));
                }
            } else {
                self.entries.push((ty, decode(record.code, fields, ty, table, types)?));
            }
        }
        Ok(())
    }
}

#[inline]
fn decode(code: u64, mut fields: Fields, ty: Type, table: &[Type], types: &Types) -> Result<Constant> {
    Ok(match code {
        NULL => Constant::Zero,
        UNDEF => Constant::Undef,
        POISON => Constant::Poison,
        INTEGER | WIDE_INTEGER | BYTE | WIDE_BYTE if ty.scalar().is_int() => {
            Constant::Number(fields.0.iter().map(|&word| signed(word) as u64).collect())
        }
        FLOAT if ty.scalar() == Type::X86_FP80 => {
            let [high, low] = fields.array();
            Constant::Number([high << 16 | low & 0xffff, high >> 48].into())
        }
        FLOAT if ty.scalar().is_float() => Constant::Number(fields.0.into()),
        INTEGER | WIDE_INTEGER | BYTE | WIDE_BYTE | FLOAT => return Err(mismatch()),
        STRING | C_STRING | DATA => Constant::Data(data(types, ty, fields, code == C_STRING).ok_or_else(mismatch)?),
        AGGREGATE => Constant::Compound(Opcode::Aggregate, 0, fields.0.into()),
        BINARY => {
            Constant::Compound(binary_opcode(fields.required()?, ty.scalar().is_float())?, 0, fields.take(2)?.0.into())
        }
        CAST => {
            let [opcode, _, operand] = fields.array();
            Constant::Compound(cast_opcode(opcode)?, 0, [operand].into())
        }
        OLD_GEP | OLD_INBOUNDS_GEP | OLD_INRANGE_GEP | INRANGE_GEP | GEP => gep(code, fields, table)?,
        DSO_LOCAL_EQUIVALENT | NO_CFI => Constant::Global(fields.array::<2>()[1]),
        BLOCK_ADDRESS => {
            let [_, function, block] = fields.array();
            Constant::BlockAddress(function, BlockLabel(block as u32))
        }
        INLINE_ASM => Constant::Asm(Box::new(inline_asm(fields)?)),
        _ => Constant::Unsupported(code),
    })
}

fn mismatch() -> Error {
    malformed("a constant doesn't suit its type")
}

fn data(types: &Types, ty: Type, fields: Fields, ends_in_zero: bool) -> Option<Vec<u8>> {
    let size = data_size(types.member(ty, 0).filter(|_| types.as_struct(ty).is_none())?.0)?;
    let mut bytes = match size {
        1 => fields.bytes(),
        _ => fields.0.iter().flat_map(|element| element.to_le_bytes().into_iter().take(size)).collect(),
    };
    bytes.extend(ends_in_zero.then_some(0));
    (bytes.len() as u64 == types.member_count(ty) * size as u64).then_some(bytes)
}

fn gep(code: u64, mut fields: Fields, table: &[Type]) -> Result<Constant> {
    let source = fields.entry(table)?;
    if let OLD_INRANGE_GEP | INRANGE_GEP | GEP = code {
        fields.required()?;
    }
    if code == INRANGE_GEP {
        let bits = fields.required()?;
        fields.skip_range(bits)?;
    }
    let operands = fields.0.as_chunks().0.iter().map(|&[_, operand]| operand).collect();
    Ok(Constant::Compound(Opcode::GetElementPtr, source.to_bits().into(), operands))
}

fn inline_asm(mut fields: Fields) -> Result<InlineAsm> {
    let [_, bits] = fields.array();
    let by_bit = [AsmFlags::SIDE_EFFECT, AsmFlags::ALIGN_STACK, AsmFlags::INTEL_DIALECT, AsmFlags::UNWIND];
    let flags = (0..by_bit.len()).filter(|bit| bits >> bit & 1 != 0).fold(AsmFlags::NONE, |all, bit| all | by_bit[bit]);
    Ok(InlineAsm { template: fields.counted_text()?, constraints: fields.counted_text()?, flags })
}

/// How many more operands the constants of the module, or of one function, may have. Bitcode shares parts of constants
/// and the IR doesn't, so without this a short input could take any amount of memory.
pub struct Budget(usize);

impl Budget {
    pub fn new(input: &[u8]) -> Self {
        Budget((1 << 22) + 8 * input.len())
    }
}

/// Builds constants in one arena.
pub struct Expander<'a> {
    pub module: &'a Module,
    pub shared: &'a ConstantTable,
    pub local: &'a ConstantTable,
    pub arena: Constants<'a>,
    pub budget: &'a mut Budget,
}

impl Expander<'_> {
    fn global(&self, number: u64) -> Result<GlobalId> {
        let exists = number < self.shared.first as u64;
        if exists { Ok(GlobalId::from_u32(number as u32)) } else { Err(malformed("a constant is not defined")) }
    }

    /// The global or constant with this number, as part of `depth` others.
    pub fn constant(&mut self, number: u64, depth: u32) -> Result<Value> {
        let Some(&(ty, ref constant)) = self.local.get(number).or_else(|| self.shared.get(number)) else {
            return global_address(self.module, self.global(number)?, self.arena.values);
        };
        let values = &mut *self.arena.values;
        match *constant {
            Constant::Number(ref words) if !ty.is_vector() => Ok(values.scalar(ty, words)),
            Constant::Zero => Ok(values.zero(ty)),
            Constant::Undef => Ok(values.undef(ty)),
            Constant::Poison => Ok(values.poison(ty)),
            _ => self.rare_constant(ty, constant, depth),
        }
    }

    fn spend(&mut self, operands: usize) -> Result<()> {
        let left = self.budget.0.checked_sub(operands);
        self.budget.0 = left.ok_or_else(|| Error::new("the constants are too large once they are expanded"))?;
        Ok(())
    }

    fn rare_constant(&mut self, ty: Type, constant: &Constant, depth: u32) -> Result<Value> {
        match *constant {
            Constant::Number(ref words) => {
                self.spend(ty.lanes() as usize)?;
                let scalar = self.arena.values.scalar(ty.scalar(), words);
                Ok(self.arena.values.splat(ty, scalar))
            }
            Constant::Data(ref bytes) => {
                self.spend(bytes.len() / 8)?;
                Ok(self.arena.data(ty, self.module.types.member(ty, 0).ok_or_else(mismatch)?.0, bytes))
            }
            Constant::Compound(..) if depth >= MAX_DEPTH => Err(too_deep()),
            Constant::Compound(opcode, immediate, ref numbers) => {
                self.spend(numbers.len())?;
                let operands = numbers.iter().map(|&number| self.constant(number, depth + 1));
                let operands = operands.collect::<Result<SmallVec<Value, 8>>>()?;
                self.compound(Operation { opcode, ty, operands: &operands, immediate })
            }
            Constant::Global(number) => global_address(self.module, self.global(number)?, self.arena.values),
            Constant::BlockAddress(function, label) => {
                let function = self.global(function)?;
                if !self.module.global(function).has_body {
                    return Err(malformed("a block's address is in a global with no body"));
                }
                Ok(self.arena.values.block_address(function, label))
            }
            Constant::Unsupported(code) => Err(unsupported(format_args!("the constant with bitcode record {code}"))),
            _ => Err(Error::new("inline assembly can only be called")),
        }
    }

    fn compound(&mut self, operation: Operation) -> Result<Value> {
        if operation.opcode != Opcode::Aggregate {
            return self.arena.expression(operation);
        }
        let (types, Operation { ty, operands, .. }) = (&self.module.types, operation);
        let fits = |(&member, index)| types.member(ty, index).is_some_and(|(ty, _)| ty == self.arena.values.ty(member));
        if types.member_count(ty) != operands.len() as u64 || !operands.iter().zip(0..).all(fits) {
            return Err(mismatch());
        }
        Ok(self.arena.aggregate(ty, operands))
    }
}
