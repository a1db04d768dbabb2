//! The types of values, and the signatures of functions.

use smallvec::SmallVec;

use super::Convention;
use crate::error::{Error, Result};
use crate::ir::{self, CallInfo, FnAttrs, FnAttrsId, ParamAttrs, ParamFlags};

const LEAF: &str = "gc-leaf-function";

/// The type of a [`Value`](super::Value). An integer has no sign; operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// The result of a comparison. In memory it is a byte that is 0 or 1.
    Bool,
    /// An 8-bit integer.
    I8,
    /// A 16-bit integer.
    I16,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// An IEEE single.
    F32,
    /// An IEEE double.
    F64,
    /// An address that no collector changes.
    Ptr,
    /// A reference, which a collector may change during any call. Stack maps list each one that is live there.
    Ref,
}

impl Type {
    pub(super) fn of(ty: ir::Type) -> Option<Type> {
        use Type::*;
        [Bool, I8, I16, I32, I64, F32, F64, Ptr, Ref].into_iter().find(|known| known.ir() == ty)
    }

    pub(super) fn ir(self) -> ir::Type {
        match self {
            Type::Bool => ir::Type::I1,
            Type::I8 => ir::Type::I8,
            Type::I16 => ir::Type::I16,
            Type::I32 => ir::Type::I32,
            Type::I64 => ir::Type::I64,
            Type::F32 => ir::Type::FLOAT,
            Type::F64 => ir::Type::DOUBLE,
            Type::Ptr => ir::Type::PTR,
            Type::Ref => ir::Type::REFERENCE,
        }
    }
}

/// What a function takes and returns, and how it is called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    params: SmallVec<Type, 8>,
    result: Option<Type>,
    convention: Convention,
    is_leaf: bool,
    pub(super) is_variadic: bool,
}

impl Signature {
    /// A signature with the C convention. It can't hold `I8` or `I16`: C passes those by a sign that they don't have.
    pub fn new(params: &[Type], result: Option<Type>) -> Signature {
        Signature { params: params.into(), result, convention: Convention::C, is_leaf: false, is_variadic: false }
    }

    /// The same with another convention.
    #[must_use]
    pub fn with_convention(self, convention: Convention) -> Signature {
        Signature { convention, ..self }
    }

    /// Promises that no collection happens during the function, so that a call to it is no safepoint.
    #[must_use]
    pub fn leaf(self) -> Signature {
        Signature { is_leaf: true, ..self }
    }

    /// Lets a call pass further arguments, as to `printf`. None may be narrower than C makes it: an `I32` or an `F64`.
    #[must_use]
    pub fn variadic(self) -> Signature {
        Signature { is_variadic: true, ..self }
    }

    pub(super) fn lower(&self, module: &ir::Module) -> Result<CallInfo> {
        if self.params.iter().chain(&self.result).any(|ty| matches!(ty, Type::I8 | Type::I16)) {
            return Err(Error::new("a signature can't hold `I8` or `I16`").help("extend the value to `I32` or `I64`"));
        }
        let params: SmallVec<ir::Type, 8> = self.params.iter().map(|ty| ty.ir()).collect();
        let result = self.result.map_or(ir::Type::VOID, Type::ir);
        let mut info = CallInfo {
            signature: module.types.function(result, &params, self.is_variadic),
            convention: self.convention.0,
            result_attrs: passing(result),
            ..CallInfo::default()
        };
        if self.is_leaf {
            let mut attrs = FnAttrs::default();
            attrs.set_string(LEAF, "");
            info.attrs = module.intern_attrs(&attrs);
        }
        Ok(info)
    }
}

pub(super) fn is_leaf(module: &ir::Module, attrs: FnAttrsId) -> bool {
    module.attrs(attrs).string(LEAF).is_some()
}

/// The attributes with which a value is passed as C would pass it.
pub(super) fn passing(ty: ir::Type) -> ParamAttrs {
    let flags = if ty == ir::Type::I1 { ParamFlags::ZERO_EXT } else { ParamFlags::NONE };
    ParamAttrs { flags, ..ParamAttrs::default() }
}
