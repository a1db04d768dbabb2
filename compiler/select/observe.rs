//! Tells a debugger where the selector has put each value of the IR, or how to work out one that it never computed.

use gimli::constants::*;
use smallvec::SmallVec;

use super::Selector;
use super::graph::{Extra, Id, is_integer, width};
use crate::ir::{self, GlobalId, Value};
use crate::mir::SiteId;
use crate::target::{Constraint, Op, PReg, Slot, SymbolKind, VReg};

/// How many operations that instructions have absorbed are repeated for one value, one inside the other.
const MOST_ABSORBED: u32 = 3;

/// A step of a computation on a stack of 64-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// Pushes a value. Above a narrow integer, the bits are undefined.
    Register(VReg),
    /// Pushes an address in a stack object.
    Stack(Slot, i32),
    Global(GlobalId),
    Bits(u64),
    /// Adds a constant.
    Offset(i64),
    /// Extends this many low bits, with their sign or not.
    Extend(u8, bool),
    /// Loads this many bytes.
    Load(u8),
    Apply(DwOp),
}

pub type Terms = SmallVec<Term, 2>;

/// As much of a value as one register holds.
#[derive(Clone, Copy)]
pub struct Part {
    node: Id,
    pub bits: u32,
}

impl Selector {
    /// A value's parts, from its lowest bits up. It has none if registers hold it in another format than memory does.
    pub fn parts_of(&self, func: &ir::Function, value: Value) -> SmallVec<Part, 2> {
        let (ty, nodes) = (func.ty(value), self.legalising.nodes_of(value));
        let Some(held_as) = nodes.first().map(|&node| self.graph[node].ty) else { return SmallVec::new() };
        let (scalar, room) = (ty.scalar(), 8 * held_as.bytes());
        let bits = if ty.is_vector() && !scalar.bits().is_multiple_of(8) {
            None
        } else if scalar.is_int() || scalar.is_ptr() {
            Some(if is_integer(held_as) { scalar.bits().min(room) } else { room })
        } else {
            (scalar.is_float() && !is_integer(held_as) && (ty.is_vector() || ty.bits() == room)).then_some(room)
        };
        bits.map_or_else(SmallVec::new, |bits| nodes.iter().map(|&node| Part { node, bits }).collect())
    }

    /// Appends the steps that give a part.
    pub fn trace_part(&self, part: Part, terms: &mut Terms) -> Option<()> {
        self.trace(part.node, 0, terms)
    }

    /// Each call of a global by its name, with the integers that it passes in registers, as far as they are known.
    pub fn direct_calls(&self) -> impl Iterator<Item = (SiteId, GlobalId, impl Iterator<Item = (PReg, Term)>)> {
        self.graph.nodes.iter().filter(|(_, node)| node.op == Op::Call).filter_map(|(id, node)| {
            let (callee, attachment) = (self.global(node.args[0])?, self.graph.attachment(id)?);
            let arguments = self.graph.extras_of(attachment).iter().filter_map(|extra| match *extra {
                Extra::Input(input, _, Constraint::Fixed(register)) if is_integer(self.graph[input].ty) => {
                    Some((register, self.leaf(input)?))
                }
                _ => None,
            });
            Some((attachment.site?, callee, arguments))
        })
    }

    fn global(&self, id: Id) -> Option<GlobalId> {
        let named = self.graph.symbol(id).filter(|it| it.symbol.kind == SymbolKind::Global && it.offset == 0)?;
        Some(GlobalId::from_u32(named.symbol.index))
    }

    fn leaf(&self, id: Id) -> Option<Term> {
        let stack = self.graph.stack_address(id).map(|(slot, offset)| Term::Stack(slot, offset));
        self.graph.unsigned(id).map(Term::Bits).or(stack).or_else(|| self.choosing.register_of(id).map(Term::Register))
    }

    fn trace(&self, id: Id, depth: u32, terms: &mut Terms) -> Option<()> {
        if let Some(leaf) = self.leaf(id) {
            terms.push(leaf);
            return Some(());
        }
        let node = Some(&self.graph[id]).filter(|node| is_integer(node.ty) && depth < MOST_ABSORBED)?;
        let (bits, constant) = (width(node.ty) as u8, self.graph.constant(node.args[1]));
        let (first, operation) = match (node.op, constant) {
            (Op::Trunc, _) => (None, None),
            (Op::Zext, _) => (Some(Term::Extend(32, false)), None),
            (Op::Sext, _) => (Some(Term::Extend(32, true)), None),
            (Op::Sext8, _) => (Some(Term::Extend(8, true)), None),
            (Op::Sext16, _) => (Some(Term::Extend(16, true)), None),
            (Op::Add, Some(offset)) => (Some(Term::Offset(offset)), None),
            (Op::Add, None) => (None, Some(DW_OP_plus)),
            (Op::Sub, _) => (None, Some(DW_OP_minus)),
            (Op::Mul, _) => (None, Some(DW_OP_mul)),
            (Op::And, _) => (None, Some(DW_OP_and)),
            (Op::Or, _) => (None, Some(DW_OP_or)),
            (Op::Xor, _) => (None, Some(DW_OP_xor)),
            (Op::Shl, Some(_)) => (None, Some(DW_OP_shl)),
            (Op::Lshr, Some(_)) => (Some(Term::Extend(bits, false)), Some(DW_OP_shr)),
            (Op::Ashr, Some(_)) => (Some(Term::Extend(bits, true)), Some(DW_OP_shra)),
            _ => return None,
        };
        self.trace(node.args[0], depth + 1, terms)?;
        terms.extend(first);
        if let Some(operation) = operation {
            self.trace(node.args[1], depth + 1, terms)?;
            terms.push(Term::Apply(operation));
        }
        Some(())
    }
}
