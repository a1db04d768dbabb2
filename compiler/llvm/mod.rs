//! LLVM's two formats: readers for text and bitcode, which share one way into the IR, and a printer for text.
//!
//! Reading a module skips the bodies of its functions. Each is read, on any thread, by [`Module::read_body`].

mod attributes;
mod bitcode;
mod body;
mod constants;
mod globals;
mod metadata;
mod phis;
mod print;
mod records;
mod text;

pub use print::{function_lines, print_function, print_module};

use crate::error::{Error, Result};
use crate::ir::{Module, verify_globals};

/// The bytes of a file, however they are held.
type Input = Box<dyn AsRef<[u8]> + Send + Sync>;

/// Reads LLVM text or bitcode. The module keeps `input`.
pub fn read_module(input: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Module> {
    if u32::try_from(input.as_ref().len() + 1).is_err() {
        return Err(Error::new("the input is too large: the limit is 4 GiB"));
    }
    let read = if input.as_ref().starts_with(bitcode::MAGIC) { bitcode::read } else { text::read };
    let mut module = read(Box::new(input))?;
    module.input_global_count = module.global_count();
    verify_globals(&module)?;
    Ok(module)
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} is not supported"))
}

fn typed_pointers() -> Error {
    Error::new("typed pointers, as in LLVM 14 and older, are not supported")
        .help("upgrade the file with `opt` or `llvm-as` of LLVM 17 or newer")
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| Error::new("the name or string is not valid UTF-8"))
}

fn elementwise_atomics() -> Error {
    unsupported("`atomicrmw elementwise`")
}
