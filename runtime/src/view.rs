//! A record read in place, the same whichever format holds it. Nothing here allocates.

use crate::bytes::Reader;
use crate::{Error, LiveOut, Location, RecordKind, compact, version3};

/// A record inside a table.
#[derive(Clone, Copy, Debug)]
pub struct RecordView<'a> {
    pub id: u64,
    /// In bytes from the function's address.
    pub offset: u32,
    pub kind: RecordKind,
    pub(crate) values: Locations<'a>,
    pub(crate) roots: Roots<'a>,
    pub(crate) live_outs: &'a [u8],
}

impl<'a> RecordView<'a> {
    /// The operands of a stackmap or patchpoint, or the deopt state of a statepoint.
    pub fn values(&self) -> Locations<'a> {
        self.values
    }

    /// The references that are live at a statepoint.
    pub fn roots(&self) -> Roots<'a> {
        self.roots
    }

    /// The registers that are live after a patchpoint.
    pub fn live_outs(&self) -> impl ExactSizeIterator<Item = LiveOut> + use<'a> {
        let (entries, _) = self.live_outs.as_chunks::<LIVE_OUT_SIZE>();
        entries.iter().map(|&[low, high, _, size]| LiveOut { register: u16::from_le_bytes([low, high]), size })
    }
}

/// Both formats store a live-out as a 16-bit register, a zero byte and a size.
pub(crate) const LIVE_OUT_SIZE: usize = 4;

pub(crate) fn write_live_outs(out: &mut Vec<u8>, live_outs: &[LiveOut]) {
    for live_out in live_outs {
        out.extend(live_out.register.to_le_bytes());
        out.extend([0, live_out.size]);
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Encoding<'a> {
    Version3 { constants: &'a [u8] },
    Compact { frame_register: u16 },
}

/// A list of locations inside a table. It ends after its first error.
#[derive(Clone, Copy, Debug)]
pub struct Locations<'a> {
    pub(crate) reader: Reader<'a>,
    pub(crate) remaining: u32,
    pub(crate) encoding: Encoding<'a>,
}

impl Locations<'_> {
    /// How many locations the table says are left.
    pub fn remaining(&self) -> usize {
        self.remaining as usize
    }
}

impl Iterator for Locations<'_> {
    type Item = Result<Location, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        let location = match self.encoding {
            Encoding::Version3 { constants } => version3::read_location(&mut self.reader, constants),
            Encoding::Compact { frame_register } => compact::read_location(&mut self.reader, frame_register),
        };
        Some(location.inspect_err(|_| self.remaining = 0))
    }
}

/// A reference at one record; see [`Root`](crate::Root).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RootView {
    pub base: Location,
    pub derived: Location,
}

/// The roots of a record inside a table. The list ends after its first error.
#[derive(Clone, Copy, Debug)]
pub struct Roots<'a>(pub(crate) RootSource<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum RootSource<'a> {
    None,
    Version3(Locations<'a>),
    Compact(compact::Window<'a>),
}

impl Roots<'_> {
    /// False if every root is known to be its own base.
    #[inline]
    pub fn may_have_derived(&self) -> bool {
        match &self.0 {
            RootSource::None => false,
            RootSource::Version3(_) => true,
            RootSource::Compact(window) => window.has_derived,
        }
    }
}

impl Iterator for Roots<'_> {
    type Item = Result<RootView, Error>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let root = match &mut self.0 {
            RootSource::None => return None,
            RootSource::Version3(locations) => version3::read_root(locations),
            RootSource::Compact(window) => window.next_root(),
        };
        root.inspect_err(|_| self.0 = RootSource::None).transpose()
    }
}
