//! The `llvm.vector.*` intrinsics that vectorisers use on parts of vectors. They go lane by lane.

use crate::ir::{Opcode, Value};
use crate::select::build::Parts;
use crate::select::legalise::Legaliser;

impl Legaliser<'_> {
    /// `None` for any other call, or if its types don't fit.
    pub(super) fn lower_rearrangement(&mut self, call: Value) -> Option<Parts> {
        let (func, ty, args) = (self.func, self.func.ty(call), self.func.call_args(call));
        let name = self.module.global(func.direct_callee(call)?).name.strip_prefix("llvm.")?;
        let stem = name.trim_start_matches("experimental.").strip_prefix("vector.")?.split(".v").next()?;
        let mut lanes_of = |vector| {
            let own = func.ty(vector);
            (own.is_vector() && own.scalar() == ty.scalar()).then(|| self.lanes(vector, own.lanes()))
        };
        let (count, mut lanes) = (ty.is_vector().then(|| ty.lanes() as usize)?, lanes_of(*args.first()?)?);
        match (stem, &args[1..]) {
            ("reverse", []) => lanes.reverse(),
            ("extract", &[start]) => lanes = lanes.get(func.as_uint(start)? as usize..)?.get(..count)?.to_vec(),
            ("insert", &[part, start]) => {
                let part = lanes_of(part)?;
                lanes.get_mut(func.as_uint(start)? as usize..)?.get_mut(..part.len())?.clone_from_slice(&part);
            }
            ("partial.reduce.add", &[addends]) if ty.scalar().is_int() && lanes.len() == count => {
                for (number, addend) in lanes_of(addends)?.iter().enumerate() {
                    let sum = &mut lanes[number % count];
                    *sum = self.integer_binary(Opcode::Add, ty.scalar(), sum, addend);
                }
            }
            _ => return None,
        }
        (lanes.len() == count).then(|| self.join_lanes(ty, lanes.into_iter().flatten()))
    }
}
