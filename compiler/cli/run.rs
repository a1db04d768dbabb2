//! `cairn run`: compiles a module into memory, and becomes the program that it is.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

use cairn::{Code, Jit, Module, Options};
use clap::ArgMatches;

use crate::files::Input;
use crate::{Failure, arguments};

type Main = extern "C-unwind" fn(c_int, *mut *mut c_char, *mut *mut c_char) -> c_int;

/// Handlers may run it until the process ends.
static PROGRAM: OnceLock<Code> = OnceLock::new();

unsafe extern "C" {
    static environ: *mut *mut c_char;
}

pub fn run(matches: &ArgMatches) -> Result<(), Failure> {
    matches.get_many::<OsString>("load").into_iter().flatten().try_for_each(|library| load(library))?;
    let command = arguments::program_command(matches);
    let input = Input::open(Path::new(&command[0]))?;
    let (gdb, perf_map) = (matches.get_flag("gdb"), matches.get_flag("perf-map"));
    let options = Options { gdb, perf_map, ..arguments::run_options(matches) };
    let (code, main) = compile(&input, options).map_err(|e| e.render(&input.name, input.bytes))?;
    let code = PROGRAM.get_or_init(|| code);
    let pointers = command.iter().map(|argument| c_string(argument).into_raw()).chain([std::ptr::null_mut()]);
    let (count, pointers) = (command.len() as c_int, pointers.collect::<Vec<_>>().leak().as_mut_ptr());
    // SAFETY: the user asked for this program to run, and it is started as the C library would start it.
    unsafe {
        // Rust ignores this signal, which C programs don't expect.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        libc::atexit(run_destructors);
        code.run_constructors(count, pointers, environ);
        libc::exit(main(count, pointers, environ))
    }
}

fn compile(input: &Input, options: Options) -> cairn::Result<(Code, Main)> {
    let code = Jit::with_options(options)?.compile(Module::parse(input.bytes)?)?;
    // SAFETY: `main` may ignore any of its arguments, and the code is never freed.
    let main = unsafe { code.function("main")? };
    Ok((code, main))
}

extern "C" fn run_destructors() {
    // SAFETY: the program is ending.
    PROGRAM.get().inspect(|code| unsafe { code.run_destructors() });
}

fn c_string(argument: &OsStr) -> CString {
    CString::new(argument.as_bytes()).expect("an argument of a process holds no zero byte")
}

fn load(library: &OsStr) -> Result<(), Failure> {
    // SAFETY: the user asked for the library, and `dlerror` has a message after a failure.
    unsafe {
        if libc::dlopen(c_string(library).as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL).is_null() {
            let cause = CStr::from_ptr(libc::dlerror()).to_string_lossy();
            return Err(format!("{}: error: cannot load the library: {cause}", library.display()));
        }
    }
    Ok(())
}
