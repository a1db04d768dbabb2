//! The body of a function: blocks, their instructions and the edges between them.
//!
//! Instructions are linked through their nodes, so inserting and removing one takes constant time. Blocks are laid
//! out in the order of their numbers, and the first is the entry. There are no use lists: a pass notes replacements
//! with [`Function::replace`], and one sweep applies them all.

use std::ops::{Deref, DerefMut};

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};

use super::call::Calls;
use super::list::List;
use super::values::Node;
use super::{
    BlockLabel, DebugLocation, DebugRecord, DebugValue, Flags, GlobalId, MetadataId, Opcode, Operation, StackRoot,
    Type, Value, Values,
};
use crate::error::Span;

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    /// Where a function starts. It has no parameters, and no edge leads to it.
    pub const ENTRY: Block = Block(0);
}

/// A way out of a block. Two edges of one block may have the same target, and then have the same arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: Block,
    /// How often it is taken, relative to the block's other edges. All are 0 if that is not known.
    pub weight: u32,
    args: List,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockData {
    first: PackedOption<Value>,
    last: PackedOption<Value>,
    params: List,
    edges: List,
}

/// A function's body. Its signature and attributes are those of the [`super::Global`] that `id` names.
#[derive(Clone, Debug)]
pub struct Function {
    pub id: GlobalId,
    /// The blocks whose address is taken.
    pub labels: Vec<(BlockLabel, Block)>,
    /// Its `DISubprogram`, if it has debug information.
    pub subprogram: Option<MetadataId>,
    pub debug_records: Vec<DebugRecord>,
    pub debug_lists: Vec<DebugValue>,
    /// Whether safepoints have been found and references are to be tracked.
    pub is_managed: bool,
    pub stack_roots: Vec<StackRoot>,
    values: Values,
    arg_count: u32,
    blocks: Vec<BlockData>,
    params: Vec<Value>,
    edges: Vec<Edge>,
    pub(super) calls: Calls,
    debug_locations: SecondaryMap<Value, Option<DebugLocation>>,
    /// What each value is to be replaced by. Empty while nothing is.
    replacements: Vec<PackedOption<Value>>,
}

impl Default for Function {
    fn default() -> Self {
        Function {
            id: GlobalId::reserved_value(),
            labels: Vec::new(),
            subprogram: None,
            debug_records: Vec::new(),
            debug_lists: Vec::new(),
            is_managed: false,
            stack_roots: Vec::new(),
            values: Values::default(),
            arg_count: 0,
            blocks: Vec::new(),
            params: Vec::new(),
            edges: Vec::new(),
            calls: Calls::default(),
            debug_locations: SecondaryMap::new(),
            replacements: Vec::new(),
        }
    }
}

impl Deref for Function {
    type Target = Values;

    #[inline]
    fn deref(&self) -> &Values {
        &self.values
    }
}

impl DerefMut for Function {
    #[inline]
    fn deref_mut(&mut self) -> &mut Values {
        &mut self.values
    }
}

impl Function {
    /// Empties the body but keeps its buffers.
    pub fn clear(&mut self) {
        self.labels.clear();
        self.subprogram = None;
        self.debug_records.clear();
        self.debug_lists.clear();
        self.is_managed = false;
        self.stack_roots.clear();
        self.values.clear();
        self.arg_count = 0;
        self.blocks.clear();
        self.params.clear();
        self.edges.clear();
        self.calls.clear();
        self.debug_locations.clear();
        self.replacements.clear();
    }

    /// Begins the body of `id` afresh, with arguments of these types and no block.
    pub fn reset(&mut self, id: GlobalId, params: &[Type]) {
        self.clear();
        self.id = id;
        self.arg_count = params.len() as u32;
        for (index, &ty) in params.iter().enumerate() {
            self.create(Opcode::Arg, ty, &[], index as u64);
        }
    }

    /// The function's parameters, which are its first values.
    pub fn args(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone + use<> {
        (0..self.arg_count).map(Value::from_u32)
    }

    pub fn arg(&self, index: usize) -> Value {
        debug_assert!(index < self.arg_count as usize);
        Value::new(index)
    }

    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks that exist now, in layout order. Some may be unreachable.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    #[inline]
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    #[inline]
    pub fn params(&self, block: Block) -> &[Value] {
        &self.params[self.blocks[block.index()].params.range()]
    }

    /// Gives `block` a new last parameter. Add a block's parameters in one run, or use [`Self::set_params`].
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.create(Opcode::Param, ty, &[], 0);
        self.append_param(block, param);
        param
    }

    /// Makes a `Param` node the last parameter of `block`.
    #[inline]
    pub fn append_param(&mut self, block: Block, param: Value) {
        self.node_mut(param).block = block.into();
        self.blocks[block.index()].params.push(&mut self.params, param);
    }

    /// Makes these `Param` nodes the parameters of `block`. The caller keeps the incoming edges in step.
    pub fn set_params(&mut self, block: Block, params: &[Value]) {
        for &param in params {
            self.node_mut(param).block = block.into();
        }
        self.blocks[block.index()].params.assign(&mut self.params, params);
    }

    /// The instructions of a block, terminator included. To change the block on the way, follow [`Self::next_inst`].
    #[inline]
    pub fn insts(&self, block: Block) -> Insts<'_> {
        let data = &self.blocks[block.index()];
        Insts { values: &self.values, ends: data.first.expand().zip(data.last.expand()) }
    }

    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Value> {
        self.blocks[block.index()].first.expand()
    }

    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Value> {
        self.blocks[block.index()].last.expand()
    }

    /// The last instruction of a finished block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        self.last_inst(block).expect("a finished block has a terminator")
    }

    #[inline]
    pub fn next_inst(&self, inst: Value) -> Option<Value> {
        self.node(inst).next.expand()
    }

    #[inline]
    pub fn previous_inst(&self, inst: Value) -> Option<Value> {
        self.node(inst).previous.expand()
    }

    /// Puts an instruction that is in no block at the end of `block`.
    #[inline]
    pub fn append(&mut self, block: Block, inst: Value) {
        self.link(block, self.last_inst(block), inst, None);
    }

    /// Makes an instruction at the end of `block`, in one step.
    #[inline(always)]
    pub fn append_new(&mut self, block: Block, operation: Operation, flags: Flags, span: Span) -> Value {
        let Operation { opcode, ty, operands, immediate } = operation;
        let (data, Values { nodes, pool, .. }) = (&mut self.blocks[block.index()], &mut self.values);
        let (inst, operands) = (Value::new(nodes.len()), List::new(pool, operands));
        let (previous, next) = (std::mem::replace(&mut data.last, inst.into()), None.into());
        match previous.expand() {
            Some(previous) => nodes[previous.index()].next = inst.into(),
            None => data.first = inst.into(),
        }
        nodes.push(Node { opcode, flags, ty, operands, immediate, span, block: block.into(), previous, next });
        inst
    }

    /// Puts an instruction that is in no block just before `next`.
    pub fn insert_before(&mut self, next: Value, inst: Value) {
        self.link(self.home(next), self.previous_inst(next), inst, Some(next));
    }

    /// Puts an instruction that is in no block just after `previous`.
    pub fn insert_after(&mut self, previous: Value, inst: Value) {
        self.link(self.home(previous), Some(previous), inst, self.next_inst(previous));
    }

    /// Takes an instruction out of its block. A terminator's edges stay with the block until they are cleared.
    pub fn remove(&mut self, inst: Value) {
        self.join(self.home(inst), self.previous_inst(inst), self.next_inst(inst));
        self.node_mut(inst).block = None.into();
    }

    fn home(&self, inst: Value) -> Block {
        self.block_of(inst).expect("the instruction is in a block")
    }

    #[inline]
    fn link(&mut self, block: Block, previous: Option<Value>, inst: Value, next: Option<Value>) {
        self.node_mut(inst).block = block.into();
        self.join(block, previous, Some(inst));
        self.join(block, Some(inst), next);
    }

    /// Makes two instructions neighbours; `None` stands for that end of the block.
    #[inline]
    fn join(&mut self, block: Block, previous: Option<Value>, next: Option<Value>) {
        match previous {
            Some(previous) => self.node_mut(previous).next = next.into(),
            None => self.blocks[block.index()].first = next.into(),
        }
        match next {
            Some(next) => self.node_mut(next).previous = previous.into(),
            None => self.blocks[block.index()].last = previous.into(),
        }
    }

    /// Moves `first`, the instructions after it and their block's edges to the end of `to`, which has no terminator.
    /// It takes time in proportion to what moves, so split a block at many places from back to front.
    pub fn move_tail(&mut self, first: Value, to: Block) {
        let from = self.home(first);
        let last = self.last_inst(from);
        self.join(from, self.previous_inst(first), None);
        self.join(to, self.last_inst(to), Some(first));
        self.join(to, last, None);
        let mut cursor = Some(first);
        while let Some(inst) = cursor {
            self.node_mut(inst).block = to.into();
            cursor = self.next_inst(inst);
        }
        self.blocks[to.index()].edges = std::mem::take(&mut self.blocks[from.index()].edges);
    }

    /// Moves `first` and what follows it to a new block, and leaves the old one without a terminator.
    pub fn split_before(&mut self, first: Value) -> Block {
        let block = self.add_block();
        self.move_tail(first, block);
        block
    }

    /// The edges of a block's terminator, in the order that its [`Opcode`] lists them.
    #[inline]
    pub fn edges(&self, block: Block) -> &[Edge] {
        &self.edges[self.blocks[block.index()].edges.range()]
    }

    #[inline]
    pub fn edges_mut(&mut self, block: Block) -> &mut [Edge] {
        &mut self.edges[self.blocks[block.index()].edges.range()]
    }

    /// The targets of a block's edges, repeats included.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        self.edges(block).iter().map(|edge| edge.target)
    }

    /// Gives `block` a new last edge. Add a block's edges in one run.
    #[inline]
    pub fn add_edge(&mut self, block: Block, target: Block, args: &[Value]) {
        let args = List::new(&mut self.values.pool, args);
        self.blocks[block.index()].edges.push(&mut self.edges, Edge { target, weight: 0, args });
    }

    /// Replaces the edges of `block` by ones taken from [`Self::edges`]. Each may be in use only once.
    pub fn set_edges(&mut self, block: Block, edges: &[Edge]) {
        self.blocks[block.index()].edges.assign(&mut self.edges, edges);
    }

    /// The values that an edge gives to its target's parameters.
    #[inline]
    pub fn edge_args(&self, edge: Edge) -> &[Value] {
        &self.pool[edge.args.range()]
    }

    #[inline]
    pub fn edge_args_mut(&mut self, edge: Edge) -> &mut [Value] {
        &mut self.pool[edge.args.range()]
    }

    /// Replaces the arguments of edge number `index` of `block`.
    #[inline]
    pub fn set_edge_args(&mut self, block: Block, index: usize, args: &[Value]) {
        let edges = &mut self.edges[self.blocks[block.index()].edges.range()];
        edges[index].args.assign(&mut self.values.pool, args);
    }

    /// Renumbers the blocks to follow `order`, and drops those that it leaves out, along with their labels. No block
    /// that stays may have an edge to one that goes.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        let mut numbers = vec![PackedOption::<Block>::default(); self.blocks.len()];
        for (number, block) in order.iter().enumerate() {
            numbers[block.index()] = Block::new(number).into();
        }
        self.blocks = order.iter().map(|block| self.blocks[block.index()]).collect();
        for node in &mut self.values.nodes {
            node.block = node.block.expand().and_then(|block| numbers[block.index()].expand()).into();
        }
        for block in self.blocks() {
            for edge in self.edges_mut(block) {
                edge.target = numbers[edge.target.index()].expect("no edge leads to a dropped block");
            }
        }
        self.labels.retain_mut(|(_, block)| numbers[block.index()].map(|number| *block = number).is_some());
    }

    /// Notes that every use of `old` is to become one of `new`, at the next [`Self::apply_replacements`].
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if new != old {
            self.replacements.resize(self.values.value_count(), None.into());
            self.replacements[old.index()] = new.into();
        }
    }

    /// What `value` stands for once the noted replacements are applied.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Some(next) = self.replacements.get(end.index()).and_then(|next| next.expand()) {
            end = next;
        }
        // Shortening the chain keeps a run of replacements from taking quadratic time.
        let mut link = value;
        while link != end {
            link = std::mem::replace(&mut self.replacements[link.index()], end.into()).unwrap();
        }
        end
    }

    /// Applies the noted replacements to the operands of one instruction.
    pub fn resolve_operands(&mut self, inst: Value) {
        self.resolve_pool(self.node(inst).operands.range());
    }

    fn resolve_pool(&mut self, range: std::ops::Range<usize>) {
        for index in range {
            self.values.pool[index] = self.resolve(self.values.pool[index]);
        }
    }

    /// Applies the noted replacements to all operands, edge arguments and debug records, and forgets them.
    pub fn apply_replacements(&mut self) {
        if self.replacements.is_empty() {
            return;
        }
        self.resolve_pool(0..self.pool.len());
        self.replace_debug_values(|func, value| DebugValue::Local(func.resolve(value)));
        self.replacements.clear();
    }

    /// Puts something else in place of each instruction or parameter that a debug record names.
    pub fn replace_debug_values(&mut self, replacement: impl Fn(&mut Function, Value) -> DebugValue) {
        let (mut records, mut lists) = (std::mem::take(&mut self.debug_records), std::mem::take(&mut self.debug_lists));
        for named in records.iter_mut().map(|record| &mut record.value).chain(&mut lists) {
            if let DebugValue::Local(value) = *named {
                *named = replacement(self, value);
            }
        }
        (self.debug_records, self.debug_lists) = (records, lists);
    }

    #[inline]
    pub fn debug_location(&self, inst: Value) -> Option<DebugLocation> {
        self.debug_locations[inst]
    }

    #[inline]
    pub fn set_debug_location(&mut self, inst: Value, location: DebugLocation) {
        self.debug_locations[inst] = Some(location);
    }
}

/// Walks the instructions of a block from either end.
#[derive(Clone)]
pub struct Insts<'a> {
    values: &'a Values,
    ends: Option<(Value, Value)>,
}

impl Iterator for Insts<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        let (first, last) = self.ends?;
        self.ends = (first != last).then(|| (self.values.node(first).next.unwrap(), last));
        Some(first)
    }
}

impl DoubleEndedIterator for Insts<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Value> {
        let (first, last) = self.ends?;
        self.ends = (first != last).then(|| (first, self.values.node(last).previous.unwrap()));
        Some(last)
    }
}
