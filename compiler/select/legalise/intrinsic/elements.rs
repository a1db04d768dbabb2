//! The element-atomic memory intrinsics: a loop that reads and writes each element with one access.

use crate::ir::{Intrinsic, Value};
use crate::select::legalise::Legaliser;
use crate::select::legalise::parts::word_type;
use crate::target::{Condition, Op, Ty};

const ONE_IN_EACH_BYTE: i64 = 0x0101_0101_0101_0101;

impl Legaliser<'_> {
    pub(super) fn lower_by_elements(&mut self, intrinsic: Intrinsic, args: &[Value]) {
        let Some(size @ (1 | 2 | 4 | 8)) = self.func.as_int(args[3]) else {
            return self.refuse(format!("`llvm.{}` needs elements of 1, 2, 4 or 8 bytes", intrinsic.name()));
        };
        let (to, source, length) = (self.one(args[0]), self.one(args[1]), self.as_word(args[2], false));
        let (ty, done) = (word_type(8 * size as u32), self.extra_block());
        let is_empty = self.compare_imm(Condition::Eq, length, 0);
        self.branch_away(is_empty, &done, 0.1);
        let filler = (intrinsic == Intrinsic::MemSetElementAtomic).then(|| {
            let byte = self.zero_extend(source, 8);
            let byte = self.resize(byte, ty, false);
            self.binary_imm(Op::Mul, byte, ONE_IN_EACH_BYTE)
        });
        let (mut first, mut step) = (self.int(Ty::I64, 0), self.int(Ty::I64, size));
        if intrinsic == Intrinsic::MemMoveElementAtomic {
            let (last, back) = (self.offset(length, -size), self.int(Ty::I64, -size));
            let goes_up = self.compare(Condition::Ult, to, source);
            (first, step) = (self.choose(goes_up, first, last), self.choose(goes_up, step, back));
        }
        self.repeat(&[first], 0.9, |this, offset| {
            let element = filler.unwrap_or_else(|| {
                let address = this.binary(Op::Add, source, offset[0]);
                this.load_bytes(ty, address, size as u32, true)
            });
            let address = this.binary(Op::Add, to, offset[0]);
            this.store_bytes(element, address, size as u32);
            let next = this.binary(Op::Add, offset[0], step);
            ([next].into(), this.compare(Condition::Ult, next, length))
        });
        self.jump(&done);
        self.start_block(done.block);
    }
}
