//! The legalised function: small nodes of legal types and operations, which patterns match.
//!
//! A block's nodes are a run of the arena, in order. Constants and addresses that cost nothing to repeat *float*: they
//! lie wherever they were first needed, and are selected anew at each use.

use std::ops::{Index, IndexMut, Range};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::mir::{PointerKind, SiteId, Traits};
use crate::target::{
    Condition, Constraint, FixupInfo, MBlock, Op, Opcode, Operand, Role, Slot, Symbol, SymbolKind, Ty,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);
entity_impl!(Id, "n");

impl Id {
    /// Fills the operands that a node doesn't have. It is a node too, so that looking at it is harmless.
    pub const NONE: Id = Id(0);

    /// The constant that stands for a condition.
    pub fn of(condition: Condition) -> Id {
        Id(1 + condition as u32)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub pointer: PointerKind,
    pub floats: bool,
    /// It has to run, where it stands, even if nothing uses it.
    pub is_pinned: bool,
    /// How many of the top bits are known to be equal; at least one.
    pub sign_bits: u8,
    pub args: [Id; 4],
    /// The value of a constant. For a symbol or a stack address, the index of its details; for a call or a pseudo, that
    /// of its [`Attachment`]. For any other integer, the bits that are known to be zero.
    pub bits: u64,
    pub block: MBlock,
    /// How many nodes with an effect come before it.
    pub epoch: u32,
    pub origin: u32,
}

/// A symbol plus an offset.
#[derive(Clone, Copy, Debug)]
pub struct SymbolRef {
    pub symbol: Symbol,
    pub offset: i32,
    /// The alignment of the symbol itself, in bytes.
    pub align: u32,
    /// This module has the one definition that it can stand for.
    pub is_defined_here: bool,
}

impl SymbolRef {
    pub fn new(symbol: Symbol, align: u32) -> SymbolRef {
        SymbolRef { symbol, offset: 0, align, is_defined_here: symbol.kind != SymbolKind::Global }
    }

    pub fn suits(&self, fixup: &FixupInfo) -> bool {
        let is_aligned = (self.align | self.offset as u32) & (u32::from(fixup.align) - 1) == 0;
        is_aligned && (self.is_defined_here || !fixup.defined_here)
    }
}

/// What a call or a pseudo has that no pattern describes.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// For a pseudo.
    pub opcode: Opcode,
    pub extras: Range<u32>,
    pub site: Option<SiteId>,
    pub traits: Traits,
}

#[derive(Clone, Copy, Debug)]
pub enum Extra {
    Input(Id, Role, Constraint),
    /// Defines a `given` node.
    Output(Id, Role, Constraint),
    /// A value for a stack map, which needs no register if it is a constant or a stack address.
    Recorded(Id, Role),
    Literal(Operand),
}

#[derive(Clone, Debug, Default)]
pub struct BlockNodes {
    pub nodes: Range<u32>,
    /// Into [`Graph::lists`].
    pub params: Range<u32>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Id, Node>,
    pub blocks: SecondaryMap<MBlock, BlockNodes>,
    /// Parameters of blocks, and arguments of edges.
    pub lists: Vec<Id>,
    pub symbols: Vec<SymbolRef>,
    pub attachments: Vec<Attachment>,
    pub extras: Vec<Extra>,
    /// Loads of stack arguments, and the slots that go on holding them.
    pub homes: Vec<(Id, Slot)>,
    pub has_safepoints: bool,
}

impl Node {
    pub fn new(op: Op, ty: Ty, args: [Id; 4], bits: u64) -> Node {
        Node {
            op,
            ty,
            pointer: PointerKind::Untracked,
            floats: false,
            is_pinned: op.has_effect(),
            sign_bits: 1,
            args,
            bits,
            block: MBlock::from_u32(0),
            epoch: 0,
            origin: 0,
        }
    }

    pub fn floating(op: Op, ty: Ty, arg: Id, bits: u64) -> Node {
        Node { floats: true, ..Node::new(op, ty, [arg, Id::NONE, Id::NONE, Id::NONE], bits) }
    }

    /// An i32 is kept sign-extended.
    pub fn constant(ty: Ty, value: i64) -> Node {
        let value = if ty == Ty::I32 { i64::from(value as i32) } else { value };
        let sign_bits = (value ^ (value >> 63)).leading_zeros() - (64 - width(ty));
        Node { sign_bits: sign_bits as u8, ..Node::floating(Op::Constant, ty, Id::NONE, value as u64) }
    }

    #[inline]
    pub fn operands(&self) -> &[Id] {
        &self.args[..self.op.arity()]
    }
}

/// The size of an integer type in bits.
#[inline]
pub fn width(ty: Ty) -> u32 {
    if ty == Ty::I32 { 32 } else { 64 }
}

/// A number with its low `count` bits set.
#[inline]
pub fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

#[inline]
pub fn is_integer(ty: Ty) -> bool {
    matches!(ty, Ty::I32 | Ty::I64)
}

impl Graph {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.blocks.clear();
        self.lists.clear();
        self.symbols.clear();
        self.attachments.clear();
        self.extras.clear();
        self.homes.clear();
        self.has_safepoints = false;
        self.nodes.push(Node::floating(Op::Undefined, Ty::Void, Id::NONE, 0));
        for &condition in Condition::ALL.iter() {
            self.nodes.push(Node::constant(Ty::I32, condition as i64));
        }
    }

    #[inline]
    pub fn constant(&self, id: Id) -> Option<i64> {
        let node = &self[id];
        (node.op == Op::Constant).then_some(node.bits as i64)
    }

    /// A constant, zero-extended.
    #[inline]
    pub fn unsigned(&self, id: Id) -> Option<u64> {
        self.constant(id).map(|value| value as u64 & low_bits(width(self[id].ty)))
    }

    pub fn condition(&self, id: Id) -> Condition {
        Condition::ALL[self[id].bits as usize]
    }

    /// The first operand and the constant second one, if the node is such an `op`.
    #[inline]
    pub fn with_constant(&self, id: Id, op: Op) -> Option<(Id, i64)> {
        let node = &self[id];
        if node.op == op { Some((node.args[0], self.constant(node.args[1])?)) } else { None }
    }

    /// The operand, if the node is such an `op`.
    #[inline]
    pub fn operand_of(&self, id: Id, op: Op) -> Option<Id> {
        (self[id].op == op).then(|| self[id].args[0])
    }

    /// What a `symbol` or `block` node names.
    pub fn symbol(&self, id: Id) -> Option<SymbolRef> {
        let node = &self[id];
        match node.op {
            Op::Symbol => Some(self.symbols[node.bits as usize]),
            Op::Block => Some(SymbolRef::new(Symbol::block(MBlock::from_u32(node.bits as u32)), 1)),
            _ => None,
        }
    }

    pub fn add_symbol(&mut self, symbol: SymbolRef) -> Id {
        self.symbols.push(symbol);
        self.nodes.push(Node::floating(Op::Symbol, Ty::I64, Id::NONE, self.symbols.len() as u64 - 1))
    }

    pub fn add_stack_address(&mut self, slot: Slot, offset: i32) -> Id {
        let bits = u64::from(slot.as_u32()) << 32 | u64::from(offset as u32);
        self.nodes.push(Node::floating(Op::StackAddress, Ty::I64, Id::NONE, bits))
    }

    #[inline]
    pub fn stack_address(&self, id: Id) -> Option<(Slot, i32)> {
        let node = &self[id];
        (node.op == Op::StackAddress).then(|| (Slot::from_u32((node.bits >> 32) as u32), node.bits as i32))
    }

    pub fn attachment(&self, id: Id) -> Option<&Attachment> {
        let node = &self[id];
        matches!(node.op, Op::Call | Op::TailCall | Op::TlsDynamic | Op::Pseudo)
            .then(|| &self.attachments[node.bits as usize])
    }

    pub fn list(&self, range: &Range<u32>) -> &[Id] {
        &self.lists[range.start as usize..range.end as usize]
    }

    pub fn extras_of(&self, attachment: &Attachment) -> &[Extra] {
        &self.extras[attachment.extras.start as usize..attachment.extras.end as usize]
    }

    /// The bits of an integer that are known to be zero, those above its width included.
    #[inline]
    pub fn zeros(&self, id: Id) -> u64 {
        let node = &self[id];
        let known = match node.op {
            Op::Constant => !node.bits,
            Op::StackAddress | Op::Symbol => 0,
            _ => node.bits,
        };
        known | !low_bits(width(node.ty))
    }
}

impl Index<Id> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<Id> for Graph {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id]
    }
}
