//! Safepoints as the selector gets them: ordinary calls with a description attached, and no relocated results.
//!
//! In a managed function every reference that is live after a safepoint is a base, which the collector updates in
//! place. Only what can't be seen from liveness is spelled out.

use super::{BundleTag, Function, Type, Value};

impl Type {
    /// A pointer into the collected heap, in a function that [`Function::is_managed`].
    pub const REFERENCE: Type = Type::ptr(1);

    /// Whether this is [`Self::REFERENCE`] or a vector of it.
    pub const fn is_reference(self) -> bool {
        self.scalar().to_bits() == Self::REFERENCE.to_bits()
    }
}

/// Marks a call, invoke or patchpoint during which the collector may run. Its state is its `deopt` bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Safepoint {
    pub id: u64,
    /// If not zero, this many bytes of nops take the place of the call.
    pub patch_bytes: u32,
    /// The flags of LLVM's statepoint.
    pub flags: u32,
    /// The call's `gc-live` bundle holds this many (base, derived) pairs, and then allocas.
    pub pair_count: u32,
}

/// A word of a fixed alloca that holds a base or null at every safepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackRoot {
    pub alloca: Value,
    pub offset: u32,
}

impl Function {
    /// The (base, derived) pairs that a safepoint reports whether or not they are live after it. They are references
    /// or vectors of them, possibly constant, and cover every reference in the recorded state.
    pub fn listed_pairs(&self, call: Value) -> &[[Value; 2]] {
        self.listed_roots(call).0.as_chunks().0
    }

    /// The fixed allocas that a safepoint reports by their address.
    pub fn listed_allocas(&self, call: Value) -> &[Value] {
        self.listed_roots(call).1
    }

    fn listed_roots(&self, call: Value) -> (&[Value], &[Value]) {
        let roots = self.safepoint(call).and_then(|safepoint| Some((safepoint, self.bundle(call, BundleTag::GcLive)?)));
        roots.map_or((&[], &[]), |(safepoint, roots)| roots.split_at(2 * safepoint.pair_count as usize))
    }
}
