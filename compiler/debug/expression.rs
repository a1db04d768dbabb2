//! From LLVM's expressions over a value to DWARF's expressions over registers and memory.

use gimli::constants::*;
use gimli::leb128::write::Leb128;
use smallvec::SmallVec;

use super::bindings::Binding;
use crate::frame::Frame;
use crate::ir::{Content, DebugRecord, DebugRecordKind, MetadataId, Module, NodeKind, codes};
use crate::mir::{Function, Place};
use crate::select::Selected;
use crate::target::Slot;

/// Some bits of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fragment {
    pub start: u64,
    pub end: u64,
}

impl Fragment {
    pub const WHOLE: Fragment = Fragment { start: 0, end: u64::MAX };

    pub fn overlaps(self, other: Fragment) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// DWARF operations that start with a value on the stack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Steps {
    code: SmallVec<[u8; 16]>,
    /// They leave the variable's address, rather than its value.
    pub gives_address: bool,
}

type Words = SmallVec<[u64; 8]>;

/// The operations of an expression, and the fragment that ends it.
fn read(module: &Module, id: MetadataId) -> Option<(Words, Fragment)> {
    let node = module.node(id).filter(|node| node.kind == NodeKind::Expression)?;
    let number = |&(_, content): &(_, Content)| if let Content::Number(word) = content { word } else { 0 };
    let words: Words = node.fields.iter().map(number).collect();
    Some(match words[..] {
        [ref rest @ .., codes::FRAGMENT, start, size] => {
            (rest.into(), Fragment { start, end: start.checked_add(size)? })
        }
        _ => (words, Fragment::WHOLE),
    })
}

/// What a record describes, and how, if DWARF can say it. `bits` is the width of its value.
pub fn translate(module: &Module, record: &DebugRecord, bits: u32) -> (Fragment, Option<Steps>) {
    let Some((words, fragment)) = read(module, record.expression) else { return (Fragment::WHOLE, None) };
    let ends_in = |operation: DwOp| words.last() == Some(&operation.0.into());
    let steps = match record.kind {
        DebugRecordKind::Stored(address) => read(module, address).and_then(|(words, _)| Steps::new(&words, bits, true)),
        DebugRecordKind::Declare => Steps::new(&words, bits, true),
        DebugRecordKind::Value if ends_in(DW_OP_stack_value) => Steps::new(&words[..words.len() - 1], bits, false),
        DebugRecordKind::Value if ends_in(DW_OP_deref) => Steps::new(&words[..words.len() - 1], bits, true),
        DebugRecordKind::Value => Steps::new(&words, bits, !words.is_empty()),
    };
    (fragment, steps)
}

impl Steps {
    fn new(mut words: &[u64], bits: u32, gives_address: bool) -> Option<Steps> {
        let mut steps = Steps { code: SmallVec::new(), gives_address };
        if !words.is_empty() {
            // What a register holds above a narrow value is undefined.
            steps.extend_from(bits.into(), false);
        }
        let mut is_narrow = bits < 64;
        while let Some(&word) = words.split_off_first() {
            if word == codes::CONVERT {
                let &[width, encoding] = words.split_off(..2)? else { return None };
                steps.extend_from(
                    Some(width).filter(|width| (1..=64).contains(width))?,
                    encoding == u64::from(DW_ATE_signed.0),
                );
                is_narrow |= width < 64;
            } else {
                steps.add(DwOp(u8::try_from(word).ok()?), &mut words, is_narrow)?;
            }
        }
        Some(steps)
    }

    fn add(&mut self, operation: DwOp, words: &mut &[u64], is_narrow: bool) -> Option<()> {
        let is_among = |operations: &[DwOp]| operations.contains(&operation);
        self.code.push(operation.0);
        if is_among(&[DW_OP_constu, DW_OP_plus_uconst]) {
            self.code.extend_from_slice(Leb128::unsigned(*words.split_off_first()?).bytes());
        } else if operation == DW_OP_consts {
            self.code.extend_from_slice(Leb128::signed(*words.split_off_first()? as i64).bytes());
        } else if operation == DW_OP_deref_size {
            self.code.push(u8::try_from(*words.split_off_first()?).ok()?);
        } else {
            // DWARF computes in 64 bits, which gives the right low bits only for some operations.
            let wraps = [DW_OP_plus, DW_OP_minus, DW_OP_mul, DW_OP_and, DW_OP_or, DW_OP_xor, DW_OP_shl, DW_OP_not];
            let is_exact = !is_narrow && is_among(&[DW_OP_shr, DW_OP_shra, DW_OP_div, DW_OP_eq, DW_OP_ne, DW_OP_deref]);
            let is_literal = (DW_OP_lit0.0..=DW_OP_lit31.0).contains(&operation.0);
            return (is_among(&wraps) || is_exact || is_literal).then_some(());
        }
        Some(())
    }

    /// Extends the low `bits` bits of the top of the stack.
    fn extend_from(&mut self, bits: u64, is_signed: bool) {
        if bits < 64 {
            let (spare, back) = (64 - bits as u8, if is_signed { DW_OP_shra } else { DW_OP_shr });
            self.code.extend([DW_OP_const1u.0, spare, DW_OP_shl.0, DW_OP_const1u.0, spare, back.0]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.code.is_empty()
    }
}

/// A function whose frame is laid out.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub func: &'a Function,
    pub frame: &'a Frame,
}

fn put(out: &mut Vec<u8>, operation: DwOp, operand: Leb128) {
    out.push(operation.0);
    out.extend_from_slice(operand.bytes());
}

/// An operation that has a short form for each of the first 32 registers.
fn put_register(out: &mut Vec<u8>, short: DwOp, long: DwOp, number: u16) {
    if number < 32 { out.push(short.0 + number as u8) } else { put(out, long, Leb128::unsigned(number.into())) }
}

fn put_based(out: &mut Vec<u8>, number: u16, offset: i64) {
    put_register(out, DW_OP_breg0, DW_OP_bregx, number);
    out.extend_from_slice(Leb128::signed(offset).bytes());
}

fn put_piece(out: &mut Vec<u8>, bits: u64) {
    if bits.is_multiple_of(8) {
        put(out, DW_OP_piece, Leb128::unsigned(bits / 8));
    } else {
        put(out, DW_OP_bit_piece, Leb128::unsigned(bits));
        out.push(0);
    }
}

impl Machine<'_> {
    /// Appends the location of a variable whose known fragments, in order, are these.
    pub fn write<'b>(self, parts: impl Iterator<Item = (&'b Binding, Option<Place>)>, out: &mut Vec<u8>) {
        let mut end = 0;
        for (binding, place) in parts {
            if binding.fragment.start > end {
                put_piece(out, binding.fragment.start - end);
            }
            self.write_part(binding, place, out);
            end = binding.fragment.end;
            if binding.fragment != Fragment::WHOLE {
                put_piece(out, end - binding.fragment.start);
            }
        }
    }

    /// Appends nothing if DWARF has no number for a register.
    fn write_part(self, binding: &Binding, place: Option<Place>, out: &mut Vec<u8>) -> Option<()> {
        let (source, steps) = binding.meaning.as_ref()?;
        let is_plain = steps.is_empty() && !steps.gives_address;
        match (*source, place) {
            (Selected::Bits(bits), _) => put(out, DW_OP_consts, Leb128::signed(bits as i64)),
            (Selected::Stack(slot, offset), _) => self.write_address(slot, offset.into(), out)?,
            (Selected::Register(_, offset), Some(Place::Register(register))) => {
                let number = self.func.target[register].dwarf?;
                if is_plain && offset == 0 {
                    put_register(out, DW_OP_reg0, DW_OP_regx, number);
                    return Some(());
                }
                put_based(out, number, offset);
            }
            (Selected::Register(value, offset), Some(Place::Slot(slot))) => {
                self.write_address(slot, 0, out)?;
                if is_plain && offset == 0 {
                    return Some(());
                }
                out.extend([DW_OP_deref_size.0, self.func.vregs[value].ty.bytes() as u8]);
                if offset != 0 {
                    put(out, DW_OP_consts, Leb128::signed(offset));
                    out.push(DW_OP_plus.0);
                }
            }
            (Selected::Register(..), None) => return None,
        }
        out.extend_from_slice(&steps.code);
        out.extend((!steps.gives_address).then_some(DW_OP_stack_value.0));
        Some(())
    }

    /// The frame base is the CFA, which unlike a register stays right in the prologue and the epilogue.
    fn write_address(self, slot: Slot, offset: i64, out: &mut Vec<u8>) -> Option<()> {
        let (rules, shape) = (&self.func.target.facts.stack, &self.frame.shape);
        let (address, (register, to_cfa)) = (self.frame.address_of(slot).plus(offset), shape.cfa(rules));
        if address.base == register {
            put(out, DW_OP_fbreg, Leb128::signed(address.offset - to_cfa));
        } else if address.base == rules.stack_pointer && shape.is_fixed() {
            put(out, DW_OP_fbreg, Leb128::signed(address.offset - shape.depth));
        } else {
            put_based(out, self.func.target[address.base].dwarf?, address.offset);
        }
        Some(())
    }
}
