//! Machine IR: one type for all targets, before and after register allocation.
//!
//! The selector makes it in SSA form, with block parameters. Every block is reachable, and block 0 is the entry, which
//! has no predecessors and starts with `INCOMING`. A block ends in one of these ways:
//!
//! - `JUMP`, after at most one conditional branch; its edges are the branch's and then the jump's;
//! - a call that may unwind, and `JUMP`; its edges are the jump's and then the landing pad's. The call's outputs exist
//!   only on the first. A landing pad starts with `INCOMING`, and only such edges lead to it;
//! - a jump through a table or a register, with one edge for each distinct block that it can reach;
//! - `RETURN`, `UNREACHABLE` or a tail call.
//!
//! No two edges of a block lead to the same block. Flags are no operands: an instruction that reads them gets those of
//! the nearest writer before it in its block, and no call lies between the two.
//!
//! After allocation there are no virtual registers, block parameters, `COPY`s or `UNDEFINED`s, and `order` is another
//! reverse postorder. A landing pad may then be reached by a jump too, from a pad that the allocator put on its edge.

mod control;
mod place;
mod print;
mod rename;
mod site;
mod verify;

use std::ops::Range;

use cranelift_entity::{EntitySet, PrimaryMap};
pub use place::{NO_ORIGIN, Place, Traced};
pub use print::Printer;
pub use site::*;
pub use verify::{Stage, verify};

use crate::error::Span;
use crate::target::{Convention, Features, MBlock, Opcode, Operand, RegSet, Slot, Target, Ty, VReg};

#[derive(Clone)]
pub struct Function {
    pub target: &'static Target,
    pub features: Features,
    pub convention: &'static Convention,
    pub blocks: PrimaryMap<MBlock, Block>,
    /// Every block, in the order of the code. The selector leaves it in reverse postorder, with each block's
    /// instructions following those of the one before.
    pub order: Vec<MBlock>,
    pub insts: Vec<Inst>,
    pub operands: Vec<Operand>,
    pub edges: Vec<Edge>,
    /// The parameters of blocks, and the arguments of edges.
    pub vreg_lists: Vec<VReg>,
    pub vregs: PrimaryMap<VReg, VRegInfo>,
    pub slots: PrimaryMap<Slot, SlotInfo>,
    pub sites: PrimaryMap<SiteId, Site>,
    /// The size in bytes of each value that a stack map records.
    pub recorded_sizes: Vec<u16>,
    /// Words of stack objects that are roots at every safepoint.
    pub slot_roots: Vec<(Slot, i32)>,
    /// After allocation: where the references are.
    pub roots: Vec<Root>,
    pub constants: Vec<PoolConstant>,
    pub jump_tables: Vec<Vec<MBlock>>,
    pub assemblies: Vec<InlineAssembly>,
    pub handlers: Vec<Handler>,
    pub type_infos: TypeInfos,
    pub frame: FrameNeeds,
    /// If so, no two accesses to memory are joined or reordered.
    pub has_volatile_accesses: bool,
    /// If so, the emitter says which bytes have which origin.
    pub is_traced: bool,
    /// After layout: the blocks that start at a multiple of the target's `LoopAlign`.
    pub aligned_blocks: EntitySet<MBlock>,
    /// After layout: small blocks whose code may stand in place of a jump to them.
    pub repeatable_blocks: EntitySet<MBlock>,
    /// After layout: the blocks that run before `FrameNeeds::opens_at`, or without reaching it.
    pub frameless_blocks: EntitySet<MBlock>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Range<u32>,
    pub params: Range<u32>,
    pub edges: Range<u32>,
    /// How often it runs for each entry to the function.
    pub frequency: f32,
    pub loop_depth: u16,
    pub is_landing_pad: bool,
    /// The number of the IR block whose `blockaddress` this is. Such a block has no parameters, and only indirect jumps
    /// reach it, so an edge to it can't be split: its moves go at its top.
    pub address_of: Option<u32>,
    /// The entry of `jump_tables` that it jumps through. No other block uses that table.
    pub jump_table: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: MBlock,
    pub args: Range<u32>,
    pub probability: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub traits: Traits,
    pub operand_count: u32,
    pub first_operand: u32,
    /// Of a call, a stack map or a patchpoint.
    pub site: cranelift_entity::packed_option::PackedOption<SiteId>,
    /// The IR instruction that it comes from. Debug information puts the index after allocation in its place.
    pub origin: u32,
}

/// What the selector knows about one instruction, beyond its opcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(pub u16);

impl Traits {
    pub const NONE: Traits = Traits(0);
    /// Its outputs depend on its inputs alone; if it loads, that memory never changes. It may be removed or repeated.
    pub const PURE: Traits = Traits(1);
    /// A later instruction reads the flags that it writes.
    pub const FLAGS_ARE_READ: Traits = Traits(2);
    /// It ends the function, after the epilogue.
    pub const TAIL_CALL: Traits = Traits(4);
    /// Its flags are asked only whether its input is zero.
    pub const TESTS_ZERO: Traits = Traits(8);

    #[inline]
    pub fn has(self, wanted: Traits) -> bool {
        self.0 & wanted.0 != 0
    }

    #[must_use]
    pub fn with(self, more: Traits) -> Traits {
        Traits(self.0 | more.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct VRegInfo {
    /// Its `Storage` says how to copy and spill it. An instruction may read just the low part, or write the low part
    /// and clear the rest.
    pub ty: Ty,
    pub pointer: PointerKind,
    /// A fixed place that holds its value throughout, such as a stack argument's.
    pub home: Option<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerKind {
    Untracked,
    /// At a safepoint, every copy of it that is read later has to be reported, and may change.
    Reference,
    /// Points into an object. It is never live after a safepoint.
    Derived,
}

#[derive(Clone, Copy, Debug)]
pub struct SlotInfo {
    pub size: u64,
    pub align: u32,
    pub place: SlotPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotPlace {
    /// A stack object, anywhere in the frame.
    Local,
    /// A stack object that ends in the stack protector's guard, and lies above all the others.
    Guarded,
    Spill,
    /// At this distance from the CFA: a stack argument, or the return address.
    FromCfa(i32),
    /// At this distance from the stack pointer as it is at a call.
    Outgoing(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoolConstant {
    pub bits: u128,
    /// Also its alignment.
    pub bytes: u8,
}

/// What an `ASSEMBLY` instruction stands for.
#[derive(Clone, Debug)]
pub struct InlineAssembly {
    pub program: crate::asm::Program,
    /// The registers that its constraints name.
    pub claimed: RegSet,
    pub span: Span,
}

/// What the body asks of its frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameNeeds {
    /// Not to be allocated: the target's reserved registers, and the frame and base pointers where they are needed.
    pub reserved: RegSet,
    pub frame_pointer: bool,
    pub base_pointer: bool,
    /// What the prologue rounds the stack pointer down to.
    pub realign_to: Option<u32>,
    /// It moves the stack pointer itself.
    pub is_dynamic: bool,
    /// It has to save its return address, and can't use the red zone.
    pub has_calls: bool,
    /// After allocation: it has given out a callee-saved register.
    pub saves_registers: bool,
    /// No slot may be shared.
    pub calls_returns_twice: bool,
    /// The room for stack arguments, above the linkage area.
    pub outgoing_bytes: u32,
    /// Room right under the CFA, above all else, that the body uses through `FromCfa` slots.
    pub top_bytes: u32,
    /// After layout: the block whose top the prologue goes at, if not the entry.
    pub opens_at: Option<MBlock>,
    /// Where errors about the whole frame point.
    pub span: Option<Span>,
}

fn span_of(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Inst {
    #[inline]
    pub fn operand_range(&self) -> Range<usize> {
        self.first_operand as usize..(self.first_operand + self.operand_count) as usize
    }
}

impl Function {
    pub fn new(target: &'static Target) -> Function {
        Function {
            target,
            features: target.facts.default_features,
            convention: &target.facts.c,
            blocks: PrimaryMap::new(),
            order: Vec::new(),
            insts: Vec::new(),
            operands: Vec::new(),
            edges: Vec::new(),
            vreg_lists: Vec::new(),
            vregs: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            sites: PrimaryMap::new(),
            recorded_sizes: Vec::new(),
            slot_roots: Vec::new(),
            roots: Vec::new(),
            constants: Vec::new(),
            jump_tables: Vec::new(),
            assemblies: Vec::new(),
            handlers: Vec::new(),
            type_infos: TypeInfos::default(),
            frame: FrameNeeds::default(),
            has_volatile_accesses: false,
            is_traced: false,
            aligned_blocks: EntitySet::new(),
            repeatable_blocks: EntitySet::new(),
            frameless_blocks: EntitySet::new(),
        }
    }

    /// Empties the function, and keeps its buffers.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.order.clear();
        self.insts.clear();
        self.operands.clear();
        self.edges.clear();
        self.vreg_lists.clear();
        self.vregs.clear();
        self.slots.clear();
        self.sites.clear();
        self.recorded_sizes.clear();
        self.slot_roots.clear();
        self.roots.clear();
        self.constants.clear();
        self.jump_tables.clear();
        self.assemblies.clear();
        self.handlers.clear();
        self.type_infos.clear();
        self.frame = FrameNeeds::default();
        self.has_volatile_accesses = false;
        self.is_traced = false;
        self.aligned_blocks.clear();
        self.repeatable_blocks.clear();
        self.frameless_blocks.clear();
    }

    #[inline]
    pub fn insts_of(&self, block: MBlock) -> &[Inst] {
        &self.insts[span_of(&self.blocks[block].insts)]
    }

    #[inline]
    pub fn params_of(&self, block: MBlock) -> &[VReg] {
        &self.vreg_lists[span_of(&self.blocks[block].params)]
    }

    #[inline]
    pub fn edges_of(&self, block: MBlock) -> &[Edge] {
        &self.edges[span_of(&self.blocks[block].edges)]
    }

    #[inline]
    pub fn args_of(&self, edge: &Edge) -> &[VReg] {
        &self.vreg_lists[span_of(&edge.args)]
    }

    #[inline]
    pub fn operands_of(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.operand_range()]
    }

    pub fn new_vreg(&mut self, ty: Ty) -> VReg {
        self.vregs.push(VRegInfo { ty, pointer: PointerKind::Untracked, home: None })
    }
}
