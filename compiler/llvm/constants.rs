//! Builds constants for both readers, so that both give them the same form.

use super::unsupported;
use crate::error::{Error, Result};
use crate::ir::{GlobalId, Module, Opcode, Operation, Type, Types, Value, Values};

/// How deep constants may nest, so that code may recurse over one.
pub const MAX_DEPTH: u32 = 256;

pub fn too_deep() -> Error {
    Error::new(format!("types or constants are nested more than {MAX_DEPTH} deep"))
}

/// An arena that constants go to.
pub struct Constants<'a> {
    pub types: &'a Types,
    pub values: &'a mut Values,
    /// Whether the arena is the module's, where arrays of numbers are kept as bytes.
    pub in_initializer: bool,
}

impl Constants<'_> {
    /// Checks a constant expression, and folds it if it is a global's address plus an offset.
    pub fn expression(&mut self, mut operation: Operation) -> Result<Value> {
        if let &[source] = operation.operands {
            operation.opcode = cast_between(operation.opcode, self.values.ty(source), operation.ty);
        }
        let Operation { opcode, operands, immediate, .. } = operation;
        if !(opcode.is_cast() || opcode.is_binary() || opcode == Opcode::GetElementPtr) {
            return Err(unsupported(format_args!("`{opcode}` as a constant expression")));
        }
        let ty = operation.result_type(self.types, self.values)?;
        if opcode == Opcode::GetElementPtr && ty.is_ptr() {
            let address = self.values.address_of(self.types, Type::from_bits(immediate as u32), operands);
            let folded = self.values.as_global(address.base).filter(|_| address.terms.is_empty()).and_then(
                |(global, offset)| Some((global, i32::try_from(address.offset.checked_add(offset.into())?).ok()?)),
            );
            if let Some((global, offset)) = folded {
                return Ok(self.values.global(ty, global, offset));
            }
        }
        if opcode == Opcode::Bitcast && self.values.ty(operands[0]) == ty {
            return Ok(operands[0]);
        }
        Ok(self.values.create(opcode, ty, operands, immediate))
    }

    /// The struct, array or vector `ty`. The members have the right types.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        let size = self.types.as_array(ty).and_then(|(element, _)| data_size(element)).filter(|_| self.in_initializer);
        match size {
            Some(size) if members.iter().all(|&member| self.values.as_words(member).is_some()) => {
                let image = |&member| self.values.immediate(member).to_le_bytes().into_iter().take(size);
                let bytes: Vec<u8> = members.iter().flat_map(image).collect();
                self.values.data(ty, &bytes)
            }
            _ => self.values.aggregate(ty, members),
        }
    }

    /// The array or vector `ty` of elements for which [`data_size`] holds, from its image in memory.
    pub fn data(&mut self, ty: Type, element: Type, bytes: &[u8]) -> Value {
        if self.in_initializer && !ty.is_vector() {
            return self.values.data(ty, bytes);
        }
        let members: Vec<Value> =
            data_elements(element, bytes).map(|bits| self.values.scalar(element, &[bits])).collect();
        self.values.aggregate(ty, &members)
    }
}

/// The address of a global, anywhere but as a callee.
#[inline]
pub fn global_address(module: &Module, id: GlobalId, values: &mut Values) -> Result<Value> {
    let global = module.global(id);
    if global.intrinsic.is_some() {
        return Err(Error::new("an intrinsic has no address; it can only be called"));
    }
    Ok(values.global(global.pointer_type(), id, 0))
}

/// Byte types are read as integers, so a `bitcast` between one and a pointer becomes a conversion.
#[inline]
pub fn cast_between(opcode: Opcode, from: Type, to: Type) -> Opcode {
    match (from.scalar(), to.scalar()) {
        _ if opcode != Opcode::Bitcast => opcode,
        (Type::I64, to) if to.is_ptr() => Opcode::IntToPtr,
        (from, Type::I64) if from.is_ptr() => Opcode::PtrToInt,
        _ => opcode,
    }
}

/// The size of an element, if arrays of it are kept as bytes.
pub fn data_size(element: Type) -> Option<usize> {
    let is_number = element.is_int() || element.is_float();
    (is_number && matches!(element.bits(), 8 | 16 | 32 | 64)).then_some(element.bits() as usize / 8)
}

/// The bits of each element of an array that is kept as bytes.
pub fn data_elements(element: Type, bytes: &[u8]) -> impl Iterator<Item = u64> + Clone {
    let chunks = bytes.chunks_exact(element.bits() as usize / 8);
    chunks.map(|chunk| chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}

/// The integer type of a width that the input states.
pub fn int_type(bits: u64) -> Result<Type> {
    // One instruction on an integer of millions of bits would take gigabytes to compile.
    const MOST_BITS: u64 = 1 << 16;
    if bits == 0 || bits > MOST_BITS {
        return Err(Error::new(format!("an integer type has from 1 to {MOST_BITS} bits")));
    }
    Ok(Type::int(bits as u32))
}

/// An address space that the input states.
pub fn address_space(number: u64) -> Result<u32> {
    let number = u32::try_from(number).ok().filter(|&number| number <= Type::MAX_ADDRESS_SPACE);
    number.ok_or_else(|| Error::new("the address space's number is too large"))
}

/// The vector type that the input states.
pub fn vector_type(types: &Types, element: Type, lanes: u64) -> Result<Type> {
    let ty = u32::try_from(lanes).ok().and_then(|lanes| Type::vector(element, lanes));
    let ty = ty.filter(|&ty| types.store_size(ty) <= Types::MAX_VALUE_SIZE);
    ty.ok_or_else(|| unsupported(format_args!("the type <{lanes} x {}>", types.display(element))))
}
