//! What the JIT needs of the process that it is in: its symbols, its unwinder and its threads.

use std::ffi::{CStr, CString, c_void};
use std::sync::Once;

/// Where compiled C and C++ expect to find things, and a Rust program may not have loaded.
const SYSTEM_LIBRARIES: [&CStr; 4] = [c"libgcc_s.so.1", c"libm.so.6", c"libatomic.so.1", c"libstdc++.so.6"];

unsafe extern "C" {
    /// Takes a whole `.eh_frame`, which ends in a zero length.
    pub fn __register_frame(section: usize);
    pub fn __deregister_frame(section: usize);
    /// Runs the destructors that were registered with this `__dso_handle`.
    pub fn __cxa_finalize(handle: usize);
}

/// A symbol of the process, or else of the system's C and C++ libraries.
pub fn find_symbol(name: &str) -> Option<usize> {
    match name {
        // glibc links these into each program, so the dynamic linker doesn't know them.
        "atexit" => return Some(libc::atexit as *const () as usize),
        "pthread_atfork" => return Some(libc::pthread_atfork as *const () as usize),
        _ => {}
    }
    let name = CString::new(name).ok()?;
    // SAFETY: the name is a C string, and these libraries can be loaded into any process. They stay loaded.
    let open = |library: &CStr| unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY) };
    let libraries = SYSTEM_LIBRARIES.into_iter().map(open).filter(|handle| !handle.is_null());
    // SAFETY: each handle is open, and the name is a C string.
    let look_up = |handle: *mut c_void| unsafe { libc::dlsym(handle, name.as_ptr()) } as usize;
    [libc::RTLD_DEFAULT].into_iter().chain(libraries).map(look_up).find(|&address| address != 0)
}

/// Makes each running thread drop the instructions that it has fetched ahead.
pub fn synchronise_threads() {
    static REGISTERED: Once = Once::new();
    // SAFETY: the call touches no memory. Only an old kernel lacks these commands.
    let barrier = |command: libc::c_int| _ = unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) };
    REGISTERED.call_once(|| barrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE));
    barrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}

/// Stands in for a function that was freed while other code still names it.
pub extern "C" fn call_to_freed_code() -> ! {
    eprintln!("cairn: compiled code called a function that has been freed");
    std::process::abort()
}
