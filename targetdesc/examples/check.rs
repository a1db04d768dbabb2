//! Checks a description without the compiler, which cannot be built while a built-in target has a mistake.
//!
//! `cargo run -p cairn-targetdesc --example check targetdesc/NAME`

use std::path::PathBuf;
use std::process::ExitCode;

use cairn_targetdesc::Description;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        match Description::read(&path).and_then(|description| description.check()) {
            Ok(warnings) => eprint!("{warnings}"),
            Err(report) => {
                eprintln!("{report}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
