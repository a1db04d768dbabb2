//! Works out what a debug record says: which bits of its variable it is about, and how they follow from the selector's
//! values.

use gimli::constants::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Stages;
use crate::ir::{self, Content, DebugRecord, DebugRecordKind, DebugValue, MetadataId, Module, NodeKind, codes};
use crate::select::{Term, Terms};
use crate::target::{Slot, VReg};

/// One meaning reads no more registers than this.
pub const MOST_VALUES: usize = 2;
/// Bounds the work for one record, and the size of a location.
const MOST_WORDS: usize = 64;
const MOST_PARTS: usize = 16;

/// Some bits of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fragment {
    pub start: u64,
    pub end: u64,
}

impl Fragment {
    pub const WHOLE: Fragment = Fragment { start: 0, end: u64::MAX };
    pub const NOTHING: Fragment = Fragment { start: u64::MAX, end: 0 };

    pub fn overlaps(self, other: Fragment) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The smallest that contains both.
    pub fn join(self, other: Fragment) -> Fragment {
        Fragment { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// As much as it has of `bits` bits, from its own bit `offset` on.
    fn part(self, offset: u64, bits: u64) -> Option<Fragment> {
        let start = self.start.checked_add(offset).filter(|&start| start < self.end)?;
        Some(Fragment { start, end: start.saturating_add(bits).min(self.end) })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub terms: Terms,
    /// They leave the variable's address, rather than its value.
    pub gives_address: bool,
}

impl Meaning {
    /// The registers that it reads, in order.
    pub fn values(&self) -> impl Iterator<Item = VReg> {
        self.terms.iter().filter_map(|term| if let Term::Register(value) = *term { Some(value) } else { None })
    }

    /// The stack object that the variable lies in.
    pub fn home(&self) -> Option<Slot> {
        match self.terms[..] {
            [Term::Stack(slot, _)] | [Term::Stack(slot, _), Term::Offset(_)] if self.gives_address => Some(slot),
            _ => None,
        }
    }
}

type Words = SmallVec<u64, 4>;

/// The operations of an expression, and the fragment that ends it.
fn read(module: &Module, id: MetadataId) -> Option<(Words, Fragment)> {
    let node = module.node(id).filter(|node| node.kind == NodeKind::Expression && node.fields.len() <= MOST_WORDS)?;
    let number = |&(_, content): &(_, Content)| if let Content::Number(word) = content { word } else { 0 };
    let words: Words = node.fields.iter().map(number).collect();
    Some(match words[..] {
        [ref rest @ .., codes::FRAGMENT, start, size] => (rest.into(), Fragment::WHOLE.part(start, size)?),
        _ => (words, Fragment::WHOLE),
    })
}

pub struct Interpreter<'a> {
    stages: Stages<'a>,
    expressions: FxHashMap<MetadataId, Option<(Words, Fragment)>>,
}

impl<'a> Interpreter<'a> {
    pub fn new(stages: Stages<'a>) -> Self {
        Interpreter { stages, expressions: FxHashMap::default() }
    }

    /// Gives `each` the fragments that a record is about, with no meaning where cairn or DWARF has none to give.
    pub fn interpret(&mut self, record: &DebugRecord, mut each: impl FnMut(Fragment, Option<Meaning>)) {
        let Some((words, fragment)) = self.expression(record.expression) else { return each(Fragment::WHOLE, None) };
        let fragment = match record.piece {
            Some((start, end)) if words.is_empty() => fragment.part(8 * u64::from(start), 8 * u64::from(end - start)),
            Some(_) => return each(fragment, None),
            None => Some(fragment),
        };
        let Some(fragment) = fragment else { return };
        let is = |word: u64, operation: DwOp| word == operation.0.into();
        let of = |this: &Self, words: &[u64], gives_address| this.meaning(record.value, words, gives_address);
        let meaning = match (record.kind, &words[..]) {
            (DebugRecordKind::Stored(address), _) => self.expression(address).and_then(|it| of(self, &it.0, true)),
            (DebugRecordKind::Declare, words) => of(self, words, true),
            (_, []) => return self.plain(record.value, fragment, each),
            (DebugRecordKind::Promoted, [first, rest @ ..]) => of(self, rest, true).filter(|_| is(*first, DW_OP_deref)),
            (_, [rest @ .., last]) if is(*last, DW_OP_stack_value) => of(self, rest, false),
            (_, [rest @ .., last]) if is(*last, DW_OP_deref) => of(self, rest, true),
            (_, words) => of(self, words, words != [codes::ARGUMENT, 0]),
        };
        each(fragment, meaning);
    }

    fn expression(&mut self, id: MetadataId) -> Option<(Words, Fragment)> {
        self.expressions.entry(id).or_insert_with(|| read(self.stages.module, id)).clone()
    }

    /// A value as it is, which may lie in several registers.
    fn plain(&self, value: DebugValue, fragment: Fragment, mut each: impl FnMut(Fragment, Option<Meaning>)) {
        let DebugValue::Local(local) = self.folded(value) else {
            return each(fragment, self.meaning(value, &[], false));
        };
        let parts = self.stages.selector.parts_of(self.stages.ir, local);
        if parts.len() != 1 {
            each(fragment, None);
        }
        for (&part, index) in parts.iter().take(MOST_PARTS).zip(0..) {
            let (mut terms, bits) = (Terms::new(), u64::from(part.bits));
            let meaning = self.stages.selector.trace_part(part, &mut terms).and_then(|()| self.finish(terms, false));
            if let Some(own) = if parts.len() == 1 { Some(fragment) } else { fragment.part(index * bits, bits) } {
                each(own, meaning);
            }
        }
    }

    /// Passes may put a constant in place of an instruction.
    fn folded(&self, value: DebugValue) -> DebugValue {
        match value {
            DebugValue::Local(local) if self.stages.ir.is_constant(local) => {
                DebugValue::constant(self.stages.ir, local)
            }
            _ => value,
        }
    }

    fn meaning(&self, value: DebugValue, mut words: &[u64], gives_address: bool) -> Option<Meaning> {
        let operands = match value {
            DebugValue::List(start, end) => &self.stages.ir.debug_lists[start as usize..end as usize],
            _ => std::slice::from_ref(&value),
        };
        let (mut terms, mut is_narrow) = (Terms::new(), false);
        if !matches!(value, DebugValue::List(..)) && words.first() != Some(&codes::ARGUMENT) {
            is_narrow = self.push_operand(value, &mut terms)?;
        }
        while let Some(&word) = words.split_off_first() {
            if word == codes::ARGUMENT {
                let index = usize::try_from(*words.split_off_first()?).ok()?;
                is_narrow |= self.push_operand(*operands.get(index)?, &mut terms)?;
            } else if word == codes::CONVERT {
                let &[bits @ 1..=64, encoding] = words.split_off(..2)? else { return None };
                terms.push(Term::Extend(bits as u8, encoding == u64::from(DW_ATE_signed.0)));
                is_narrow |= bits < 64;
            } else {
                terms.push(term(DwOp(u8::try_from(word).ok()?), &mut words, is_narrow)?);
            }
        }
        self.finish(terms, gives_address)
    }

    /// Tells whether it is narrower than a word.
    fn push_operand(&self, value: DebugValue, terms: &mut Terms) -> Option<bool> {
        let Stages { module, ir, selector, .. } = self.stages;
        match self.folded(value) {
            DebugValue::Bits(bits) => terms.push(Term::Bits(bits)),
            DebugValue::Global(id) if has_fixed_address(module.global(id)) => terms.push(Term::Global(id)),
            DebugValue::Local(local) if ir.ty(local).is_int() || ir.ty(local).is_ptr() => {
                let [part] = selector.parts_of(ir, local)[..] else { return None };
                selector.trace_part(part, terms)?;
                terms.extend((part.bits < 64).then_some(Term::Extend(part.bits as u8, false)));
                return Some(part.bits < 64);
            }
            _ => return None,
        }
        Some(false)
    }

    fn finish(&self, mut terms: Terms, gives_address: bool) -> Option<Meaning> {
        for term in &mut terms {
            if let Term::Register(value) = term {
                *value = self.stages.allocator.original(*value);
            }
        }
        Some(Meaning { terms, gives_address }).filter(|it| !it.terms.is_empty() && it.values().count() <= MOST_VALUES)
    }
}

/// Naming any other would make the linker look for it, or needs a kind of relocation of its own.
pub fn has_fixed_address(global: &ir::Global) -> bool {
    global.is_emitted() && global.kind <= ir::GlobalKind::Function && global.tls.is_none()
}

/// Takes the operation's operand from `words`.
fn term(operation: DwOp, words: &mut &[u64], is_narrow: bool) -> Option<Term> {
    let is_among = |operations: &[DwOp]| operations.contains(&operation);
    // DWARF computes in 64 bits, which gives the right low bits only for some operations.
    let wraps = [DW_OP_plus, DW_OP_minus, DW_OP_mul, DW_OP_and, DW_OP_or, DW_OP_xor, DW_OP_shl, DW_OP_not];
    let is_exact = !is_narrow && is_among(&[DW_OP_shr, DW_OP_shra, DW_OP_div, DW_OP_eq, DW_OP_ne, DW_OP_deref]);
    let is_literal = (DW_OP_lit0.0..=DW_OP_lit31.0).contains(&operation.0);
    if is_among(&wraps) || is_exact || is_literal {
        return Some(Term::Apply(operation));
    }
    let operand = *words.split_off_first()?;
    if is_among(&[DW_OP_constu, DW_OP_consts]) {
        Some(Term::Bits(operand))
    } else if operation == DW_OP_plus_uconst {
        Some(Term::Offset(operand as i64))
    } else {
        (operation == DW_OP_deref_size && operand <= 8).then_some(Term::Load(operand as u8))
    }
}
