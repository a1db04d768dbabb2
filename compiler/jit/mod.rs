//! Links an [`Object`](crate::output::Object) into this process's memory, and takes it out again.
//!
//! Each linked object stands alone: it reaches every other through a table of addresses of its own, so that a
//! definition can be replaced or freed by storing one word for each object that uses it.

mod caches;
mod code;
mod free_list;
#[cfg(test)]
mod free_list_tests;
mod host;
mod layout;
mod link;
mod maps;
mod memory;
mod pages;
mod patch;
mod snippets;
mod symbols;
mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use code::Code;
pub(crate) use link::Resolve;
use pages::Sharing;
pub(crate) use patch::Described;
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
    flusher: caches::Flusher,
    memory: Mutex<memory::Memory>,
    pub symbols: symbols::Symbols,
    pub maps: maps::SharedMaps,
}

impl Linker {
    pub fn new(target: &'static Target, tools: Tools, private_code: bool) -> Result<Arc<Linker>> {
        let unsupported = || Error::new(format!("the JIT doesn't support {}", target.facts.triple));
        let rules = target.linking.first().ok_or_else(unsupported)?;
        let (snippets, flusher) =
            (snippets::Snippets::new(target, rules)?, caches::Flusher::new(target, &rules.caches)?);
        let sharing = match () {
            _ if private_code || tools.gdb => Sharing::Private,
            _ if flusher.is_needed() => Sharing::SharedAndRemapped,
            _ => Sharing::Shared,
        };
        let (memory, (symbols, maps)) = (memory::Memory::new(sharing).into(), Default::default());
        Ok(Arc::new(Linker { target, rules, tools, snippets, flusher, memory, symbols, maps }))
    }

    pub fn bytes_in_use(&self) -> usize {
        lock(&self.memory).bytes_in_use
    }
}

/// No user code runs under the JIT's locks, so a poisoned one still guards whole data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
