//! Checks the header, builds the C example against each form of the library, and runs it.

use std::path::{Path, PathBuf};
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

/// Only Cargo knows where it has put them. Asked as the tests were started, it builds nothing anew.
fn built_files() -> Vec<PathBuf> {
    let arguments = ["test", "--workspace", "--no-run", "--message-format=json"];
    let messages = Command::new(env!("CARGO")).args(arguments).output().unwrap().stdout;
    let messages = serde_json::Deserializer::from_slice(&messages).into_iter::<serde_json::Value>();
    let lists = messages.filter_map(|message| serde_json::from_value(message.unwrap()["filenames"].take()).ok());
    lists.flat_map(|list: Vec<PathBuf>| list).collect()
}

#[test]
fn the_example_runs_with_either_library() {
    let built = built_files();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("patch");
    for library in ["libcairn_c.so", "libcairn_c.a"] {
        let library = built.iter().find(|file| file.ends_with(library)).unwrap();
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
        assert!(compiler.arg(library).args(["-lm", "-o"]).arg(&program).status().unwrap().success());
        let output = Command::new(&program).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(String::from_utf8_lossy(&output.stdout), EXPECTED);
    }
}
