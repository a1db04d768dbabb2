//! Generates the target descriptions into `OUT_DIR`.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed={}", cairn_targetdesc::FOLDER);
    println!("cargo::rerun-if-env-changed=CAIRN_TARGETS");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let written = cairn_targetdesc::write_targets(&out, wanted_targets().as_deref());
    if let Err(error) = written.and_then(|()| cairn_targetdesc::write_embedded(&out)) {
        eprintln!("{error}");
        std::process::exit(1);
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
