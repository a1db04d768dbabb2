//! Rewrites the bytes that a patchpoint, a stack map's shadow or a safepoint reserves.
//!
//! A patch branches to a veneer that belongs to its site. So the shortest branch reaches any address, and changing
//! where it leads is one store of data, which no running thread can see half done.

use std::fmt;
use std::sync::Mutex;

use cairn_runtime::{FunctionMaps, LiveOut, Location, Record, RecordKind};

use super::code::{Code, MappedFunction};
use super::snippets::Snippets;
use super::symbols::Slot;
use super::{host, lock};
use crate::emit::PatchSite;
use crate::error::{Error, Result};
use crate::output::model::SymbolId;

/// A function that has stack maps.
pub(crate) struct Described {
    pub symbol: SymbolId,
    /// Without any prologue data, which the symbol's size includes.
    pub code_size: usize,
    pub maps: FunctionMaps,
    pub sites: Vec<PatchSite>,
}

impl Described {
    /// A site that is all nops has its return address at its very end. If the target needs an instruction after a call,
    /// this moves that address back, and any safepoint with it.
    pub(super) fn leave_room_after_calls(&mut self, snippets: &Snippets) {
        let room = snippets.after_call.len() as u32;
        let has_none =
            |site: &&mut PatchSite| site.returns_at == Some(site.size) && site.size as usize >= snippets.call.len();
        for site in self.sites.iter_mut().filter(has_none) {
            let (records, end) = (&mut self.maps.records, site.offset + site.size);
            let first = records.partition_point(|record| record.offset < end);
            if let Some(record) = records.get_mut(first).filter(|it| it.offset == end && it.kind != RecordKind::Site) {
                record.offset -= room;
            }
            site.returns_at = Some(site.size - room);
        }
    }
}

pub(super) struct SiteData {
    pub place: PatchSite,
    /// An index into [`Code::functions`].
    function: usize,
    veneer: usize,
    slot: Slot,
    original: Original,
    /// Whether the latest patch was a call or a jump. The lock is held while the site is rewritten.
    is_redirected: Mutex<bool>,
}

/// What restoring a site puts back. It is kept from the start, since a debugger may set breakpoints in the code.
pub(super) struct Original {
    pub bytes: Box<[u8]>,
    /// The address in the site's slot, if the bytes use its veneer.
    pub target: Option<usize>,
}

impl SiteData {
    pub fn new(place: PatchSite, function: usize, veneer: usize, slot: Slot, original: Original) -> Self {
        original.target.inspect(|&target| slot.set(target));
        SiteData { place, function, veneer, slot, original, is_redirected: Mutex::new(false) }
    }
}

/// Bytes of compiled code that a runtime may overwrite.
///
/// # Threads
/// [`Self::retarget`] is safe at any time. The other patches rewrite instructions, so no other thread may be running
/// the site's bytes meanwhile. Threads may run the rest of the function, and any number may be inside a call that a
/// patchpoint or safepoint made, since its return address never moves. No thread may be stopped inside a shadow.
#[derive(Clone, Copy)]
pub struct Site<'code> {
    pub(super) code: &'code Code,
    pub(super) data: &'code SiteData,
}

impl<'code> Site<'code> {
    /// The id that it was built with.
    pub fn id(&self) -> u64 {
        self.data.place.id
    }

    /// The address of its first byte.
    pub fn address(&self) -> usize {
        self.function().code.start + self.data.place.offset as usize
    }

    /// How many bytes it has.
    pub fn size(&self) -> usize {
        self.data.place.size as usize
    }

    /// Where its live values are at its first byte. Under `anyregcc`, the result and the arguments come first.
    pub fn values(&self) -> &'code [Location] {
        self.record().map_or(&[], |record| self.function().maps.values_of(record))
    }

    /// The registers that code in a patchpoint has to preserve.
    pub fn live_outs(&self) -> &'code [LiveOut] {
        self.record().map_or(&[], |record| self.function().maps.live_outs_of(record))
    }

    fn function(&self) -> &'code MappedFunction {
        &self.code.functions[self.data.function]
    }

    fn record(&self) -> Option<&'code Record> {
        let (records, offset) = (&self.function().maps.records, self.data.place.offset);
        let rest = records[records.partition_point(|record| record.offset < offset)..].iter();
        let mut here = rest.take_while(|record| record.offset == offset);
        here.find(|record| record.id == self.id() && record.kind == RecordKind::Site)
    }

    /// Makes the site call `target`, which may be a host function or other compiled code, at any distance.
    ///
    /// # Safety
    /// See [threads](#threads). `target` must have the site's signature and convention, and stay for as long as the site
    /// may call it. A call from a shadow must not return, since it has overwritten the code that follows.
    pub unsafe fn call(&self, target: usize) -> Result<()> {
        let snippets = &self.code.linker.snippets;
        let returns_at = self.data.place.returns_at.map_or(snippets.call_returns_at, |offset| offset as usize);
        if !snippets.has_room_for_call(self.size(), returns_at) {
            return Err(self.too_small("a call", snippets.call.len()));
        }
        let mut bytes = self.data.original.bytes.clone();
        snippets.write_call(&mut bytes, returns_at, self.code.addresses(self.data.veneer, self.address()))?;
        // SAFETY: the caller vouches for the threads and the target.
        unsafe { self.rewrite(&bytes, Some(target), true) }
    }

    /// Makes the site's first instruction a jump to `target`, at any distance.
    ///
    /// # Safety
    /// See [threads](#threads). The code at `target` finds the frame and the registers as they are at the site. It
    /// continues after a patchpoint by jumping to its end.
    pub unsafe fn jump(&self, target: usize) -> Result<()> {
        let jump = &self.code.linker.snippets.jump;
        if jump.len() > self.size() {
            return Err(self.too_small("a jump", jump.len()));
        }
        let mut bytes = self.data.original.bytes.clone();
        jump.write(&mut bytes, self.code.addresses(self.data.veneer, self.address()))?;
        // SAFETY: the caller vouches for the threads and the target.
        unsafe { self.rewrite(&bytes, Some(target), true) }
    }

    /// Puts machine code at the start of the site, and nops after it.
    ///
    /// # Safety
    /// See [threads](#threads); besides, no call from the site may be in progress. The code must do what the site
    /// stands for.
    pub unsafe fn write(&self, instructions: &[u8]) -> Result<()> {
        if instructions.len() > self.size() {
            return Err(self.too_small("the code", instructions.len()));
        }
        if !instructions.len().is_multiple_of(self.code.linker.target.facts.inst_align as usize) {
            return Err(Error::new(format!("{} bytes are not whole instructions", instructions.len())));
        }
        let mut bytes = instructions.to_vec();
        bytes.resize(self.size(), 0);
        self.code.linker.snippets.fill(&mut bytes[instructions.len()..]);
        // SAFETY: the caller vouches for the threads and the code.
        unsafe { self.rewrite(&bytes, None, false) }
    }

    /// Makes the site do what it was compiled to do.
    ///
    /// # Safety
    /// See [threads](#threads).
    pub unsafe fn restore(&self) -> Result<()> {
        // SAFETY: the caller vouches for the threads.
        unsafe { self.rewrite(&self.data.original.bytes, self.data.original.target, false) }
    }

    /// Changes where an earlier [`Self::call`] or [`Self::jump`] leads, even while other threads run the site.
    ///
    /// # Safety
    /// `target` must be fit for that patch. Threads may still be on their way to the old target.
    pub unsafe fn retarget(&self, target: usize) -> Result<()> {
        let is_redirected = lock(&self.data.is_redirected);
        if !*is_redirected {
            let message = format!("the site {} has no call or jump to retarget", self.id());
            return Err(Error::new(message).help("patch it with `call` or `jump` before other threads can run it"));
        }
        self.data.slot.set(target);
        Ok(())
    }

    /// # Safety
    /// There must be as many bytes as the site has, and no other thread may be running those.
    unsafe fn rewrite(&self, bytes: &[u8], target: Option<usize>, redirects: bool) -> Result<()> {
        let mut is_redirected = lock(&self.data.is_redirected);
        // SAFETY: the caller vouches for the size and for other threads.
        unsafe { self.code.write(self.address(), bytes) }?;
        target.inspect(|&target| self.data.slot.set(target));
        *is_redirected = redirects;
        host::synchronise_threads();
        Ok(())
    }

    fn too_small(&self, what: &str, needed: usize) -> Error {
        let (id, size) = (self.id(), self.size());
        Error::new(format!("the site {id} of {size} bytes has no room for {what}, which takes {needed}"))
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Site({}, {:#x?})", self.id(), self.address()..self.address() + self.size())
    }
}
