//! Makes nodes. Each is simplified as it is made, and replaced by other operations if the target lacks it, so the graph
//! only ever holds what some pattern can select.

mod abi;
mod bit_tricks;
mod calls;
mod compare;
mod divide;
mod expand;
mod known_bits;
mod library;
mod memory;
mod simplify;
mod two_results;
mod vector;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::abi::{Argument, Assigner, Place};
pub use self::calls::{CallTarget, Outgoing, ResultRegisters};
pub use self::compare::Test;
pub use self::memory::chunks;
pub use self::vector::{Packed, REGISTER_BITS, joined};
use super::capabilities::Capabilities;
use super::graph::{Attachment, Extra, Graph, Id, Node, SymbolRef, is_integer, low_bits, width};
use super::matcher::Matcher;
use crate::error::Error;
use crate::ir::Module;
use crate::mir::{self, PoolConstant, Site, SiteId, Traits};
use crate::target::{Convention, MBlock, Op, Opcode, Pattern, Symbol, SymbolKind, Target, Ty};

/// The nodes that hold one value.
pub type Parts = SmallVec<Id, 4>;

const RECENT_NODES: usize = 512;

/// The builder's buffers, which serve function after function.
pub struct Scratch {
    /// Nodes by a hash of their contents. A collision only loses a chance to share.
    recent: [Id; RECENT_NODES],
    pool: FxHashMap<PoolConstant, u32>,
    /// The last `fneg` that was expanded, and its operand.
    last_negation: (Id, Id),
    /// The convention of the last call, and what that destroys.
    last_call: Option<(&'static Convention, Site)>,
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch {
            recent: [Id::NONE; RECENT_NODES],
            pool: FxHashMap::default(),
            last_negation: (Id::NONE, Id::NONE),
            last_call: None,
        }
    }
}

pub struct Builder<'a> {
    pub module: &'a Module,
    pub target: &'static Target,
    pub can: &'a Capabilities,
    pub graph: &'a mut Graph,
    pub mir: &'a mut mir::Function,
    scratch: &'a mut Scratch,
    pub block: MBlock,
    /// The IR instruction that is being lowered.
    pub origin: u32,
    epoch: u32,
    /// Older nodes lie in another block or before a call, where sharing them would cost a register.
    shareable_from: Id,
    /// The first thing that couldn't be done. What is built after it is thrown away.
    pub refusal: Option<Error>,
}

impl<'a> Builder<'a> {
    pub fn new(
        module: &'a Module,
        can: &'a Capabilities,
        graph: &'a mut Graph,
        mir: &'a mut mir::Function,
        scratch: &'a mut Scratch,
    ) -> Builder<'a> {
        graph.clear();
        scratch.recent.fill(Id::NONE);
        scratch.pool.clear();
        scratch.last_negation = (Id::NONE, Id::NONE);
        let (target, block) = (can.target, MBlock::from_u32(0));
        Builder {
            module,
            target,
            can,
            graph,
            mir,
            scratch,
            block,
            origin: 0,
            epoch: 0,
            shareable_from: Id::NONE,
            refusal: None,
        }
    }

    pub fn refuse(&mut self, message: impl Into<String>) {
        self.refusal.get_or_insert_with(|| Error::new(message));
    }

    #[inline]
    pub fn ty(&self, id: Id) -> Ty {
        self.graph[id].ty
    }

    /// Goes on in `block`. Blocks are filled in reverse postorder.
    pub fn start_block(&mut self, block: MBlock) {
        self.block = block;
        self.shareable_from = self.graph.nodes.next_key();
        self.graph.blocks[block].nodes.start = self.shareable_from.as_u32();
        self.mir.blocks[block].edges = self.mir.edges.len() as u32..self.mir.edges.len() as u32;
        self.mir.order.push(block);
    }

    /// Closes the block, whose last node is its terminator.
    pub fn end_block(&mut self) {
        self.graph.blocks[self.block].nodes.end = self.graph.nodes.len() as u32;
    }

    /// Adds a node as it is.
    #[inline]
    pub fn append(&mut self, mut node: Node) -> Id {
        node.block = self.block;
        node.epoch = self.epoch;
        node.origin = self.origin;
        self.epoch += u32::from(node.is_pinned);
        self.graph.nodes.push(node)
    }

    #[inline]
    fn recent_slot(op: Op, key: u64) -> usize {
        ((key ^ (op as u64) << 56).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize % RECENT_NODES
    }

    #[inline]
    pub fn int(&mut self, ty: Ty, value: i64) -> Id {
        let node = Node::constant(ty, value);
        let recent = &mut self.scratch.recent[Self::recent_slot(Op::Constant, node.bits.wrapping_mul(2) ^ ty as u64)];
        let known = &self.graph[*recent];
        if (known.op, known.ty, known.bits) != (Op::Constant, ty, node.bits) {
            *recent = self.graph.nodes.push(node);
        }
        *recent
    }

    pub fn undefined(&mut self, ty: Ty) -> Id {
        self.append(Node::floating(Op::Undefined, ty, Id::NONE, 0))
    }

    /// A value that a block, a call or a pseudo defines.
    pub fn given(&mut self, ty: Ty) -> Id {
        self.append(Node::new(Op::Given, ty, [Id::NONE; 4], 0))
    }

    pub fn opaque_copy(&mut self, value: Id) -> Id {
        self.append(Node::new(Op::OpaqueCopy, self.ty(value), [value, Id::NONE, Id::NONE, Id::NONE], 0))
    }

    /// The constant of any type that has these bits.
    pub fn constant_bits(&mut self, ty: Ty, bits: u128) -> Id {
        if is_integer(ty) {
            return self.int(ty, bits as i64);
        }
        let constant = self.other_constant(ty, bits);
        if ty.is_integer_vector() {
            self.note_constant_lanes(constant, bits);
        }
        constant
    }

    fn other_constant(&mut self, ty: Ty, bits: u128) -> Id {
        if bits == 0 || ty.bytes() <= 8 || (ty.is_vector() && bits == bits.rotate_left(64)) {
            let operand = self.int(if ty == Ty::F32 { Ty::I32 } else { Ty::I64 }, bits as i64);
            let node = self.append(Node::floating(Op::Fconst, ty, operand, 0));
            if self.has_pattern(node) {
                return node;
            }
        }
        let constant = PoolConstant { bits, bytes: ty.bytes() as u8 };
        let constants = &mut self.mir.constants;
        let index = *self.scratch.pool.entry(constant).or_insert_with(|| {
            constants.push(constant);
            constants.len() as u32 - 1
        });
        let symbol = Symbol { kind: SymbolKind::Constant, index };
        let address = self.local_address(SymbolRef::new(symbol, constant.bytes.into()));
        self.append(Node::floating(Op::Load, ty, address, 0))
    }

    pub fn local_address(&mut self, symbol: SymbolRef) -> Id {
        let symbol = self.graph.add_symbol(symbol);
        self.append(Node::floating(Op::LocalSymbol, Ty::I64, symbol, 0))
    }

    pub fn label(&mut self, block: MBlock) -> Id {
        self.append(Node::floating(Op::Block, Ty::Void, Id::NONE, block.as_u32().into()))
    }

    /// Whether a pattern takes this very node, with its constants, whatever its other operands are.
    pub fn has_pattern(&self, id: Id) -> bool {
        self.pattern_for(id).is_some()
    }

    fn pattern_for(&self, id: Id) -> Option<&'static Pattern> {
        Matcher::new(self.target, self.graph, |inner| self.graph[inner].floats).best(self.can, id)
    }

    /// Adds a node if some pattern takes it, and neither simplifies nor expands it.
    pub fn try_node(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Option<Id> {
        let mut node = Node::new(op, ty, padded(operands), 0);
        self.infer_lane_bits(&mut node);
        let id = self.append(node);
        if self.has_pattern(id) {
            return Some(id);
        }
        self.graph[id].is_pinned = false;
        None
    }

    /// Whether an operation with an effect could be selected.
    pub fn could_select(&mut self, op: Op, operands: &[Id]) -> bool {
        let id = self.graph.nodes.push(Node { is_pinned: false, ..Node::new(op, Ty::Void, padded(operands), 0) });
        let may_absorb = |inner| self.graph[inner].floats || self.graph[inner].op == Op::PassedOn;
        Matcher::new(self.target, self.graph, may_absorb).best(self.can, id).is_some()
    }

    /// Adds a node that every target has to have a pattern for.
    #[inline]
    pub fn required(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        self.append(Node::new(op, ty, padded(operands), 0))
    }

    /// The result of a pure operation.
    pub fn node(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        let mut args = padded(operands);
        if op.commutes() && self.graph[args[0]].floats && self.graph[args[1]].op != Op::Constant {
            args.swap(0, 1);
        }
        let simpler = if is_integer(ty) {
            self.simplify(op, ty, args)
        } else {
            self.simplify_float(op, args).or_else(|| ty.is_vector().then(|| self.simplify_vector(op, ty, args))?)
        };
        if let Some(simpler) = simpler {
            return simpler;
        }
        let slot = Self::recent_slot(op, u64::from(args[0].as_u32()) << 24 ^ u64::from(args[1].as_u32()));
        let recent = self.scratch.recent[slot];
        let known = &self.graph[recent];
        if recent >= self.shareable_from && (known.op, known.ty, known.args) == (op, ty, args) {
            return recent;
        }
        let mut node = Node::new(op, ty, args, 0);
        if is_integer(ty) {
            self.infer_bits(&mut node);
        } else {
            self.infer_lane_bits(&mut node);
        }
        let id = self.append(node);
        if let Some(rewritten) = self.rewrite(id) {
            return rewritten;
        }
        if !self.can.is_legal(op, ty, self.ty(args[0])) && !self.has_pattern(id) {
            let expansion = self.expand(id);
            if op == Op::Fneg {
                self.scratch.last_negation = (expansion, args[0]);
            }
            self.share_lane_bits(expansion, &node);
            return expansion;
        }
        self.scratch.recent[slot] = id;
        id
    }

    #[inline]
    pub fn unary(&mut self, op: Op, value: Id) -> Id {
        self.node(op, self.ty(value), &[value])
    }

    #[inline]
    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.node(op, self.ty(left), &[left, right])
    }

    #[inline]
    pub fn binary_imm(&mut self, op: Op, left: Id, right: i64) -> Id {
        let right = self.int(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn negate(&mut self, value: Id) -> Id {
        let zero = self.int(self.ty(value), 0);
        self.binary(Op::Sub, zero, value)
    }

    #[inline]
    pub fn offset(&mut self, address: Id, bytes: i64) -> Id {
        if bytes == 0 { address } else { self.binary_imm(Op::Add, address, bytes) }
    }

    pub fn bitcast(&mut self, ty: Ty, value: Id) -> Id {
        if self.ty(value) == ty { value } else { self.node(Op::Bitcast, ty, &[value]) }
    }

    /// Clears all but the low `bits` bits.
    #[inline]
    pub fn zero_extend(&mut self, value: Id, bits: u32) -> Id {
        if bits >= width(self.ty(value)) { value } else { self.binary_imm(Op::And, value, low_bits(bits) as i64) }
    }

    /// Copies bit `bits - 1` to all above it.
    pub fn sign_extend(&mut self, value: Id, bits: u32) -> Id {
        let spare = width(self.ty(value)).saturating_sub(bits);
        match bits {
            _ if u32::from(self.graph[value].sign_bits) > spare => value,
            1 if self.is_boolean(value) => self.negate(value),
            8 => self.unary(Op::Sext8, value),
            16 => self.unary(Op::Sext16, value),
            _ => {
                let raised = self.binary_imm(Op::Shl, value, spare.into());
                self.binary_imm(Op::Ashr, raised, spare.into())
            }
        }
    }

    #[inline]
    pub fn extend(&mut self, value: Id, bits: u32, signed: bool) -> Id {
        if signed { self.sign_extend(value, bits) } else { self.zero_extend(value, bits) }
    }

    /// Converts between i32 and i64.
    #[inline]
    pub fn resize(&mut self, value: Id, ty: Ty, signed: bool) -> Id {
        match (self.ty(value), ty) {
            (Ty::I32, Ty::I64) => self.node(if signed { Op::Sext } else { Op::Zext }, ty, &[value]),
            (Ty::I64, Ty::I32) => self.node(Op::Trunc, ty, &[value]),
            _ => value,
        }
    }

    #[inline]
    pub fn is_boolean(&self, value: Id) -> bool {
        self.graph.zeros(value) | 1 == u64::MAX
    }

    /// Adds a call or a pseudo, whose extra operands are those from `first_extra` on.
    pub fn attach(&mut self, op: Op, callee: Id, opcode: Opcode, first_extra: usize, site: Option<SiteId>) -> Id {
        let traits = if op == Op::TailCall { Traits::TAIL_CALL } else { Traits::NONE };
        let extras = first_extra as u32..self.graph.extras.len() as u32;
        self.graph.attachments.push(Attachment { opcode, extras, site, traits });
        let id = self.append(Node::new(op, Ty::Void, padded(&[callee]), self.graph.attachments.len() as u64 - 1));
        self.shareable_from = id;
        id
    }

    pub fn pseudo(&mut self, opcode: Opcode, extras: impl IntoIterator<Item = Extra>) -> Id {
        let first = self.graph.extras.len();
        self.graph.extras.extend(extras);
        self.attach(Op::Pseudo, Id::NONE, opcode, first, None)
    }
}

#[inline]
fn padded(operands: &[Id]) -> [Id; 4] {
    std::array::from_fn(|index| operands.get(index).copied().unwrap_or(Id::NONE))
}
