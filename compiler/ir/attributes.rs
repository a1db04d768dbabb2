//! Attributes of parameters and of functions. Those that only help LLVM's optimiser are not kept.

use super::Type;
use super::keywords::keyword_flags;

/// An alignment: a power of two, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);

    /// `None` unless `bytes` is a power of two up to 2^32.
    pub const fn new(bytes: u64) -> Option<Align> {
        if bytes.is_power_of_two() && bytes <= 1 << 32 { Some(Align(bytes.trailing_zeros() as u8)) } else { None }
    }

    pub const fn from_log2(log2: u8) -> Align {
        Align(log2)
    }

    /// The least alignment that is at least `bytes`.
    pub const fn covering(bytes: u64) -> Align {
        Align(bytes.next_power_of_two().trailing_zeros() as u8)
    }

    pub const fn log2(self) -> u8 {
        self.0
    }

    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    pub const fn round_up(self, size: u64) -> u64 {
        (size + self.bytes() - 1) & !(self.bytes() - 1)
    }

    /// The alignment of the address `offset` bytes after one with this alignment.
    #[must_use]
    pub const fn at_offset(self, offset: u64) -> Align {
        Align((self.bytes() | offset).trailing_zeros() as u8)
    }
}

keyword_flags! {
    /// The attributes of a parameter or result that have no argument but, for some, a type.
    ParamFlags: u32 {
        ZERO_EXT = b"zeroext",
        SIGN_EXT = b"signext",
        IN_REG = b"inreg",
        BYVAL = b"byval",
        SRET = b"sret",
        BYREF = b"byref",
        ELEMENT_TYPE = b"elementtype",
        NEST = b"nest",
        RETURNED = b"returned",
        SWIFT_SELF = b"swiftself",
        SWIFT_ASYNC = b"swiftasync",
        SWIFT_ERROR = b"swifterror",
        IMM_ARG = b"immarg",
        NO_ALIAS = b"noalias",
        NO_CAPTURE = b"nocapture",
        NON_NULL = b"nonnull",
        NO_UNDEF = b"noundef",
        READ_NONE = b"readnone",
        READ_ONLY = b"readonly",
        WRITE_ONLY = b"writeonly",
    }
}

impl ParamFlags {
    /// The flags that come with [`ParamAttrs::ty`].
    pub const TYPED: Self = Self::BYVAL.with(Self::SRET).with(Self::BYREF).with(Self::ELEMENT_TYPE);
}

/// The attributes of one parameter, argument or result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ParamAttrs {
    pub flags: ParamFlags,
    /// The type of `byval`, `sret`, `byref` or `elementtype`; otherwise void.
    pub ty: Type,
    pub align: Option<Align>,
    /// `alignstack`: the alignment of the argument's stack slot.
    pub stack_align: Option<Align>,
}

impl ParamAttrs {
    /// Whether any of `flags` is set.
    pub const fn has(self, flags: ParamFlags) -> bool {
        self.flags.intersects(flags)
    }
}

keyword_flags! {
    /// The attributes of a function or call that have no argument.
    FnFlags: u64 {
        ALWAYS_INLINE = b"alwaysinline",
        COLD = b"cold",
        CONVERGENT = b"convergent",
        CORO_ELIDE_SAFE = b"coro_elide_safe",
        FN_RET_THUNK_EXTERN = b"fn_ret_thunk_extern",
        HOT = b"hot",
        INLINE_HINT = b"inlinehint",
        MIN_SIZE = b"minsize",
        NAKED = b"naked",
        NO_BUILTIN = b"nobuiltin",
        NO_CF_CHECK = b"nocf_check",
        NO_DUPLICATE = b"noduplicate",
        NO_IMPLICIT_FLOAT = b"noimplicitfloat",
        NO_INLINE = b"noinline",
        NO_MERGE = b"nomerge",
        NO_RED_ZONE = b"noredzone",
        NO_RETURN = b"noreturn",
        NO_UNWIND = b"nounwind",
        NON_LAZY_BIND = b"nonlazybind",
        NULL_POINTER_IS_VALID = b"null_pointer_is_valid",
        OPT_NONE = b"optnone",
        OPT_SIZE = b"optsize",
        PRESPLIT_COROUTINE = b"presplitcoroutine",
        RETURNS_TWICE = b"returns_twice",
        SAFE_STACK = b"safestack",
        SANITIZE_ADDRESS = b"sanitize_address",
        SHADOW_CALL_STACK = b"shadowcallstack",
        SPECULATIVE_LOAD_HARDENING = b"speculative_load_hardening",
        SSP = b"ssp",
        SSP_REQ = b"sspreq",
        SSP_STRONG = b"sspstrong",
        STRICT_FP = b"strictfp",
        UW_TABLE = b"uwtable",
        WILL_RETURN = b"willreturn",
    }
}

/// What a function may do to memory of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    pub reads: bool,
    pub writes: bool,
}

impl Default for MemoryEffects {
    fn default() -> Self {
        MemoryEffects { reads: true, writes: true }
    }
}

/// The attributes of a function, a call or a global variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FnAttrs {
    pub flags: FnFlags,
    pub memory: MemoryEffects,
    /// `alignstack`.
    pub stack_align: Option<Align>,
    /// Text may give a function's alignment among its attributes. The reader moves it to the global.
    pub(crate) align: Option<Align>,
    strings: Vec<(Box<str>, Box<str>)>,
}

impl FnAttrs {
    /// The key of a promise that no call names the function.
    pub const CALLED_THROUGH_POINTERS: &str = "called-through-pointers";

    /// Whether any of `flags` is set.
    pub const fn has(&self, flags: FnFlags) -> bool {
        self.flags.intersects(flags)
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.strings.binary_search_by(|entry| (*entry.0).cmp(key))
    }

    /// The value of `"key"="value"`; empty for a bare `"key"`.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.strings().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    pub fn set_string(&mut self, key: &str, value: &str) {
        match self.search(key) {
            Ok(index) => self.strings[index].1 = value.into(),
            Err(index) => self.strings.insert(index, (key.into(), value.into())),
        }
    }

    /// Adds the attributes of `other`.
    pub fn merge(&mut self, other: &FnAttrs) {
        self.flags |= other.flags;
        self.memory.reads &= other.memory.reads;
        self.memory.writes &= other.memory.writes;
        self.stack_align = other.stack_align.or(self.stack_align);
        self.align = other.align.or(self.align);
        other.strings().for_each(|(key, value)| self.set_string(key, value));
    }

    pub fn remove_string(&mut self, key: &str) {
        self.strings.retain(|entry| *entry.0 != *key);
    }

    /// The string attributes, sorted by key.
    pub fn strings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.strings.iter().map(|(key, value)| (&**key, &**value))
    }
}

/// A set of [`FnAttrs`] in a module. The default is the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FnAttrsId(pub(super) u32);

impl FnAttrsId {
    pub const EMPTY: FnAttrsId = FnAttrsId(0);
}
