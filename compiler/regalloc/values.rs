//! What the allocator knows about each virtual register: where it is defined, used and live.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;

use super::layout::{Point, Span, gap_after};
use super::{NONE, Run};
use crate::target::{ClassId, PReg, Slot, Ty, VReg};

/// The count of reads of a value that has too many to count, or some at points where it is not live.
pub const MANY_READS: u8 = u8::MAX;

/// Where a value is while it is in no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backing {
    /// In its web's slot, to which it has to be stored.
    Spilled,
    /// Nowhere: its definition is repeated.
    Recipe,
    Home(Slot),
}

#[derive(Clone, Copy)]
pub struct Value {
    /// The value that it is a plain copy of, or else itself.
    pub alias: VReg,
    /// Its first point. The result of a fixed output starts only after the next gap, which moves it.
    pub start: Point,
    /// The point after its last use.
    pub end: Point,
    /// Its defining instruction, if that can be repeated; for a parameter, its position.
    pub def: u32,
    /// Its number among the values that are used outside their block.
    pub global: u32,
    pub web: u32,
    pub segments: Run,
    pub backing: Backing,
    /// The register that holds it until `start`.
    pub arrives_in: Option<PReg>,
    /// Its web's register, if one holds all of it. Known once registers are given out.
    pub register: Option<PReg>,
    pub ty: Ty,
    /// Up to [`MANY_READS`].
    pub reads: u8,
    /// A stack map names it.
    pub is_recorded: bool,
    /// A safepoint's record names it.
    pub is_deopt: bool,
}

/// A stretch in which a value is live.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub span: Span,
    pub value: VReg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// An output that the gap before its instruction fills from the tied input.
    Update,
    /// The next gap or edge copies the value elsewhere, which it can do from any place.
    CopyOut,
    /// The gap or edge before fills the value.
    CopyIn,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub point: Point,
    pub value: VReg,
    /// A value whose register would save a move.
    pub partner: PackedOption<VReg>,
    /// How often it runs. A move on edges has their frequency.
    pub frequency: f32,
    pub access: Access,
    pub wish: Wish,
    /// Which operand it is. Saturates.
    pub operand: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Nothing,
    /// It has to be in this class.
    Class(ClassId),
    /// This register would save a move.
    Register(PReg),
}

impl Use {
    #[inline]
    pub fn needs_register(&self) -> bool {
        !matches!(self.access, Access::CopyOut | Access::CopyIn)
    }

    #[inline]
    pub fn defines(&self) -> bool {
        matches!(self.access, Access::Write | Access::Update | Access::CopyIn)
    }

    /// The points at which a piece has to hold the value to serve this use.
    #[inline]
    pub fn span(&self) -> Span {
        match self.access {
            Access::Read | Access::CopyOut => Span::new(self.point & !1, self.point + 1),
            Access::Write | Access::Update => Span::new(self.point, gap_after(self.point)),
            Access::CopyIn => Span::new(self.point, self.point + 1),
        }
    }
}

/// A move that disappears if both values get the same place.
#[derive(Clone, Copy)]
pub struct Affinity {
    pub to: VReg,
    pub from: VReg,
    /// Serves as well as `from`, since the instruction commutes.
    pub or_from: PackedOption<VReg>,
    pub frequency: f32,
}

#[derive(Default)]
pub struct Values {
    pub table: Vec<Value>,
    /// In the order of their points.
    pub uses: Vec<Use>,
    pub segments: Vec<Segment>,
    /// The values that are used outside their block.
    pub globals: Vec<VReg>,
    /// Such uses, in the order of the blocks, each with the point after it.
    pub global_reads: Vec<(VReg, Point)>,
    pub edge_affinities: Vec<Affinity>,
    pub inst_affinities: Vec<Affinity>,
    /// The point at which each safepoint's callee runs, in order.
    pub safepoints: Vec<Point>,
    /// Likewise for all calls.
    pub calls: Vec<Point>,
}

impl Values {
    pub fn reset(&mut self, types: impl Iterator<Item = (VReg, Ty)>) {
        self.table.clear();
        self.table.extend(types.map(|(alias, ty)| Value {
            alias,
            start: NONE,
            end: 0,
            def: NONE,
            global: NONE,
            web: NONE,
            segments: Run::default(),
            backing: Backing::Spilled,
            arrives_in: None,
            register: None,
            ty,
            reads: 0,
            is_recorded: false,
            is_deopt: false,
        }));
        self.uses.clear();
        self.segments.clear();
        self.globals.clear();
        self.global_reads.clear();
        self.edge_affinities.clear();
        self.inst_affinities.clear();
        self.safepoints.clear();
        self.calls.clear();
    }
}

impl Index<VReg> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, value: VReg) -> &Value {
        &self.table[value.as_u32() as usize]
    }
}

impl IndexMut<VReg> for Values {
    #[inline]
    fn index_mut(&mut self, value: VReg) -> &mut Value {
        &mut self.table[value.as_u32() as usize]
    }
}
