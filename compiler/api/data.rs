//! A module's constants and variables.

use super::module::check_name;
use super::{Module, Symbol};
use crate::error::{Error, Result};
use crate::ir::{self, Align, Global, GlobalKind, Values};

/// Enough for any type, and for the tag bits of a pointer to the data.
const DATA_ALIGN: u64 = 16;

/// A part of the contents of a constant or a variable. The parts follow each other without padding.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Datum<'a> {
    /// These bytes.
    Bytes(&'a [u8]),
    /// So many zero bytes.
    Zeros(u64),
    /// The eight bytes of the address of a function or of data.
    Address(Symbol),
}

impl Module {
    /// The data called `name`. Unless it is defined here, a linker or the JIT has to find it.
    pub fn declare_data(&mut self, name: &str) -> Result<Symbol> {
        check_name(name)?;
        let id = self.ir.find_or_add_global(name, || Global::variable(name, ir::Type::I8));
        let global = self.ir.global(id);
        if global.kind != GlobalKind::Variable || global.tls.is_some() || global.address_space != 0 {
            return Err(Error::new(format!("`{name}` is already declared, and not as plain data")));
        }
        Ok(self.symbol(id))
    }

    /// Defines data that is never written, aligned to 16 bytes.
    ///
    /// ```
    /// use cairn::{Datum, Jit, Module, Signature, Type};
    ///
    /// let mut module = Module::new();
    /// let greeting = module.define_constant("greeting", &[Datum::Bytes(b"hello\0")])?;
    /// let strlen = module.declare("strlen", &Signature::new(&[Type::Ptr], Some(Type::I64)))?;
    /// let mut f = module.define("length", &Signature::new(&[], Some(Type::I64)))?;
    /// let text = f.address_of(greeting);
    /// let length = f.call(strlen, &[text]);
    /// f.ret(Some(length));
    /// f.finish()?;
    ///
    /// let code = Jit::new()?.compile(module)?;
    /// let length: extern "C" fn() -> i64 = unsafe { code.function("length")? };
    /// assert_eq!(length(), 5);
    /// # Ok::<(), cairn::Error>(())
    /// ```
    pub fn define_constant(&mut self, name: &str, contents: &[Datum<'_>]) -> Result<Symbol> {
        self.define_contents(name, contents, true)
    }

    /// Defines data that can be written, aligned to 16 bytes. No stack map lists the references in it.
    pub fn define_data(&mut self, name: &str, contents: &[Datum<'_>]) -> Result<Symbol> {
        self.define_contents(name, contents, false)
    }

    fn define_contents(&mut self, name: &str, contents: &[Datum<'_>], is_constant: bool) -> Result<Symbol> {
        let symbol = self.declare_data(name)?;
        let (id, mut values) = (self.undefined(symbol)?, Box::<Values>::default());
        let parts = contents.iter().map(|&datum| self.part(datum, &mut values)).collect::<Result<Vec<_>>>()?;
        let ty = self.ir.types.structure(&parts.iter().map(|&part| values.ty(part)).collect::<Vec<_>>(), true)?;
        let global = self.ir.global_mut(id);
        (global.ty, global.initializer) = (ty, Some(values.aggregate(ty, &parts)));
        (global.own_constants, global.align) = (Some(values), Some(Align::covering(DATA_ALIGN)));
        (global.is_constant, global.dso_local) = (is_constant, true);
        Ok(symbol)
    }

    fn part(&self, datum: Datum<'_>, values: &mut Values) -> Result<ir::Value> {
        let bytes = |count| self.ir.types.array(ir::Type::I8, count);
        Ok(match datum {
            Datum::Bytes(contents) if u32::try_from(contents.len()).is_err() => {
                return Err(Error::new("the data is too large: the limit is 4 GiB"));
            }
            Datum::Bytes(contents) => values.data(bytes(contents.len() as u64)?, contents),
            Datum::Zeros(count) => values.zero(bytes(count)?),
            Datum::Address(symbol) => values.global(ir::Type::PTR, self.id_of(symbol)?, 0),
        })
    }
}
