//! The C interface, from which cbindgen makes `include/cairn.h`. The header's opening states what every function
//! requires of its pointers.

#![expect(non_camel_case_types, reason = "the names are C's")]

mod boundary;

use std::ffi::{CString, c_char, c_void};

use boundary::{Failure, bytes, given, guarded, module, options_from, text};
use cairn::runtime::Location;
use cairn::{Code, Jit};

/// What went wrong.
pub struct cairn_error(CString);
/// The bytes of an object file.
pub struct cairn_object(Vec<u8>);
/// Compiles into this process's memory. Any number of threads may use it at once.
pub struct cairn_jit(Jit);
/// A compiled module. It may outlive its JIT.
pub struct cairn_code(Code);

/// Zero is the default of each field, and a null pointer to this is all the defaults.
#[repr(C)]
pub struct cairn_options {
    /// By default the module's, or else the host's.
    pub triple: *const c_char,
    /// The processor, for functions that name none.
    pub cpu: *const c_char,
    /// Such as "+popcnt,-fma".
    pub features: *const c_char,
    /// Registers that no function allocates, with commas between them.
    pub pinned_registers: *const c_char,
    /// Leaves the optional passes out.
    pub unoptimised: bool,
    /// Lets references stay in callee-saved registers at a safepoint.
    pub roots_in_registers: bool,
    /// Gives an object compact stack maps, in place of LLVM's.
    pub compact_stack_maps: bool,
    /// Checks each function after every pass.
    pub verify: bool,
    /// Shows a JIT's code to gdb, with any debug information.
    pub gdb: bool,
    /// Keeps a JIT's code in pages that a child of `fork` doesn't share, at some cost in time.
    pub private_code: bool,
}

/// Numbered as in LLVM's stack maps.
#[repr(C)]
pub enum cairn_location_kind {
    /// The value is in the register.
    CAIRN_REGISTER = 1,
    /// The value is the register plus the offset.
    CAIRN_DIRECT,
    /// The value is in memory, at the register plus the offset.
    CAIRN_INDIRECT,
    /// The value is the offset.
    CAIRN_CONSTANT,
}

/// Where a live value is.
#[repr(C)]
pub struct cairn_location {
    pub kind: cairn_location_kind,
    pub dwarf_register: u16,
    pub size: u16,
    pub offset: i64,
}

/// A patchpoint, a stack map's shadow or a safepoint that has bytes to patch.
#[repr(C)]
pub struct cairn_site {
    pub address: usize,
    pub size: usize,
    pub value_count: usize,
}

/// The message lasts as long as the error.
#[unsafe(no_mangle)]
extern "C" fn cairn_error_message(error: Option<&cairn_error>) -> *const c_char {
    error.map_or(c"no error", |error| &error.0).as_ptr()
}

/// Null is allowed, as in each function that frees.
#[unsafe(no_mangle)]
extern "C" fn cairn_error_free(_error: Option<Box<cairn_error>>) {}

/// Compiles LLVM text or bitcode to an ELF object.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_compile_object(
    input: *const c_void,
    size: usize,
    options: Option<&cairn_options>,
    object: Option<&mut *mut cairn_object>,
) -> Option<Box<cairn_error>> {
    guarded(|| {
        // SAFETY: the header requires valid pointers.
        let (input, options, object) = unsafe { (bytes(input, size)?, options_from(options)?, given(object)?) };
        *object = Box::into_raw(Box::new(cairn_object(module(input, |module| module.compile(&options))?.bytes)));
        Ok(())
    })
}

/// The bytes last as long as the object.
#[unsafe(no_mangle)]
extern "C" fn cairn_object_bytes(object: Option<&cairn_object>) -> *const u8 {
    object.map_or(std::ptr::null(), |object| object.0.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn cairn_object_size(object: Option<&cairn_object>) -> usize {
    object.map_or(0, |object| object.0.len())
}

#[unsafe(no_mangle)]
extern "C" fn cairn_object_free(_object: Option<Box<cairn_object>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_jit_new(
    options: Option<&cairn_options>,
    jit: Option<&mut *mut cairn_jit>,
) -> Option<Box<cairn_error>> {
    guarded(|| {
        // SAFETY: the header requires valid pointers.
        let (options, jit) = unsafe { (options_from(options)?, given(jit)?) };
        *jit = Box::into_raw(Box::new(cairn_jit(Jit::with_options(options)?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cairn_jit_free(_jit: Option<Box<cairn_jit>>) {}

/// Gives a name an address. Modules that call the name go there from now on, even while they run.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_jit_define(
    jit: Option<&cairn_jit>,
    name: *const c_char,
    address: usize,
) -> Option<Box<cairn_error>> {
    // SAFETY: the header requires valid pointers.
    guarded(|| given(jit).and_then(|jit| unsafe { text(name) }.map(|name| jit.0.define(name, address))))
}

/// Sets the function that is asked for each import that has no address yet, and gives zero if it has none either. It is
/// called on whichever thread is compiling, and may use the JIT.
#[unsafe(no_mangle)]
extern "C" fn cairn_jit_set_resolver(
    jit: Option<&cairn_jit>,
    resolve: Option<extern "C" fn(name: *const c_char, context: *mut c_void) -> usize>,
    context: *mut c_void,
) -> Option<Box<cairn_error>> {
    guarded(|| {
        let (resolve, context) = (given(resolve)?, context as usize);
        given(jit)?.0.set_resolver(move |_, name| {
            Some(resolve(CString::new(name).ok()?.as_ptr(), context as *mut c_void)).filter(|&address| address != 0)
        });
        Ok(())
    })
}

/// Compiles LLVM text or bitcode into memory. Nothing in it runs. Its definitions replace those of the same names.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_jit_compile(
    jit: Option<&cairn_jit>,
    input: *const c_void,
    size: usize,
    code: Option<&mut *mut cairn_code>,
) -> Option<Box<cairn_error>> {
    guarded(|| {
        // SAFETY: the header requires valid pointers.
        let (jit, input, code) = unsafe { (given(jit)?, bytes(input, size)?, given(code)?) };
        *code = Box::into_raw(Box::new(cairn_code(module(input, |module| jit.0.compile(module))?)));
        Ok(())
    })
}

/// Calls `read` with the `cairn_maps` of all the JIT's code, for the functions of `cairn_runtime.h`. It may free
/// code, but compiling any that has maps is an error.
#[unsafe(no_mangle)]
extern "C" fn cairn_jit_with_maps(
    jit: Option<&cairn_jit>,
    read: Option<extern "C" fn(maps: *const c_void, context: *mut c_void)>,
    context: *mut c_void,
) -> Option<Box<cairn_error>> {
    guarded(|| {
        let read = given(read)?;
        given(jit).map(|jit| jit.0.with_maps(|maps| read(std::ptr::from_ref(maps).cast(), context)))
    })
}

/// No thread may be running the code, or have a frame of it on its stack.
#[unsafe(no_mangle)]
extern "C" fn cairn_code_free(_code: Option<Box<cairn_code>>) {}

/// Finds a function or variable that the module exports.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_code_address(
    code: Option<&cairn_code>,
    name: *const c_char,
    address: Option<&mut usize>,
) -> Option<Box<cairn_error>> {
    guarded(|| {
        // SAFETY: the header requires valid pointers.
        *given(address)? = given(code)?.0.address(unsafe { text(name)? })?;
        Ok(())
    })
}

/// Finds the site with this id.
#[unsafe(no_mangle)]
extern "C" fn cairn_code_site(code: Option<&cairn_code>, id: u64, site: *mut cairn_site) -> Option<Box<cairn_error>> {
    guarded(|| {
        let found = given(code)?.0.site(id)?;
        let described = cairn_site { address: found.address(), size: found.size(), value_count: found.values().len() };
        // SAFETY: the header requires valid pointers.
        given(std::ptr::NonNull::new(site)).map(|site| unsafe { site.write(described) })
    })
}

/// Says where one of a site's live values is, at the site's first byte.
#[unsafe(no_mangle)]
extern "C" fn cairn_site_value(
    code: Option<&cairn_code>,
    id: u64,
    index: usize,
    location: *mut cairn_location,
) -> Option<Box<cairn_error>> {
    use cairn_location_kind::*;
    guarded(|| {
        let missing = || Failure(format!("the site {id} has no value {index}"));
        let (kind, dwarf_register, size, offset) =
            match *given(code)?.0.site(id)?.values().get(index).ok_or_else(missing)? {
                Location::Register { register, size } => (CAIRN_REGISTER, register, size, 0),
                Location::Direct { register, offset } => (CAIRN_DIRECT, register, 8, offset.into()),
                Location::Indirect { register, offset, size } => (CAIRN_INDIRECT, register, size, offset.into()),
                Location::Constant(value) => (CAIRN_CONSTANT, 0, 8, value),
            };
        let described = cairn_location { kind, dwarf_register, size, offset };
        // SAFETY: the header requires valid pointers.
        given(std::ptr::NonNull::new(location)).map(|location| unsafe { location.write(described) })
    })
}

/// Makes a site call `target`. No other thread may be running the site's own bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_site_call(code: Option<&cairn_code>, id: u64, target: usize) -> Option<Box<cairn_error>> {
    // SAFETY: the caller vouches for the patch.
    guarded(|| Ok(unsafe { given(code)?.0.site(id)?.call(target) }?))
}

/// Makes a site jump to `target`. No other thread may be running the site's own bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_site_jump(code: Option<&cairn_code>, id: u64, target: usize) -> Option<Box<cairn_error>> {
    // SAFETY: the caller vouches for the patch.
    guarded(|| Ok(unsafe { given(code)?.0.site(id)?.jump(target) }?))
}

/// Fills a site with machine code, and nops after it. No thread may be running the site, or be in a call from it.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_site_write(
    code: Option<&cairn_code>,
    id: u64,
    instructions: *const c_void,
    size: usize,
) -> Option<Box<cairn_error>> {
    // SAFETY: the caller vouches for the patch and the pointer.
    guarded(|| Ok(unsafe { given(code)?.0.site(id)?.write(bytes(instructions, size)?) }?))
}

/// Changes where a site's patched call or jump leads. Other threads may be running it.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_site_retarget(
    code: Option<&cairn_code>,
    id: u64,
    target: usize,
) -> Option<Box<cairn_error>> {
    // SAFETY: the caller vouches for the patch.
    guarded(|| Ok(unsafe { given(code)?.0.site(id)?.retarget(target) }?))
}

/// Puts a site's first bytes back. No other thread may be running them.
#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_site_restore(code: Option<&cairn_code>, id: u64) -> Option<Box<cairn_error>> {
    // SAFETY: the caller vouches for the patch.
    guarded(|| Ok(unsafe { given(code)?.0.site(id)?.restore() }?))
}
