//! Functions, variables, aliases and ifuncs, as the linker sees them.

use std::sync::OnceLock;

use cranelift_entity::entity_impl;

use super::keywords::keyword_enum;
use super::{Align, Convention, FnAttrsId, Function, Intrinsic, ParamAttrs, Type, Value, Values};
use crate::error::Span;

/// A global of a module. Those of the input are numbered variables first, then functions, then aliases and ifuncs,
/// each in input order. Those that workers add follow in an order that differs from run to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "@g");

/// A comdat of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComdatId(u32);
entity_impl!(ComdatId, "$c");

/// What sort of thing a global is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GlobalKind {
    #[default]
    Variable,
    Function,
    Alias,
    IFunc,
}

keyword_enum! {
    /// How a definition combines with others of the same name.
    #[derive(Default)]
    Linkage {
        #[default]
        External = b"external",
        Private = b"private",
        Internal = b"internal",
        AvailableExternally = b"available_externally",
        LinkOnce = b"linkonce",
        LinkOnceOdr = b"linkonce_odr",
        Weak = b"weak",
        WeakOdr = b"weak_odr",
        Common = b"common",
        Appending = b"appending",
        ExternWeak = b"extern_weak",
    }
}

impl Linkage {
    /// Whether no other object sees the symbol.
    pub const fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }

    /// Whether the symbol is weak to the linker.
    pub const fn is_weak(self) -> bool {
        matches!(self, Self::LinkOnce | Self::LinkOnceOdr | Self::Weak | Self::WeakOdr | Self::ExternWeak)
    }
}

keyword_enum! {
    /// Who outside the linked file sees a symbol.
    #[derive(Default)]
    Visibility {
        #[default]
        Default = b"default",
        Hidden = b"hidden",
        Protected = b"protected",
    }
}

keyword_enum! {
    /// Where a global's address doesn't matter, only its content.
    #[derive(Default)]
    UnnamedAddr {
        #[default]
        None = b"",
        Global = b"unnamed_addr",
        Local = b"local_unnamed_addr",
    }
}

keyword_enum! {
    /// How a thread-local variable is reached, from the most general way to the cheapest.
    TlsModel {
        GeneralDynamic = b"generaldynamic",
        LocalDynamic = b"localdynamic",
        InitialExec = b"initialexec",
        LocalExec = b"localexec",
    }
}

keyword_enum! {
    /// How the linker chooses among comdats of one name.
    ComdatKind {
        Any = b"any",
        ExactMatch = b"exactmatch",
        Largest = b"largest",
        NoDeduplicate = b"nodeduplicate",
        SameSize = b"samesize",
    }
}

/// A group of globals that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: Box<str>,
    pub kind: ComdatKind,
}

/// A function, variable, alias or ifunc. Its constants live in [`super::Module::constants_of`].
#[derive(Clone, Debug, Default)]
pub struct Global {
    /// Unique in the module. A global that the input only numbers is `__unnamed_N`.
    pub name: Box<str>,
    pub kind: GlobalKind,
    /// The type of a variable's content, or a function's signature.
    pub ty: Type,
    pub address_space: u32,
    pub span: Span,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Whether references resolve within the linked file. Local linkage and non-default visibility imply it.
    pub dso_local: bool,
    pub unnamed_addr: UnnamedAddr,
    pub tls: Option<TlsModel>,
    pub section: Option<Box<str>>,
    pub comdat: Option<ComdatId>,
    pub align: Option<Align>,
    pub attrs: FnAttrsId,
    /// Its `!dbg` nodes. For that of a body, see [`Function::subprogram`].
    pub debug: Vec<super::MetadataId>,
    /// A variable's content, an alias's target or an ifunc's resolver.
    pub initializer: Option<Value>,
    /// Whether a variable is never written.
    pub is_constant: bool,
    pub externally_initialized: bool,
    /// The arena of this global's constants, if a pass made it; otherwise they are in the module's.
    pub own_constants: Option<Box<Values>>,

    /// Whether a function is defined here.
    pub has_body: bool,
    /// A body that the API or a pass built, in place of one from the input.
    pub built_body: OnceLock<Box<Function>>,
    pub convention: Convention,
    pub result_attrs: ParamAttrs,
    /// The attributes of the first parameters; use [`Self::param_attrs`].
    pub params: Box<[ParamAttrs]>,
    /// Set for every name that starts with `llvm.`.
    pub intrinsic: Option<Intrinsic>,
    /// Whether the signature suits the intrinsic, once the verifier has met a call.
    pub fits_intrinsic: OnceLock<bool>,
    pub gc: Option<Box<str>>,
    pub personality: Option<Value>,
    /// The personality of a function that had none until a pass gave it landing pads.
    pub adopted_personality: OnceLock<GlobalId>,
    /// Data just before the function's entry.
    pub prefix: Option<Value>,
    /// Its `!func_sanitize` node, whose numbers follow the prefix. Bitcode has it in the body.
    pub type_mark: OnceLock<super::MetadataId>,
    /// Bytes at the function's entry, before its code.
    pub prologue: Option<Value>,
}

impl Global {
    /// The declaration of an external function.
    pub fn function(name: &str, signature: Type) -> Global {
        let intrinsic = Intrinsic::from_name(name);
        Global { name: name.into(), kind: GlobalKind::Function, ty: signature, intrinsic, ..Global::default() }
    }

    /// The declaration of an external variable.
    pub fn variable(name: &str, ty: Type) -> Global {
        Global { name: name.into(), ty, ..Global::default() }
    }

    /// The name in an object file: a leading `\01` only tells LLVM not to decorate it.
    pub fn symbol_name(&self) -> &str {
        self.name.strip_prefix('\u{1}').unwrap_or(&self.name)
    }

    /// The type of the global's address.
    pub fn pointer_type(&self) -> Type {
        Type::ptr(self.address_space)
    }

    /// Whether the module has no body or initialiser for it.
    pub fn is_declaration(&self) -> bool {
        !self.has_body && self.initializer.is_none()
    }

    /// Whether the module's object file defines it.
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    #[inline]
    pub fn param_attrs(&self, index: usize) -> ParamAttrs {
        self.params.get(index).copied().unwrap_or_default()
    }
}
