//! What both readers do to a global once it is decoded, and the upgrade of intrinsics whose operands have changed.

use crate::ir::{Global, GlobalKind, Intrinsic, Linkage, Types, Visibility};

/// An operand that an intrinsic had before LLVM 22.
#[derive(Clone, Copy)]
pub enum LegacyOperand {
    /// The size of a lifetime marker, which comes first.
    Size,
    /// The alignment of the pointer just before this position.
    Align(usize),
}

impl LegacyOperand {
    /// The obsolete operand of a call to `intrinsic` with `count` arguments.
    #[inline]
    pub fn of(intrinsic: Intrinsic, count: usize) -> Option<Self> {
        match (intrinsic, count) {
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, 2) => Some(Self::Size),
            (Intrinsic::MaskedLoad | Intrinsic::MaskedGather, 4) => Some(Self::Align(1)),
            (Intrinsic::MaskedStore | Intrinsic::MaskedScatter, 4) => Some(Self::Align(2)),
            _ => None,
        }
    }

    pub fn position(self) -> usize {
        if let Self::Align(position) = self { position } else { 0 }
    }
}

/// The name of the `count`th global that has none, as llc calls it.
pub fn unnamed(count: usize) -> String {
    format!("__unnamed_{count}")
}

/// Fills in what follows from a global's name and linkage.
pub fn complete(types: &Types, global: &mut Global) {
    let hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
    global.dso_local |= global.linkage.is_local() || hidden;
    if global.kind != GlobalKind::Function {
        return;
    }
    global.intrinsic = Intrinsic::from_name(&global.name);
    let signature = types.signature(global.ty);
    if let Some(legacy) = global.intrinsic.and_then(|intrinsic| LegacyOperand::of(intrinsic, signature.params.len())) {
        let mut params = signature.params.to_vec();
        params.remove(legacy.position());
        global.ty = types.function(signature.result, &params, signature.variadic);
        global.params = Box::default();
    }
}
