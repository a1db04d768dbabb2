//! What a node of the IR does, and the small facts that qualify it.

use super::Align;
use super::keywords::{keyword_enum, keyword_flags};

keyword_enum! {
    /// The operation of a node. Each comment lists the operands.
    ///
    /// The opcodes up to `Metadata` are never in a block. A cast, binary operation or `GetElementPtr` that is in no
    /// block is a constant expression.
    Opcode {
        /// A parameter of the function.
        Arg = b"argument",
        /// A parameter of a block: LLVM's phi.
        Param = b"phi",
        /// An integer of up to 64 bits.
        Int = b"integer constant",
        /// A float of up to 64 bits.
        Float = b"float constant",
        /// An integer or float of more than 64 bits.
        Wide = b"wide constant",
        /// The null pointer, the `none` token, or an all-zero vector or aggregate. Never an integer or a float.
        Zero = b"zeroinitializer",
        Undef = b"undef",
        Poison = b"poison",
        /// The address of a global, plus a byte offset.
        Global = b"global",
        BlockAddress = b"blockaddress",
        /// A constant struct, array or vector: its members.
        Aggregate = b"aggregate constant",
        /// A constant array of integers or floats, as bytes. Only in initialisers, never in a function.
        Data = b"data constant",
        /// The callee of a call to inline assembly.
        InlineAsm = b"asm",
        /// A metadata argument of an intrinsic.
        Metadata = b"metadata",

        Add = b"add",
        Sub = b"sub",
        Mul = b"mul",
        UDiv = b"udiv",
        SDiv = b"sdiv",
        URem = b"urem",
        SRem = b"srem",
        Shl = b"shl",
        LShr = b"lshr",
        AShr = b"ashr",
        And = b"and",
        Or = b"or",
        Xor = b"xor",
        FAdd = b"fadd",
        FSub = b"fsub",
        FMul = b"fmul",
        FDiv = b"fdiv",
        FRem = b"frem",

        Trunc = b"trunc",
        ZExt = b"zext",
        SExt = b"sext",
        FpTrunc = b"fptrunc",
        FpExt = b"fpext",
        FpToUi = b"fptoui",
        FpToSi = b"fptosi",
        UiToFp = b"uitofp",
        SiToFp = b"sitofp",
        PtrToInt = b"ptrtoint",
        IntToPtr = b"inttoptr",
        Bitcast = b"bitcast",
        AddrSpaceCast = b"addrspacecast",

        FNeg = b"fneg",
        Freeze = b"freeze",
        ICmp = b"icmp",
        FCmp = b"fcmp",
        /// Condition, value if true, value if false.
        Select = b"select",
        /// Base, indices.
        GetElementPtr = b"getelementptr",
        /// Vector, index.
        ExtractElement = b"extractelement",
        /// Vector, element, index.
        InsertElement = b"insertelement",
        /// Two vectors and the constant mask.
        ShuffleVector = b"shufflevector",
        /// Aggregate, constant i32 indices.
        ExtractValue = b"extractvalue",
        /// Aggregate, member, constant i32 indices.
        InsertValue = b"insertvalue",

        /// Element count.
        Alloca = b"alloca",
        /// Address.
        Load = b"load",
        /// Address, value.
        Store = b"store",
        /// Address, value.
        AtomicRmw = b"atomicrmw",
        /// Address, expected value, new value.
        CmpXchg = b"cmpxchg",
        Fence = b"fence",
        /// Address of the list.
        VaArg = b"va_arg",
        /// Clauses: a pointer is a catch, an array is a filter. It is the first instruction of its block.
        LandingPad = b"landingpad",
        /// Callee, arguments, the operands of bundles.
        Call = b"call",

        /// As `Call`. Edges: normal, unwind. The result may be an argument of the normal edge.
        Invoke = b"invoke",
        /// As `Call`. Edges: fall-through, then the indirect targets.
        CallBr = b"callbr",
        /// The result, if there is one.
        Ret = b"ret",
        /// One edge.
        Jump = b"jump",
        /// Condition. Edges: true, false.
        Branch = b"br",
        /// Selector, then a constant for each case. Edges: default, then one for each case.
        Switch = b"switch",
        /// Address. One edge for each possible target.
        IndirectBr = b"indirectbr",
        /// The exception.
        Resume = b"resume",
        Unreachable = b"unreachable",
    }
}

impl Opcode {
    const fn is_between(self, first: Opcode, last: Opcode) -> bool {
        first as u8 <= self as u8 && self as u8 <= last as u8
    }

    /// Whether this is arithmetic or logic on two operands of the result's type.
    pub const fn is_binary(self) -> bool {
        self.is_between(Opcode::Add, Opcode::FRem)
    }

    pub const fn is_float_binary(self) -> bool {
        self.is_between(Opcode::FAdd, Opcode::FRem)
    }

    pub const fn is_commutative(self) -> bool {
        matches!(self, Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor | Opcode::FAdd | Opcode::FMul)
    }

    pub const fn is_cast(self) -> bool {
        self.is_between(Opcode::Trunc, Opcode::AddrSpaceCast)
    }

    /// Whether this is an instruction whose result depends on its operands alone. A division may still trap.
    pub const fn is_pure(self) -> bool {
        self.is_between(Opcode::Add, Opcode::InsertValue)
    }

    /// Whether the node has a [`MemoryAccess`].
    pub const fn is_memory_access(self) -> bool {
        self.is_between(Opcode::Load, Opcode::Fence)
    }

    /// Whether this is `Call`, `Invoke` or `CallBr`.
    pub const fn is_call(self) -> bool {
        self.is_between(Opcode::Call, Opcode::CallBr)
    }

    pub const fn is_terminator(self) -> bool {
        self.is_between(Opcode::Invoke, Opcode::Unreachable)
    }
}

keyword_flags! {
    /// What an instruction promises about its operands, and other one-bit facts.
    Flags: u16 {
        INBOUNDS = b"inbounds",
        NUW = b"nuw",
        NSW = b"nsw",
        EXACT = b"exact",
        DISJOINT = b"disjoint",
        NNEG = b"nneg",
        SAME_SIGN = b"samesign",
        REASSOC = b"reassoc",
        NO_NANS = b"nnan",
        NO_INFS = b"ninf",
        NO_SIGNED_ZEROS = b"nsz",
        RECIPROCAL = b"arcp",
        CONTRACT = b"contract",
        APPROXIMATE = b"afn",
        /// On a landing pad.
        CLEANUP = b"cleanup",
    }
}

impl Flags {
    /// All the fast-math flags.
    pub const FAST: Flags = Flags(Flags::CLEANUP.0 - Flags::REASSOC.0);
}

keyword_enum! {
    /// The condition of an `icmp`.
    IntPredicate {
        Eq = b"eq",
        Ne = b"ne",
        Ugt = b"ugt",
        Uge = b"uge",
        Ult = b"ult",
        Ule = b"ule",
        Sgt = b"sgt",
        Sge = b"sge",
        Slt = b"slt",
        Sle = b"sle",
    }
}

impl IntPredicate {
    /// The condition that holds when this one doesn't.
    #[must_use]
    pub const fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The same condition with the operands exchanged.
    #[must_use]
    pub const fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub const fn is_signed(self) -> bool {
        self as u8 >= IntPredicate::Sgt as u8
    }
}

keyword_enum! {
    /// The condition of an `fcmp`. Bits 0 to 3 of its number say whether it holds for equal, greater, less, unordered.
    FloatPredicate {
        False = b"false",
        Oeq = b"oeq",
        Ogt = b"ogt",
        Oge = b"oge",
        Olt = b"olt",
        Ole = b"ole",
        One = b"one",
        Ord = b"ord",
        Uno = b"uno",
        Ueq = b"ueq",
        Ugt = b"ugt",
        Uge = b"uge",
        Ult = b"ult",
        Ule = b"ule",
        Une = b"une",
        True = b"true",
    }
}

impl FloatPredicate {
    /// The condition that holds when this one doesn't.
    #[must_use]
    pub const fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 0b1111]
    }

    /// The same condition with the operands exchanged.
    #[must_use]
    pub const fn swapped(self) -> Self {
        let bits = self as usize;
        Self::ALL[bits & 0b1001 | (bits & 0b0010) << 1 | (bits & 0b0100) >> 1]
    }
}

keyword_enum! {
    /// How an access is ordered against those of other threads.
    #[derive(Default)]
    Ordering {
        #[default]
        NotAtomic = b"",
        Unordered = b"unordered",
        Monotonic = b"monotonic",
        Acquire = b"acquire",
        Release = b"release",
        AcqRel = b"acq_rel",
        SeqCst = b"seq_cst",
    }
}

keyword_enum! {
    /// The operation of an `atomicrmw`.
    #[derive(Default)]
    RmwOp {
        #[default]
        Xchg = b"xchg",
        Add = b"add",
        Sub = b"sub",
        And = b"and",
        Nand = b"nand",
        Or = b"or",
        Xor = b"xor",
        Max = b"max",
        Min = b"min",
        UMax = b"umax",
        UMin = b"umin",
        FAdd = b"fadd",
        FSub = b"fsub",
        FMax = b"fmax",
        FMin = b"fmin",
        UIncWrap = b"uinc_wrap",
        UDecWrap = b"udec_wrap",
        USubCond = b"usub_cond",
        USubSat = b"usub_sat",
        FMaximum = b"fmaximum",
        FMinimum = b"fminimum",
        FMaximumNum = b"fmaximumnum",
        FMinimumNum = b"fminimumnum",
    }
}

impl RmwOp {
    pub const fn is_float(self) -> bool {
        use RmwOp::*;
        matches!(self, FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum)
    }
}

/// How a load, store, `atomicrmw`, `cmpxchg` or fence touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryAccess {
    pub align: Align,
    pub ordering: Ordering,
    /// The ordering of a `cmpxchg` that fails.
    pub failure_ordering: Ordering,
    /// The operation of an `atomicrmw`.
    pub operation: RmwOp,
    pub volatile: bool,
    /// Whether a `cmpxchg` may fail for no reason.
    pub weak: bool,
    /// `syncscope("singlethread")`.
    pub single_thread: bool,
}

impl MemoryAccess {
    /// An access that is neither volatile nor atomic.
    pub fn plain(align: Align) -> Self {
        MemoryAccess { align, ..Self::default() }
    }

    /// Whether the access is neither volatile nor atomic.
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }

    /// The form that a node's immediate holds.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from_le_bytes([
            self.align.log2(),
            self.ordering as u8,
            self.failure_ordering as u8,
            self.operation as u8,
            self.volatile.into(),
            self.weak.into(),
            self.single_thread.into(),
            0,
        ])
    }

    #[inline]
    pub(super) fn from_bits(bits: u64) -> Self {
        let [align, ordering, failure, operation, volatile, weak, single_thread, _] = bits.to_le_bytes();
        MemoryAccess {
            align: Align::from_log2(align),
            ordering: Ordering::ALL[usize::from(ordering)],
            failure_ordering: Ordering::ALL[usize::from(failure)],
            operation: RmwOp::ALL[usize::from(operation)],
            volatile: volatile != 0,
            weak: weak != 0,
            single_thread: single_thread != 0,
        }
    }
}
