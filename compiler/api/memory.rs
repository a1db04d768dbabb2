//! The function builder's addresses, loads and stores.

use std::sync::atomic::Ordering;

use super::{FunctionBuilder, Symbol, Type, Value};
use crate::error::{Error, Result};
use crate::ir::{self, Align, Alloca, MemoryAccess, Opcode, RmwOp};

/// What [`FunctionBuilder::atomic_update`] does to memory with its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Update {
    /// Replaces it. Unlike the others, this is not only for integers.
    Swap,
    /// Adds to it.
    Add,
    /// Subtracts from it.
    Sub,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
}

impl Update {
    fn ir(self) -> RmwOp {
        match self {
            Update::Swap => RmwOp::Xchg,
            Update::Add => RmwOp::Add,
            Update::Sub => RmwOp::Sub,
            Update::And => RmwOp::And,
            Update::Or => RmwOp::Or,
            Update::Xor => RmwOp::Xor,
        }
    }
}

fn ordered(opcode: Opcode, ordering: Ordering) -> Result<MemoryAccess> {
    let ordering = match (ordering, opcode) {
        (Ordering::Release | Ordering::AcqRel, Opcode::Load)
        | (Ordering::Acquire | Ordering::AcqRel, Opcode::Store)
        | (Ordering::Relaxed, Opcode::Fence) => {
            return Err(Error::new(format!("a `{opcode}` can't have the ordering `{ordering:?}`")));
        }
        (Ordering::Relaxed, _) => ir::Ordering::Monotonic,
        (Ordering::Acquire, _) => ir::Ordering::Acquire,
        (Ordering::Release, _) => ir::Ordering::Release,
        (Ordering::AcqRel, _) => ir::Ordering::AcqRel,
        _ => ir::Ordering::SeqCst,
    };
    Ok(MemoryAccess { ordering, ..MemoryAccess::default() })
}

impl FunctionBuilder<'_> {
    /// The address of a function or of data, as a `Ptr`.
    pub fn address_of(&mut self, symbol: impl Into<Symbol>) -> Value {
        self.make(|f| Ok(f.func.global(ir::Type::PTR, f.module.id_of(symbol.into())?, 0)))
    }

    /// The address of memory in the function's frame, aligned to 16 bytes. It must not hold references.
    pub fn stack_memory(&mut self, bytes: u32) -> Value {
        self.make(|f| {
            let count = f.func.int(ir::Type::I64, bytes.into());
            let shape = Alloca::immediate(ir::Type::I8, Align::covering(16));
            let alloca = f.func.create(Opcode::Alloca, ir::Type::PTR, &[count], shape);
            f.prepend(ir::Block::ENTRY, alloca);
            Ok(alloca)
        })
    }

    /// The address a signed number of `bytes` after a `Ptr` or a `Ref`. One inside an object moves with it, but must
    /// not be stored.
    pub fn offset(&mut self, address: Value, bytes: Value) -> Value {
        self.apply(Opcode::GetElementPtr, ir::Type::VOID, [address, bytes], ir::Type::I8.to_bits().into())
    }

    fn displaced(&mut self, address: Value, bytes: i32) -> Value {
        if bytes == 0 {
            return address;
        }
        let bytes = self.int(Type::I64, bytes.into());
        self.offset(address, bytes)
    }

    /// The first operand is the address. The last, or else `loaded`, has the type of the memory.
    fn access<const N: usize>(
        &mut self,
        opcode: Opcode,
        loaded: Option<Type>,
        operands: [Value; N],
        access: MemoryAccess,
    ) -> Result<ir::Value> {
        let operands = self.operand_array(operands)?;
        let ty = loaded.map_or(self.func.ty(operands[N - 1]), Type::ir);
        let access = MemoryAccess { align: Align::covering(self.module.ir.types.store_size(ty)), ..access };
        self.append(opcode, ty, &operands, access.to_bits())
    }

    /// Reads memory at `offset` bytes from a `Ptr` or a `Ref`. The address must be a multiple of the type's size.
    pub fn load(&mut self, ty: Type, address: Value, offset: i32) -> Value {
        let address = self.displaced(address, offset);
        self.make(|f| f.access(Opcode::Load, Some(ty), [address], MemoryAccess::default()))
    }

    /// Writes memory, as [`Self::load`] reads it.
    pub fn store(&mut self, value: Value, address: Value, offset: i32) {
        let address = self.displaced(address, offset);
        self.attempt(|f| f.access(Opcode::Store, None, [address, value], MemoryAccess::default()));
    }

    /// Reads memory that other threads may be writing, such as the flag that asks for a collection.
    pub fn atomic_load(&mut self, ty: Type, address: Value, ordering: Ordering) -> Value {
        self.make(|f| f.access(Opcode::Load, Some(ty), [address], ordered(Opcode::Load, ordering)?))
    }

    /// Writes memory that other threads may be using.
    pub fn atomic_store(&mut self, value: Value, address: Value, ordering: Ordering) {
        self.attempt(|f| f.access(Opcode::Store, None, [address, value], ordered(Opcode::Store, ordering)?));
    }

    /// Changes memory in one step, and gives what it held.
    pub fn atomic_update(&mut self, update: Update, value: Value, address: Value, ordering: Ordering) -> Value {
        self.make(|f| {
            let access = MemoryAccess { operation: update.ir(), ..ordered(Opcode::AtomicRmw, ordering)? };
            f.access(Opcode::AtomicRmw, None, [address, value], access)
        })
    }

    /// Stores `new` if memory holds `expected`. Gives what it held, and a `Bool` that says whether it has been replaced.
    ///
    /// If it hasn't, the access is a load, with as much of the ordering as a load can have.
    pub fn compare_exchange(
        &mut self,
        expected: Value,
        new: Value,
        address: Value,
        ordering: Ordering,
    ) -> (Value, Value) {
        let pair = self.make(|f| {
            let access = ordered(Opcode::CmpXchg, ordering)?;
            let failure_ordering = match access.ordering {
                ir::Ordering::Release => ir::Ordering::Monotonic,
                ir::Ordering::AcqRel => ir::Ordering::Acquire,
                same => same,
            };
            f.access(Opcode::CmpXchg, None, [address, expected, new], MemoryAccess { failure_ordering, ..access })
        });
        self.split(pair)
    }

    /// Orders the accesses before it and after it, as [`std::sync::atomic::fence`] does.
    pub fn fence(&mut self, ordering: Ordering) {
        self.attempt(|f| f.append(Opcode::Fence, ir::Type::VOID, &[], ordered(Opcode::Fence, ordering)?.to_bits()));
    }
}
