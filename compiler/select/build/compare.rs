//! Comparisons. Every user of flags gets a producer of its own, so flags never live longer than one instruction.

use super::Builder;
use crate::mir::PointerKind;
use crate::select::graph::{Id, Node, is_integer, low_bits, width};
use crate::target::{Condition, Op, Ty};

/// A question about two values, which has no node yet.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub condition: Condition,
    pub op: Op,
    pub left: Id,
    pub right: Id,
}

impl Test {
    #[must_use]
    pub fn opposite(self) -> Test {
        Test { condition: self.condition.opposite(), ..self }
    }
}

/// The same condition with the operands exchanged.
fn swapped(condition: Condition) -> Condition {
    use Condition::*;
    const MIRRORS: [(Condition, Condition); 8] =
        [(Slt, Sgt), (Sge, Sle), (Ult, Ugt), (Uge, Ule), (Folt, Fogt), (Fuge, Fule), (Fole, Foge), (Fugt, Fult)];
    let mirror = |&(one, other): &(Condition, Condition)| {
        if condition == one { Some(other) } else { (condition == other).then_some(one) }
    };
    MIRRORS.iter().find_map(mirror).unwrap_or(condition)
}

fn comparison_for(condition: Condition) -> Op {
    match condition {
        Condition::Eq | Condition::Ne => Op::CmpEqual,
        Condition::Slt | Condition::Sge | Condition::Sgt | Condition::Sle => Op::CmpSigned,
        _ => Op::CmpUnsigned,
    }
}

impl Builder<'_> {
    /// Compares two integers of one type.
    pub fn compare(&mut self, condition: Condition, left: Id, right: Id) -> Test {
        use Condition::*;
        let Some(constant) = self.graph.constant(right) else {
            if self.graph[left].op == Op::Constant {
                return self.compare(swapped(condition), right, left);
            }
            return Test { condition, op: comparison_for(condition), left, right };
        };
        // Zero is the cheapest thing to compare with on every machine.
        let against_zero = match (condition, constant) {
            (Sgt, -1) => Some(Sge),
            (Sle, -1) => Some(Slt),
            (Slt, 1) => Some(Sle),
            (Sge, 1) => Some(Sgt),
            (Ult, 1) | (Ule, 0) => Some(Eq),
            (Uge, 1) | (Ugt, 0) => Some(Ne),
            _ => None,
        };
        if let Some(condition) = against_zero {
            return self.compare_imm(condition, left, 0);
        }
        if matches!(condition, Eq | Ne)
            && constant & !1 == 0
            && let Some(test) = self.as_test(left)
        {
            return if (condition == Ne) == (constant == 0) { test } else { test.opposite() };
        }
        Test { condition, op: comparison_for(condition), left, right }
    }

    pub fn compare_imm(&mut self, condition: Condition, left: Id, right: i64) -> Test {
        let right = self.int(self.ty(left), right);
        self.compare(condition, left, right)
    }

    /// Compares two integers of which only the low `bits` bits count.
    pub fn compare_narrow(&mut self, condition: Condition, left: Id, right: Id, bits: u32) -> Test {
        let spare = width(self.ty(left)) - bits;
        if spare == 0 {
            return self.compare(condition, left, right);
        }
        // Sign extension keeps the unsigned order too, so it serves whenever it is there already.
        let is_signed =
            |value: Id| u32::from(self.graph[value].sign_bits) > spare || self.graph[value].op == Op::Constant;
        let is_unsigned = self.graph.zeros(left) | low_bits(bits) == u64::MAX;
        let signed =
            comparison_for(condition) == Op::CmpSigned || (!is_unsigned && is_signed(left) && is_signed(right));
        if signed
            && is_unsigned
            && self.graph.constant(right).is_some_and(|right| right == 0 || right == low_bits(bits) as i64)
        {
            let wanted = match (condition, self.graph.constant(right) == Some(0)) {
                (Condition::Slt, true) | (Condition::Sle, false) => Some(Condition::Ne),
                (Condition::Sge, true) | (Condition::Sgt, false) => Some(Condition::Eq),
                _ => None,
            };
            if let Some(wanted) = wanted {
                let sign = self.binary_imm(Op::And, left, 1 << (bits - 1));
                return self.compare_imm(wanted, sign, 0);
            }
        }
        let [left, right] = [left, right].map(|value| self.extend(value, bits, signed));
        self.compare(condition, left, right)
    }

    pub fn compare_floats(&mut self, condition: Condition, left: Id, right: Id) -> Test {
        use Condition::*;
        let ty = self.ty(left);
        if ty == Ty::F128 && !self.can.is_legal(Op::Fcmp, Ty::Flags, ty) {
            return self.compare_in_library(condition, &[left], &[right]);
        }
        let direct = self.target.facts.float_conditions;
        if direct.contains(&condition) {
            return Test { condition, op: Op::Fcmp, left, right };
        }
        if direct.contains(&swapped(condition)) {
            return Test { condition: swapped(condition), op: Op::Fcmp, left: right, right: left };
        }
        let either = match condition {
            Fone => [(Folt, left, right), (Fogt, left, right)],
            Fole => [(Folt, left, right), (Foeq, left, right)],
            Foge => [(Fogt, left, right), (Foeq, left, right)],
            Fune if direct.contains(&Fone) => [(Fone, left, right), (Funo, left, right)],
            Funo if direct.contains(&Fune) => [(Fune, left, left), (Fune, right, right)],
            Fueq | Fugt | Fult | Foeq | Ford => {
                return self.compare_floats(condition.opposite(), left, right).opposite();
            }
            _ => {
                self.refuse(format!("{} has no way to test `{condition:?}`", self.target.facts.triple));
                return Test { condition, op: Op::Fcmp, left, right };
            }
        };
        let [first, second] = either.map(|(condition, left, right)| {
            let test = self.compare_floats(condition, left, right);
            self.set(test)
        });
        let any = self.binary(Op::Or, first, second);
        self.test(any)
    }

    pub(super) fn test_of(&self, condition: Id, flags: Id) -> Test {
        let Node { op, args: [left, right, ..], .. } = self.graph[flags];
        Test { condition: self.graph.condition(condition), op, left, right }
    }

    /// The test that gave a boolean, if it can be repeated here.
    pub fn as_test(&self, value: Id) -> Option<Test> {
        let node = &self.graph[value];
        if node.op != Op::Set {
            return None;
        }
        let test = self.test_of(node.args[0], node.args[1]);
        // Repeating it later could keep a derived pointer alive across a safepoint.
        let is_tracked = |id: Id| self.graph[id].pointer != PointerKind::Untracked;
        (value >= self.shareable_from || !(is_tracked(test.left) || is_tracked(test.right))).then_some(test)
    }

    /// Whether an integer is not zero.
    #[inline]
    pub fn test(&mut self, value: Id) -> Test {
        self.as_test(value).unwrap_or_else(|| self.compare_imm(Condition::Ne, value, 0))
    }

    /// The outcome, if both operands are integer constants.
    pub fn outcome(&self, test: Test) -> Option<bool> {
        let order = match test.op {
            Op::CmpEqual | Op::CmpSigned => self.graph.constant(test.left)?.cmp(&self.graph.constant(test.right)?),
            Op::CmpUnsigned => self.graph.unsigned(test.left)?.cmp(&self.graph.unsigned(test.right)?),
            _ => return None,
        };
        Some(match test.condition {
            Condition::Eq => order.is_eq(),
            Condition::Ne => order.is_ne(),
            Condition::Slt | Condition::Ult => order.is_lt(),
            Condition::Sge | Condition::Uge => order.is_ge(),
            Condition::Sgt | Condition::Ugt => order.is_gt(),
            _ => order.is_le(),
        })
    }

    /// The condition and the flags, for one user.
    pub fn flags(&mut self, test: Test) -> [Id; 2] {
        [Id::of(test.condition), self.required(test.op, Ty::Flags, &[test.left, test.right])]
    }

    /// The i32 1 or 0.
    pub fn set(&mut self, test: Test) -> Id {
        if let Some(outcome) = self.outcome(test) {
            return self.int(Ty::I32, outcome.into());
        }
        let [condition, flags] = self.flags(test);
        let mut node = Node::new(Op::Set, Ty::I32, [condition, flags, Id::NONE, Id::NONE], 0);
        self.infer_bits(&mut node);
        self.append(node)
    }

    pub fn set_if(&mut self, condition: Condition, left: Id, right: Id) -> Id {
        let test = self.compare(condition, left, right);
        self.set(test)
    }

    pub fn choose(&mut self, test: Test, if_true: Id, if_false: Id) -> Id {
        match self.outcome(test) {
            Some(true) => return if_true,
            Some(false) => return if_false,
            None if if_true == if_false || self.graph[if_false].op == Op::Undefined => return if_true,
            None if self.graph[if_true].op == Op::Undefined => return if_false,
            None => {}
        }
        let ty = self.ty(if_true);
        if let Some(arithmetic) = self.choose_between_constants(test, if_true, if_false) {
            return arithmetic;
        }
        let [condition, flags] = self.flags(test);
        let mut node = Node::new(Op::Select, ty, [condition, flags, if_true, if_false], 0);
        if is_integer(ty) {
            self.infer_bits(&mut node);
        }
        self.append(node)
    }

    /// Two constants that differ by one, or a power of two and zero, come from the boolean itself.
    fn choose_between_constants(&mut self, test: Test, if_true: Id, if_false: Id) -> Option<Id> {
        let (yes, no) = (self.graph.constant(if_true)?, self.graph.constant(if_false)?);
        let (test, base, step) =
            if yes > no { (test, no, yes.checked_sub(no)?) } else { (test.opposite(), yes, no.checked_sub(yes)?) };
        if step != 1 && !(base == 0 && step.count_ones() == 1) {
            return None;
        }
        let boolean = self.set(test);
        let boolean = self.resize(boolean, self.ty(if_true), false);
        let scaled = self.binary_imm(Op::Mul, boolean, step);
        Some(self.binary_imm(Op::Add, scaled, base))
    }
}
