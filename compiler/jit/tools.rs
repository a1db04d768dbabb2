//! Tells gdb and perf about code in memory, in the ways that their manuals lay down.

use std::fs::OpenOptions;
use std::io::Write;
use std::ptr::null_mut;
use std::sync::Mutex;

use super::lock;
use crate::error::{Error, Result};

/// Which tools are to be told.
#[derive(Clone, Copy)]
pub(crate) struct Tools {
    pub gdb: bool,
    pub perf_map: bool,
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    image: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    subject: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

// SAFETY: gdb looks for this name and the next. A program may have only one JIT that defines them.
#[unsafe(export_name = "__jit_debug_descriptor")]
static mut DESCRIPTOR: Descriptor = Descriptor { version: 1, action: 0, subject: null_mut(), first: null_mut() };

/// Guards [`DESCRIPTOR`] and its list.
static LIST: Mutex<()> = Mutex::new(());

/// gdb keeps a breakpoint here.
#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn notify() {
    std::hint::black_box(&raw const DESCRIPTOR);
}

/// An ELF file that gdb knows of until this is dropped.
pub(super) struct Registration {
    /// The address of its [`Entry`].
    entry: usize,
    _image: Vec<u8>,
}

impl Registration {
    pub fn new(image: Vec<u8>) -> Self {
        let (size, _guard) = (image.len() as u64, lock(&LIST));
        // SAFETY: the lock is held, and every entry of the list is alive.
        let entry = unsafe {
            let next = DESCRIPTOR.first;
            let entry = Box::into_raw(Box::new(Entry { next, previous: null_mut(), image: image.as_ptr(), size }));
            if let Some(next) = next.as_mut() {
                next.previous = entry;
            }
            (DESCRIPTOR.first, DESCRIPTOR.subject, DESCRIPTOR.action) = (entry, entry, REGISTER);
            entry
        };
        notify();
        Registration { entry: entry as usize, _image: image }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let (entry, _guard) = (self.entry as *mut Entry, lock(&LIST));
        // SAFETY: as in `new`, which made this entry and gave it to nobody else to free.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => DESCRIPTOR.first = next,
            }
            (DESCRIPTOR.subject, DESCRIPTOR.action) = (entry, UNREGISTER);
            notify();
            drop(Box::from_raw(entry));
        }
    }
}

/// Adds a line for each function's address, size and name.
pub(super) fn extend_perf_map(functions: impl Iterator<Item = (usize, u64, String)>) -> Result<()> {
    let line = |(address, size, name): (_, _, String)| format!("{address:x} {size:x} {}\n", name.replace('\n', " "));
    let (path, text) = (format!("/tmp/perf-{}.map", std::process::id()), functions.map(line).collect::<String>());
    let file = OpenOptions::new().create(true).append(true).open(&path);
    let written = file.and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| Error::new(format!("cannot write {path}: {error}")))
}
