//! Checks the header, builds the C example against each form of the library, and runs it.

use std::path::Path;
use std::process::Command;

const EXPECTED: &str = "16 bytes, 1 value, constant 77
called from safepoint 2
patched: -10
called from safepoint 2
restored: 20
<input>:1:7: error
ELF object
";

/// `UPDATE_GOLDENFILES=1` rewrites the header.
#[test]
fn the_header_is_what_cbindgen_makes_of_the_source() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap();
    let mut mint = goldenfile::Mint::new("include");
    bindings.write(mint.new_goldenfile("cairn.h").unwrap());
}

#[test]
fn the_example_runs_with_either_library() {
    // Cargo leaves the libraries beside the test.
    let libraries = std::env::current_exe().unwrap().parent().unwrap().to_owned();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("patch");
    for library in ["libcairn_c.so", "libcairn_c.a"] {
        let mut compiler = Command::new("cc");
        compiler.current_dir(env!("CARGO_MANIFEST_DIR"));
        compiler.args([
            "-Wall",
            "-Werror",
            "-Wl,-S,--gc-sections",
            "-Iinclude",
            "-I../runtime/include",
            "examples/patch.c",
        ]);
        assert!(compiler.arg(libraries.join(library)).args(["-lm", "-o"]).arg(&program).status().unwrap().success());
        let output = Command::new(&program).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(String::from_utf8_lossy(&output.stdout), EXPECTED);
    }
}
