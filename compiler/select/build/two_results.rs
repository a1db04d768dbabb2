//! Operations whose instruction gives a second result on the side: a remainder, or the low word of a product or a sum.

use super::{Builder, padded};
use crate::select::graph::{Id, Node};
use crate::target::{Op, Ty};

impl Builder<'_> {
    fn by_product(&mut self, main: Id) -> Id {
        self.append(Node::new(Op::ByProduct, self.ty(main), padded(&[main]), 0))
    }

    /// The by-product of `main`, if that is still the operation `op` on these operands, and the target has one.
    fn by_product_of(&mut self, main: Id, op: Op, left: Id, right: Id) -> Option<Id> {
        let Node { op: found, ty, args: [first, second, ..], .. } = self.graph[main];
        let is_intact =
            found == op && ([first, second] == [left, right] || op.commutes() && [second, first] == [left, right]);
        (is_intact && self.can.has_by_product(op, ty)).then(|| self.by_product(main))
    }

    /// A remainder, from the division that may be wanted as well.
    pub(super) fn remainder_of_division(&mut self, remainder: Id) -> Option<Id> {
        let Node { op, ty, args: [left, right, ..], bits, .. } = self.graph[remainder];
        let division = match op {
            Op::Srem => Op::Sdiv,
            Op::Urem => Op::Udiv,
            _ => return None,
        };
        let quotient = self.can.has_by_product(division, ty).then(|| self.binary(division, left, right))?;
        self.by_product_of(quotient, division, left, right).inspect(|&result| self.graph[result].bits = bits)
    }

    /// The low and the high word of a product. `high_part` is `Smulhi` or `Umulhi`.
    pub fn whole_product(&mut self, high_part: Op, left: Id, right: Id) -> [Id; 2] {
        let high = self.binary(high_part, left, right);
        let is_shift =
            [left, right].iter().any(|&factor| self.graph.unsigned(factor).is_some_and(u64::is_power_of_two));
        let low = if is_shift { None } else { self.by_product_of(high, high_part, left, right) };
        [low.unwrap_or_else(|| self.binary(Op::Mul, left, right)), high]
    }

    /// The sum or the difference of two pairs of words, if the target can carry from one word to the other.
    pub fn carrying(&mut self, op: Op, mut left: [Id; 2], mut right: [Id; 2]) -> Option<[Id; 2]> {
        let wide = if op == Op::Add { Op::AddWide } else { Op::SubWide };
        // The left one may be overwritten, and a product sits in registers that the next product needs.
        let belongs_right = |[low, high]: [Id; 2]| {
            (self.graph[high].op == Op::Constant, self.graph[low].floats, self.graph[high].op != Op::AddWide)
        };
        if op == Op::Add && belongs_right(left) > belongs_right(right) {
            (left, right) = (right, left);
        }
        let never_carries =
            self.graph.constant(right[0]) == Some(0) || op == Op::Add && self.graph.constant(left[0]) == Some(0);
        if never_carries || !self.can.is_legal(wide, Ty::I64, Ty::I64) {
            return None;
        }
        let high = self.required(wide, Ty::I64, &[left[1], left[0], right[1], right[0]]);
        Some([self.by_product(high), high])
    }
}
