//! What a collector or a deoptimiser does with one frame.

use super::machine::{Machine, WORD};
use crate::{Error, Found, Location, RecordView, RootView};

/// A compiled function's frame, suspended at a statepoint.
pub struct Frame<'walk> {
    pub(super) machine: &'walk Machine,
    pub(super) found: &'walk Found<'walk>,
}

/// A deopt value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'frame> {
    /// A constant, a register's contents or a stack object's address. Only the bits of the value's type count.
    Word(u64),
    /// The contents of a slot.
    Bytes(&'frame [u8]),
}

impl Value<'_> {
    /// The low 64 bits. Those above the width of the value's type mean nothing.
    pub fn low_word(self) -> u64 {
        match self {
            Value::Word(word) => word,
            Value::Bytes(bytes) => bytes.iter().take(WORD).rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        }
    }
}

impl<'walk> Frame<'walk> {
    /// The statepoint, and the function that it is in.
    pub fn found(&self) -> &Found<'walk> {
        self.found
    }

    /// The statepoint's record.
    pub fn record(&self) -> &RecordView<'walk> {
        &self.found.record
    }

    /// The stack pointer as it was at the call.
    pub fn stack_pointer(&self) -> usize {
        self.machine.stack_pointer
    }

    /// The deopt state.
    pub fn values(&self) -> impl Iterator<Item = Result<Value<'_>, Error>> {
        self.record().values().map(|location| self.value(location?))
    }

    /// The addresses of the stack objects in an explicit `gc-live` bundle. The runtime knows where they hold references.
    pub fn stack_objects(&self) -> impl Iterator<Item = Result<usize, Error>> {
        self.record().roots().filter_map(|root| match root.map(|root| root.base) {
            Ok(Location::Direct { register, offset }) => Some(self.machine.address(register, offset, 0)),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        })
    }

    /// Calls `relocate` with the old address of each object that the frame refers to, and stores what it returns.
    ///
    /// Derived pointers move with their bases. An object may be passed more than once, always by its old address. Null
    /// is not passed. A collector that doesn't move objects marks the object and returns its argument.
    #[inline]
    pub fn update_roots(&mut self, mut relocate: impl FnMut(usize) -> usize) -> Result<(), Error> {
        // Derived pointers go first, while their bases' locations still hold old addresses.
        let is_derived = |root: &RootView| root.base != root.derived;
        if self.record().roots().may_have_derived() {
            self.for_each_root(|root| if is_derived(&root) { self.update(root, &mut relocate) } else { Ok(()) })?;
        }
        self.for_each_root(|root| if is_derived(&root) { Ok(()) } else { self.update(root, &mut relocate) })
    }

    #[inline]
    fn for_each_root(&self, mut visit: impl FnMut(RootView) -> Result<(), Error>) -> Result<(), Error> {
        for (index, root) in self.record().roots().enumerate() {
            let root = root?;
            if !(self.found.repeats_roots && self.is_listed_before(index, root.derived)) {
                visit(root)?;
            }
        }
        Ok(())
    }

    fn is_listed_before(&self, index: usize, derived: Location) -> bool {
        self.record().roots().take(index).flatten().any(|earlier| earlier.derived == derived)
    }

    #[inline(always)]
    fn update(&self, root: RootView, relocate: &mut impl FnMut(usize) -> usize) -> Result<(), Error> {
        let (Some(_), Some(size)) = (stored_size(root.base), stored_size(root.derived)) else { return Ok(()) };
        for lane in 0..size.div_ceil(WORD) {
            let derived = self.machine.place(root.derived, lane)?;
            let base = if root.base == root.derived { derived } else { self.machine.place(root.base, lane)? }.read();
            if base != 0 {
                derived.write(derived.read().wrapping_sub(base).wrapping_add(relocate(base)));
            }
        }
        Ok(())
    }

    fn value(&self, location: Location) -> Result<Value<'_>, Error> {
        Ok(match location {
            Location::Constant(value) => Value::Word(value as u64),
            Location::Direct { register, offset } => Value::Word(self.machine.address(register, offset, 0)? as u64),
            Location::Register { .. } => Value::Word(self.machine.place(location, 0)?.read() as u64),
            Location::Indirect { register, offset, size } => Value::Bytes(self.machine.memory(register, offset, size)?),
        })
    }
}

/// The size of a location that can be updated.
#[inline]
fn stored_size(location: Location) -> Option<usize> {
    match location {
        Location::Register { size, .. } | Location::Indirect { size, .. } => Some(size.into()),
        Location::Direct { .. } | Location::Constant(_) => None,
    }
}
