//! Parses constants and constant expressions.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Parser, numbers};
use crate::error::{Error, Result};
use crate::ir::{Flags, GlobalId, Opcode, Operation, Type, Value};
use crate::llvm::constants::{Constants, global_address};
use crate::llvm::unsupported;

type Members = SmallVec<Value, 16>;

impl<'a> Parser<'a> {
    /// A constant of type `ty`.
    #[inline]
    pub fn constant(&mut self, arena: &mut Constants, ty: Type) -> Result<Value> {
        let negative = self.peek() == b'-';
        if let Some((number, len)) = self.short_number(negative.into()).filter(|_| ty.is_int()) {
            self.advance(len);
            return Ok(arena.values.int(ty, if negative { -(number as i64) } else { number as i64 }));
        }
        self.nested(|parser| {
            let value = parser.rare_constant(arena, ty)?;
            let found = arena.values.ty(value);
            if found != ty {
                let [found, ty] = [found, ty].map(|ty| parser.module.types.display(ty));
                return Err(Error::new(format!("the constant has the type {found}, but is used as {ty}")));
            }
            Ok(value)
        })
    }

    /// A type and a constant of it.
    pub fn typed_constant(&mut self, arena: &mut Constants) -> Result<Value> {
        let ty = self.ty()?;
        self.constant(arena, ty)
    }

    /// The global that is named here.
    #[inline]
    pub fn global_name(&mut self) -> Result<GlobalId> {
        if self.peek() != b'@' {
            return Err(self.expected("the name of a global"));
        }
        let span = self.span();
        let name = self.name()?;
        let undefined = || Error::at(span, format!("undefined global @{}", String::from_utf8_lossy(&name)));
        self.symbols.globals.get(&*name).copied().ok_or_else(undefined)
    }

    fn global_address(&mut self, arena: &mut Constants) -> Result<Value> {
        global_address(self.module, self.global_name()?, arena.values)
    }

    fn rare_constant(&mut self, arena: &mut Constants, ty: Type) -> Result<Value> {
        let is_value_type = self.module.types.is_sized(ty) || ty == Type::TOKEN;
        let word = self.word();
        let value = match (self.peek(), word) {
            (b'@', _) => return self.global_address(arena),
            (b'[' | b'{' | b'<', _) if is_value_type => return self.aggregate(arena, ty),
            (b'0'..=b'9' | b'-' | b'+', _) | (_, [b'u' | b's' | b'f', b'0', b'x', ..]) => {
                return self.long_number(arena, ty);
            }
            (_, b"null") if ty.is_ptr() => arena.values.zero(ty),
            (_, b"true" | b"false") => arena.values.int(Type::I1, (word == b"true").into()),
            (_, b"none") => arena.values.zero(Type::TOKEN),
            (_, b"zeroinitializer") if is_value_type => arena.values.zero(ty),
            (_, b"undef") if is_value_type => arena.values.undef(ty),
            (_, b"poison") if is_value_type => arena.values.poison(ty),
            _ => return self.compound_constant(arena, ty),
        };
        self.advance(word.len());
        Ok(value)
    }

    fn not_a_value(&self, ty: Type) -> Error {
        self.expected(&format!("a value of the type {}", self.module.types.display(ty)))
    }

    fn long_number(&mut self, arena: &mut Constants, ty: Type) -> Result<Value> {
        let is_numeral = |&byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+');
        let rest = self.rest();
        let mut word = &rest[..rest.iter().take_while(|byte| is_numeral(byte)).count()];
        // The payload of a NaN follows in brackets.
        if word.ends_with(b"nan") && self.byte(word.len()) == b'(' {
            word = &rest[..memchr::memchr(b')', rest).map_or(word.len(), |close| close + 1)];
        }
        let words = if ty.is_int() { numbers::integer(word, ty.bits()) } else { numbers::float(word, ty) };
        let words = words.ok_or_else(|| self.not_a_value(ty))?;
        self.advance(word.len());
        Ok(arena.values.scalar(ty, &words))
    }

    fn aggregate(&mut self, arena: &mut Constants, ty: Type) -> Result<Value> {
        let types = &self.module.types;
        let start = *self;
        let packed = self.open_struct();
        let close = match packed {
            Some(packed) if types.as_struct(ty).is_some_and(|structure| structure.packed == packed) => b'}',
            None if types.as_array(ty).is_some() && self.eat(b'[') => b']',
            None if ty.is_vector() && self.eat(b'<') => b'>',
            _ => return Err(start.not_a_value(ty)),
        };
        let mismatch = |span| Error::at(span, format!("the members don't match the type {}", types.display(ty)));
        let mut members = Members::new();
        while self.list_continues(members.is_empty(), close)? {
            let span = self.span();
            let member = self.ty()?;
            if types.member(ty, members.len() as u64).is_none_or(|(expected, _)| expected != member) {
                return Err(mismatch(span));
            }
            members.push(self.constant(arena, member)?);
        }
        if packed == Some(true) {
            self.expect(b'>')?;
        }
        if members.len() as u64 != types.member_count(ty) {
            return Err(mismatch(start.span()));
        }
        Ok(arena.aggregate(ty, &members))
    }

    fn compound_constant(&mut self, arena: &mut Constants, ty: Type) -> Result<Value> {
        if self.eat_word("c") {
            let bytes = self.string()?;
            let ty = self.module.types.array(Type::I8, bytes.len() as u64)?;
            Ok(arena.data(ty, Type::I8, &bytes))
        } else if ty.is_vector() && self.eat_word("splat") {
            self.expect(b'(')?;
            if self.ty()? != ty.scalar() {
                return Err(Error::new("the splat's element doesn't have the type of the vector's"));
            }
            let scalar = self.constant(arena, ty.scalar())?;
            self.expect(b')')?;
            Ok(arena.values.splat(ty, scalar))
        } else if self.eat_word("blockaddress") {
            self.block_address(arena)
        } else if self.eat_word("dso_local_equivalent") || self.eat_word("no_cfi") {
            self.global_address(arena)
        } else if self.at_word("ptrauth") {
            Err(unsupported("a `ptrauth` constant"))
        } else {
            let opcode = self.opcode().ok_or_else(|| self.not_a_value(ty))?;
            self.expression(arena, opcode)
        }
    }

    fn block_address(&mut self, arena: &mut Constants) -> Result<Value> {
        let (function, name) = self.block_name()?;
        let label = self.symbols.labels.get(&function).and_then(|labels| labels.get(&*name));
        let label = label.ok_or_else(|| Error::new("`blockaddress` must name a function that has a body"))?;
        Ok(arena.values.block_address(function, *label))
    }

    /// The `(@function, %block)` of a `blockaddress`.
    pub fn block_name(&mut self) -> Result<(GlobalId, Cow<'a, [u8]>)> {
        self.expect(b'(')?;
        let function = self.global_name()?;
        self.expect(b',')?;
        if self.peek() != b'%' {
            return Err(self.expected("the name of a block"));
        }
        let name = self.name()?;
        self.expect(b')').map(|()| (function, name))
    }

    fn expression(&mut self, arena: &mut Constants, opcode: Opcode) -> Result<Value> {
        self.flags();
        if self.eat_word("inrange") {
            self.skip_group()?;
        }
        if self.peek() != b'(' {
            return Err(unsupported(format_args!("`{opcode}` as a constant expression")));
        }
        self.advance(1);
        let (mut operands, mut ty, mut immediate) = (Members::new(), Type::VOID, 0);
        if opcode == Opcode::GetElementPtr {
            immediate = self.ty()?.to_bits().into();
            self.expect(b',')?;
        }
        while self.list_continues(operands.is_empty(), b')')? {
            self.eat_word("inrange");
            operands.push(self.typed_constant(arena)?);
            if self.eat_word("to") {
                ty = self.ty()?;
            }
        }
        arena.expression(Operation { opcode, ty, operands: &operands, immediate })
    }

    /// Eats the keyword of an instruction.
    #[inline(always)]
    pub fn opcode(&mut self) -> Option<Opcode> {
        self.keyword(|word| match word {
            b"ptrtoaddr" => Some(Opcode::PtrToInt),
            _ => Opcode::from_keyword(word).filter(|&opcode| opcode >= Opcode::Add || opcode == Opcode::Param),
        })
    }

    /// Eats any of `nuw`, `exact`, `inbounds`, `fast` and the like.
    #[inline(always)]
    pub fn flags(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        // Most words here are types.
        while !matches!(self.rest(), [b'i', b'0'..=b'9', ..] | [b'p', ..]) {
            let Some(flag) = self.keyword(|word| match word {
                b"fast" => Some(Flags::FAST),
                b"nusw" => Some(Flags::NONE),
                _ => Flags::from_keyword(word),
            }) else {
                break;
            };
            flags |= flag;
        }
        flags
    }
}
