//! Parses types.

use smallvec::SmallVec;

use super::{NamedType, Parser};
use crate::error::{Error, Result};
use crate::ir::Type;
use crate::llvm::constants::{address_space, int_type, vector_type};
use crate::llvm::{unsupported, utf8};

type TypeList = SmallVec<Type, 8>;

impl Parser<'_> {
    /// Any type but a function type.
    #[inline(always)]
    pub fn ty(&mut self) -> Result<Type> {
        let (ty, len) = match self.rest() {
            [b'p', b't', b'r', b' ', next, ..] if *next != b'a' && *next > b' ' => (Type::PTR, 3),
            [b'p', b't', b'r', b',', ..] => (Type::PTR, 3),
            [b'i', b'6', b'4', b' ' | b',', ..] => (Type::I64, 3),
            [b'i', b'3', b'2', b' ' | b',', ..] => (Type::I32, 3),
            [b'i', b'8', b' ' | b',', ..] => (Type::I8, 2),
            [b'i', b'1', b' ' | b',', ..] => (Type::I1, 2),
            _ => return self.rare_type(),
        };
        self.advance(len);
        Ok(ty)
    }

    fn rare_type(&mut self) -> Result<Type> {
        let span = self.span();
        let ty = match self.peek() {
            b'%' => self.named_type(),
            b'[' | b'<' | b'{' => self.nested(Self::bracketed_type),
            _ => self.keyword_type(),
        };
        ty.map_err(|error| error.or_at(span))
    }

    fn keyword_type(&mut self) -> Result<Type> {
        if let Some((bits, len)) = self.short_number(1).filter(|_| matches!(self.peek(), b'i' | b'b')) {
            self.advance(len);
            return int_type(bits);
        }
        let word = self.word();
        let ty = match word {
            b"ptr" => {
                self.advance(word.len());
                return Ok(Type::ptr(self.address_space()?));
            }
            b"void" => Type::VOID,
            b"float" => Type::FLOAT,
            b"double" => Type::DOUBLE,
            b"half" => Type::HALF,
            b"bfloat" => Type::BFLOAT,
            b"x86_fp80" => Type::X86_FP80,
            b"fp128" => Type::FP128,
            b"ppc_fp128" => Type::PPC_FP128,
            b"token" => Type::TOKEN,
            b"label" => Type::LABEL,
            b"metadata" => Type::METADATA,
            b"x86_amx" | b"x86_mmx" | b"target" => {
                return Err(unsupported(format_args!("the type `{}`", word.escape_ascii())));
            }
            _ => return Err(self.expected("a type")),
        };
        self.advance(word.len());
        Ok(ty)
    }

    /// The number of an `addrspace(N)`, or 0 if there is none.
    #[inline]
    pub fn address_space(&mut self) -> Result<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(b'(')?;
        let span = self.span();
        let number = address_space(self.number()?).map_err(|error| error.or_at(span))?;
        self.expect(b')')?;
        Ok(number)
    }

    fn bracketed_type(&mut self) -> Result<Type> {
        let types = &self.module.types;
        if let Some((fields, packed)) = self.struct_body()? {
            return types.structure(&fields, packed);
        }
        let is_vector = self.peek() == b'<';
        self.advance(1);
        if self.at_word("vscale") {
            return Err(unsupported("a scalable vector"));
        }
        let len = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(if is_vector { b'>' } else { b']' })?;
        if is_vector { vector_type(types, element, len) } else { types.array(element, len) }
    }

    /// Eats `{` or `<{`, and tells whether it was the latter.
    pub fn open_struct(&mut self) -> Option<bool> {
        let mut after = self.lexer;
        let packed = after.eat(b'<');
        after.eat(b'{').then(|| {
            self.lexer = after;
            packed
        })
    }

    fn struct_body(&mut self) -> Result<Option<(TypeList, bool)>> {
        let Some(packed) = self.open_struct() else { return Ok(None) };
        let mut fields = TypeList::new();
        while self.list_continues(fields.is_empty(), b'}')? {
            fields.push(self.ty()?);
        }
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some((fields, packed)))
    }

    fn named_type(&mut self) -> Result<Type> {
        let name = self.name()?;
        let Some(named) = self.symbols.types.get(&*name) else {
            return Err(Error::new(format!("undefined type %{}", String::from_utf8_lossy(&name))));
        };
        match named.ty.get() {
            Some(&ty) => Ok(ty),
            None => self.at(named.position).nested(|parser| parser.type_definition(named)),
        }
    }

    /// `%name = type ...`
    pub fn type_definition(&mut self, named: &NamedType) -> Result<Type> {
        let name = self.name()?;
        self.expect(b'=')?;
        self.expect_word("type")?;
        let types = &self.module.types;
        let ty = match self.struct_body()? {
            Some((fields, packed)) => types.named_structure(utf8(&name)?, Some(&fields), packed)?,
            None if self.eat_word("opaque") => types.named_structure(utf8(&name)?, None, false)?,
            None => self.ty()?,
        };
        Ok(*named.ty.get_or_init(|| ty))
    }

    /// Any type.
    pub fn type_or_signature(&mut self) -> Result<Type> {
        let result = self.ty()?;
        if self.peek() == b'(' { self.signature(result) } else { Ok(result) }
    }

    /// The parameters of a function type.
    pub fn signature(&mut self, result: Type) -> Result<Type> {
        self.expect(b'(')?;
        let (mut params, mut variadic) = (TypeList::new(), false);
        while !variadic && self.list_continues(params.is_empty(), b')')? {
            variadic = self.eat_ellipsis()?;
            if !variadic {
                params.push(self.ty()?);
            }
        }

        Ok(self.module.types.function(result, &params, variadic))
    }

    /// Eats the `...)` that ends a list of parameters.
    #[inline]
    pub fn eat_ellipsis(&mut self) -> Result<bool> {
        if self.eat_word("...") { self.expect(b')').map(|()| true) } else { Ok(false) }
    }
}
