//! Generates every target description, or those that `CAIRN_TARGETS` lists, into `OUT_DIR`.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed={}", cairn_targetdesc::FOLDER);
    println!("cargo::rerun-if-env-changed=CAIRN_TARGETS");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    if let Err(error) = cairn_targetdesc::write_targets(&out, env::var("CAIRN_TARGETS").ok().as_deref()) {
        eprintln!("{error}");
        std::process::exit(1);
    }
}
