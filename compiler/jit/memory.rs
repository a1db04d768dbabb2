//! Memory for code and its variables.
//!
//! The pages of code are mapped twice, once to run and once to write, so no protection ever changes: adding, patching
//! and freeing code need no system call, and never stop other threads. Variables lie just after the code that runs,
//! within reach of its displacements.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};

use super::free_list::{Extent, FreeList};
use crate::error::{Error, Result};

/// The usual size of each half of a chunk: a multiple of every page size, and free until it is touched.
const CHUNK_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Memory {
    chunks: Vec<Chunk>,
    pub bytes_in_use: usize,
    /// A debugger can put breakpoints into a shared mapping only if that can be written.
    pub takes_breakpoints: bool,
}

/// The zeroed memory of one object.
pub(super) struct Allocation {
    /// Can be read and run.
    pub code: Range<usize>,
    /// Can be read and written.
    pub data: Range<usize>,
    /// The distance from an address in `code` to where it can be written.
    to_writable: usize,
}

struct Chunk {
    /// The code, and then the data.
    running: Mapping,
    writable: Mapping,
    code: FreeList,
    data: FreeList,
    /// Data from here on is still zero, and has no pages yet.
    untouched: usize,
    allocations: usize,
}

struct Mapping(Range<usize>);

impl Memory {
    /// `code` must not be empty.
    pub fn allocate(&mut self, code: Extent, data: Extent) -> Result<Allocation> {
        let fitting = self.chunks.iter().position(|chunk| chunk.code.has_room(code) && chunk.data.has_room(data));
        let index = fitting.unwrap_or(self.chunks.len());
        if fitting.is_none() {
            let chunk = Chunk::new(code.room(), data.room(), self.takes_breakpoints);
            self.chunks.push(chunk.map_err(|error| Error::new(format!("cannot map memory for code: {error}")))?);
        }
        let allocation = self.chunks[index].allocate(code, data);
        self.bytes_in_use += allocation.code.len() + allocation.data.len();
        Ok(allocation)
    }

    pub fn free(&mut self, allocation: &Allocation) {
        let holds = |chunk: &Chunk| chunk.running.0.contains(&allocation.code.start);
        let Some(index) = self.chunks.iter().position(holds) else { return };
        let chunk = &mut self.chunks[index];
        chunk.code.give_back(allocation.code.clone());
        chunk.data.give_back(allocation.data.clone());
        chunk.allocations -= 1;
        self.bytes_in_use -= allocation.code.len() + allocation.data.len();
        // One empty chunk of the usual size stays, so that code that comes and goes doesn't map one each time.
        let is_oversized = chunk.running.0.len() > 2 * CHUNK_BYTES;
        let is_empty = |chunk: &&Chunk| chunk.allocations == 0;
        if chunk.allocations == 0 && (is_oversized || self.chunks.iter().filter(is_empty).count() > 1) {
            self.chunks.remove(index);
        }
    }
}

impl Chunk {
    fn new(code_room: usize, data_room: usize, takes_breakpoints: bool) -> io::Result<Chunk> {
        use libc::{
            MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE,
        };
        let [code_size, data_size] = [code_room, data_room].map(|room| room.max(1).next_multiple_of(CHUNK_BYTES));
        let file = memory_file()?;
        file.set_len(code_size as u64)?;
        let (read_write, private) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
        let executable = PROT_EXEC | if takes_breakpoints { read_write } else { PROT_READ };
        // SAFETY: the one fixed mapping replaces the start of another that has just been made.
        let (running, writable) = unsafe {
            let running = Mapping(map(0, code_size + data_size, read_write, private, -1)?);
            map(running.0.start, code_size, executable, MAP_SHARED | MAP_FIXED, file.as_raw_fd())?;
            (running, Mapping(map(0, code_size, read_write, MAP_SHARED, file.as_raw_fd())?))
        };
        let middle = running.0.start + code_size;
        let (code, data) = (FreeList::new(running.0.start..middle), FreeList::new(middle..running.0.end));
        Ok(Chunk { running, writable, code, data, untouched: middle, allocations: 0 })
    }

    fn allocate(&mut self, code: Extent, data: Extent) -> Allocation {
        let to_writable = self.writable.0.start.wrapping_sub(self.running.0.start);
        let allocation = Allocation { code: self.code.take(code), data: self.data.take(data), to_writable };
        for used in [allocation.code.clone(), allocation.data.start..allocation.data.end.min(self.untouched)] {
            if !used.is_empty() {
                // SAFETY: the range is mapped, and nobody else has it.
                unsafe { allocation.writable(used.start).write_bytes(0, used.len()) };
            }
        }
        self.untouched = self.untouched.max(allocation.data.end);
        self.allocations += 1;
        allocation
    }
}

impl Allocation {
    /// Where one of its addresses can be written.
    pub fn writable(&self, address: usize) -> *mut u8 {
        (if self.code.contains(&address) { address.wrapping_add(self.to_writable) } else { address }) as *mut u8
    }

    /// # Safety
    /// No thread may be using the bytes that this replaces.
    pub unsafe fn write(&self, address: usize, bytes: &[u8]) {
        let holds = |range: &Range<usize>| range.start <= address && address + bytes.len() <= range.end;
        assert!(bytes.is_empty() || holds(&self.code) || holds(&self.data), "a write lies outside its object");
        // SAFETY: the range was just checked, and the caller vouches for other threads.
        unsafe { self.writable(address).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    unsafe {
        match libc::memfd_create(c"cairn-jit".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}

/// # Safety
/// With `MAP_FIXED`, nothing may be using the range.
unsafe fn map(address: usize, size: usize, protection: c_int, flags: c_int, file: c_int) -> io::Result<Range<usize>> {
    // SAFETY: the caller vouches for a fixed range, and any other is the kernel's choice.
    match unsafe { libc::mmap(address as *mut _, size, protection, flags, file, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start as usize..start as usize + size),
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: a chunk goes only when all its allocations have.
        unsafe { libc::munmap(self.0.start as *mut _, self.0.len()) };
    }
}
