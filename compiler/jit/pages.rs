//! Pages that can be run, and two ways to change them without making them writable.
//!
//! Shared pages are mapped a second time to be written, which is quick. Private ones are replaced by a changed copy,
//! which a debugger and `fork` need: the kernel sets no breakpoint in a shared page that can't be written.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::Mutex;

use libc::{MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE};

use super::lock;

const RUNNABLE: c_int = PROT_READ | PROT_EXEC;
const WRITABLE: c_int = PROT_READ | PROT_WRITE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    Shared,
    /// Mapped anew after each write. An emulator keeps the translation of a page until it sees that page change, and
    /// qemu-user heeds neither a write through another mapping nor the flushing of caches.
    SharedAndRemapped,
    Private,
}

/// Pages of code, and just after them pages of data, which are within reach of the code's displacements.
pub(super) struct Pages {
    whole: Mapping,
    code_size: usize,
    writer: Writer,
}

enum Writer {
    SecondMapping { writable: Mapping, to_remap: Option<File> },
    Copies(Mutex<()>),
}

struct Mapping(Range<usize>);

impl Pages {
    /// The sizes must be whole pages.
    pub fn new(code_size: usize, data_size: usize, sharing: Sharing) -> io::Result<Pages> {
        let whole = Mapping::anonymous(code_size + data_size)?;
        let code = whole.0.start..whole.0.start + code_size;
        let writer = if sharing == Sharing::Private {
            whole.make_runnable(code_size)?;
            Writer::Copies(Mutex::default())
        } else {
            let file = memory_file(code_size)?;
            // SAFETY: the fixed mapping replaces the start of another that has just been made.
            let writable = unsafe {
                map(code, RUNNABLE, MAP_SHARED | MAP_FIXED, file.as_raw_fd(), 0)?;
                Mapping(map(0..code_size, WRITABLE, MAP_SHARED, file.as_raw_fd(), 0)?)
            };
            Writer::SecondMapping { writable, to_remap: (sharing == Sharing::SharedAndRemapped).then_some(file) }
        };
        Ok(Pages { whole, code_size, writer })
    }

    pub fn code(&self) -> Range<usize> {
        self.whole.0.start..self.data().start
    }

    pub fn data(&self) -> Range<usize> {
        self.whole.0.start + self.code_size..self.whole.0.end
    }

    /// Other threads may go on running the rest of the pages.
    ///
    /// # Safety
    /// The bytes must go where code is, and no thread may be using those that they replace.
    pub unsafe fn write(&self, address: usize, bytes: &[u8]) -> io::Result<()> {
        let pages = address - address % page_size()..(address + bytes.len()).next_multiple_of(page_size());
        let offset = |address| address - self.whole.0.start;
        // SAFETY: the caller vouches for the bytes. The pages are ours, and the rest of them stays as it is.
        unsafe {
            match &self.writer {
                Writer::SecondMapping { writable, to_remap } => {
                    writable.write(offset(address), bytes);
                    let Some(file) = to_remap else { return Ok(()) };
                    map(pages.clone(), RUNNABLE, MAP_SHARED | MAP_FIXED, file.as_raw_fd(), offset(pages.start))
                        .map(drop)
                }
                Writer::Copies(turn) => {
                    let (_turn, copy) = (lock(turn), Mapping::anonymous(pages.len())?);
                    copy.write(0, std::slice::from_raw_parts(pages.start as *const u8, pages.len()));
                    copy.write(address - pages.start, bytes);
                    copy.make_runnable(pages.len())?;
                    copy.move_to(pages.start)
                }
            }
        }
    }
}

pub(super) fn page_size() -> usize {
    // SAFETY: the call touches no memory of ours.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

fn memory_file(size: usize) -> io::Result<File> {
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    let file = unsafe {
        match libc::memfd_create(c"cairn-jit".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => return Err(io::Error::last_os_error()),
            descriptor => File::from_raw_fd(descriptor),
        }
    };
    file.set_len(size as u64).map(|()| file)
}

/// # Safety
/// With `MAP_FIXED`, whatever is using the range must be content with the new mapping.
unsafe fn map(at: Range<usize>, access: c_int, flags: c_int, file: c_int, offset: usize) -> io::Result<Range<usize>> {
    // SAFETY: the caller vouches for a fixed range, and any other is the kernel's choice.
    match unsafe { libc::mmap(at.start as *mut _, at.len(), access, flags, file, offset as libc::off_t) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start as usize..start as usize + at.len()),
    }
}

impl Mapping {
    fn anonymous(size: usize) -> io::Result<Mapping> {
        // SAFETY: the kernel chooses the range.
        unsafe { map(0..size, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) }.map(Mapping)
    }

    /// # Safety
    /// The bytes that this replaces must be writable, and in no use.
    unsafe fn write(&self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.0.len(), "a write lies outside its mapping");
        // SAFETY: the range was just checked, and the caller vouches for the rest.
        unsafe { ((self.0.start + offset) as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// Applies to the first `size` bytes.
    fn make_runnable(&self, size: usize) -> io::Result<()> {
        // SAFETY: the pages are ours, and Rust has no reference into them.
        match unsafe { libc::mprotect(self.0.start as *mut _, size.min(self.0.len()), RUNNABLE) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// Replaces the pages at `address` in one step. Their owner unmaps these from then on.
    ///
    /// # Safety
    /// Whatever is using those pages must be content with these.
    unsafe fn move_to(self, address: usize) -> io::Result<()> {
        let (size, flags) = (self.0.len(), libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED);
        // SAFETY: the caller vouches for the destination.
        if unsafe { libc::mremap(self.0.start as *mut _, size, size, flags, address) } == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        std::mem::forget(self);
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: every allocation keeps its pages alive.
        unsafe { libc::munmap(self.0.start as *mut _, self.0.len()) };
    }
}
