//! The one in-memory form of a function's stack maps. Registers are DWARF numbers throughout.
//!
//! A root names the run of records at which it is live, so R references across S safepoints take R + S entries.

use std::ops::Range;

/// The id of a statepoint that was not given one.
pub const DEFAULT_STATEPOINT_ID: u64 = 0xABCD_EF00;

/// Where a value is while the program stands at a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// In the low `size` bytes of a register.
    Register { register: u16, size: u16 },
    /// The value is `register + offset`: the address of a stack object.
    Direct { register: u16, offset: i32 },
    /// In the `size` bytes at `register + offset`.
    Indirect { register: u16, offset: i32, size: u16 },
    /// Known at compile time, and sign-extended.
    Constant(i64),
}

/// A register whose contents are needed after a patchpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveOut {
    pub register: u16,
    /// In bytes.
    pub size: u8,
}

/// What a record marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// The start of a stackmap's shadow or of a patchpoint's bytes. It has no roots.
    Site,
    /// The return address of a call that may collect. Its values are the deopt state.
    Statepoint { calling_convention: u32, flags: u32 },
}

/// One point in a function's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub id: u64,
    /// In bytes from the function's address.
    pub offset: u32,
    pub kind: RecordKind,
    /// Indices into [`FunctionMaps::values`].
    pub values: Range<u32>,
    /// Indices into [`FunctionMaps::live_outs`].
    pub live_outs: Range<u32>,
}

/// A reference that stays in one place through a run of records.
///
/// A collector updates `derived` only; a plain reference has `base == derived`. A [`Location::Direct`] in both stands
/// for a stack object in an explicit `gc-live` bundle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub base: Location,
    pub derived: Location,
    /// Indices into [`FunctionMaps::records`]. Those of kind [`RecordKind::Site`] are passed over.
    pub records: Range<u32>,
}

/// The slot in which a function keeps one of its caller's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SavedRegister {
    pub register: u16,
    /// From the canonical frame address.
    pub offset: i32,
}

/// How to get from a frame, at any of its records, to its caller's.
///
/// The canonical frame address is the caller's stack pointer at its call, as in DWARF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameRule {
    pub stack_pointer: u16,
    /// The canonical frame address is this register plus `frame_offset`: the stack pointer if the frame's size is
    /// fixed, else the frame pointer.
    pub frame_register: u16,
    pub frame_offset: i64,
    /// The return address's slot, from the canonical frame address.
    pub return_address_offset: i32,
}

/// Everything that one function tells a runtime.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionMaps {
    /// Version 3's stack size, without a return address that the call pushed. `None` in a dynamic or realigned frame.
    pub stack_size: Option<u64>,
    pub frame: FrameRule,
    /// The callee-saved integer and floating-point registers that the prologue stores, the frame pointer among them.
    pub saved_registers: Vec<SavedRegister>,
    /// In order of offset.
    pub records: Vec<Record>,
    pub values: Vec<Location>,
    pub live_outs: Vec<LiveOut>,
    /// In any order.
    pub roots: Vec<Root>,
}

impl FunctionMaps {
    /// Appends a record and returns its index.
    pub fn push_record(
        &mut self,
        id: u64,
        offset: u32,
        kind: RecordKind,
        values: impl IntoIterator<Item = Location>,
        live_outs: impl IntoIterator<Item = LiveOut>,
    ) -> u32 {
        let values = append(&mut self.values, values);
        let live_outs = append(&mut self.live_outs, live_outs);
        self.records.push(Record { id, offset, kind, values, live_outs });
        self.records.len() as u32 - 1
    }

    /// The operands of a stackmap or patchpoint, or the deopt state of a statepoint.
    pub fn values_of(&self, record: &Record) -> &[Location] {
        &self.values[record.values.start as usize..record.values.end as usize]
    }

    /// The registers that are live after a patchpoint.
    pub fn live_outs_of(&self, record: &Record) -> &[LiveOut] {
        &self.live_outs[record.live_outs.start as usize..record.live_outs.end as usize]
    }

    /// Follows the live roots from record to record.
    pub fn sweep_roots(&self) -> RootSweep<'_> {
        let mut waiting: Vec<&Root> = self.roots.iter().collect();
        waiting.sort_by_key(|root| root.records.start);
        RootSweep { waiting: waiting.into_iter().peekable(), live: Vec::new() }
    }
}

fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = pool.len() as u32;
    pool.extend(items);
    start..pool.len() as u32
}

/// The roots of each record in turn, in time proportional to their number.
pub struct RootSweep<'a> {
    waiting: std::iter::Peekable<std::vec::IntoIter<&'a Root>>,
    live: Vec<&'a Root>,
}

impl<'a> RootSweep<'a> {
    /// The roots that are live at `record`, which must not be less than in the previous call.
    pub fn advance(&mut self, record: u32) -> &[&'a Root] {
        while let Some(root) = self.waiting.next_if(|root| root.records.start <= record) {
            self.live.push(root);
        }
        self.live.retain(|root| root.records.end > record);
        &self.live
    }
}
