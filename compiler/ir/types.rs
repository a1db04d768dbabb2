//! A type in 32 bits. Scalars and vectors are spelled out in the handle, so most questions need no table.

use std::fmt;

/// A type. Equal types have equal handles. Arrays, structs and function types are described by [`super::Types`].
///
/// The low four bits are a tag and the rest is a width, an address space or a table index. A vector has the top bit
/// set, its lane count less one in the next sixteen, and its element in the low fifteen.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

/// What sort of type a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Token,
    Metadata,
    Int,
    Ptr,
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
    Array,
    Struct,
    Function,
    Vector,
}

const TAG_BITS: u32 = 4;
const TAG_MASK: u32 = (1 << TAG_BITS) - 1;
const ELEMENT_BITS: u32 = 15;
const VECTOR: u32 = 1 << 31;

impl Type {
    pub const VOID: Type = Type::tagged(TypeKind::Void, 0);
    pub const LABEL: Type = Type::tagged(TypeKind::Label, 0);
    pub const TOKEN: Type = Type::tagged(TypeKind::Token, 0);
    pub const METADATA: Type = Type::tagged(TypeKind::Metadata, 0);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const I128: Type = Type::int(128);
    pub const PTR: Type = Type::ptr(0);
    pub const HALF: Type = Type::tagged(TypeKind::Half, 0);
    pub const BFLOAT: Type = Type::tagged(TypeKind::BFloat, 0);
    pub const FLOAT: Type = Type::tagged(TypeKind::Float, 0);
    pub const DOUBLE: Type = Type::tagged(TypeKind::Double, 0);
    pub const X86_FP80: Type = Type::tagged(TypeKind::X86Fp80, 0);
    pub const FP128: Type = Type::tagged(TypeKind::Fp128, 0);
    pub const PPC_FP128: Type = Type::tagged(TypeKind::PpcFp128, 0);

    /// The widest integer, as in LLVM.
    pub const MAX_INT_BITS: u32 = 1 << 23;
    /// The highest address space, as in LLVM.
    pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;
    /// The most lanes of a vector.
    pub const MAX_LANES: u32 = 1 << 16;

    pub(super) const fn tagged(kind: TypeKind, payload: u32) -> Type {
        Type(payload << TAG_BITS | kind as u32)
    }

    pub(super) const fn payload(self) -> u32 {
        self.0 >> TAG_BITS
    }

    /// The integer type of `bits` bits, from 1 to [`Self::MAX_INT_BITS`].
    pub const fn int(bits: u32) -> Type {
        Type::tagged(TypeKind::Int, bits)
    }

    /// The pointer type of an address space.
    pub const fn ptr(address_space: u32) -> Type {
        Type::tagged(TypeKind::Ptr, address_space)
    }

    /// A vector of integers, floats or pointers. `None` if there is no such type, or if the lane count, the element's
    /// width (2047) or its address space (2047) is beyond what a handle holds.
    pub const fn vector(element: Type, lanes: u32) -> Option<Type> {
        if !element.is_scalar() || element.0 >> ELEMENT_BITS != 0 || lanes == 0 || lanes > Self::MAX_LANES {
            return None;
        }
        Some(Type(VECTOR | (lanes - 1) << ELEMENT_BITS | element.0))
    }

    /// The handle as a number, for packing and hashing. That of a table type may differ from run to run.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`Self::to_bits`].
    pub const fn from_bits(bits: u32) -> Type {
        Type(bits)
    }

    #[inline]
    pub const fn kind(self) -> TypeKind {
        use TypeKind::*;
        const BY_TAG: [TypeKind; 16] = [
            Void, Label, Token, Metadata, Int, Ptr, Half, BFloat, Float, Double, X86Fp80, Fp128, PpcFp128, Array,
            Struct, Function,
        ];
        if self.is_vector() { Vector } else { BY_TAG[(self.0 & TAG_MASK) as usize] }
    }

    const fn has_tag_between(self, first: TypeKind, last: TypeKind) -> bool {
        (self.0 & (VECTOR | TAG_MASK)).wrapping_sub(first as u32) <= last as u32 - first as u32
    }

    pub const fn is_void(self) -> bool {
        self.0 == Self::VOID.0
    }

    /// Whether this is a scalar integer.
    pub const fn is_int(self) -> bool {
        self.has_tag_between(TypeKind::Int, TypeKind::Int)
    }

    /// Whether this is a scalar pointer.
    pub const fn is_ptr(self) -> bool {
        self.has_tag_between(TypeKind::Ptr, TypeKind::Ptr)
    }

    /// Whether this is a scalar of any floating-point type.
    pub const fn is_float(self) -> bool {
        self.has_tag_between(TypeKind::Half, TypeKind::PpcFp128)
    }

    /// Whether this is one integer, pointer or float.
    pub const fn is_scalar(self) -> bool {
        self.has_tag_between(TypeKind::Int, TypeKind::PpcFp128)
    }

    pub const fn is_vector(self) -> bool {
        self.0 & VECTOR != 0
    }

    /// Whether this is a function type.
    pub const fn is_signature(self) -> bool {
        self.has_tag_between(TypeKind::Function, TypeKind::Function)
    }

    /// Whether this is an array or a struct.
    pub const fn is_aggregate(self) -> bool {
        self.has_tag_between(TypeKind::Array, TypeKind::Struct)
    }

    /// The element of a vector; any other type is its own.
    pub const fn scalar(self) -> Type {
        if self.is_vector() { Type(self.0 & ((1 << ELEMENT_BITS) - 1)) } else { self }
    }

    /// The lane count of a vector, and 1 for any other type.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { ((self.0 & !VECTOR) >> ELEMENT_BITS) + 1 } else { 1 }
    }

    /// `scalar`, in as many lanes as this type has if it is a vector.
    ///
    /// # Panics
    /// If `scalar` can't be the element of a vector.
    #[must_use]
    pub const fn with_scalar(self, scalar: Type) -> Type {
        if self.is_vector() { Type::vector(scalar, self.lanes()).expect("a vector's element") } else { scalar }
    }

    /// The width of a scalar or of a vector's element; 0 for other types.
    #[inline]
    pub const fn scalar_bits(self) -> u32 {
        const BY_TAG: [u8; 16] = [0, 0, 0, 0, 0, 64, 16, 16, 32, 64, 80, 128, 128, 0, 0, 0];
        let scalar = self.scalar();
        if scalar.is_int() { scalar.payload() } else { BY_TAG[(scalar.0 & TAG_MASK) as usize] as u32 }
    }

    /// The width of a scalar or of a whole vector; 0 for other types.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.scalar_bits() * self.lanes()
    }

    /// The address space of a pointer or of a vector of pointers.
    pub const fn address_space(self) -> Option<u32> {
        if self.scalar().is_ptr() { Some(self.scalar().payload()) } else { None }
    }
}

/// LLVM's spelling, as far as it needs no table. [`super::Types::display`] spells every type.
impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.kind() {
            TypeKind::Void => "void",
            TypeKind::Label => "label",
            TypeKind::Token => "token",
            TypeKind::Metadata => "metadata",
            TypeKind::Half => "half",
            TypeKind::BFloat => "bfloat",
            TypeKind::Float => "float",
            TypeKind::Double => "double",
            TypeKind::X86Fp80 => "x86_fp80",
            TypeKind::Fp128 => "fp128",
            TypeKind::PpcFp128 => "ppc_fp128",
            TypeKind::Ptr if *self == Type::PTR => "ptr",
            TypeKind::Ptr => return write!(f, "ptr addrspace({})", self.payload()),
            TypeKind::Int => return write!(f, "i{}", self.payload()),
            TypeKind::Vector => return write!(f, "<{} x {:?}>", self.lanes(), self.scalar()),
            kind => return write!(f, "{kind:?}#{}", self.payload()),
        })
    }
}
