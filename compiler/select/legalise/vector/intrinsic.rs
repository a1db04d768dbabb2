//! The intrinsics of LLVM that take or give vectors.

use smallvec::SmallVec;

use super::is_mask;
use crate::ir::{Flags, IntPredicate, Intrinsic, Opcode, Type, Value};
use crate::select::build::{Packed, Parts};
use crate::select::graph::Id;
use crate::select::legalise::Legaliser;
use crate::select::legalise::integer::operation_of;
use crate::select::legalise::maths::float_operation_of;
use crate::target::{Op, Ty};

/// How a reduction combines two lanes.
#[derive(Clone, Copy)]
enum Combination {
    Instruction(Opcode),
    Intrinsic(Intrinsic),
}

fn combination_of(reduction: Intrinsic) -> Option<Combination> {
    Some(match reduction {
        Intrinsic::ReduceAdd => Combination::Instruction(Opcode::Add),
        Intrinsic::ReduceMul => Combination::Instruction(Opcode::Mul),
        Intrinsic::ReduceAnd => Combination::Instruction(Opcode::And),
        Intrinsic::ReduceOr => Combination::Instruction(Opcode::Or),
        Intrinsic::ReduceXor => Combination::Instruction(Opcode::Xor),
        Intrinsic::ReduceFAdd => Combination::Instruction(Opcode::FAdd),
        Intrinsic::ReduceFMul => Combination::Instruction(Opcode::FMul),
        Intrinsic::ReduceSMax => Combination::Intrinsic(Intrinsic::SMax),
        Intrinsic::ReduceSMin => Combination::Intrinsic(Intrinsic::SMin),
        Intrinsic::ReduceUMax => Combination::Intrinsic(Intrinsic::UMax),
        Intrinsic::ReduceUMin => Combination::Intrinsic(Intrinsic::UMin),
        Intrinsic::ReduceFMax => Combination::Intrinsic(Intrinsic::MaxNum),
        Intrinsic::ReduceFMin => Combination::Intrinsic(Intrinsic::MinNum),
        Intrinsic::ReduceFMaximum => Combination::Intrinsic(Intrinsic::Maximum),
        Intrinsic::ReduceFMinimum => Combination::Intrinsic(Intrinsic::Minimum),
        _ => return None,
    })
}

fn lanewise_operation_of(intrinsic: Intrinsic) -> Option<Op> {
    Some(match intrinsic {
        Intrinsic::Abs => Op::Abs,
        Intrinsic::SMax => Op::Smax,
        Intrinsic::SMin => Op::Smin,
        Intrinsic::UMax => Op::Umax,
        Intrinsic::UMin => Op::Umin,
        Intrinsic::SAddSat => Op::SaddSat,
        Intrinsic::UAddSat => Op::UaddSat,
        Intrinsic::SSubSat => Op::SsubSat,
        Intrinsic::USubSat => Op::UsubSat,
        Intrinsic::CtPop => Op::Popcount,
        Intrinsic::Ctlz => Op::Clz,
        Intrinsic::Cttz => Op::Ctz,
        Intrinsic::BitReverse => Op::Bitreverse,
        Intrinsic::FMulAdd => Op::Fma,
        _ => return float_operation_of(intrinsic),
    })
}

impl Legaliser<'_> {
    pub(in crate::select::legalise) fn lower_vector_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: Value,
    ) -> Option<Parts> {
        use Intrinsic::*;
        if let Some(combination) = combination_of(intrinsic) {
            return self.lower_reduction(combination, call);
        }
        let args = self.func.call_args(call);
        match intrinsic {
            Other => self.lower_target_intrinsic(call),
            CttzElts => Some(self.first_nonzero_lane(args[0], self.func.ty(call))),
            MaskedLoad | MaskedGather | MaskedExpandLoad => self.load_masked(intrinsic, args),
            MaskedStore | MaskedScatter | MaskedCompressStore => self.store_masked(intrinsic, args),
            _ => match self.packed_intrinsic(intrinsic, args) {
                Some(result) => Some(result.parts),
                None => self.intrinsic_by_lanes(intrinsic, call),
            },
        }
    }

    /// Its number, or the count of lanes if there is none.
    fn first_nonzero_lane(&mut self, vector: Value, result: Type) -> Parts {
        let ty = self.func.ty(vector);
        let (zero, mut first) = (self.zero_parts(ty.scalar()), self.int(Ty::I32, ty.lanes().into()));
        for (number, lane) in self.lanes(vector, ty.lanes()).iter().enumerate().rev() {
            let is_set = self.compare_integers(IntPredicate::Ne, ty.scalar(), lane, &zero);
            let (test, number) = (self.test(is_set), self.int(Ty::I32, number as i64));
            first = self.choose(test, number, first);
        }
        self.change_width(&[first], 32, result.bits(), false)
    }

    fn packed_intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Packed> {
        if let Some(distance) = (intrinsic == Intrinsic::Abs).then(|| self.absolute_difference(args[0])).flatten() {
            return Some(distance);
        }
        let whole = lanewise_operation_of(intrinsic).and_then(|op| self.packed_operation(op, &args[..op.arity()]));
        whole.or_else(|| match intrinsic {
            Intrinsic::FMulAdd => {
                let operands = [self.packed_operation(Op::Fmul, &args[..2])?, self.packed(args[2])?];
                Some(self.lanewise(Op::Fadd, &operands))
            }
            Intrinsic::Fshl | Intrinsic::Fshr => self.funnel_vectors(intrinsic == Intrinsic::Fshl, args),
            Intrinsic::BSwap => self.packed(args[0]).map(|vector| self.swap_bytes(&vector)),
            _ => None,
        })
    }

    fn funnel_vectors(&mut self, goes_left: bool, args: &[Value]) -> Option<Packed> {
        let bits = self.func.ty(args[0]).scalar_bits();
        let amount = Some(self.func.uniform_index(args[2])? as u32 % bits).filter(|&amount| amount != 0)?;
        let (high, low, amount) =
            (self.packed(args[0])?, self.packed(args[1])?, if goes_left { amount } else { bits - amount });
        Some(self.zip_registers(&high, &low, |builder, high, low| {
            let (high, low) =
                (builder.shift_lanes(Op::ShlAll, high, amount), builder.shift_lanes(Op::LshrAll, low, bits - amount));
            builder.binary(Op::Or, high, low)
        }))
    }

    fn intrinsic_by_lanes(&mut self, intrinsic: Intrinsic, call: Value) -> Option<Parts> {
        let (func, args) = (self.func, self.func.call_args(call));
        let (operand, last) = (func.ty(*args.first()?), self.last_field(func.ty(call)));
        let operands: Vec<Vec<Parts>> = args.iter().map(|&argument| self.lanes(argument, operand.lanes())).collect();
        let mut results = Vec::new();
        for lane in 0..operand.lanes() as usize {
            let lane: SmallVec<&[Id], 3> = operands.iter().map(|operand| &operand[lane][..]).collect();
            results.push(self.pure_intrinsic(intrinsic, last.scalar(), operand.scalar(), &lane)?);
        }
        let (mut parts, mut start) = (Parts::new(), 0);
        for field in self.leaves(func.ty(call)) {
            let end = start + self.part_count(field.ty.scalar());
            parts.extend(self.join_lanes(field.ty, results.iter().flat_map(|lane| lane[start..end].iter().copied())));
            start = end;
        }
        Some(parts)
    }

    fn lower_reduction(&mut self, combination: Combination, call: Value) -> Option<Parts> {
        let (&vector, start) = self.func.call_args(call).split_last()?;
        let (ty, is_ordered) =
            (self.func.ty(vector), !start.is_empty() && !self.func.flags(call).intersects(Flags::REASSOC));
        let mut lanes: Vec<Parts> = start.iter().map(|&start| self.parts(start)).collect();
        match (!is_ordered).then(|| self.reduce_packed(combination, vector)).flatten() {
            Some(reduced) => lanes.push(reduced),
            None => lanes.extend(self.lanes(vector, ty.lanes())),
        }
        let element = ty.scalar();
        lanes[1..].iter().try_fold(lanes[0].clone(), |all, lane| match combination {
            Combination::Instruction(opcode) if opcode.is_float_binary() => {
                Some(self.float_binary(opcode, element, &all, lane))
            }
            Combination::Instruction(opcode) => Some(self.integer_binary(opcode, element, &all, lane)),
            Combination::Intrinsic(intrinsic) => self.pure_intrinsic(intrinsic, element, element, &[&all, lane]),
        })
    }

    fn reduce_packed(&mut self, combination: Combination, value: Value) -> Option<Parts> {
        let (ty, vector) = (self.func.ty(value), self.packed(value)?);
        let op = match combination {
            Combination::Instruction(opcode) => operation_of(opcode),
            Combination::Intrinsic(intrinsic) => lanewise_operation_of(intrinsic)?,
        };
        if !is_mask(ty) {
            let is_even = ty.lanes().is_power_of_two() && self.has_lanewise(op, vector.ty);
            return is_even.then(|| smallvec::from_elem(self.reduce(op, &vector), 1));
        }
        let (predicate, wanted) = match op {
            Op::And => (IntPredicate::Eq, -1),
            Op::Or => (IntPredicate::Ne, 0),
            _ => return None,
        };
        let whole = Type::int(ty.bits());
        let (bits, wanted) = (self.cast_bits(ty, whole, &vector.parts), self.integer_constant(whole, wanted));
        Some(smallvec::from_elem(self.compare_integers(predicate, whole, &bits, &wanted), 1))
    }

    /// Where each lane of a masked access goes. One that is off gets a slot, which takes no branch.
    fn masked_addresses(&mut self, intrinsic: Intrinsic, ty: Type, pointer: Value, mask: &[Parts]) -> Option<Parts> {
        let step = ty.scalar_bits().is_multiple_of(8).then_some(i64::from(ty.scalar_bits() / 8))?;
        self.check_address_space(pointer);
        let (pointers, elsewhere) = (self.lanes(pointer, ty.lanes()), self.temporary(ty.scalar()));
        let mut skipped = self.int(Ty::I64, 0);
        let address = |(pointer, is_on): (&Parts, &Parts)| {
            let address = self.binary(Op::Add, pointer[0], skipped);
            let taken = match intrinsic {
                Intrinsic::MaskedGather | Intrinsic::MaskedScatter => self.int(Ty::I64, 0),
                Intrinsic::MaskedLoad | Intrinsic::MaskedStore => self.int(Ty::I64, 1),
                _ => self.resize(is_on[0], Ty::I64, false),
            };
            let bytes = self.binary_imm(Op::Mul, taken, step);
            skipped = self.binary(Op::Add, skipped, bytes);
            let test = self.test(is_on[0]);
            self.choose(test, address, elsewhere)
        };
        Some(pointers.iter().zip(mask).map(address).collect())
    }

    fn load_masked(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Parts> {
        let ty = self.func.ty(args[2]);
        let (mask, otherwise) = (self.lanes(args[1], ty.lanes()), self.lanes(args[2], ty.lanes()));
        let mut lanes = Parts::new();
        for (lane, address) in self.masked_addresses(intrinsic, ty, args[0], &mask)?.into_iter().enumerate() {
            let (loaded, test) = (self.load_scalar(ty.scalar(), address, false), self.test(mask[lane][0]));
            lanes.extend(self.choose_parts(test, &loaded, &otherwise[lane]));
        }
        Some(self.join_lanes(ty, lanes))
    }

    fn store_masked(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Parts> {
        let ty = self.func.ty(args[0]);
        let (values, mask) = (self.lanes(args[0], ty.lanes()), self.lanes(args[2], ty.lanes()));
        for (value, address) in values.iter().zip(self.masked_addresses(intrinsic, ty, args[1], &mask)?) {
            self.store_scalar(ty.scalar(), value, address);
        }
        Some(Parts::new())
    }
}
