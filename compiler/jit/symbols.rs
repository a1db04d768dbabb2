//! The names that linked code can use, and the words that hold their addresses.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Resolve, host, lock};

#[derive(Default)]
pub(crate) struct Symbols {
    table: Mutex<FxHashMap<Arc<str>, Entry>>,
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub address: usize,
    /// If so, the address is that of a control block for `__emutls_get_address`.
    pub is_thread_local: bool,
    /// The start of the code that it comes from, unless the host has it.
    pub owner: Option<usize>,
}

#[derive(Default)]
struct Entry {
    /// `None` once it has been freed.
    definition: Option<Definition>,
    slots: FxHashSet<Slot>,
}

/// The address of a word through which code reaches something. It is valid for as long as that code is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot(pub usize);

impl Slot {
    /// Running code sees either the old address or the new.
    pub fn set(self, address: usize) {
        // SAFETY: the word is aligned, and its code unbinds it before being freed.
        unsafe { AtomicUsize::from_ptr(self.0 as *mut usize) }.store(address, Ordering::Release);
    }
}

impl Entry {
    fn set(&mut self, definition: Option<Definition>) {
        let address = definition.map_or(host::call_to_freed_code as *const () as usize, |found| found.address);
        self.definition = definition;
        self.slots.iter().for_each(|slot| slot.set(address));
    }
}

impl Definition {
    fn of_host(address: usize) -> Self {
        Definition { address, is_thread_local: false, owner: None }
    }
}

impl Symbols {
    pub fn address(&self, name: &str) -> Option<usize> {
        Some(self.find(name)?.address)
    }

    pub fn define_for_host(&self, name: &str, address: usize) {
        self.define(name.into(), Definition::of_host(address));
    }

    /// Replaces any earlier definition, also in the code that uses it.
    pub(super) fn define(&self, name: Arc<str>, definition: Definition) {
        lock(&self.table).entry(name).or_default().set(Some(definition));
    }

    fn find(&self, name: &str) -> Option<Definition> {
        lock(&self.table).get(name)?.definition
    }

    /// Looks a name up, and keeps `slot` up to date with it until it is unbound.
    ///
    /// No lock is held during `resolve`, so that it may compile what it is asked for.
    pub(super) fn bind(&self, name: &Arc<str>, slot: Slot, resolve: Resolve<'_>) -> Option<Definition> {
        let from_outside = match self.find(name) {
            Some(_) => None,
            None => Some(Definition::of_host(resolve(name).or_else(|| host::find_symbol(name))?)),
        };
        let mut table = lock(&self.table);
        let definition = table.get(name).and_then(|entry| entry.definition).or(from_outside)?;
        let entry = table.entry(name.clone()).or_default();
        if entry.definition.is_none() {
            entry.set(Some(definition));
        }
        entry.slots.insert(slot);
        slot.set(definition.address);
        Some(definition)
    }

    pub(super) fn unbind(&self, name: &str, slot: Slot) {
        self.release(name, |entry| _ = entry.slots.remove(&slot));
    }

    /// Takes a definition away, unless it has been replaced.
    pub(super) fn withdraw(&self, name: &str, owner: usize) {
        self.release(name, |entry| {
            if entry.definition.is_some_and(|definition| definition.owner == Some(owner)) {
                entry.set(None);
            }
        });
    }

    fn release(&self, name: &str, change: impl FnOnce(&mut Entry)) {
        let mut table = lock(&self.table);
        let Some(entry) = table.get_mut(name) else { return };
        change(entry);
        if entry.definition.is_none() && entry.slots.is_empty() {
            table.remove(name);
        }
    }
}
