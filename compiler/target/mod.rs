//! The shape of what is generated from a target's `.td` files. `targetdesc/base/` documents each field.
//!
//! Records of plain facts (conventions, frame rules and so on) become the structs of the same name, field by field:
//! `int` is `i32`, a list is a slice, a record is its id or its struct, and a field that defaults to `?` is an `Option`.

mod assembly;
mod facts;
mod instruction;
mod operand;
mod pattern;
mod register;
mod shape;

pub use assembly::*;
pub use facts::*;
pub use instruction::*;
pub use operand::*;
pub use pattern::*;
pub use register::*;

// From `targetdesc/base/`, with variants in UpperCamelCase:
// - `Ty`, with `ALL` and `bytes()`;
// - `Op`, with `COUNT`, `name()`, `arity()`, `commutes()`, `reads_memory()` and `has_effect()`;
// - `Condition` and `Order`, with their values as discriminants, and `ALL`;
// - a constant of `Opcode` for each pseudo, such as `Opcode::COPY`.
cairn_codegen_macros::base_definitions!();

/// Everything that the compiler knows about one architecture.
pub struct Target {
    pub facts: TargetFacts,
    pub registers: &'static [RegisterInfo],
    pub classes: &'static [ClassInfo],
    pub immediates: &'static [ImmediateInfo],
    pub calcs: &'static [fn(i64, i64) -> i64],
    pub fixups: &'static [FixupInfo],
    pub modes: &'static [ModeInfo],
    pub mode_sets: &'static [ModeSet],
    /// The symbols that the description names itself, with their offsets.
    pub symbols: &'static [(&'static str, i32)],
    pub instructions: &'static [InstInfo],
    pub selection: PatternTable,
    pub rewrites: PatternTable,
    pub expansions: PatternTable,
    /// Empty if the target has no JIT.
    pub linking: &'static [Linking],
    pub lib_calls: &'static [LibCall],
    pub storages: &'static [Storage],
    pub conventions: &'static [Convention],
    /// Each feature's name, and the set of itself and all that it implies.
    pub features: &'static [(&'static str, Features)],
    pub cpus: &'static [Cpu],
}

macro_rules! table_ids {
    ($($(#[$doc:meta])* $id:ident($repr:ty) in $table:ident: $entry:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub $repr);

        impl std::ops::Index<$id> for Target {
            type Output = $entry;

            #[inline]
            fn index(&self, id: $id) -> &$entry {
                &self.$table[usize::from(id.0)]
            }
        }
    )*};
}

table_ids! {
    /// A machine register.
    PReg(u8) in registers: RegisterInfo;
    ClassId(u8) in classes: ClassInfo;
    ImmediateId(u16) in immediates: ImmediateInfo;
    FixupId(u8) in fixups: FixupInfo;
    ModeId(u8) in modes: ModeInfo;
    ModeSetId(u8) in mode_sets: ModeSet;
    /// An instruction, macro or pseudo.
    Opcode(u16) in instructions: InstInfo;
}

impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.facts.triple)
    }
}

impl Target {
    /// How values of a type are kept in registers, if they can be.
    pub fn storage(&self, ty: Ty) -> Option<&'static Storage> {
        self.storages.iter().find(|storage| storage.types.contains(&ty))
    }
}

/// A set of processor features, a bit for each entry of [`Target::features`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(pub u64);

impl Features {
    pub fn includes(self, needed: Features) -> bool {
        needed.0 & !self.0 == 0
    }
}

/// A set of types, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeSet(pub u16);

impl TypeSet {
    pub const ANY: TypeSet = TypeSet(u16::MAX);

    #[inline]
    pub fn contains(self, ty: Ty) -> bool {
        self.0 >> ty as u16 & 1 != 0
    }
}

impl Condition {
    pub fn opposite(self) -> Condition {
        Condition::ALL[self as usize ^ 1]
    }
}
