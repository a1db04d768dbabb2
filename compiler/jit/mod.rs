//! Links an [`Object`](crate::output::Object) into this process's memory, and takes it out again.
//!
//! Each linked object stands alone: it reaches every other through a table of addresses of its own, so that a
//! definition can be replaced or freed by storing one word for each object that uses it.

mod code;
mod free_list;
#[cfg(test)]
mod free_list_tests;
mod host;
mod layout;
mod link;
mod memory;
mod patch;
mod snippets;
mod symbols;
mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use cairn_runtime::StackMaps;
pub use code::Code;
pub(crate) use link::Described;
pub use patch::Site;
pub(crate) use tools::Tools;

use crate::error::{Error, Result};
use crate::target::{Linking, Target};

/// What all the code of one JIT shares.
pub(crate) struct Linker {
    target: &'static Target,
    rules: &'static Linking,
    tools: Tools,
    snippets: snippets::Snippets,
    memory: Mutex<memory::Memory>,
    pub symbols: symbols::Symbols,
    /// Each function's table belongs to its [`Code`], which removes it from here before dropping it.
    maps: RwLock<StackMaps<'static>>,
}

impl Linker {
    pub fn new(target: &'static Target, tools: Tools) -> Result<Arc<Linker>> {
        let unsupported = || Error::new(format!("the JIT doesn't support {}", target.facts.triple));
        let rules = target.linking.first().ok_or_else(unsupported)?;
        let snippets = snippets::Snippets::new(target, rules)?;
        let (mut memory, symbols, maps): (memory::Memory, _, _) = Default::default();
        memory.takes_breakpoints = tools.gdb;
        Ok(Arc::new(Linker { target, rules, tools, snippets, memory: memory.into(), symbols, maps }))
    }

    /// Lends out the maps of all the code, none of which can be freed meanwhile.
    pub fn with_maps<T>(&self, read: impl FnOnce(&StackMaps<'_>) -> T) -> T {
        read(&self.maps.read().unwrap_or_else(PoisonError::into_inner))
    }

    fn change_maps<T>(&self, change: impl FnOnce(&mut StackMaps<'static>) -> T) -> T {
        change(&mut self.maps.write().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn bytes_in_use(&self) -> usize {
        lock(&self.memory).bytes_in_use
    }
}

/// No user code runs under the JIT's locks, so a poisoned one still guards whole data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
