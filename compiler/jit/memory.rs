//! Shares large chunks of [`Pages`] out among objects, so that adding and freeing one maps nothing.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::free_list::{Extent, FreeList};
use super::pages::{Pages, Sharing};
use crate::error::{Error, Result};

/// The usual size of each half of a chunk: a multiple of every page size, and free until it is touched.
const CHUNK_BYTES: usize = 16 << 20;

pub(super) struct Memory {
    chunks: Vec<Chunk>,
    sharing: Sharing,
    pub bytes_in_use: usize,
}

/// The memory of one object.
#[derive(Clone)]
pub(super) struct Allocation {
    /// Can be read and run, and is written through `pages`.
    pub code: Range<usize>,
    /// Can be read and written, and starts out zero.
    pub data: Range<usize>,
    pub pages: Arc<Pages>,
}

struct Chunk {
    pages: Arc<Pages>,
    code: FreeList,
    data: FreeList,
    /// Data from here on is still zero, and has no pages yet.
    untouched: usize,
    allocations: usize,
}

pub(super) fn mapping_failed(error: io::Error) -> Error {
    Error::new(format!("cannot map memory for code: {error}"))
}

impl Memory {
    pub fn new(sharing: Sharing) -> Self {
        Memory { chunks: Vec::new(), sharing, bytes_in_use: 0 }
    }

    /// `code` must not be empty.
    pub fn allocate(&mut self, code: Extent, data: Extent) -> Result<Allocation> {
        let fitting = self.chunks.iter().position(|chunk| chunk.code.has_room(code) && chunk.data.has_room(data));
        let index = fitting.unwrap_or(self.chunks.len());
        if fitting.is_none() {
            self.chunks.push(Chunk::new(code.room(), data.room(), self.sharing).map_err(mapping_failed)?);
        }
        let allocation = self.chunks[index].allocate(code, data);
        self.bytes_in_use += allocation.code.len() + allocation.data.len();
        Ok(allocation)
    }

    pub fn free(&mut self, allocation: Allocation) {
        let holds = |chunk: &Chunk| Arc::ptr_eq(&chunk.pages, &allocation.pages);
        let Some(index) = self.chunks.iter().position(holds) else { return };
        self.bytes_in_use -= allocation.code.len() + allocation.data.len();
        let chunk = &mut self.chunks[index];
        chunk.code.give_back(allocation.code);
        chunk.data.give_back(allocation.data);
        chunk.allocations -= 1;
        // One empty chunk of the usual size stays, so that code that comes and goes doesn't map one each time.
        let is_oversized = chunk.pages.code().len().max(chunk.pages.data().len()) > CHUNK_BYTES;
        let is_empty = |chunk: &&Chunk| chunk.allocations == 0;
        if chunk.allocations == 0 && (is_oversized || self.chunks.iter().filter(is_empty).count() > 1) {
            self.chunks.remove(index);
        }
    }
}

impl Chunk {
    fn new(code_room: usize, data_room: usize, sharing: Sharing) -> io::Result<Chunk> {
        let [code_size, data_size] = [code_room, data_room].map(|room| room.max(1).next_multiple_of(CHUNK_BYTES));
        let pages = Arc::new(Pages::new(code_size, data_size, sharing)?);
        let (code, data, untouched) = (FreeList::new(pages.code()), FreeList::new(pages.data()), pages.data().start);
        Ok(Chunk { pages, code, data, untouched, allocations: 0 })
    }

    fn allocate(&mut self, code: Extent, data: Extent) -> Allocation {
        let (code, data) = (self.code.take(code), self.data.take(data));
        let used = data.start..data.end.min(self.untouched);
        if !used.is_empty() {
            // SAFETY: the range is mapped, and nobody else has it.
            unsafe { (used.start as *mut u8).write_bytes(0, used.len()) };
        }
        self.untouched = self.untouched.max(data.end);
        self.allocations += 1;
        Allocation { code, data, pages: self.pages.clone() }
    }
}
