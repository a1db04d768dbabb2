//! The `llvm.*` functions that cairn knows, with their names and signatures in one table.
//!
//! Calls have the operands that LLVM 22 gives them; the readers upgrade older forms. So the lifetime markers have no
//! size, and a masked access has its alignment as an attribute of the pointer.

/// Declares [`Intrinsic`] from rows of `Variant = "name": "signature"`.
macro_rules! intrinsics {
    ($($variant:ident = $name:literal: $signature:literal,)*) => {
        /// What a call to an `llvm.*` function does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Intrinsic {
            $(#[doc = concat!("`llvm.", $name, "`: `", $signature, "`")] $variant,)*
            /// Any other, such as a target's own. It is known by its global's name, and its signature is not checked.
            Other,
        }

        impl Intrinsic {
            /// The name, without `llvm.` and without the suffixes that spell types.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Other => "",
                }
            }

            /// The result and parameters, in the notation that the table explains.
            pub const fn signature(self) -> &'static str {
                match self {
                    $(Self::$variant => $signature,)*
                    Self::Other => "any(...)",
                }
            }

            /// A bit for each argument that must be a constant.
            pub(super) const fn constant_args(self) -> u32 {
                match self {
                    $(Self::$variant => const { marked_params($signature) },)*
                    Self::Other => 0,
                }
            }

            fn from_stem(stem: &str) -> Option<Self> {
                match stem {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

// In a signature, `T:class` names a type that is of the class or a vector of it, and `T` repeats that type. `element` is
// its element, `mask` has an i1 for each of its lanes, `lanes:class` has as many lanes of the class, `overflow` is
// `{T, mask}`, and `pair` is a struct of `T` and one more field. `int` and `ptr` are any such scalar, and `ptr0`
// is in address space 0. `#` marks an argument that must be a constant.
intrinsics! {
    Abs = "abs": "T:int(T, #i1)",
    SMax = "smax": "T:int(T, T)",
    SMin = "smin": "T:int(T, T)",
    UMax = "umax": "T:int(T, T)",
    UMin = "umin": "T:int(T, T)",
    SCmp = "scmp": "lanes:int(T:int, T)",
    UCmp = "ucmp": "lanes:int(T:int, T)",
    BitReverse = "bitreverse": "T:int(T)",
    BSwap = "bswap": "T:int(T)",
    Deposit = "pdep": "T:int(T, T)",
    Extract = "pext": "T:int(T, T)",
    CarrylessMul = "clmul": "T:int(T, T)",
    CtPop = "ctpop": "T:int(T)",
    Ctlz = "ctlz": "T:int(T, #i1)",
    Cttz = "cttz": "T:int(T, #i1)",
    Fshl = "fshl": "T:int(T, T, T)",
    Fshr = "fshr": "T:int(T, T, T)",
    SAddWithOverflow = "sadd.with.overflow": "overflow(T:int, T)",
    UAddWithOverflow = "uadd.with.overflow": "overflow(T:int, T)",
    SSubWithOverflow = "ssub.with.overflow": "overflow(T:int, T)",
    USubWithOverflow = "usub.with.overflow": "overflow(T:int, T)",
    SMulWithOverflow = "smul.with.overflow": "overflow(T:int, T)",
    UMulWithOverflow = "umul.with.overflow": "overflow(T:int, T)",
    SAddSat = "sadd.sat": "T:int(T, T)",
    UAddSat = "uadd.sat": "T:int(T, T)",
    SSubSat = "ssub.sat": "T:int(T, T)",
    USubSat = "usub.sat": "T:int(T, T)",
    SShlSat = "sshl.sat": "T:int(T, T)",
    UShlSat = "ushl.sat": "T:int(T, T)",
    PtrMask = "ptrmask": "T:ptr(T, lanes:i64)",
    Sqrt = "sqrt": "T:float(T)",
    FAbs = "fabs": "T:float(T)",
    Floor = "floor": "T:float(T)",
    Ceil = "ceil": "T:float(T)",
    Trunc = "trunc": "T:float(T)",
    Rint = "rint": "T:float(T)",
    NearbyInt = "nearbyint": "T:float(T)",
    Round = "round": "T:float(T)",
    RoundEven = "roundeven": "T:float(T)",
    Canonicalize = "canonicalize": "T:float(T)",
    ArithmeticFence = "arithmetic.fence": "T:float(T)",
    Sin = "sin": "T:float(T)",
    Cos = "cos": "T:float(T)",
    Tan = "tan": "T:float(T)",
    Asin = "asin": "T:float(T)",
    Acos = "acos": "T:float(T)",
    Atan = "atan": "T:float(T)",
    Sinh = "sinh": "T:float(T)",
    Cosh = "cosh": "T:float(T)",
    Tanh = "tanh": "T:float(T)",
    Exp = "exp": "T:float(T)",
    Exp2 = "exp2": "T:float(T)",
    Exp10 = "exp10": "T:float(T)",
    Log = "log": "T:float(T)",
    Log2 = "log2": "T:float(T)",
    Log10 = "log10": "T:float(T)",
    CopySign = "copysign": "T:float(T, T)",
    MinNum = "minnum": "T:float(T, T)",
    MaxNum = "maxnum": "T:float(T, T)",
    Minimum = "minimum": "T:float(T, T)",
    Maximum = "maximum": "T:float(T, T)",
    MinimumNum = "minimumnum": "T:float(T, T)",
    MaximumNum = "maximumnum": "T:float(T, T)",
    Pow = "pow": "T:float(T, T)",
    Atan2 = "atan2": "T:float(T, T)",
    Fma = "fma": "T:float(T, T, T)",
    FMulAdd = "fmuladd": "T:float(T, T, T)",
    PowI = "powi": "T:float(T, int)",
    Ldexp = "ldexp": "T:float(T, lanes:int)",
    Frexp = "frexp": "pair(T:float)",
    Modf = "modf": "pair(T:float)",
    SinCos = "sincos": "pair(T:float)",
    LRound = "lround": "lanes:int(T:float)",
    LLRound = "llround": "lanes:int(T:float)",
    LRint = "lrint": "lanes:int(T:float)",
    LLRint = "llrint": "lanes:int(T:float)",
    FpToSiSat = "fptosi.sat": "lanes:int(T:float)",
    FpToUiSat = "fptoui.sat": "lanes:int(T:float)",
    IsFpClass = "is.fpclass": "mask(T:float, #i32)",
    GetRounding = "get.rounding": "i32()",
    SetRounding = "set.rounding": "void(i32)",
    ReduceAdd = "vector.reduce.add": "element(T:int)",
    ReduceMul = "vector.reduce.mul": "element(T:int)",
    ReduceAnd = "vector.reduce.and": "element(T:int)",
    ReduceOr = "vector.reduce.or": "element(T:int)",
    ReduceXor = "vector.reduce.xor": "element(T:int)",
    ReduceSMax = "vector.reduce.smax": "element(T:int)",
    ReduceSMin = "vector.reduce.smin": "element(T:int)",
    ReduceUMax = "vector.reduce.umax": "element(T:int)",
    ReduceUMin = "vector.reduce.umin": "element(T:int)",
    ReduceFAdd = "vector.reduce.fadd": "element(element, T:float)",
    ReduceFMul = "vector.reduce.fmul": "element(element, T:float)",
    ReduceFMax = "vector.reduce.fmax": "element(T:float)",
    ReduceFMin = "vector.reduce.fmin": "element(T:float)",
    ReduceFMaximum = "vector.reduce.fmaximum": "element(T:float)",
    ReduceFMinimum = "vector.reduce.fminimum": "element(T:float)",
    CttzElts = "experimental.cttz.elts": "int(T:vector, #i1)",
    MaskedLoad = "masked.load": "T:vector(ptr, mask, T)",
    MaskedStore = "masked.store": "void(T:vector, ptr, mask)",
    MaskedGather = "masked.gather": "T:vector(lanes:ptr, mask, T)",
    MaskedScatter = "masked.scatter": "void(T:vector, lanes:ptr, mask)",
    MaskedExpandLoad = "masked.expandload": "T:vector(ptr, mask, T)",
    MaskedCompressStore = "masked.compressstore": "void(T:vector, ptr, mask)",
    MemCpy = "memcpy": "void(ptr, ptr, int, #i1)",
    MemCpyInline = "memcpy.inline": "void(ptr, ptr, int, #i1)",
    MemMove = "memmove": "void(ptr, ptr, int, #i1)",
    MemSet = "memset": "void(ptr, i8, int, #i1)",
    MemSetInline = "memset.inline": "void(ptr, i8, int, #i1)",
    MemCpyElementAtomic = "memcpy.element.unordered.atomic": "void(ptr, ptr, int, #i32)",
    MemMoveElementAtomic = "memmove.element.unordered.atomic": "void(ptr, ptr, int, #i32)",
    MemSetElementAtomic = "memset.element.unordered.atomic": "void(ptr, i8, int, #i32)",
    LoadRelative = "load.relative": "ptr(ptr, int)",
    Prefetch = "prefetch": "void(ptr, #i32, #i32, #i32)",
    ClearCache = "clear_cache": "void(ptr, ptr)",
    VaStart = "va_start": "void(ptr)",
    VaEnd = "va_end": "void(ptr)",
    VaCopy = "va_copy": "void(ptr, ptr)",
    StackSave = "stacksave": "ptr()",
    StackRestore = "stackrestore": "void(ptr)",
    DynamicAreaOffset = "get.dynamic.area.offset": "int()",
    StackGuard = "stackguard": "ptr()",
    StackProtector = "stackprotector": "void(ptr, ptr)",
    FrameAddress = "frameaddress": "ptr(#i32)",
    ReturnAddress = "returnaddress": "ptr(#i32)",
    AddressOfReturnAddress = "addressofreturnaddress": "ptr()",
    SpOnEntry = "sponentry": "ptr()",
    ThreadPointer = "thread.pointer": "ptr()",
    ThreadLocalAddress = "threadlocal.address": "T:ptr(T)",
    ReadRegister = "read_register": "int(metadata)",
    ReadVolatileRegister = "read_volatile_register": "int(metadata)",
    WriteRegister = "write_register": "void(metadata, int)",
    WriteVolatileRegister = "write_volatile_register": "void(metadata, int)",
    ReadCycleCounter = "readcyclecounter": "i64()",
    InitTrampoline = "init.trampoline": "void(ptr, ptr, ptr)",
    AdjustTrampoline = "adjust.trampoline": "ptr(ptr)",
    Trap = "trap": "void()",
    DebugTrap = "debugtrap": "void()",
    UbsanTrap = "ubsantrap": "void(#i8)",
    EhTypeIdFor = "eh.typeid.for": "i32(ptr)",
    EhSjljSetjmp = "eh.sjlj.setjmp": "i32(ptr)",
    EhSjljLongjmp = "eh.sjlj.longjmp": "void(ptr)",
    EhUnwindInit = "eh.unwind.init": "void()",
    EhDwarfCfa = "eh.dwarf.cfa": "ptr(i32)",
    EhReturn = "eh.return": "void(int, ptr)",
    LifetimeStart = "lifetime.start": "void(ptr)",
    LifetimeEnd = "lifetime.end": "void(ptr)",
    InvariantStart = "invariant.start": "ptr(#i64, ptr)",
    InvariantEnd = "invariant.end": "void(ptr, #i64, ptr)",
    LaunderInvariantGroup = "launder.invariant.group": "T:ptr(T)",
    StripInvariantGroup = "strip.invariant.group": "T:ptr(T)",
    Assume = "assume": "void(i1)",
    Expect = "expect": "T:int(T, T)",
    ExpectWithProbability = "expect.with.probability": "T:int(T, T, any)",
    IsConstant = "is.constant": "i1(any)",
    ObjectSize = "objectsize": "int(ptr, #i1, #i1, #i1)",
    DoNothing = "donothing": "void()",
    SideEffect = "sideeffect": "void()",
    FakeUse = "fake.use": "void(...)",
    NoAliasScopeDecl = "experimental.noalias.scope.decl": "void(metadata)",
    Annotation = "annotation": "T:int(T, ...)",
    PtrAnnotation = "ptr.annotation": "T:ptr(T, ...)",
    VarAnnotation = "var.annotation": "void(...)",
    SsaCopy = "ssa.copy": "T:any(T)",
    AllowRuntimeCheck = "allow.runtime.check": "i1(metadata)",
    AllowUbsanCheck = "allow.ubsan.check": "i1(#i8)",
    Debug = "dbg": "void(...)",
    StackMap = "experimental.stackmap": "void(#i64, #i32, ...)",
    PatchPoint = "experimental.patchpoint": "any(#i64, #i32, ptr, #i32, ...)",
    Statepoint = "experimental.gc.statepoint": "token(#i64, #i32, ptr, #i32, #i32, ...)",
    GcResult = "experimental.gc.result": "any(token)",
    GcRelocate = "experimental.gc.relocate": "T:ptr(token, #i32, #i32)",
    GcPointerBase = "experimental.gc.get.pointer.base": "T:ptr(T)",
    GcPointerOffset = "experimental.gc.get.pointer.offset": "i64(ptr)",
    Deoptimize = "experimental.deoptimize": "any(...)",
    Guard = "experimental.guard": "void(i1, ...)",
    WidenableCondition = "experimental.widenable.condition": "i1()",
    GcRoot = "gcroot": "void(ptr0, ptr)",
    GcRead = "gcread": "ptr(ptr, ptr)",
    GcWrite = "gcwrite": "void(ptr, ptr, ptr)",
    CoroId = "coro.id": "token(i32, ptr0, ptr0, ptr0)",
    CoroAlloc = "coro.alloc": "i1(token)",
    CoroBegin = "coro.begin": "ptr0(token, ptr0)",
    CoroSize = "coro.size": "int()",
    CoroAlign = "coro.align": "int()",
    CoroFrame = "coro.frame": "ptr0()",
    CoroFree = "coro.free": "ptr0(token, ptr0)",
    CoroSave = "coro.save": "token(ptr0)",
    CoroSuspend = "coro.suspend": "i8(token, i1)",
    CoroEnd = "coro.end": "any(ptr0, i1, ...)",
    CoroResume = "coro.resume": "void(ptr0)",
    CoroDestroy = "coro.destroy": "void(ptr0)",
    CoroDone = "coro.done": "i1(ptr0)",
    CoroPromise = "coro.promise": "ptr0(ptr0, i32, i1)",
    CoroNoop = "coro.noop": "ptr0()",
    CoroDead = "coro.dead": "void(ptr0)",
    CoroIsInRamp = "coro.is_in_ramp": "i1()",
    CoroSubFnAddr = "coro.subfn.addr": "ptr0(ptr0, i8)",
    CoroAwaitSuspendVoid = "coro.await.suspend.void": "void(ptr0, ptr0, ptr0)",
    CoroAwaitSuspendBool = "coro.await.suspend.bool": "i1(ptr0, ptr0, ptr0)",
    CoroAwaitSuspendHandle = "coro.await.suspend.handle": "void(ptr0, ptr0, ptr0)",
}

impl Intrinsic {
    /// Whether its signature leaves a type open.
    pub fn is_overloaded(self) -> bool {
        ["int", "float", "ptr", "vector", "any"].iter().any(|class| self.signature().contains(class))
    }

    /// The intrinsic that a function of this name is; `None` unless the name starts with `llvm.`.
    pub fn from_name(name: &str) -> Option<Intrinsic> {
        let mut stem = name.strip_prefix("llvm.")?;
        if stem.starts_with("dbg.") {
            return Some(Intrinsic::Debug);
        }
        loop {
            if let Some(intrinsic) = Self::from_stem(stem) {
                return Some(intrinsic);
            }
            // The name of a struct may hold dots, so all that follows one is part of its suffix.
            match stem.split_once(".s_").or(stem.rsplit_once('.').filter(|(_, suffix)| spells_type(suffix))) {
                Some((shorter, _)) => stem = shorter,
                None => return Some(Intrinsic::Other),
            }
        }
    }
}

fn spells_type(suffix: &str) -> bool {
    let numbered = |prefix| suffix.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_numeric));
    ["i", "b", "f", "bf", "ppcf", "p", "v", "a", ""].into_iter().any(numbered)
        || suffix.starts_with("sl_")
        || matches!(suffix, "void" | "isVoid")
}

const fn marked_params(signature: &str) -> u32 {
    let (mut rest, mut bit, mut marked) = (signature.as_bytes(), 1, 0);
    while let [byte, tail @ ..] = rest {
        match byte {
            b',' => bit <<= 1,
            b'#' => marked |= bit,
            _ => {}
        }
        rest = tail;
    }
    marked
}
