//! Atomic accesses. Those that the target has no instruction for, or without natural alignment, go to libatomic.

use super::Legaliser;
use super::parts::word_type;
use crate::ir::{IntPredicate, Intrinsic, MemoryAccess, Opcode, Ordering, RmwOp, Type, Value};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{self, Op, Order, Ty};

/// C's `memory_order_seq_cst`.
const LIBRARY_ORDER: i64 = 5;

fn order_of(ordering: Ordering) -> Option<Order> {
    match ordering {
        Ordering::Acquire => Some(Order::Acquire),
        Ordering::Release => Some(Order::Release),
        Ordering::AcqRel => Some(Order::AcqRel),
        Ordering::SeqCst => Some(Order::SeqCst),
        _ => None,
    }
}

fn is_native(ty: Type, access: MemoryAccess) -> bool {
    ty.is_scalar() && ty.bits() <= 64 && ty.bits().is_power_of_two() && access.align.bytes() * 8 >= ty.bits().into()
}

impl Legaliser<'_> {
    fn size_operand(&mut self, ty: Type) -> Id {
        self.int(Ty::I32, ty.bits().div_ceil(8).into())
    }

    /// Calls one of libatomic's routines that take a size, an address and pointers to values.
    fn call_atomic_library(&mut self, name: &str, ty: Type, pointers: &[Id], orders: usize, results: &[Ty]) -> Parts {
        let size = self.builder.int(Ty::I64, self.builder.module.types.store_size(ty) as i64);
        let order = self.int(Ty::I32, LIBRARY_ORDER);
        let operands: Parts =
            [size].into_iter().chain(pointers.iter().copied()).chain(std::iter::repeat_n(order, orders)).collect();
        self.call_library(name, &operands, results)
    }

    /// The instruction that compares and exchanges two words, if the access can be made of it.
    fn pair_instruction(&self, ty: Type, access: MemoryAccess) -> Option<target::Opcode> {
        let fits = ty.is_scalar() && ty.bits() == 128 && access.align.bytes() >= 16;
        self.target.facts.compare_exchange_pair.filter(|&it| fits && self.can.features.includes(self.target[it].needs))
    }

    fn in_memory(&mut self, ty: Type, value: &[Id]) -> Id {
        let address = self.temporary(ty);
        self.store_value(ty, value, address);
        address
    }

    pub(super) fn load_atomically(&mut self, ty: Type, address: Id, access: MemoryAccess) -> Parts {
        if self.pair_instruction(ty, access).is_some() {
            let zero = self.zero_parts(ty);
            return self.compare_exchange(ty, address, [&zero, &zero], access).0;
        } else if !is_native(ty, access) {
            let result = self.temporary(ty);
            self.call_atomic_library("__atomic_load", ty, &[address, result], 1, &[]);
            return self.load_value(ty, result, false);
        }
        let Some(order) = order_of(access.ordering) else { return self.load_value(ty, address, true) };
        let operands = [self.size_operand(ty), self.int(Ty::I32, order as i64), address];
        let bits = self.required(Op::AtomicLoad, word_type(ty.bits()), &operands);
        self.with_bits(ty, &[bits])
    }

    pub(super) fn store_atomically(&mut self, ty: Type, value: &[Id], address: Id, access: MemoryAccess) {
        if self.pair_instruction(ty, access).is_some() {
            self.update_in_loop(RmwOp::Xchg, ty, address, value, access);
        } else if !is_native(ty, access) {
            let value = self.in_memory(ty, value);
            self.call_atomic_library("__atomic_store", ty, &[address, value], 1, &[]);
        } else if let Some(order) = order_of(access.ordering) {
            let operands =
                [self.size_operand(ty), self.int(Ty::I32, order as i64), address, self.bits_of(ty, value)[0]];
            self.required(Op::AtomicStore, Ty::Void, &operands);
        } else {
            self.store_value(ty, value, address);
        }
    }

    pub(super) fn lower_fence(&mut self, inst: Value) -> Parts {
        let access = self.func.memory_access(inst);
        if let Some(order) = order_of(access.ordering).filter(|_| !access.single_thread) {
            let order = self.int(Ty::I32, order as i64);
            self.required(Op::Fence, Ty::Void, &[order]);
        } else {
            self.pseudo(target::Opcode::BARRIER, []);
        }
        Parts::new()
    }

    /// The old value, and whether it was the expected one.
    fn compare_exchange(
        &mut self,
        ty: Type,
        address: Id,
        [expected, new]: [&[Id]; 2],
        access: MemoryAccess,
    ) -> (Parts, Id) {
        if let Some(opcode) = self.pair_instruction(ty, access) {
            let [expected, new] = [expected, new].map(|value| self.bits_of(ty, value));
            let old = self.described_instruction(opcode, &[Ty::I64; 2], &[&[address], &expected[..], &new].concat());
            let old = old.unwrap_or_else(|| self.unsupported("this target's `CompareExchangePair`", Type::int(128)));
            return (
                self.with_bits(ty, &old),
                self.compare_integers(IntPredicate::Eq, Type::int(128), &old, &expected),
            );
        } else if !is_native(ty, access) {
            let [old, new] = [expected, new].map(|value| self.in_memory(ty, value));
            let succeeded =
                self.call_atomic_library("__atomic_compare_exchange", ty, &[address, old, new], 2, &[Ty::I32])[0];
            return (self.load_value(ty, old, false), self.zero_extend(succeeded, 1));
        }
        let [expected, new] = [expected, new].map(|value| self.bits_of(ty, value)[0]);
        let operands = [self.size_operand(ty), address, self.zero_extend(expected, ty.bits()), new];
        let old = self.required(Op::AtomicCas, word_type(ty.bits()), &operands);
        (self.with_bits(ty, &[old]), self.compare_integers(IntPredicate::Eq, Type::int(ty.bits()), &[old], &[expected]))
    }

    pub(super) fn lower_compare_exchange(&mut self, inst: Value) -> Parts {
        let [address, expected, new] = self.func.operand_array(inst);
        let (ty, access) = (self.func.ty(new), self.func.memory_access(inst));
        let (address, expected, new) = (self.accessed(address), self.parts(expected), self.parts(new));
        let (mut parts, succeeded) = self.compare_exchange(ty, address, [&expected, &new], access);
        parts.push(succeeded);
        parts
    }

    pub(super) fn lower_atomic_update(&mut self, inst: Value) -> Parts {
        let [address, operand] = self.func.operand_array(inst);
        let (ty, access) = (self.func.ty(inst), self.func.memory_access(inst));
        if ty.is_vector() {
            return self.unsupported("`atomicrmw` on a vector", ty);
        }
        let (address, operand) = (self.accessed(address), self.parts(operand));
        if let Some(old) = self.update_natively(ty, address, &operand, access) {
            return self.with_bits(ty, &[old]);
        }
        self.update_in_loop(access.operation, ty, address, &operand, access)
    }

    fn update_in_loop(
        &mut self,
        operation: RmwOp,
        ty: Type,
        address: Id,
        operand: &[Id],
        access: MemoryAccess,
    ) -> Parts {
        let guess = self.load_value(ty, address, true);
        self.repeat(&guess, 0.1, |this, old| {
            let new = this.updated(operation, ty, old, operand);
            let (found, succeeded) = this.compare_exchange(ty, address, [old, &new], access);
            (found, this.test(succeeded).opposite())
        })
    }

    fn update_natively(&mut self, ty: Type, address: Id, operand: &[Id], access: MemoryAccess) -> Option<Id> {
        let op = match access.operation {
            _ if !is_native(ty, access) => return None,
            RmwOp::Xchg => Op::AtomicSwap,
            RmwOp::Add | RmwOp::Sub => Op::AtomicAdd,
            RmwOp::And => Op::AtomicAnd,
            RmwOp::Or => Op::AtomicOr,
            RmwOp::Xor => Op::AtomicXor,
            _ => return None,
        };
        let operand = self.bits_of(ty, operand)[0];
        let operand = if access.operation == RmwOp::Sub { self.negate(operand) } else { operand };
        let size = self.size_operand(ty);
        self.try_node(op, word_type(ty.bits()), &[size, address, operand])
    }

    fn updated(&mut self, operation: RmwOp, ty: Type, old: &[Id], operand: &[Id]) -> Parts {
        let intrinsic = match operation {
            RmwOp::Xchg => return operand.into(),
            RmwOp::Add => return self.integer_binary(Opcode::Add, ty, old, operand),
            RmwOp::Sub => return self.integer_binary(Opcode::Sub, ty, old, operand),
            RmwOp::And => return self.integer_binary(Opcode::And, ty, old, operand),
            RmwOp::Or => return self.integer_binary(Opcode::Or, ty, old, operand),
            RmwOp::Xor => return self.integer_binary(Opcode::Xor, ty, old, operand),
            RmwOp::FAdd => return self.float_binary(Opcode::FAdd, ty, old, operand),
            RmwOp::FSub => return self.float_binary(Opcode::FSub, ty, old, operand),
            RmwOp::Nand => {
                let (both, ones) = (self.integer_binary(Opcode::And, ty, old, operand), self.integer_constant(ty, -1));
                return self.integer_binary(Opcode::Xor, ty, &both, &ones);
            }
            RmwOp::UIncWrap | RmwOp::UDecWrap | RmwOp::USubCond => {
                return self.bounded_step(operation, ty, old, operand);
            }
            RmwOp::Max => Intrinsic::SMax,
            RmwOp::Min => Intrinsic::SMin,
            RmwOp::UMax => Intrinsic::UMax,
            RmwOp::UMin => Intrinsic::UMin,
            RmwOp::USubSat => Intrinsic::USubSat,
            RmwOp::FMax => Intrinsic::MaxNum,
            RmwOp::FMin => Intrinsic::MinNum,
            RmwOp::FMaximum => Intrinsic::Maximum,
            RmwOp::FMinimum => Intrinsic::Minimum,
            RmwOp::FMaximumNum => Intrinsic::MaximumNum,
            RmwOp::FMinimumNum => Intrinsic::MinimumNum,
        };
        self.pure_intrinsic(intrinsic, ty, ty, &[old, operand]).unwrap_or_else(|| [].into())
    }

    fn bounded_step(&mut self, operation: RmwOp, ty: Type, old: &[Id], bound: &[Id]) -> Parts {
        let step = match operation {
            RmwOp::USubCond => bound.into(),
            _ => self.integer_constant(ty, if operation == RmwOp::UIncWrap { -1 } else { 1 }),
        };
        let stepped = self.integer_binary(Opcode::Sub, ty, old, &step);
        let (compared, at_bound, below_bound) = match operation {
            RmwOp::UIncWrap => (old, self.zero_parts(ty), stepped.clone()),
            RmwOp::UDecWrap => (&stepped[..], bound.into(), stepped.clone()),
            _ => (old, stepped.clone(), old.into()),
        };
        let reached = self.compare_integers(IntPredicate::Uge, ty, compared, bound);
        let test = self.test(reached);
        self.choose_parts(test, &at_bound, &below_bound)
    }
}
