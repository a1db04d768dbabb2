//! Operands of inline assembly on a stack of floating-point registers, which is empty between operations.

use super::constraints::{Direction, Place, Wanted, clobber_codes, depth_of};
use crate::error::{Error, Result};
use crate::ir::{Opcode, Type};
use crate::select::build::Parts;
use crate::select::legalise::Legaliser;
use crate::target::{Op, Ty};

const STACKED: Type = Type::X86_FP80;

/// The numbers of the operands in one direction that are on the stack, the topmost first.
fn by_depth(wanted: &[Wanted], places: &[Place], direction: Direction) -> Result<Vec<usize>> {
    let operands = (0..wanted.len()).filter(|&number| wanted[number].direction == direction);
    let mut stacked: Vec<(usize, usize)> = operands.filter_map(|it| Some((places[it].depth(places)?, it))).collect();
    stacked.sort_unstable();
    let is_float = |number: usize| [Type::FLOAT, Type::DOUBLE, STACKED].contains(&wanted[number].ty);
    let suits = |(rank, &(depth, number)): (usize, &(usize, usize))| {
        rank == depth && is_float(number) && !wanted[number].is_indirect
    };
    if !stacked.iter().enumerate().all(suits) {
        return Err(Error::new(
            "inline assembly must fill the register stack from its top, with floating-point values",
        ));
    }
    Ok(stacked.into_iter().map(|(_, number)| number).collect())
}

impl Legaliser<'_> {
    /// Pushes the inputs, and says how many of them the assembly leaves below its outputs.
    pub(super) fn push_stacked(&mut self, wanted: &[Wanted], places: &[Place], constraints: &str) -> Result<usize> {
        let mut left = 0;
        for (depth, number) in by_depth(wanted, places, Direction::In)?.into_iter().enumerate().rev() {
            let Wanted { argument: Some(argument), ty, .. } = wanted[number] else { continue };
            let parts = self.parts(argument);
            let value = if ty == STACKED { parts } else { self.cast(Opcode::FpExt, ty, STACKED, &parts) };
            self.required(Op::PutResult, Ty::Void, &value);
            let is_clobbered = clobber_codes(constraints).any(|code| depth_of(self.target, code) == Some(depth));
            left += usize::from(!is_clobbered && !matches!(places[number], Place::Tied(_)));
        }
        Ok(left)
    }

    /// Empties the stack, and gives for each operand what it took from there.
    pub(super) fn pop_stacked(&mut self, wanted: &[Wanted], places: &[Place], left: usize) -> Result<Vec<Parts>> {
        let (mut outputs, numbers) = (vec![Parts::new(); wanted.len()], by_depth(wanted, places, Direction::Out)?);
        let popped: Parts = (0..numbers.len() + left).map(|_| self.required(Op::TakeResult, Ty::F80, &[])).collect();
        for (number, value) in numbers.into_iter().zip(popped) {
            outputs[number] = match wanted[number].ty {
                STACKED => smallvec::from_elem(value, 1),
                ty => self.cast(Opcode::FpTrunc, STACKED, ty, &[value]),
            };
        }
        Ok(outputs)
    }
}
