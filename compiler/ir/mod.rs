//! The IR that every input becomes and every pass works on: LLVM's types and operations, in SSA form with block
//! parameters.
//!
//! A [`Module`] is shared by all threads and only ever grows. A [`Function`] belongs to one thread, which reads a body
//! into it with [`Module::read_body`], compiles it, and uses its buffers again for the next.

mod attributes;
mod builder;
mod call;
mod debug;
mod function;
mod global;
mod interner;
mod intrinsic;
mod keywords;
mod layout;
mod list;
mod module;
mod opcode;
mod operands;
mod safepoint;
mod type_table;
mod types;
mod values;

pub use attributes::{Align, FnAttrs, FnAttrsId, FnFlags, MemoryEffects, ParamAttrs, ParamFlags};
pub use builder::{Builder, Position};
pub use call::{AsmFlags, Bundle, BundleTag, CallInfo, CallSite, Convention, InlineAsm, TailKind};
pub use debug::{DebugLocation, DebugRecord, DebugRecordKind, MetadataId};
pub use function::{Block, Edge, Function, Insts};
pub use global::{
    Comdat, ComdatId, ComdatKind, Global, GlobalId, GlobalKind, Linkage, TlsModel, UnnamedAddr, Visibility,
};
pub use intrinsic::Intrinsic;
pub use layout::DataLayout;
pub use module::{BodySource, FlagValue, Module, ModuleFlag};
pub use opcode::{Flags, FloatPredicate, IntPredicate, MemoryAccess, Opcode, Ordering, RmwOp};
pub use operands::{Address, Alloca};
pub use safepoint::{Safepoint, StackRoot};
pub use type_table::{FunctionType, StructType, Types};
pub use types::{Type, TypeKind};
pub use values::{BlockLabel, Value, Values};
