//! The arena that holds every value of a function, or every constant of a module's initialisers.
//!
//! Instructions, parameters and constants are all nodes with one result, so a pass treats all operands alike. Scalar
//! constants and addresses of globals are interned: two of them are equal exactly when their [`Value`]s are.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::list::List;
use super::{Block, Flags, GlobalId, Opcode, Type};
use crate::error::Span;

/// A node of the IR, and its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%v");

/// Names a block whose address is taken, among those of its function. See [`super::Function::labels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockLabel(pub u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub opcode: Opcode,
    pub flags: Flags,
    pub ty: Type,
    pub operands: List,
    pub immediate: u64,
    pub span: Span,
    pub block: PackedOption<Block>,
    pub previous: PackedOption<Value>,
    pub next: PackedOption<Value>,
}

/// An arena of nodes. A [`super::Function`] dereferences to its own.
#[derive(Clone, Debug, Default)]
pub struct Values {
    pub(super) nodes: Vec<Node>,
    /// The operands of nodes and the arguments of edges.
    pub(super) pool: Vec<Value>,
    words: Vec<u64>,
    bytes: Vec<u8>,
    /// Keyed by type and opcode in one word, and the immediate.
    leaves: FxHashMap<(u64, u64), Value>,
    wide_leaves: FxHashMap<(Type, SmallVec<u64, 2>), Value>,
}

impl Values {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.pool.clear();
        self.words.clear();
        self.bytes.clear();
        // Clearing a map takes time in proportion to its capacity, which one huge function must not set for all.
        if self.leaves.capacity() > 16 * self.leaves.len().max(64) {
            self.leaves = FxHashMap::default();
        }
        self.leaves.clear();
        self.wide_leaves = FxHashMap::default();
    }

    /// The number of nodes: the size of a side table indexed by [`Value`].
    #[inline]
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(super) fn node(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }

    #[inline]
    pub(super) fn node_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }

    /// Makes a node that is in no block. `immediate` is in the form that the opcode's typed accessor reads.
    #[inline]
    pub fn create(&mut self, opcode: Opcode, ty: Type, operands: &[Value], immediate: u64) -> Value {
        let operands = List::new(&mut self.pool, operands);
        let (block, previous, next) = Default::default();
        let (flags, span) = (Flags::NONE, Span::NONE);
        self.nodes.push(Node { opcode, flags, ty, operands, immediate, span, block, previous, next });
        Value::new(self.nodes.len() - 1)
    }

    /// Turns an instruction into another, without flags, keeping its place and its uses.
    #[inline]
    pub fn rewrite(&mut self, value: Value, opcode: Opcode, ty: Type, operands: &[Value], immediate: u64) {
        self.set_operands(value, operands);
        let node = self.node_mut(value);
        (node.opcode, node.flags, node.ty, node.immediate) = (opcode, Flags::NONE, ty, immediate);
    }

    #[inline]
    pub fn opcode(&self, value: Value) -> Opcode {
        self.node(value).opcode
    }

    /// The type of the result; void if there is none.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.node(value).ty
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.node_mut(value).ty = ty;
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.node(value).flags
    }

    #[inline]
    pub fn set_flags(&mut self, value: Value, flags: Flags) {
        self.node_mut(value).flags = flags;
    }

    #[inline]
    pub fn span(&self, value: Value) -> Span {
        self.node(value).span
    }

    #[inline]
    pub fn set_span(&mut self, value: Value, span: Span) {
        self.node_mut(value).span = span;
    }

    /// The raw immediate, for copying and comparing nodes. Typed accessors say what it means.
    #[inline]
    pub fn immediate(&self, value: Value) -> u64 {
        self.node(value).immediate
    }

    /// The operands, in the order that [`Opcode`] lists them. The arguments of a terminator's edges are not among them.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        &self.pool[self.node(value).operands.range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let range = self.node(value).operands.range();
        &mut self.pool[range]
    }

    #[inline]
    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        self.nodes[value.index()].operands.assign(&mut self.pool, operands);
    }

    /// The block of an instruction or block parameter. Arguments, constants and removed instructions have none.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.node(value).block.expand()
    }

    /// Whether an operand is a constant or a constant expression.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        let node = self.node(value);
        node.block.is_none() && node.opcode != Opcode::Arg
    }

    #[inline]
    fn leaf(&mut self, opcode: Opcode, ty: Type, immediate: u64) -> Value {
        let fresh = Value::new(self.nodes.len());
        let value = *self.leaves.entry((u64::from(ty.to_bits()) << 8 | opcode as u64, immediate)).or_insert(fresh);
        if value == fresh { self.create(opcode, ty, &[], immediate) } else { value }
    }

    /// The integer `number`, truncated or sign-extended to `ty`; in every lane if that is a vector.
    #[inline]
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        match ty.payload() {
            bits @ 1..=64 if ty.is_int() => self.leaf(Opcode::Int, ty, number as u64 & u64::MAX >> (64 - bits)),
            _ => self.wide_or_splat_int(ty, number),
        }
    }

    fn wide_or_splat_int(&mut self, ty: Type, number: i64) -> Value {
        let mut words: SmallVec<u64, 2> =
            smallvec::from_elem((number >> 63) as u64, ty.scalar_bits().div_ceil(64) as usize);
        words[0] = number as u64;
        let scalar = self.scalar(ty.scalar(), &words);
        self.splat(ty, scalar)
    }

    /// The scalar integer or float with these bits, least significant word first, truncated or zero-extended to `ty`.
    #[inline]
    pub fn scalar(&mut self, ty: Type, words: &[u64]) -> Value {
        let bits = ty.scalar_bits();
        let top_mask = u64::MAX >> (bits.wrapping_neg() % 64);
        if bits > 64 {
            return self.wide(ty, words, top_mask);
        }
        let opcode = if ty.is_int() { Opcode::Int } else { Opcode::Float };
        self.leaf(opcode, ty, words.first().map_or(0, |word| word & top_mask))
    }

    fn wide(&mut self, ty: Type, words: &[u64], top_mask: u64) -> Value {
        let count = ty.bits().div_ceil(64) as usize;
        let mut words = SmallVec::from(words);
        words.resize(count, 0);
        words[count - 1] &= top_mask;
        let key = (ty, words);
        if let Some(&value) = self.wide_leaves.get(&key) {
            return value;
        }
        let list = List::new(&mut self.words, &key.1);
        let value = self.create(Opcode::Wide, ty, &[], list.to_bits());
        self.wide_leaves.insert(key, value);
        value
    }

    /// The all-zero constant of any type.
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_int() || ty.is_float() { self.scalar(ty, &[]) } else { self.leaf(Opcode::Zero, ty, 0) }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.leaf(Opcode::Undef, ty, 0)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.leaf(Opcode::Poison, ty, 0)
    }

    /// The address `offset` bytes into a global, as a pointer of type `ty`.
    #[inline]
    pub fn global(&mut self, ty: Type, global: GlobalId, offset: i32) -> Value {
        self.leaf(Opcode::Global, ty, u64::from(global.as_u32()) | u64::from(offset as u32) << 32)
    }

    pub fn block_address(&mut self, function: GlobalId, label: BlockLabel) -> Value {
        self.leaf(Opcode::BlockAddress, Type::PTR, u64::from(function.as_u32()) | u64::from(label.0) << 32)
    }

    /// The constant struct, array or vector of `members`; `Zero` if all of them are zero.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        if members.iter().all(|&member| self.is_zero(member)) {
            return self.zero(ty);
        }
        self.create(Opcode::Aggregate, ty, members, 0)
    }

    /// The vector `ty` with the constant `scalar` in every lane; `scalar` itself if `ty` is no vector.
    pub fn splat(&mut self, ty: Type, scalar: Value) -> Value {
        if !ty.is_vector() {
            return scalar;
        }
        self.aggregate(ty, &smallvec::from_elem::<Value, 16>(scalar, ty.lanes() as usize))
    }

    /// For an initialiser: the array `ty` whose image in memory is `bytes`.
    pub fn data(&mut self, ty: Type, bytes: &[u8]) -> Value {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.zero(ty);
        }
        let list = List::new(&mut self.bytes, bytes);
        self.create(Opcode::Data, ty, &[], list.to_bits())
    }

    /// A metadata argument. Only the text of `!"text"` and `!{!"text"}` is kept, as that can matter to code.
    pub fn metadata(&mut self, text: &[u8]) -> Value {
        let list = List::new(&mut self.bytes, text);
        self.create(Opcode::Metadata, Type::METADATA, &[], list.to_bits())
    }

    /// The bytes of a `Data` node, or the text of a `Metadata` node.
    pub fn bytes(&self, value: Value) -> &[u8] {
        &self.bytes[List::from_bits(self.immediate(value)).range()]
    }

    /// An integer constant of up to 64 bits, zero-extended.
    #[inline]
    pub fn as_uint(&self, value: Value) -> Option<u64> {
        let node = self.node(value);
        (node.opcode == Opcode::Int).then_some(node.immediate)
    }

    /// An integer constant of up to 64 bits, sign-extended.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        let number = self.as_uint(value)?;
        let unused = 64 - self.ty(value).payload();
        Some((number << unused) as i64 >> unused)
    }

    /// The bits of any scalar integer or float constant, least significant word first, zero-extended.
    #[inline]
    pub fn as_words(&self, value: Value) -> Option<&[u64]> {
        let node = self.node(value);
        match node.opcode {
            Opcode::Int | Opcode::Float => Some(std::slice::from_ref(&node.immediate)),
            Opcode::Wide => Some(&self.words[List::from_bits(node.immediate).range()]),
            _ => None,
        }
    }

    /// A scalar constant as 64 bits. An integer other than an `i1` is sign-extended.
    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        match (self.as_int(value), self.as_words(value)) {
            (Some(number), _) if self.ty(value).bits() > 1 => Some(number as u64),
            (_, Some(&[bits])) => Some(bits),
            _ => (self.ty(value).is_ptr() && self.is_zero(value)).then_some(0),
        }
    }

    /// The global that a constant address points into, and the byte offset.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<(GlobalId, i32)> {
        let node = self.node(value);
        (node.opcode == Opcode::Global)
            .then(|| (GlobalId::from_u32(node.immediate as u32), (node.immediate >> 32) as i32))
    }

    pub fn as_block_address(&self, value: Value) -> Option<(GlobalId, BlockLabel)> {
        let node = self.node(value);
        (node.opcode == Opcode::BlockAddress)
            .then(|| (GlobalId::from_u32(node.immediate as u32), BlockLabel((node.immediate >> 32) as u32)))
    }

    /// The scalar in every lane of a constant vector that is not all zero.
    pub fn as_splat(&self, value: Value) -> Option<Value> {
        let (&first, rest) = self.operands(value).split_first()?;
        let uniform = self.opcode(value) == Opcode::Aggregate && rest.iter().all(|&lane| lane == first);
        (uniform && self.ty(value).is_vector()).then_some(first)
    }

    /// Whether this is a constant with no bit set.
    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        self.opcode(value) == Opcode::Zero || self.as_words(value).is_some_and(|words| words.iter().all(|&w| w == 0))
    }

    /// Whether this is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.opcode(value), Opcode::Undef | Opcode::Poison)
    }

    /// Member `index`, of type `ty`, of a constant vector or aggregate; `None` for other values.
    pub fn constant_member(&mut self, value: Value, index: usize, ty: Type) -> Option<Value> {
        match self.opcode(value) {
            Opcode::Aggregate => self.operands(value).get(index).copied(),
            Opcode::Zero => Some(self.zero(ty)),
            Opcode::Undef => Some(self.undef(ty)),
            Opcode::Poison => Some(self.poison(ty)),
            _ => None,
        }
    }

    /// Copies a constant or constant expression of another arena into this one.
    pub fn import_constant(&mut self, from: &Values, value: Value) -> Value {
        let node = from.node(value);
        if let Some(words) = from.as_words(value) {
            return self.scalar(node.ty, words);
        }
        match node.opcode {
            Opcode::Data => self.data(node.ty, from.bytes(value)),
            Opcode::Metadata => self.metadata(from.bytes(value)),
            opcode if node.operands.len == 0 => self.leaf(opcode, node.ty, node.immediate),
            opcode => {
                // The readers limit how deep constants nest.
                let operands: SmallVec<Value, 8> =
                    from.operands(value).iter().map(|&operand| self.import_constant(from, operand)).collect();
                let copy = self.create(opcode, node.ty, &operands, node.immediate);
                self.set_flags(copy, node.flags);
                copy
            }
        }
    }
}
