//! What a call holds besides its operands: signature, convention, attributes, bundles and inline assembly.

use smallvec::SmallVec;

use super::keywords::{keyword_enum, keyword_flags};
use super::list::List;
use super::{FnAttrsId, Function, GlobalId, Intrinsic, Opcode, ParamAttrs, Safepoint, Type, Value};

/// A calling convention, by LLVM's number for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convention(pub u16);

impl Convention {
    pub const C: Convention = Convention(0);
    pub const FAST: Convention = Convention(8);
    pub const COLD: Convention = Convention(9);
    pub const GHC: Convention = Convention(10);
    pub const ANY_REG: Convention = Convention(13);
    pub const PRESERVE_MOST: Convention = Convention(14);
    pub const PRESERVE_ALL: Convention = Convention(15);
    pub const TAIL: Convention = Convention(18);
    pub const PRESERVE_NONE: Convention = Convention(21);

    const KEYWORDS: &[(u16, &str)] = &[
        (0, "ccc"),
        (8, "fastcc"),
        (9, "coldcc"),
        (10, "ghccc"),
        (13, "anyregcc"),
        (14, "preserve_mostcc"),
        (15, "preserve_allcc"),
        (16, "swiftcc"),
        (17, "cxx_fast_tlscc"),
        (18, "tailcc"),
        (19, "cfguard_checkcc"),
        (20, "swifttailcc"),
        (21, "preserve_nonecc"),
        (64, "x86_stdcallcc"),
        (65, "x86_fastcallcc"),
        (70, "x86_thiscallcc"),
        (77, "intel_ocl_bicc"),
        (78, "x86_64_sysvcc"),
        (79, "win64cc"),
        (80, "x86_vectorcallcc"),
        (83, "x86_intrcc"),
        (92, "x86_regcallcc"),
        (97, "aarch64_vector_pcs"),
        (98, "aarch64_sve_vector_pcs"),
        (107, "graalcc"),
        (110, "riscv_vector_cc"),
    ];

    /// The spelling in LLVM text, unless that is only `cc N`.
    pub fn keyword(self) -> Option<&'static str> {
        Self::KEYWORDS.iter().find(|entry| entry.0 == self.0).map(|entry| entry.1)
    }

    pub fn from_keyword(word: &[u8]) -> Option<Self> {
        Self::KEYWORDS.iter().find(|entry| entry.1.as_bytes() == word).map(|entry| Convention(entry.0))
    }
}

impl std::fmt::Display for Convention {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.keyword() {
            Some(keyword) => f.write_str(keyword),
            None => write!(f, "cc {}", self.0),
        }
    }
}

keyword_enum! {
    /// Whether a call may, must or must not reuse its caller's frame.
    #[derive(Default)]
    TailKind {
        #[default]
        None = b"",
        Tail = b"tail",
        MustTail = b"musttail",
        NoTail = b"notail",
    }
}

keyword_enum! {
    /// The kinds of operand bundle. The readers drop those of `llvm.assume` and refuse all others.
    BundleTag {
        Deopt = b"deopt",
        GcTransition = b"gc-transition",
        GcLive = b"gc-live",
    }
}

/// An operand bundle: it owns the next `len` operands after the arguments and the earlier bundles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundle {
    pub tag: BundleTag,
    pub len: u32,
}

/// The fixed-size facts about a call. The attributes are the call's own; the callee has more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallInfo {
    /// The function type.
    pub signature: Type,
    pub convention: Convention,
    pub tail: TailKind,
    pub attrs: FnAttrsId,
    pub result_attrs: ParamAttrs,
    /// The callee's [`super::Global::intrinsic`], at hand.
    pub intrinsic: Option<Intrinsic>,
}

/// The handle of a call's details, which is the immediate of its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite(u32);

impl CallSite {
    /// The form that a node's immediate holds.
    pub fn to_bits(self) -> u64 {
        self.0.into()
    }
}

keyword_flags! {
    /// The options of inline assembly.
    AsmFlags: u8 {
        SIDE_EFFECT = b"sideeffect",
        ALIGN_STACK = b"alignstack",
        INTEL_DIALECT = b"inteldialect",
        UNWIND = b"unwind",
    }
}

/// Inline assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub template: String,
    pub constraints: String,
    pub flags: AsmFlags,
}

#[derive(Clone, Copy, Debug)]
struct Site {
    info: CallInfo,
    arg_attrs: List,
    bundles: List,
    bundle_operands: u32,
    /// An index into `Calls::safepoints`, which is out of range if the call is none.
    safepoint: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Calls {
    sites: Vec<Site>,
    arg_attrs: Vec<ParamAttrs>,
    bundles: Vec<Bundle>,
    asms: Vec<InlineAsm>,
    safepoints: Vec<Safepoint>,
}

impl Calls {
    pub fn clear(&mut self) {
        self.sites.clear();
        self.arg_attrs.clear();
        self.bundles.clear();
        self.asms.clear();
        self.safepoints.clear();
    }
}

impl Function {
    /// Stores the details of a call. `arg_attrs` may be shorter than the list of arguments.
    #[inline]
    pub fn add_call_site(&mut self, info: CallInfo, arg_attrs: &[ParamAttrs], bundles: &[Bundle]) -> CallSite {
        let calls = &mut self.calls;
        calls.sites.push(Site {
            info,
            arg_attrs: List::new(&mut calls.arg_attrs, arg_attrs),
            bundles: List::new(&mut calls.bundles, bundles),
            bundle_operands: bundles.iter().map(|bundle| bundle.len).sum(),
            safepoint: u32::MAX,
        });
        CallSite(calls.sites.len() as u32 - 1)
    }

    #[inline]
    fn site(&self, call: Value) -> &Site {
        debug_assert!(self.opcode(call).is_call());
        &self.calls.sites[self.immediate(call) as usize]
    }

    #[inline]
    pub fn call_info(&self, call: Value) -> &CallInfo {
        &self.site(call).info
    }

    pub fn call_info_mut(&mut self, call: Value) -> &mut CallInfo {
        let index = self.immediate(call) as usize;
        &mut self.calls.sites[index].info
    }

    #[inline]
    pub fn callee(&self, call: Value) -> Value {
        self.operand(call)
    }

    /// The global that a call names. Its type need not be the call's signature.
    #[inline]
    pub fn direct_callee(&self, call: Value) -> Option<GlobalId> {
        self.as_global(self.callee(call)).and_then(|(global, offset)| (offset == 0).then_some(global))
    }

    /// The intrinsic that any value calls, if it is such a call.
    #[inline]
    pub fn intrinsic(&self, value: Value) -> Option<Intrinsic> {
        if self.opcode(value).is_call() { self.call_info(value).intrinsic } else { None }
    }

    #[inline]
    pub fn call_args(&self, call: Value) -> &[Value] {
        let operands = self.operands(call);
        &operands[1..operands.len() - self.site(call).bundle_operands as usize]
    }

    /// The attributes that the call itself gives to its first arguments. See also [`super::Module::arg_attrs`].
    #[inline]
    pub fn call_arg_attrs(&self, call: Value) -> &[ParamAttrs] {
        &self.calls.arg_attrs[self.site(call).arg_attrs.range()]
    }

    pub fn call_arg_attrs_mut(&mut self, call: Value) -> &mut [ParamAttrs] {
        let range = self.site(call).arg_attrs.range();
        &mut self.calls.arg_attrs[range]
    }

    #[inline]
    pub fn call_bundles(&self, call: Value) -> &[Bundle] {
        &self.calls.bundles[self.site(call).bundles.range()]
    }

    /// Each bundle of a call, with its operands.
    pub fn bundles(&self, call: Value) -> impl Iterator<Item = (BundleTag, &[Value])> {
        let mut rest = &self.operands(call)[1 + self.call_args(call).len()..];
        self.call_bundles(call).iter().map(move |bundle| {
            let operands;
            (operands, rest) = rest.split_at(bundle.len as usize);
            (bundle.tag, operands)
        })
    }

    /// The operands of the call's bundle with this tag.
    pub fn bundle(&self, call: Value, tag: BundleTag) -> Option<&[Value]> {
        self.bundles(call).find(|bundle| bundle.0 == tag).map(|bundle| bundle.1)
    }

    /// Gives a call this bundle as its last, in place of any with the same tag. `None` only removes.
    pub fn set_bundle(&mut self, call: Value, tag: BundleTag, members: Option<&[Value]>) {
        let mut operands = SmallVec::<Value, 32>::from(&self.operands(call)[..=self.call_args(call).len()]);
        let mut bundles = SmallVec::<Bundle, 3>::new();
        for (tag, members) in self.bundles(call).filter(|bundle| bundle.0 != tag).chain(members.map(|new| (tag, new))) {
            bundles.push(Bundle { tag, len: members.len() as u32 });
            operands.extend(members);
        }
        self.set_operands(call, &operands);
        let index = self.immediate(call) as usize;
        let site = &mut self.calls.sites[index];
        site.bundles.assign(&mut self.calls.bundles, &bundles);
        site.bundle_operands = bundles.iter().map(|bundle| bundle.len).sum();
    }

    /// The description of any value that is a safepoint.
    #[inline]
    pub fn safepoint(&self, value: Value) -> Option<Safepoint> {
        let site = self.opcode(value).is_call().then(|| self.site(value))?;
        self.calls.safepoints.get(site.safepoint as usize).copied()
    }

    /// Makes a call a safepoint, which is never a tail call.
    pub fn set_safepoint(&mut self, call: Value, safepoint: Safepoint) {
        let index = self.immediate(call) as usize;
        let site = &mut self.calls.sites[index];
        (site.safepoint, site.info.tail) = (self.calls.safepoints.len() as u32, TailKind::None);
        self.calls.safepoints.push(safepoint);
    }

    /// Makes the callee of a call to inline assembly.
    pub fn add_inline_asm(&mut self, asm: InlineAsm) -> Value {
        let index = self.calls.asms.len() as u64;
        self.calls.asms.push(asm);
        self.create(Opcode::InlineAsm, Type::PTR, &[], index)
    }

    pub fn as_inline_asm(&self, callee: Value) -> Option<&InlineAsm> {
        (self.opcode(callee) == Opcode::InlineAsm).then(|| &self.calls.asms[self.immediate(callee) as usize])
    }

    /// Copies a node of another function into this one, in no block. An instruction or parameter still has the
    /// operands that it had there, for the caller to map; a constant is copied whole.
    pub fn import(&mut self, from: &Function, value: Value) -> Value {
        if let Some(asm) = from.as_inline_asm(value) {
            return self.add_inline_asm(asm.clone());
        }
        if from.is_constant(value) {
            return self.import_constant(from, value);
        }
        let node = from.node(value);
        let immediate = if node.opcode.is_call() {
            self.add_call_site(*from.call_info(value), from.call_arg_attrs(value), from.call_bundles(value)).to_bits()
        } else {
            node.immediate
        };
        let copy = self.create(node.opcode, node.ty, from.operands(value), immediate);
        self.set_flags(copy, node.flags);
        self.set_span(copy, node.span);
        copy
    }
}
