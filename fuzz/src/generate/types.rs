//! The types of generated values.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Int(u32),
    Float(u32),
    Pointer,
    Reference,
}

/// A scalar, or a vector of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: Option<u32>,
}

pub const BOOL: Type = Type::of(Scalar::Int(1));
pub const INT: Type = Type::of(Scalar::Int(32));
pub const LONG: Type = Type::of(Scalar::Int(64));
pub const DOUBLE: Type = Type::of(Scalar::Float(64));
pub const POINTER: Type = Type::of(Scalar::Pointer);
pub const REFERENCE: Type = Type::of(Scalar::Reference);

impl Type {
    pub const fn of(scalar: Scalar) -> Type {
        Type { scalar, lanes: None }
    }

    /// As many lanes, of another scalar.
    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    /// The size, if the type can be bitcast to an integer.
    pub fn bits(self) -> Option<u32> {
        let (Scalar::Int(bits) | Scalar::Float(bits)) = self.scalar else { return None };
        Some(bits * self.lanes.unwrap_or(1))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(lanes) = self.lanes {
            return write!(f, "<{lanes} x {}>", Type::of(self.scalar));
        }
        match self.scalar {
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::Float(16) => f.write_str("half"),
            Scalar::Float(32) => f.write_str("float"),
            Scalar::Float(64) => f.write_str("double"),
            Scalar::Float(_) => f.write_str("fp128"),
            Scalar::Pointer => f.write_str("ptr"),
            Scalar::Reference => f.write_str("ptr addrspace(1)"),
        }
    }
}
