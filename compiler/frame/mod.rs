//! Lays out a function's stack frame, and writes the steps that build it and take it down.
//!
//! Machine IR keeps its `Slot` operands: the emitter asks the [`Frame`] for their addresses as it encodes.
//! `targetdesc/base/frame.td` has the picture of a frame.

mod address;
mod check;
mod options;
mod saves;
mod sequence;
mod slots;
mod steps;
mod usage;

pub use address::{Address, FarBase};
pub use check::{check_allocation, check_frame};
use cranelift_entity::SecondaryMap;
pub use options::FrameOptions;
pub use saves::Save;
pub use sequence::{FrameStep, Sequence, UnwindRow};

use crate::error::{Error, Result};
use crate::mir::Function;
use crate::target::{self, BranchMarks, PReg, Slot};
use options::PAGE_BYTES;
use usage::Usage;

/// Every offset in a frame has to fit a stack map's 32 bits, with room to spare for an offset into an argument.
const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 16);

/// The frame of one function after another.
#[derive(Default)]
pub struct Frame {
    pub shape: Shape,
    /// The caller's registers that the prologue stores, from the top down.
    pub saves: Vec<Save>,
    pub prologue: Sequence,
    /// Without the return.
    pub epilogue: Sequence,
    pub has_entry_stub: bool,
    pub marks: Option<&'static BranchMarks>,
    addresses: SecondaryMap<Slot, Address>,
    usage: Usage,
    by_heat: Vec<(f32, Slot)>,
}

/// The measures of a frame. A depth is a distance down from the CFA.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// Of the stack pointer after the prologue, but for realignment.
    pub depth: i64,
    /// Of the stack pointer once the registers that are pushed have been.
    pushed_depth: i64,
    /// Of the last saved register.
    saves_depth: i64,
    /// How far below the stack pointer the function may keep things.
    red_zone: i64,
    /// Where the frame pointer points, from the CFA, if there is one.
    pub frame_pointer_at: Option<i64>,
    /// The same within the prologue. Probing borrows the frame pointer even where the body has none.
    anchor_at: Option<i64>,
    /// From the CFA.
    pub return_address_at: i32,
    realign_to: Option<u32>,
    is_dynamic: bool,
    has_base_pointer: bool,
    is_leaf: bool,
    is_probed: bool,
    is_signed: bool,
}

impl Shape {
    /// Whether the stack pointer is `depth` below the CFA throughout the body.
    pub fn is_fixed(&self) -> bool {
        !self.is_dynamic && self.realign_to.is_none()
    }

    /// The register and offset that give the CFA throughout the body.
    pub fn cfa(&self, rules: &target::Frame) -> (PReg, i64) {
        self.frame_pointer_at.map_or((rules.stack_pointer, self.depth), |at| (rules.frame_pointer, -at))
    }
}

impl Frame {
    /// Lays out the frame of a function whose registers are allocated.
    pub fn lay_out(&mut self, func: &mut Function, options: &FrameOptions) -> Result<()> {
        let rules = &func.target.facts.stack;
        self.usage.scan(func);
        // A runtime may write a call over any record.
        let is_leaf = !func.frame.has_calls && !self.usage.has_records;
        self.has_entry_stub = rules.entry_stub.is_some() && (!is_leaf || self.usage.reads_global_pointer);
        self.shape = Shape {
            red_zone: if options.no_red_zone { 0 } else { rules.red_zone.into() },
            realign_to: func.frame.realign_to,
            is_dynamic: func.frame.is_dynamic,
            has_base_pointer: func.frame.base_pointer,
            is_leaf,
            ..Shape::default()
        };
        self.marks = options.marks;
        self.measure(func)?;
        if options.probes && self.may_skip_a_page(rules) {
            if !func.convention.preserved.iter().any(|kept| kept.regs.contains(&rules.frame_pointer)) {
                return Err(Error::new("\"probe-stack\" needs a calling convention that preserves the frame pointer"));
            }
            self.shape.is_probed = true;
            self.measure(func)?;
        }
        let is_exposed = self.saves.iter().any(|save| save.register == rules.return_address);
        self.shape.is_signed = options.signing.is_some() && (is_exposed || options.signs_in_leaf);
        steps::Steps::new(func.target, &self.shape, &self.saves).write(&mut self.prologue, &mut self.epilogue);
        if options.is_naked {
            self.prologue.clear();
            self.epilogue.clear();
        }
        Ok(())
    }

    fn measure(&mut self, func: &Function) -> Result<()> {
        saves::choose(func, self.usage.written, &mut self.shape, &mut self.saves);
        self.place_slots(func)
    }

    /// Where neither a call nor a back chain touches the bottom of each frame, two frames' gaps can add up.
    fn may_skip_a_page(&self, rules: &target::Frame) -> bool {
        let is_touched = rules.pushed_by_call > 0 || rules.linkage > 0;
        let safe = if is_touched { PAGE_BYTES - i64::from(rules.red_zone) } else { PAGE_BYTES / 4 };
        self.shape.depth + i64::from(self.shape.realign_to.unwrap_or(0)) > safe
    }

    /// Whether the instruction at this index can be encoded as it stands.
    #[inline]
    pub fn is_plain(&self, inst: usize) -> bool {
        self.usage.is_plain[inst]
    }

    /// Where a slot is, anywhere between the prologue and the epilogue.
    #[inline]
    pub fn address_of(&self, slot: Slot) -> Address {
        self.addresses[slot]
    }
}

fn too_large(func: &Function) -> Error {
    Error::at(func.frame.span.unwrap_or_default(), "the stack frame is too large: it would take 2 GiB or more")
        .help("keep large objects on the heap")
}
