//! A module in memory, and all that has to be undone to free it.

use std::ffi::{c_char, c_int};
use std::fmt;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use cairn_runtime::compact::{self, OffsetWidth};
use cairn_runtime::{FunctionMaps, StackMaps};
use rustc_hash::FxHashMap;

use super::memory::{Allocation, mapping_failed};
use super::patch::{Site, SiteData};
use super::symbols::Slot;
use super::{Linker, host, lock};
use crate::error::{Error, Result};

/// A compiled module. Dropping it frees its code, variables, maps and unwind tables.
///
/// No thread may be running the code then, have a frame of it on its stack, or use its addresses later. That is part
/// of what a caller promises when it turns an address into a function. It may outlive its [`Jit`](crate::Jit).
pub struct Code {
    pub(super) linker: Arc<Linker>,
    pub(super) allocation: Allocation,
    pub(super) exports: FxHashMap<Arc<str>, usize>,
    pub(super) imports: Vec<(Arc<str>, Slot)>,
    pub(super) functions: Vec<MappedFunction>,
    /// In order of id.
    pub(super) sites: Vec<SiteData>,
    pub(super) constructors: Vec<usize>,
    pub(super) destructors: Vec<usize>,
    unwind_tables: Vec<usize>,
    pub(super) registration: Option<super::tools::Registration>,
}

pub(super) struct MappedFunction {
    name: String,
    pub code: Range<usize>,
    pub maps: FunctionMaps,
    /// The same in the compact format, which the frame walker reads.
    table: Vec<u8>,
}

impl MappedFunction {
    pub fn new(name: String, code: Range<usize>, maps: FunctionMaps) -> Self {
        let mut table = Vec::new();
        compact::write_function(&maps, OffsetWidth::Smallest, &mut table);
        MappedFunction { name, code, maps, table }
    }
}

impl Code {
    pub(super) fn new(linker: Arc<Linker>, allocation: Allocation) -> Code {
        let (exports, imports, functions, sites, constructors, destructors, unwind_tables) = Default::default();
        Code {
            linker,
            allocation,
            exports,
            imports,
            functions,
            sites,
            constructors,
            destructors,
            unwind_tables,
            registration: None,
        }
    }

    pub(super) fn start(&self) -> usize {
        self.allocation.code.start
    }

    /// Writes instructions, and flushes the caches.
    ///
    /// # Safety
    /// They must lie in this code, and no thread may be using the bytes that they replace.
    pub(super) unsafe fn write(&self, address: usize, instructions: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe {
            self.allocation.pages.write(address, instructions).map_err(mapping_failed)?;
            self.linker.flusher.flush(address..address + instructions.len());
        }
        Ok(())
    }

    pub(super) fn register_unwind_table(&mut self, address: usize) {
        // SAFETY: the table is complete, and is deregistered before it is freed.
        unsafe { host::__register_frame(address) };
        self.unwind_tables.push(address);
    }

    pub(super) fn add_maps(&mut self, function: MappedFunction) -> Result<()> {
        // SAFETY: the bytes never move or change, and `drop` takes them out of the maps before it frees them.
        let table = unsafe { std::slice::from_raw_parts(function.table.as_ptr(), function.table.len()) };
        let code = function.code.start as u64..function.code.end as u64;
        self.linker.maps.change(|maps| maps.insert_function(code, table))?.map_err(|it| Error::new(it.to_string()))?;
        self.functions.push(function);
        Ok(())
    }

    /// The address of a function or variable that the module defines, unless it is `internal` or `private`.
    pub fn address(&self, name: &str) -> Result<usize> {
        let missing = || Error::new(format!("the module exports nothing called `{name}`"));
        self.exports.get(name).copied().ok_or_else(missing)
    }

    /// A function of the module, as a function pointer of type `F`.
    ///
    /// # Safety
    /// `F` must be an `extern "C"` or `extern "C-unwind"` pointer with the function's signature, and must not be called
    /// after this is dropped. Cairn checks the types of a function's code, but not what it does to memory, nor that the
    /// addresses that its imports have, now or later, are fit to be called.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        const { assert!(size_of::<F>() == size_of::<usize>(), "the type must be a function pointer") };
        // SAFETY: the sizes agree, and the caller vouches for the type.
        self.address(name).map(|address| unsafe { std::mem::transmute_copy(&address) })
    }

    /// The name, address and stack maps of each function that has any.
    pub fn maps(&self) -> impl ExactSizeIterator<Item = (&str, usize, &FunctionMaps)> {
        self.functions.iter().map(|function| (function.name.as_str(), function.code.start, &function.maps))
    }

    /// Every patchpoint, stack map's shadow and safepoint that has bytes to patch, in order of id.
    pub fn sites(&self) -> impl ExactSizeIterator<Item = Site<'_>> {
        self.sites.iter().map(|data| Site { code: self, data })
    }

    /// The one of [`Self::sites`] that has this id.
    pub fn site(&self, id: u64) -> Result<Site<'_>> {
        let rest = &self.sites[self.sites.partition_point(|site| site.place.id < id)..];
        match rest.iter().take(2).filter(|site| site.place.id == id).count() {
            0 => Err(Error::new(format!("nothing with the id {id} has bytes to patch"))),
            1 => Ok(Site { code: self, data: &rest[0] }),
            _ => Err(Error::new(format!("several sites have the id {id}")).help("use `Code::sites`")),
        }
    }

    /// Runs the functions of `llvm.global_ctors`, with the arguments that glibc gives them.
    ///
    /// # Safety
    /// This runs the module's code. The two lists end in null, and may be null if no constructor reads them.
    pub unsafe fn run_constructors(&self, count: c_int, arguments: *mut *mut c_char, environment: *mut *mut c_char) {
        type Constructor = extern "C-unwind" fn(c_int, *mut *mut c_char, *mut *mut c_char);
        for &address in &self.constructors {
            // SAFETY: the caller vouches for the code.
            unsafe { std::mem::transmute::<usize, Constructor>(address)(count, arguments, environment) };
        }
    }

    /// Destroys the module's C++ statics, and then runs the functions of `llvm.global_dtors`.
    ///
    /// # Safety
    /// This runs the module's code. A module that has registered destructors must not be dropped without it.
    pub unsafe fn run_destructors(&self) {
        // SAFETY: the caller vouches for the code.
        unsafe {
            host::__cxa_finalize(self.start());
            for &address in self.destructors.iter().rev() {
                std::mem::transmute::<usize, extern "C-unwind" fn()>(address)();
            }
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.registration = None;
        let linker = &self.linker;
        self.exports.keys().for_each(|name| linker.symbols.withdraw(name, self.start()));
        self.imports.iter().for_each(|(name, slot)| linker.symbols.unbind(name, *slot));
        for &table in &self.unwind_tables {
            // SAFETY: it was registered, once.
            unsafe { host::__deregister_frame(table) };
        }
        let (owner, allocation, functions) = (linker.clone(), self.allocation.clone(), take(&mut self.functions));
        linker.maps.when_returned(move || {
            if !functions.is_empty() {
                let remove = |maps: &mut StackMaps<'_>| {
                    functions.iter().for_each(|function| maps.remove_function(function.code.start as u64));
                };
                owner.maps.change(remove).expect("this thread has returned the maps");
            }
            lock(&owner.memory).free(allocation);
        });
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Code({:#x?})", self.allocation.code)
    }
}
