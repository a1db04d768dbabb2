//! The types that don't fit in a handle, with their sizes and field offsets worked out once.

use std::fmt;

use smallvec::SmallVec;

use super::interner::Interner;
use super::{Align, DataLayout, Name, Type, TypeKind};
use crate::error::{Error, Result};

/// The table of a module's arrays, structs and function types. Any thread may add to it.
#[derive(Default)]
pub struct Types {
    layout: DataLayout,
    table: Interner<Box<[u32]>, Entry>,
}

/// The fields of a struct type.
#[derive(Debug)]
pub struct StructType {
    /// The name of an identified struct, which differs from every other struct.
    pub name: Option<Box<str>>,
    pub fields: Box<[Type]>,
    /// The byte offset of each field.
    pub offsets: Box<[u64]>,
    pub packed: bool,
    /// Whether the fields are unknown.
    pub opaque: bool,
}

/// The signature of a function.
#[derive(Debug)]
pub struct FunctionType {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

struct Entry {
    shape: Shape,
    extent: Extent,
}

enum Shape {
    Array(Type, u64),
    Struct(StructType),
    Function(FunctionType),
}

#[derive(Clone, Copy, Default)]
struct Extent {
    size: u64,
    align: Align,
    depth: u32,
    unsized_: bool,
    /// Whether a pointer outside address space 0 is somewhere inside.
    foreign_pointers: bool,
}

type Key = SmallVec<u32, 16>;

impl Types {
    /// How deep aggregates may nest, so that code may recurse over a type.
    pub const MAX_DEPTH: u32 = 256;
    /// Every size is below this, so that it also fits 64 bits when counted in bits.
    pub const MAX_SIZE: u64 = 1 << 61;
    /// The most bytes in a value, which is compiled piece by piece.
    pub const MAX_VALUE_SIZE: u64 = 1 << 18;

    pub fn new(layout: DataLayout) -> Self {
        Types { layout, table: Interner::default() }
    }

    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// `[len x element]`.
    pub fn array(&self, element: Type, len: u64) -> Result<Type> {
        let inner = self.member_extent(element)?;
        let extent = checked(Extent { size: inner.size.saturating_mul(len), depth: inner.depth + 1, ..inner })?;
        let key = [TypeKind::Array as u32, element.to_bits(), len as u32, (len >> 32) as u32];
        Ok(self.intern(TypeKind::Array, &key, extent, || Shape::Array(element, len)))
    }

    /// The literal struct `{ fields }`, or `<{ fields }>` if it is packed.
    pub fn structure(&self, fields: &[Type], packed: bool) -> Result<Type> {
        self.any_structure(None, Some(fields), packed)
    }

    /// The identified struct `%name`, which is opaque if it has no list of fields.
    pub fn named_structure(&self, name: &str, fields: Option<&[Type]>, packed: bool) -> Result<Type> {
        self.any_structure(Some(name), fields, packed)
    }

    fn any_structure(&self, name: Option<&str>, fields: Option<&[Type]>, packed: bool) -> Result<Type> {
        let (opaque, fields) = (fields.is_none(), fields.unwrap_or_default());
        let mut extent = Extent { unsized_: opaque, depth: 1, ..Extent::default() };
        let mut offsets = SmallVec::<u64, 16>::new();
        for &field in fields {
            let inner = self.member_extent(field)?;
            let align = if packed { Align::ONE } else { inner.align };
            let offset = align.round_up(extent.size);
            offsets.push(offset);
            extent = checked(Extent {
                size: offset + inner.size,
                align: extent.align.max(align),
                depth: extent.depth.max(inner.depth + 1),
                unsized_: extent.unsized_ | inner.unsized_,
                foreign_pointers: extent.foreign_pointers | inner.foreign_pointers,
            })?;
        }
        extent.size = extent.align.round_up(extent.size);
        let mut key = Key::from(&[TypeKind::Struct as u32, u32::from(packed), fields.len() as u32]);
        key.extend(fields.iter().map(|field| field.to_bits()));
        key.extend(name.unwrap_or_default().bytes().map(u32::from));
        Ok(self.intern(TypeKind::Struct, &key, extent, || {
            let (name, fields, offsets) = (name.map(Box::from), fields.into(), offsets[..].into());
            Shape::Struct(StructType { name, fields, offsets, packed, opaque })
        }))
    }

    /// `result (params)`, with `...` after them if it is variadic.
    pub fn function(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        let mut key = Key::from(&[TypeKind::Function as u32, result.to_bits(), u32::from(variadic)]);
        key.extend(params.iter().map(|param| param.to_bits()));
        let extent = Extent { unsized_: true, ..Extent::default() };
        self.intern(TypeKind::Function, &key, extent, || {
            Shape::Function(FunctionType { result, params: params.into(), variadic })
        })
    }

    fn intern(&self, kind: TypeKind, key: &[u32], extent: Extent, shape: impl FnOnce() -> Shape) -> Type {
        Type::tagged(kind, self.table.intern(key, || (key.into(), Entry { shape: shape(), extent })))
    }

    fn member_extent(&self, ty: Type) -> Result<Extent> {
        if ty.is_aggregate() {
            return Ok(self.entry(ty).extent);
        }
        if ty.bits() == 0 {
            return Err(Error::new(format!("an array or struct can't hold the type {}", self.display(ty))));
        }
        let foreign_pointers = self.has_foreign_pointers(ty);
        Ok(Extent { size: self.size(ty), align: self.align(ty), foreign_pointers, ..Extent::default() })
    }

    #[inline]
    fn entry(&self, ty: Type) -> &Entry {
        self.table.get(ty.payload())
    }

    #[inline]
    fn shape(&self, ty: Type) -> Option<&Shape> {
        (ty.is_aggregate() || ty.is_signature()).then(|| &self.entry(ty).shape)
    }

    /// The element and length of an array type.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<(Type, u64)> {
        if let Some(&Shape::Array(element, len)) = self.shape(ty) { Some((element, len)) } else { None }
    }

    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&StructType> {
        if let Some(Shape::Struct(structure)) = self.shape(ty) { Some(structure) } else { None }
    }

    /// The parts of a function type.
    ///
    /// # Panics
    /// If `ty` is any other type.
    #[inline]
    pub fn signature(&self, ty: Type) -> &FunctionType {
        if let Some(Shape::Function(signature)) = self.shape(ty) { signature } else { panic!("{ty:?} is no signature") }
    }

    /// How many fields, elements or lanes a struct, array or vector has; 0 for other types.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.shape(ty) {
            Some(Shape::Array(_, len)) => *len,
            Some(Shape::Struct(structure)) => structure.fields.len() as u64,
            _ if ty.is_vector() => u64::from(ty.lanes()),
            _ => 0,
        }
    }

    /// The type and byte offset of a field, element or lane, if there is one at `index`.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        (index < self.member_count(ty)).then(|| match self.shape(ty) {
            Some(&Shape::Array(element, _)) => (element, index * self.size(element)),
            Some(Shape::Struct(structure)) => (structure.fields[index as usize], structure.offsets[index as usize]),
            _ => (ty.scalar(), index * u64::from(ty.scalar_bits()) / 8),
        })
    }

    /// Whether values of the type can be in memory.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        if ty.is_aggregate() { !self.entry(ty).extent.unsized_ } else { ty.bits() != 0 }
    }

    /// Whether the type is or holds a pointer outside address space 0, as a collected reference is.
    #[inline]
    pub fn has_foreign_pointers(&self, ty: Type) -> bool {
        if ty.is_aggregate() { self.entry(ty).extent.foreign_pointers } else { ty.address_space().unwrap_or(0) != 0 }
    }

    /// The distance in bytes between elements of an array of `ty`.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        match ty {
            Type::I8 => 1,
            Type::PTR => 8,
            _ if ty.is_aggregate() => self.entry(ty).extent.size,
            _ => self.layout.align(ty).round_up(self.store_size(ty)),
        }
    }

    /// The bytes that a store of `ty` writes.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        if ty.is_aggregate() { self.entry(ty).extent.size } else { u64::from(ty.bits().div_ceil(8)) }
    }

    /// The ABI alignment.
    #[inline]
    pub fn align(&self, ty: Type) -> Align {
        if ty.is_aggregate() { self.entry(ty).extent.align } else { self.layout.align(ty) }
    }

    /// Every identified struct, each after those that it holds.
    pub fn named_structures(&self) -> impl Iterator<Item = &StructType> {
        (0..self.table.count()).filter_map(|index| match &self.table.get(index).shape {
            Shape::Struct(structure) if structure.name.is_some() => Some(structure),
            _ => None,
        })
    }

    /// The type as LLVM text spells it.
    pub fn display(&self, ty: Type) -> impl fmt::Display {
        Spelling(self, ty)
    }
}

fn checked(extent: Extent) -> Result<Extent> {
    if extent.size >= Types::MAX_SIZE {
        return Err(Error::new("the type is too large: its size overflows the address space"));
    }
    if extent.depth > Types::MAX_DEPTH {
        return Err(Error::new(format!("types are nested more than {} deep", Types::MAX_DEPTH)));
    }
    Ok(extent)
}

struct Spelling<'a>(&'a Types, Type);

impl Spelling<'_> {
    fn list(&self, f: &mut fmt::Formatter, types: &[Type]) -> fmt::Result {
        for (index, &ty) in types.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { ", " }, Spelling(self.0, ty))?;
        }
        Ok(())
    }
}

impl fmt::Display for Spelling<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.shape(self.1) {
            None => write!(f, "{:?}", self.1),
            Some(&Shape::Array(element, len)) => write!(f, "[{len} x {}]", Spelling(self.0, element)),
            Some(Shape::Struct(StructType { name: Some(name), .. })) => write!(f, "%{}", Name(name)),
            Some(Shape::Struct(structure)) => {
                f.write_str(if structure.packed { "<{ " } else { "{ " })?;
                self.list(f, &structure.fields)?;
                f.write_str(if structure.packed { " }>" } else { " }" })
            }
            Some(Shape::Function(signature)) => {
                write!(f, "{} (", Spelling(self.0, signature.result))?;
                self.list(f, &signature.params)?;
                f.write_str(match (signature.variadic, signature.params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                })
            }
        }
    }
}
