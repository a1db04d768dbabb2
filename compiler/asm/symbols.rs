//! The directives that say something about a symbol.

use super::text::unquote;
use super::{Reader, Value, global_named};
use crate::error::Result;
use crate::ir::Visibility;

#[derive(Clone, Debug)]
pub enum Attribute {
    Global,
    Weak,
    Visibility(Visibility),
    Function,
    Object,
    Size(Value),
    /// It is another name for a place.
    Equals(Value),
    /// Its name in a version of a shared library, such as `open@GLIBC_2.2.5`.
    Version(String),
}

impl Reader<'_> {
    pub(super) fn symbol_directive(&mut self, directive: &str, arguments: &[&str]) -> Result<Option<()>> {
        let (names, attribute) = match (directive, arguments) {
            (".globl" | ".global", _) => (arguments, Some(Attribute::Global)),
            (".weak", _) => (arguments, Some(Attribute::Weak)),
            (".hidden", _) => (arguments, Some(Attribute::Visibility(Visibility::Hidden))),
            (".protected", _) => (arguments, Some(Attribute::Visibility(Visibility::Protected))),
            (".type", [_, "@function" | "%function" | "STT_FUNC"]) => (&arguments[..1], Some(Attribute::Function)),
            (".type", [_, "@object" | "%object" | "STT_OBJECT"]) => (&arguments[..1], Some(Attribute::Object)),
            (".size", [_, size]) => (&arguments[..1], self.value(size)?.map(Attribute::Size)),
            (".symver", [_, name]) if !name.contains("@@@") => {
                (&arguments[..1], Some(Attribute::Version(unquote(name).to_owned())))
            }
            (".set" | ".equ", [name, value]) => match self.value(value)? {
                Some(Value { symbol: None, minus: None, number }) => {
                    self.constants.insert(unquote(name).to_owned(), number);
                    return Ok(Some(()));
                }
                value => (&arguments[..1], value.filter(|value| value.minus.is_none()).map(Attribute::Equals)),
            },
            _ => return Ok(None),
        };
        let (module, attributes) = (self.module, &mut self.program.attributes);
        let described = names.iter().map(|name| global_named(module, unquote(name)));
        Ok(attribute.map(|attribute| attributes.extend(described.map(|global| (global, attribute.clone())))))
    }
}
