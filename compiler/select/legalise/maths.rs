//! Intrinsics whose result depends on their operands alone, on scalars or on one lane.

use super::Legaliser;
use super::format::Format;
use super::half::is_half;
use super::parts::word_type;
use crate::ir::{FloatPredicate, IntPredicate, Intrinsic, Opcode, Type, TypeKind};
use crate::select::build::Parts;
use crate::select::graph::Id;
use crate::target::{Op, Ty};

/// The operation of an intrinsic whose operands and result are floats of one type.
pub fn float_operation_of(intrinsic: Intrinsic) -> Option<Op> {
    Some(match intrinsic {
        Intrinsic::Sqrt => Op::Fsqrt,
        Intrinsic::FAbs => Op::Fabs,
        Intrinsic::Floor => Op::Ffloor,
        Intrinsic::Ceil => Op::Fceil,
        Intrinsic::Trunc => Op::Ftrunc,
        Intrinsic::Rint => Op::Frint,
        Intrinsic::NearbyInt => Op::Fnearbyint,
        Intrinsic::Round => Op::Fround,
        Intrinsic::RoundEven => Op::Froundeven,
        Intrinsic::CopySign => Op::Fcopysign,
        Intrinsic::MinNum | Intrinsic::MinimumNum => Op::Fminnum,
        Intrinsic::MaxNum | Intrinsic::MaximumNum => Op::Fmaxnum,
        Intrinsic::Fma => Op::Fma,
        _ => return None,
    })
}

/// The instruction and signedness of an intrinsic that reports overflow.
fn overflow_of(intrinsic: Intrinsic) -> Option<(Opcode, bool)> {
    Some(match intrinsic {
        Intrinsic::SAddWithOverflow => (Opcode::Add, true),
        Intrinsic::UAddWithOverflow => (Opcode::Add, false),
        Intrinsic::SSubWithOverflow => (Opcode::Sub, true),
        Intrinsic::USubWithOverflow => (Opcode::Sub, false),
        Intrinsic::SMulWithOverflow => (Opcode::Mul, true),
        Intrinsic::UMulWithOverflow => (Opcode::Mul, false),
        _ => return None,
    })
}

impl Legaliser<'_> {
    /// `ty` is the type of the first operand. A result with two fields is given as the parts of both, and `result` is
    /// then the type of the second.
    pub(super) fn pure_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: Type,
        ty: Type,
        args: &[&[Id]],
    ) -> Option<Parts> {
        use Intrinsic::*;
        if let Some((opcode, signed)) = overflow_of(intrinsic) {
            let (mut parts, overflowed) = self.with_overflow(opcode, signed, ty, args[0], args[1]);
            parts.push(overflowed);
            return Some(parts);
        }
        if let Some(op) = float_operation_of(intrinsic) {
            return Some(self.float_operation(op, ty, args));
        }
        if is_half(ty) && !matches!(intrinsic, IsFpClass | Minimum | Maximum) {
            return self.intrinsic_on_halves(intrinsic, result, ty, args);
        }
        let ignores_zero = |this: &Self| this.graph.constant(args[1][0]) == Some(1);
        Some(match intrinsic {
            Abs => self.absolute(ty, args[0]),
            SMax => self.extreme(IntPredicate::Sgt, ty, args[0], args[1]),
            SMin => self.extreme(IntPredicate::Slt, ty, args[0], args[1]),
            UMax => self.extreme(IntPredicate::Ugt, ty, args[0], args[1]),
            UMin => self.extreme(IntPredicate::Ult, ty, args[0], args[1]),
            SCmp => self.order(IntPredicate::Sgt, result, ty, args),
            UCmp => self.order(IntPredicate::Ugt, result, ty, args),
            BitReverse => self.reverse(Op::Bitreverse, ty, args[0]),
            BSwap => self.reverse(Op::Bswap, ty, args[0]),
            Deposit => self.move_masked_bits(Op::DepositBits, ty, args[0], args[1]),
            Extract => self.move_masked_bits(Op::ExtractBits, ty, args[0], args[1]),
            CarrylessMul => self.carryless_product(ty, args[0], args[1]),
            CtPop => self.count_bits(Op::Popcount, ty, args[0]),
            Ctlz => self.count_bits(if ignores_zero(self) { Op::ClzNonzero } else { Op::Clz }, ty, args[0]),
            Cttz => self.count_bits(if ignores_zero(self) { Op::CtzNonzero } else { Op::Ctz }, ty, args[0]),
            Fshl | Fshr => self.funnel_shift(intrinsic == Fshl, ty, [args[0], args[1], args[2]]),
            SAddSat | UAddSat => self.saturating(Opcode::Add, intrinsic == SAddSat, ty, args[0], args[1]),
            SSubSat | USubSat => self.saturating(Opcode::Sub, intrinsic == SSubSat, ty, args[0], args[1]),
            SShlSat | UShlSat => self.saturating(Opcode::Shl, intrinsic == SShlSat, ty, args[0], args[1]),
            PtrMask => [self.binary(Op::And, args[0][0], args[1][0])].into(),
            FMulAdd => self.multiply_add(ty, args),
            Canonicalize => {
                let one = self.float_from_integer(ty, 1);
                self.float_operation(Op::Fmul, ty, &[args[0], &one])
            }
            Minimum | Maximum => self.propagating_extreme(intrinsic == Minimum, ty, args[0], args[1]),
            Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10
            | Pow | Atan2 | Ldexp => self.call_maths(intrinsic.name(), ty, args, ty),
            LRound | LLRound | LRint | LLRint => {
                let rounded = self.call_maths(intrinsic.name(), ty, args, Type::I64);
                self.change_width(&rounded, 64, result.bits(), true)
            }
            PowI => {
                let (name, types) = (format!("__powi{}2", self.float_mode(ty)), self.part_types(ty));
                self.call_library_with(&name, args, &types)
            }
            Frexp => self.with_second_result(intrinsic.name(), ty, args[0], Type::I32, result),
            Modf => self.with_second_result(intrinsic.name(), ty, args[0], ty, ty),
            SinCos => ["sin", "cos"].into_iter().flat_map(|name| self.call_maths(name, ty, args, ty)).collect(),
            FpToSiSat | FpToUiSat => self.convert_saturating(intrinsic == FpToSiSat, ty, result, args[0]),
            IsFpClass => [self.classify(ty, args[0], self.graph.unsigned(args[1][0])?)].into(),
            _ => return None,
        })
    }

    fn intrinsic_on_halves(&mut self, intrinsic: Intrinsic, result: Type, ty: Type, args: &[&[Id]]) -> Option<Parts> {
        use Intrinsic::*;
        let reals = if matches!(intrinsic, PowI | Ldexp) { 1 } else { args.len() };
        let floats: Parts = args[..reals].iter().map(|value| self.widen_half(ty, value[0])).collect();
        let args: Vec<&[Id]> = floats.chunks(1).chain(args[reals..].iter().copied()).collect();
        let mut parts =
            self.pure_intrinsic(intrinsic, if result == ty { Type::FLOAT } else { result }, Type::FLOAT, &args)?;
        for part in &mut parts {
            if self.ty(*part) == Ty::F32 {
                *part = self.narrow_to_half(Type::FLOAT, ty, &[*part])[0];
            }
        }
        Some(parts)
    }

    fn order(&mut self, greater: IntPredicate, result: Type, ty: Type, args: &[&[Id]]) -> Parts {
        let [above, below] =
            [greater, greater.swapped()].map(|predicate| self.compare_integers(predicate, ty, args[0], args[1]));
        let order = self.binary(Op::Sub, above, below);
        self.change_width(&[order], 32, result.bits(), true)
    }

    fn multiply_add(&mut self, ty: Type, args: &[&[Id]]) -> Parts {
        let part = self.ty(args[0][0]);
        if args[0].len() == 1 && self.can.is_legal(Op::Fma, part, part) {
            return self.float_operation(Op::Fma, ty, args);
        }
        let product = self.float_operation(Op::Fmul, ty, &args[..2]);
        self.float_operation(Op::Fadd, ty, &[&product, args[2]])
    }

    fn float_from_integer(&mut self, ty: Type, number: i64) -> Parts {
        let number = self.int(Ty::I32, number);
        self.convert_float(Opcode::SiToFp, Type::I32, ty, &[number])
    }

    /// Calls the C library's function for the type `ty`.
    pub(super) fn call_maths(&mut self, stem: &str, ty: Type, args: &[&[Id]], result: Type) -> Parts {
        let suffix = match ty.kind() {
            TypeKind::Double => "",
            TypeKind::Float => "f",
            TypeKind::Fp128 => "f128",
            TypeKind::X86Fp80 | TypeKind::PpcFp128 => "l",
            _ => return self.unsupported(&format!("`{stem}` on {ty:?}"), result),
        };
        let results = self.part_types(result);
        self.call_library_with(&format!("{stem}{suffix}"), args, &results)
    }

    /// Calls a function that gives a second result through a pointer.
    fn with_second_result(&mut self, stem: &str, ty: Type, value: &[Id], stored: Type, wanted: Type) -> Parts {
        let address = self.temporary(stored);
        let mut parts = self.call_maths(stem, ty, &[value, &[address]], ty);
        let second = self.load_value(stored, address, false);
        parts.extend(if stored == wanted {
            second
        } else {
            self.change_width(&second, stored.bits(), wanted.bits(), true)
        });
        parts
    }

    fn choose_if_reals(
        &mut self,
        predicate: FloatPredicate,
        ty: Type,
        compared: [&[Id]; 2],
        choices: [&[Id]; 2],
    ) -> Parts {
        let holds = self.compare_reals(predicate, ty, compared[0], compared[1]);
        let test = self.test(holds);
        self.choose_parts(test, choices[0], choices[1])
    }

    /// The lesser or greater of two, where a NaN wins and -0 is less than +0.
    fn propagating_extreme(&mut self, is_minimum: bool, ty: Type, left: &[Id], right: &[Id]) -> Parts {
        let both = [left, right];
        let ordered =
            self.choose_if_reals(if is_minimum { FloatPredicate::Olt } else { FloatPredicate::Ogt }, ty, both, both);
        let [left_bits, right_bits] = both.map(|value| self.bits_of(ty, value));
        let merged = self.integer_binary(
            if is_minimum { Opcode::Or } else { Opcode::And },
            Type::int(ty.bits()),
            &left_bits,
            &right_bits,
        );
        let merged = self.with_bits(ty, &merged);
        let number = self.choose_if_reals(FloatPredicate::Oeq, ty, both, [&merged, &ordered]);
        let nan = self.float_operation(Op::Fadd, ty, &both);
        self.choose_if_reals(FloatPredicate::Uno, ty, both, [&nan, &number])
    }

    fn convert_saturating(&mut self, signed: bool, ty: Type, to: Type, value: &[Id]) -> Parts {
        let [least, greatest] = self.limits(to, signed);
        let converted = self.convert_float(if signed { Opcode::FpToSi } else { Opcode::FpToUi }, ty, to, value);
        let lower = if signed { self.power_of_two(ty, to.bits() - 1, true) } else { self.zero_parts(ty) };
        let upper = self.power_of_two(ty, to.bits() - u32::from(signed), false);
        let result = self.choose_if_reals(FloatPredicate::Ule, ty, [value, &lower], [&least, &converted]);
        let result = self.choose_if_reals(FloatPredicate::Oge, ty, [value, &upper], [&greatest, &result]);
        if !signed {
            return result;
        }
        let zero = self.zero_parts(to);
        self.choose_if_reals(FloatPredicate::Uno, ty, [value, value], [&zero, &result])
    }

    /// Infinity, if that is too large for the type.
    fn power_of_two(&mut self, ty: Type, exponent: u32, is_negative: bool) -> Parts {
        let format = Format::of(ty);
        let biased = (format.max_exponent() / 2 + u128::from(exponent)).min(format.max_exponent());
        let bits = format.with_exponent(biased) | u128::from(is_negative) << (format.bits - 1);
        self.scalar_constant(ty, &[bits as u64, (bits >> 64) as u64])
    }

    /// Whether a float is in one of the classes that `llvm.is.fpclass` numbers.
    fn classify(&mut self, ty: Type, value: &[Id], classes: u64) -> Id {
        let format = Format::of(ty);
        let (integer, sign) = (Type::int(format.bits), 1u128 << (format.bits - 1));
        let bits = self.bits_of(ty, value);
        let bits = &bits[..format.bits.div_ceil(64) as usize];
        let infinity = format.with_exponent(format.max_exponent());
        let quiet = infinity | 1 << (format.fraction_bits - 1);
        let normal = 1 << format.exponent_position;
        // Each class is a range of magnitudes: zero, subnormal, normal, infinite, signalling and quiet.
        let starts = [0, 1, normal, infinity, infinity + 1, quiet, sign];
        let class_bits = [(6, 5), (7, 4), (8, 3), (9, 2), (0, 0), (1, 1)];
        let mut any = self.int(word_type(1), 0);
        for (range, (positive, negative)) in starts.windows(2).zip(class_bits) {
            let (has_positive, has_negative) = (classes >> positive & 1 != 0, classes >> negative & 1 != 0);
            if !has_positive && !has_negative {
                continue;
            }
            let mask = if has_positive && has_negative { sign - 1 } else { u128::MAX };
            let start = if has_positive { range[0] } else { range[0] | sign };
            let [mask, start, length] = [mask, start, range[1] - range[0]]
                .map(|number| self.scalar_constant(integer, &[number as u64, (number >> 64) as u64]));
            let masked = self.integer_binary(Opcode::And, integer, bits, &mask);
            let distance = self.integer_binary(Opcode::Sub, integer, &masked, &start);
            let inside = self.compare_integers(IntPredicate::Ult, integer, &distance, &length);
            any = self.binary(Op::Or, any, inside);
        }
        any
    }
}
