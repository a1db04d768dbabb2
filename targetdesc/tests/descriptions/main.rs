//! The evaluator against llvm-tblgen, the messages for mistakes, and what is derived from patterns.

mod derived;
mod limits;
mod mistakes;
mod oracle;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/descriptions");

/// A folder with the skeleton as `toy/target.td`.
struct Workshop(TempDir);

impl Workshop {
    fn new() -> Workshop {
        let workshop = Workshop(tempfile::tempdir().unwrap());
        std::fs::create_dir(workshop.path().join("toy")).unwrap();
        std::fs::write(workshop.path().join("toy/target.td"), cairn_targetdesc::skeleton("toy")).unwrap();
        workshop
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a description that adds `text` to the skeleton.
    fn extend(&self, text: &str) -> PathBuf {
        let path = self.path().join("case.td");
        std::fs::write(&path, format!("include \"toy/target.td\"\n{text}")).unwrap();
        path
    }
}
