//! Turns C's arguments into Rust's, and Rust's errors and panics into C's errors.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use cairn::{GcRoots, Module, Options, StackMapFormat};

use crate::{cairn_error, cairn_options};

pub struct Failure(pub String);

impl From<cairn::Error> for Failure {
    fn from(error: cairn::Error) -> Self {
        Failure(error.to_string())
    }
}

pub fn guarded(work: impl FnOnce() -> Result<(), Failure>) -> Option<Box<cairn_error>> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Failure("cairn panicked: a bug".into())));
    let message = outcome.err()?.0.replace('\0', " ");
    Some(Box::new(cairn_error(CString::new(message).unwrap_or_default())))
}

pub fn given<T>(pointer: Option<T>) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure("an argument is null".into()))
}

/// # Safety
/// Unless it is null, `start` must point at `size` bytes.
pub unsafe fn bytes<'a>(start: *const c_void, size: usize) -> Result<&'a [u8], Failure> {
    // SAFETY: the caller vouches for the range.
    given((!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start.cast(), size) }))
}

/// # Safety
/// Unless it is null, `string` must end in zero.
pub unsafe fn text<'a>(string: *const c_char) -> Result<&'a str, Failure> {
    // SAFETY: the caller vouches for the string.
    let string = given((!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }))?;
    string.to_str().map_err(|_| Failure(format!("{string:?} is not valid UTF-8")))
}

/// Reads a module and hands it to `compile`. An error shows its place in the input.
pub fn module<T>(input: &[u8], compile: impl FnOnce(Module) -> cairn::Result<T>) -> Result<T, Failure> {
    Module::parse(input.to_vec()).and_then(compile).map_err(|error| Failure(error.render("<input>", input)))
}

/// # Safety
/// Each string must be null or end in zero.
pub unsafe fn options_from(options: Option<&cairn_options>) -> Result<Options, Failure> {
    let Some(options) = options else { return Ok(Options::default()) };
    // SAFETY: the caller vouches for the strings.
    let optional = |string: *const c_char| (!string.is_null()).then(|| unsafe { text(string) }).transpose();
    let pinned = optional(options.pinned_registers)?.unwrap_or_default();
    Ok(Options {
        triple: optional(options.triple)?.map(Into::into),
        cpu: optional(options.cpu)?.map(Into::into),
        features: optional(options.features)?.unwrap_or_default().into(),
        pinned_registers: pinned.split_terminator(',').map(Into::into).collect(),
        optimise: !options.unoptimised,
        gc_roots: if options.roots_in_registers { GcRoots::Registers } else { GcRoots::Stack },
        stack_map_format: if options.compact_stack_maps { StackMapFormat::Compact } else { StackMapFormat::Llvm },
        verify: options.verify,
        gdb: options.gdb,
        private_code: options.private_code,
        ..Options::default()
    })
}
