//! Generates the target descriptions into `OUT_DIR`.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed={}", cairn_targetdesc::FOLDER);
    println!("cargo::rerun-if-env-changed=CAIRN_TARGETS");
    link_command_at_fixed_address();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let written = cairn_targetdesc::write_targets(&out, wanted_targets().as_deref());
    if let Err(error) = written.and_then(|()| cairn_targetdesc::write_embedded(&out)) {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

/// The tables hold tens of thousands of pointers, and relocating them would be a fifth of a small compilation.
fn link_command_at_fixed_address() {
    let has = |name, part| env::var(name).is_ok_and(|value| value.contains(part));
    if has("TARGET", "linux-gnu") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

/// Those that `CAIRN_TARGETS` lists; or else all, which is `None`, or the host's alone, as the features say.
fn wanted_targets() -> Option<String> {
    let host = || {
        let architecture = env::var("CARGO_CFG_TARGET_ARCH").expect("cargo describes the host");
        let folders = cairn_targetdesc::target_folders().expect("the descriptions come with their crate");
        let names = folders.iter().filter_map(|folder| folder.file_name()?.to_str());
        names.filter(|name| name.starts_with(&architecture)).collect::<Vec<_>>().join(",")
    };
    env::var("CAIRN_TARGETS").ok().or_else(|| env::var_os("CARGO_FEATURE_ALL_TARGETS").is_none().then(host))
}
