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
mod image;
mod interner;
mod intrinsic;
mod intrinsic_signature;
mod keywords;
mod layout;
mod list;
mod metadata;
mod module;
mod name;
mod opcode;
mod operands;
mod safepoint;
mod type_table;
mod types;
mod typing;
mod values;
mod verify_call;
mod verify_module;

pub use attributes::{Align, FnAttrs, FnAttrsId, FnFlags, MemoryEffects, ParamAttrs, ParamFlags};
pub use builder::{Builder, Position};
pub use call::{AsmFlags, Bundle, BundleTag, CallInfo, CallSite, Convention, InlineAsm, TailKind};
pub use debug::{DebugLocation, DebugRecord, DebugRecordKind, DebugValue, SourcePosition};
pub use function::{Block, Edge, Function, Insts};
pub use global::{
    Comdat, ComdatId, ComdatKind, Global, GlobalId, GlobalKind, Linkage, TlsModel, UnnamedAddr, Visibility,
};
pub use image::{Piece, Symbol, flatten};
pub use intrinsic::Intrinsic;
pub use layout::DataLayout;
pub use metadata::{Content, Field, MetadataId, MetadataNode, NodeKind, codes};
pub use module::{BodySource, FlagValue, Module, ModuleFlag};
pub use name::{Name, Quoted};
pub use opcode::{Flags, FloatPredicate, IntPredicate, MemoryAccess, Opcode, Ordering, RmwOp};
pub use operands::{Address, Alloca};
pub use safepoint::{Safepoint, StackRoot};
pub use type_table::{FunctionType, StructType, Types};
pub use types::{Type, TypeKind};
pub use typing::Operation;
pub use values::{BlockLabel, Value, Values};
pub(crate) use verify_call::verify_call;

pub use verify_module::verify_globals;
