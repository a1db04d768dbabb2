//! The rules that keep the code in order: who may import whom, and where target knowledge may be.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::repository;

/// A folder of `compiler/` imports only from those before it.
const FOLDERS: [&str; 19] = [
    "ir",
    "analysis",
    "target",
    "llvm",
    "transform",
    "asm",
    "mir",
    "select",
    "optimise",
    "regalloc",
    "frame",
    "debug",
    "emit",
    "explain",
    "output",
    "jit",
    "driver",
    "api",
    "cli",
];

/// The files under a folder that are not tests, with their text.
fn sources(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        if path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("tests")) {
            continue;
        } else if path.is_dir() {
            found.extend(sources(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            let text = fs::read_to_string(&path).unwrap();
            found.push((path, text));
        }
    }
    found
}

#[test]
fn folders_import_only_from_earlier_ones() {
    let mut mistakes = Vec::new();
    for (position, folder) in FOLDERS.iter().enumerate() {
        for (path, text) in sources(&repository("compiler").join(folder), "rs") {
            let is_named = |later: &&&str| {
                text.contains(&format!("crate::{later}::")) || text.contains(&format!("crate::{later};"))
            };
            mistakes.extend(
                FOLDERS[position + 1..].iter().filter(is_named).map(|later| format!("{} uses {later}", path.display())),
            );
        }
    }
    assert_eq!(mistakes, [""; 0]);
}

#[test]
fn no_rust_names_an_architecture() {
    // These are keywords of LLVM IR.
    let keywords = ["\"x86_64_sysvcc\"", "\"aarch64_vector_pcs\"", "\"aarch64_sve_vector_pcs\""];
    let mut mistakes = Vec::new();
    for (path, text) in
        ["compiler", "targetdesc/src", "codegen-macros"].iter().flat_map(|folder| sources(&repository(folder), "rs"))
    {
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//") && !keywords.iter().any(|word| line.contains(word)));
        for line in code.map(str::to_lowercase) {
            if cairn::targets().iter().flat_map(|target| target.facts.names).any(|name| line.contains(name)) {
                mistakes.push(format!("{}: {}", path.display(), line.trim()));
            }
        }
    }
    assert_eq!(mistakes, [""; 0]);
}

#[test]
fn descriptions_are_mostly_free_of_code() {
    for entry in fs::read_dir(repository("targetdesc")).unwrap() {
        let folder = entry.unwrap().path();
        if folder.join("target.td").exists() {
            let text: String = sources(&folder, "td").into_iter().map(|(_, text)| text).collect();
            let blocks = text.split("[{").skip(1).map(|rest| rest.split("}]").next().unwrap().lines().count());
            let (code, all) = (blocks.sum::<usize>(), text.lines().count());
            assert!(code * 10 < all, "{} has {code} lines of code in {all}", folder.display());
        }
    }
}
