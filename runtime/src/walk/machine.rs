//! The registers and memory of a suspended frame. Every address that a table leads to is checked here.

use super::host::{self, REGISTER_COUNT};
use crate::{Error, Location, compact};

pub(super) const WORD: usize = size_of::<usize>();

/// A frame's view of the machine.
pub(super) struct Machine {
    pub stack_pointer: usize,
    pub return_address: usize,
    /// The stack between `stack_pointer` and this is mapped.
    stack_end: usize,
    /// The slot in which an inner compiled frame saved each register. Where it is zero, the unwinder has the register.
    slots: [usize; REGISTER_COUNT],
    unwinder: host::Context,
}

/// Where a word can be read and written. Only [`Machine`] makes one, after checking it.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Memory(usize),
    Unwinder(host::Context, u16),
}

impl Place {
    #[inline]
    pub fn read(self) -> usize {
        match self {
            // SAFETY: the address was checked to be on the live stack.
            Place::Memory(address) => unsafe { (address as *const usize).read_unaligned() },
            // SAFETY: the context is the running callback's, and has a slot for every callee-saved register.
            Place::Unwinder(context, register) => unsafe { host::_Unwind_GetGR(context, register.into()) },
        }
    }

    #[inline]
    pub fn write(self, value: usize) {
        match self {
            // SAFETY: as in `read`; the frames that own the stack are suspended.
            Place::Memory(address) => unsafe { (address as *mut usize).write_unaligned(value) },
            // SAFETY: as in `read`.
            Place::Unwinder(context, register) => unsafe { host::_Unwind_SetGR(context, register.into(), value) },
        }
    }
}

impl Machine {
    /// # Safety
    /// `unwinder` must be the context of a running unwinder callback that outlives the result, at a frame with this
    /// stack pointer, and `stack_end` must be further out on the same stack.
    pub unsafe fn new(unwinder: host::Context, stack_pointer: usize, return_address: usize, stack_end: usize) -> Self {
        Self { stack_pointer, return_address, stack_end, slots: [0; REGISTER_COUNT], unwinder }
    }

    /// Becomes the caller's view.
    #[inline(always)]
    pub fn step_out(&mut self, layout: &compact::Layout<'_>) -> Result<(), Error> {
        let rule = layout.frame;
        let frame_address = self.register(rule.frame_register)?.wrapping_add_signed(rule.frame_offset as isize);
        if frame_address <= self.stack_pointer || frame_address > self.stack_end {
            return Err(Error::OutsideStack);
        }
        for saved in layout.saved_registers() {
            let saved = saved?;
            let slot = self.checked(frame_address, saved.offset, WORD)?;
            *self.slots.get_mut(usize::from(saved.register)).ok_or(Error::Register(saved.register))? = slot;
        }
        self.return_address = Place::Memory(self.checked(frame_address, rule.return_address_offset, WORD)?).read();
        self.stack_pointer = frame_address;
        Ok(())
    }

    /// The place of word number `lane` of a value that is in a register or in memory.
    #[inline(always)]
    pub fn place(&self, location: Location, lane: usize) -> Result<Place, Error> {
        match location {
            Location::Indirect { register, offset, size } if (lane + 1) * WORD <= size.into() => {
                Ok(Place::Memory(self.address(register, offset, size.into())? + lane * WORD))
            }
            Location::Register { register, size } if lane == 0 && usize::from(size) <= WORD => {
                self.register_place(register)
            }
            _ => Err(Error::Damaged("a location doesn't hold the word that is needed")),
        }
    }

    /// The bytes at `register + offset`.
    pub fn memory(&self, register: u16, offset: i32, size: u16) -> Result<&[u8], Error> {
        let address = self.address(register, offset, size.into())?;
        // SAFETY: the range is on the live stack, and a frame writes to that only while it is borrowed mutably.
        Ok(unsafe { std::slice::from_raw_parts(address as *const u8, size.into()) })
    }

    /// `register + offset`, if `size` bytes there are on the stack.
    #[inline]
    pub fn address(&self, register: u16, offset: i32, size: usize) -> Result<usize, Error> {
        self.checked(self.register(register)?, offset, size)
    }

    #[inline]
    fn checked(&self, base: usize, offset: i32, size: usize) -> Result<usize, Error> {
        let address = base.wrapping_add_signed(offset as isize);
        let inside = address >= self.stack_pointer && address <= self.stack_end - size;
        if inside { Ok(address) } else { Err(Error::OutsideStack) }
    }

    #[inline(always)]
    fn register(&self, register: u16) -> Result<usize, Error> {
        if register == host::STACK_POINTER { Ok(self.stack_pointer) } else { Ok(self.register_place(register)?.read()) }
    }

    #[inline]
    fn register_place(&self, register: u16) -> Result<Place, Error> {
        match self.slots.get(usize::from(register)) {
            Some(&slot) if slot != 0 => Ok(Place::Memory(slot)),
            _ if host::is_callee_saved(register) => Ok(Place::Unwinder(self.unwinder, register)),
            _ => Err(Error::Register(register)),
        }
    }
}
