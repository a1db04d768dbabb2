//! The few instructions that the linker writes itself, encoded once, and the arithmetic of fixups.

use crate::emit::{CompiledFunction, assemble_instruction};
use crate::error::{Error, Result};
use crate::ir::GlobalId;
use crate::target::{FixupInfo, FixupOrigin, Linking, Opcode, Symbol, Target};

/// The size that [`FixupOrigin::InstPage`] counts in.
const PAGE_BYTES: i64 = 4096;

pub(super) struct Snippets {
    pub veneer: Snippet,
    pub jump: Snippet,
    pub call: Snippet,
    /// Where in `call` its callee returns to.
    pub call_returns_at: usize,
    /// What must stand at the return address of a call to a veneer.
    pub after_call: Vec<u8>,
    /// How far into a function with an entry stub a call from the same object goes.
    pub local_entry: usize,
    /// The longest first.
    nops: Vec<Vec<u8>>,
}

/// Instructions that refer to one address.
pub(super) struct Snippet {
    target: &'static Target,
    encoded: CompiledFunction,
}

/// What the formula of a fixup needs besides its addend.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    /// The symbol, or its entry in the table of addresses.
    pub referent: usize,
    /// That of the fixup, or of the first of its pair.
    pub place: usize,
    pub global_pointer: usize,
}

impl Snippets {
    pub fn new(target: &'static Target, rules: &Linking) -> Result<Self> {
        let bytes = |opcode| Ok(assemble_instruction(target, opcode, &[], None)?.code);
        let is_baseline = |&nop: &Opcode| target.facts.default_features.includes(target[nop].needs);
        let mut nops = target.facts.nops.iter().copied().filter(is_baseline).map(bytes).collect::<Result<Vec<_>>>()?;
        nops.sort_by_key(|nop| std::cmp::Reverse(nop.len()));
        let call = Snippet::new(target, target.facts.patching.call_symbol)?;
        let ends =
            call.encoded.fixups.iter().map(|fixup| fixup.offset as usize + usize::from(target[fixup.kind].bytes));
        let entry_stub = target.facts.stack.entry_stub.map(|stub| Snippet::new(target, stub)).transpose()?;
        Ok(Snippets {
            veneer: Snippet::new(target, rules.veneer)?,
            jump: Snippet::new(target, rules.jump)?,
            call_returns_at: ends.max().unwrap_or(call.len()),
            call,
            after_call: rules.after_call.map_or(Ok(Vec::new()), bytes)?,
            local_entry: entry_stub.map_or(0, |stub| stub.len()),
            nops,
        })
    }

    /// Fills a site at `addresses.place` with a call that returns `returns_at` bytes into it. What follows that stays.
    pub fn write_call(&self, site: &mut [u8], returns_at: usize, addresses: Addresses) -> Result<()> {
        let start = returns_at - self.call_returns_at;
        self.fill(&mut site[..start]);
        self.call.write(&mut site[start..], Addresses { place: addresses.place + start, ..addresses })?;
        site[returns_at..][..self.after_call.len()].copy_from_slice(&self.after_call);
        Ok(())
    }

    /// Whether a site of `size` bytes has room for that.
    pub fn has_room_for_call(&self, size: usize, returns_at: usize) -> bool {
        returns_at.checked_sub(self.call_returns_at).is_some_and(|start| start + self.call.len() <= size)
    }

    /// Fills room for whole instructions with nops.
    pub fn fill(&self, mut room: &mut [u8]) {
        for nop in &self.nops {
            let mut pieces = room.chunks_exact_mut(nop.len());
            pieces.by_ref().for_each(|piece| piece.copy_from_slice(nop));
            room = pieces.into_remainder();
        }
    }
}

impl Snippet {
    fn new(target: &'static Target, opcode: Opcode) -> Result<Self> {
        let operand = target.symbol_operand(opcode, Symbol::global(GlobalId::from_u32(0)), 0);
        Ok(Snippet { target, encoded: assemble_instruction(target, opcode, &[operand], None)? })
    }

    pub fn len(&self) -> usize {
        self.encoded.code.len()
    }

    /// Writes it at the start of `bytes`, which will lie at `addresses.place`.
    pub fn write(&self, bytes: &mut [u8], addresses: Addresses) -> Result<()> {
        bytes[..self.len()].copy_from_slice(&self.encoded.code);
        self.encoded.fixups.iter().try_for_each(|fixup| {
            let (offset, info) = (fixup.offset as usize, &self.target[fixup.kind]);
            // The addend of the second of a pair is the offset of the first.
            let is_paired = info.origin == FixupOrigin::PairedLabel;
            let (origin, addend) = if is_paired { (fixup.addend as usize, 0) } else { (offset, fixup.addend) };
            apply(info, Addresses { place: addresses.place + origin, ..addresses }, addend, &mut bytes[offset..])
        })
    }
}

/// Sets the bits of a fixup that lies at the start of `bytes`.
pub(super) fn apply(info: &FixupInfo, addresses: Addresses, addend: i64, bytes: &mut [u8]) -> Result<()> {
    let (address, place) = ((addresses.referent as i64).wrapping_add(addend), addresses.place as i64);
    let value = match info.origin {
        FixupOrigin::Absolute => address,
        FixupOrigin::InstStart | FixupOrigin::InstEnd | FixupOrigin::PairedLabel => address.wrapping_sub(place),
        FixupOrigin::InstPage => (address & -PAGE_BYTES).wrapping_sub(place & -PAGE_BYTES),
        FixupOrigin::TocPointer => address.wrapping_sub(addresses.global_pointer as i64),
    };
    if !(info.fits)(value) {
        return Err(Error::new(format!("it is out of reach of the fixup `{}`", info.name)));
    }
    let bits = (info.patch)(value).to_le_bytes();
    bytes[..info.bytes.into()].iter_mut().zip(bits).for_each(|(byte, bits)| *byte |= bits);
    Ok(())
}
