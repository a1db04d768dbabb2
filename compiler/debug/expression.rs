//! Writes meanings as DWARF's expressions over registers and memory.

use std::ops::Range;

use gimli::constants::*;
use gimli::leb128::write::Leb128;

use super::bindings::Binding;
use super::meaning::{Fragment, Meaning};
use super::stays::{Source, Sources};
use crate::frame::Frame;
use crate::ir::GlobalId;
use crate::mir::{Function, Place};
use crate::select::Term;
use crate::target::{PReg, Slot, VReg};

/// The lanes of anything wider may be spilled in another order than memory has them.
const WIDEST_IN_SLOT: u32 = 8;

/// An expression, in a buffer of many.
#[derive(Clone, Debug)]
pub struct Written {
    /// It starts by pushing this address, which only a relocation can give.
    pub global: Option<GlobalId>,
    pub bytes: Range<u32>,
}

impl Written {
    pub fn bytes_in<'b>(&self, buffer: &'b [u8]) -> &'b [u8] {
        &buffer[self.bytes.start as usize..self.bytes.end as usize]
    }
}

/// Writes expressions about a function whose frame is laid out.
pub struct Writer<'a> {
    pub func: &'a Function,
    frame: &'a Frame,
    pub out: Vec<u8>,
    /// Where the expression at hand starts.
    start: usize,
    global: Option<GlobalId>,
}

impl<'a> Writer<'a> {
    pub fn new(func: &'a Function, frame: &'a Frame) -> Self {
        Writer { func, frame, out: Vec::new(), start: 0, global: None }
    }

    /// The location of a variable whose known fragments, in order, are these.
    pub fn location<'b>(&mut self, parts: impl Iterator<Item = (&'b Binding, Sources)>) -> Option<Written> {
        self.expression(|this| {
            let (mut end, mut outcome) = (0, None);
            for (binding, sources) in parts {
                this.put_piece(binding.fragment.start.saturating_sub(end));
                outcome = outcome.or(this.attempt(|this| this.put_meaning(binding.meaning.as_ref()?, sources)));
                end = binding.fragment.end;
                if binding.fragment != Fragment::WHOLE {
                    this.put_piece(end - binding.fragment.start);
                }
            }
            outcome
        })
    }

    /// The register of an argument, and its value.
    pub fn argument(&mut self, register: PReg, term: Term, source: Option<Source>) -> Option<[Written; 2]> {
        let value = self.expression(|this| this.put_terms(&[term], &[source]))?;
        Some([self.expression(|this| this.put_location(register))?, value])
    }

    fn expression(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<Written> {
        (self.start, self.global) = (self.out.len(), None);
        self.attempt(write)?;
        Some(Written { global: self.global, bytes: self.start as u32..self.out.len() as u32 })
    }

    /// Takes back what was written if that fails, as it does when DWARF has no number for a register.
    fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (len, global) = (self.out.len(), self.global);
        write(self).or_else(|| {
            self.out.truncate(len);
            self.global = global;
            None
        })
    }

    fn put_meaning(&mut self, meaning: &Meaning, sources: Sources) -> Option<()> {
        match (&meaning.terms[..], meaning.gives_address, sources[0]) {
            ([_], false, Some(Source::In(Place::Register(register)))) => self.put_location(register),
            (&[Term::Register(value)], false, Some(Source::In(Place::Slot(slot)))) => {
                self.put_address(slot, 0).filter(|()| self.func.vregs[value].ty.bytes() <= WIDEST_IN_SLOT)
            }
            (terms, gives_address, _) => {
                self.put_terms(terms, &sources)?;
                self.out.extend((!gives_address).then_some(DW_OP_stack_value.0));
                Some(())
            }
        }
    }

    fn put_terms(&mut self, mut terms: &[Term], mut sources: &[Option<Source>]) -> Option<()> {
        while let Some(&term) = terms.split_off_first() {
            let mut take_offset = || match *terms {
                [Term::Offset(offset), ..] => terms.split_off_first().map_or(0, |_| offset),
                _ => 0,
            };
            match term {
                Term::Register(value) => self.put_value(value, (*sources.split_off_first()?)?, take_offset())?,
                Term::Stack(slot, offset) => {
                    self.put_address(slot, i32::try_from(take_offset()).ok()?.checked_add(offset)?)?
                }
                Term::Global(id) if self.out.len() == self.start && self.global.is_none() => self.global = Some(id),
                Term::Global(_) => return None,
                Term::Bits(bits) => self.put(DW_OP_consts, Leb128::signed(bits as i64)),
                Term::Offset(offset) => self.put_offset(offset),
                Term::Extend(64.., _) => {}
                Term::Extend(bits, is_signed) => {
                    let (spare, back) = (64 - bits, if is_signed { DW_OP_shra } else { DW_OP_shr });
                    self.out.extend([DW_OP_const1u.0, spare, DW_OP_shl.0, DW_OP_const1u.0, spare, back.0]);
                }
                Term::Load(bytes) => self.out.extend([DW_OP_deref_size.0, bytes]),
                Term::Apply(operation) => self.out.push(operation.0),
            }
        }
        Some(())
    }

    fn put_value(&mut self, value: VReg, source: Source, offset: i64) -> Option<()> {
        match source {
            Source::In(Place::Register(register)) => return self.put_based(register, offset),
            Source::In(Place::Slot(slot)) => {
                self.put_address(slot, 0)?;
                self.out.extend([DW_OP_deref_size.0, self.func.vregs[value].ty.bytes() as u8]);
            }
            Source::Entry(register) => {
                self.out.extend([DW_OP_entry_value.0, 0]);
                let block = self.out.len();
                self.put_location(register)?;
                self.out[block - 1] = (self.out.len() - block) as u8;
            }
        }
        self.put_offset(offset);
        Some(())
    }

    fn put(&mut self, operation: DwOp, operand: Leb128) {
        self.out.push(operation.0);
        self.out.extend_from_slice(operand.bytes());
    }

    fn put_offset(&mut self, offset: i64) {
        if offset > 0 {
            self.put(DW_OP_plus_uconst, Leb128::unsigned(offset as u64));
        } else if offset < 0 {
            self.put(DW_OP_consts, Leb128::signed(offset));
            self.out.push(DW_OP_plus.0);
        }
    }

    fn put_piece(&mut self, bits: u64) {
        if !bits.is_multiple_of(8) {
            self.put(DW_OP_bit_piece, Leb128::unsigned(bits));
            self.out.push(0);
        } else if bits > 0 {
            self.put(DW_OP_piece, Leb128::unsigned(bits / 8));
        }
    }

    /// An operation that has a short form for each of the first 32 registers.
    fn put_register(&mut self, short: DwOp, long: DwOp, register: PReg) -> Option<()> {
        match self.func.target[register].dwarf? {
            number @ ..32 => self.out.push(short.0 + number as u8),
            number => self.put(long, Leb128::unsigned(number.into())),
        }
        Some(())
    }

    fn put_location(&mut self, register: PReg) -> Option<()> {
        self.put_register(DW_OP_reg0, DW_OP_regx, register)
    }

    fn put_based(&mut self, register: PReg, offset: i64) -> Option<()> {
        self.put_register(DW_OP_breg0, DW_OP_bregx, register)?;
        self.out.extend_from_slice(Leb128::signed(offset).bytes());
        Some(())
    }

    /// The frame base is the CFA, which unlike a register stays right in the prologue and the epilogue.
    fn put_address(&mut self, slot: Slot, offset: i32) -> Option<()> {
        let (rules, shape) = (&self.func.target.facts.stack, &self.frame.shape);
        let (address, (register, to_cfa)) = (self.frame.address_of(slot).plus(offset.into()), shape.cfa(rules));
        if address.base == register {
            self.put(DW_OP_fbreg, Leb128::signed(address.offset - to_cfa));
        } else if address.base == rules.stack_pointer && shape.is_fixed() {
            self.put(DW_OP_fbreg, Leb128::signed(address.offset - shape.depth));
        } else {
            self.put_based(address.base, address.offset)?;
        }
        Some(())
    }
}
