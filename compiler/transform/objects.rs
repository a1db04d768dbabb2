//! How a function uses each of its allocas: which addresses point into it, what is done with them, and whether any
//! gets out of sight. It takes two sweeps and no graph.

use cranelift_entity::EntityRef;

use super::lists::Lists;
use crate::ir::{Function, Intrinsic, Module, Opcode, Types, Value};

/// Where in an alloca an address points.
#[derive(Clone, Copy)]
pub struct Place {
    pub alloca: Value,
    /// As if all variable indices were zero.
    pub offset: i64,
    pub is_exact: bool,
}

/// How much is known about the accesses to an alloca, from all to nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// Each access is in bounds, at a known offset and of a known size.
    Tracked,
    /// So, but some must happen as written: they are volatile, or atomic updates.
    Pinned,
    /// An address is also an operand of a select or an argument of an edge.
    Merged,
    /// An access may be anywhere, or an address escapes.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseKind {
    Load,
    Store,
    CopyFrom,
    CopyTo,
    Fill,
    /// A lifetime marker.
    Marker,
    /// Computes another address.
    Address,
}

/// One use of a tracked alloca, and the bytes that it touches.
#[derive(Clone, Copy)]
pub struct Use {
    pub inst: Value,
    pub kind: UseKind,
    pub start: u64,
    pub end: u64,
}

#[derive(Clone, Copy)]
pub struct Object {
    pub alloca: Value,
    /// Zero if it is not constant.
    pub size: u64,
    pub exposure: Exposure,
    /// Whether all its uses are markers, and loads and stores of its own type that name it directly.
    pub is_variable: bool,
}

#[derive(Clone, Copy)]
struct Address {
    object: u32,
    offset: i64,
    is_exact: bool,
}

const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub struct Objects {
    /// In layout order.
    pub all: Vec<Object>,
    /// For each value, an index into `addresses`.
    address_of: Vec<u32>,
    addresses: Vec<Address>,
    uses: Lists<Value, Use>,
    /// How many have been found to be `Unknown` by their uses. Once all are, there is nothing more to learn.
    unknown: usize,
}

impl Objects {
    /// An address that is computed earlier in the layout than its operand counts as an escape.
    pub fn find(module: &Module, func: &Function) -> Self {
        let mut objects = Objects { address_of: vec![NOWHERE; func.value_count()], ..Objects::default() };
        for block in func.blocks() {
            func.insts(block).for_each(|inst| objects.note_address(&module.types, func, inst));
        }
        if objects.all.is_empty() {
            return objects;
        }
        for block in func.blocks() {
            if objects.unknown == objects.all.len() {
                break;
            }
            for inst in func.insts(block) {
                for (position, &operand) in func.operands(inst).iter().enumerate() {
                    if let Some(address) = objects.address(operand) {
                        objects.note_use(&module.types, func, inst, position, address);
                    }
                }
            }
            for &arg in func.edges(block).iter().flat_map(|&edge| func.edge_args(edge)) {
                objects.address(arg).into_iter().for_each(|address| objects.expose(address, Exposure::Merged));
            }
        }
        objects
    }

    #[inline]
    fn address(&self, value: Value) -> Option<Address> {
        self.addresses.get(*self.address_of.get(value.index())? as usize).copied()
    }

    #[inline]
    fn note_address(&mut self, types: &Types, func: &Function, inst: Value) {
        let address = match func.opcode(inst) {
            Opcode::Alloca => {
                let size = func.alloca_size(types, inst);
                let exposure = if size.is_some() { Exposure::Tracked } else { Exposure::Unknown };
                let is_variable = func.as_uint(func.operand(inst)) == Some(1);
                self.all.push(Object { alloca: inst, size: size.unwrap_or(0), exposure, is_variable });
                Address { object: self.all.len() as u32 - 1, offset: 0, is_exact: true }
            }
            Opcode::GetElementPtr if func.ty(inst).is_ptr() => {
                let Some(from) = self.address(func.operand(inst)) else { return };
                let step = func.gep_address(types, inst);
                Address {
                    offset: from.offset.wrapping_add(step.offset),
                    is_exact: from.is_exact && step.terms.is_empty(),
                    ..from
                }
            }
            _ => return,
        };
        self.address_of[inst.index()] = self.addresses.len() as u32;
        self.addresses.push(address);
    }

    fn expose(&mut self, address: Address, exposure: Exposure) {
        let object = &mut self.all[address.object as usize];
        let exposure = if address.is_exact { exposure } else { Exposure::Unknown };
        self.unknown += usize::from(exposure == Exposure::Unknown && object.exposure != exposure);
        object.exposure = object.exposure.max(exposure);
        object.is_variable = false;
    }

    fn note_use(&mut self, types: &Types, func: &Function, inst: Value, position: usize, address: Address) {
        let object = self.all[address.object as usize];
        if object.exposure == Exposure::Unknown {
            return;
        }
        let Some((kind, size, is_pinned)) = classify(types, func, inst, position) else {
            return self.expose(
                address,
                if func.opcode(inst) == Opcode::Select { Exposure::Merged } else { Exposure::Unknown },
            );
        };
        let (start, end) = (address.offset as u64, (address.offset as u64).saturating_add(size));
        let is_known = if kind == UseKind::Address {
            self.address(inst).is_some()
        } else {
            address.is_exact && end <= object.size
        };
        if !is_known || is_pinned {
            return self.expose(address, if is_known { Exposure::Pinned } else { Exposure::Unknown });
        }
        let is_whole = |value| func.ty(value) == func.alloca(object.alloca).ty;
        self.all[address.object as usize].is_variable &= match kind {
            UseKind::Load => is_whole(inst),
            UseKind::Store => is_whole(func.operands(inst)[1]),
            _ => kind == UseKind::Marker,
        };
        self.uses.push(object.alloca, Use { inst, kind, start, end });
    }

    pub fn place(&self, value: Value) -> Option<Place> {
        let Address { object, offset, is_exact } = self.address(value)?;
        Some(Place { alloca: self.all[object as usize].alloca, offset, is_exact })
    }

    /// The object that an address points into.
    pub fn object(&self, address: Value) -> Option<Object> {
        Some(self.all[self.address(address)?.object as usize])
    }

    /// Complete only for a tracked alloca.
    pub fn uses(&self, alloca: Value) -> impl Iterator<Item = Use> + Clone {
        self.uses.of(alloca)
    }
}

/// What an instruction does with the address that is its operand number `position`: the kind of use, its size, and
/// whether it must stay as it is. `None` if the address may escape.
fn classify(types: &Types, func: &Function, inst: Value, position: usize) -> Option<(UseKind, u64, bool)> {
    let size_of = |value| types.store_size(func.ty(value));
    let kind = match (func.opcode(inst), func.intrinsic(inst), position) {
        (Opcode::Load, ..) => return Some((UseKind::Load, size_of(inst), func.memory_access(inst).volatile)),
        (Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg, _, 0) => {
            let is_pinned = func.opcode(inst) != Opcode::Store || func.memory_access(inst).volatile;
            return Some((UseKind::Store, size_of(func.operands(inst)[1]), is_pinned));
        }
        (Opcode::GetElementPtr, ..) => return Some((UseKind::Address, 0, false)),
        (Opcode::Call, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => {
            return Some((UseKind::Marker, 0, false));
        }
        (Opcode::Call, Some(Intrinsic::MemCpy | Intrinsic::MemCpyInline | Intrinsic::MemMove), 1) => UseKind::CopyTo,
        (Opcode::Call, Some(Intrinsic::MemCpy | Intrinsic::MemCpyInline | Intrinsic::MemMove), 2) => UseKind::CopyFrom,
        (Opcode::Call, Some(Intrinsic::MemSet | Intrinsic::MemSetInline), 1) => UseKind::Fill,
        _ => return None,
    };
    let [_, _, _, length, volatile] = func.operand_array(inst);
    Some((kind, func.as_uint(length)?, !func.is_zero(volatile)))
}
