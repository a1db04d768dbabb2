//! Pebble: a small dynamic language with a moving collector, inline caches and deoptimisation, on cairn's public API.
//!
//! `docs/tutorial.md` walks through it.

mod bytecode;
mod caches;
mod compile;
mod heap;
mod interpret;
mod machine;
mod syntax;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use machine::{Machine, Settings};

const USAGE: &str = "usage: pebble [--interpret] [--stress] FILE";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    run(&arguments).inspect_err(|message| eprintln!("{message}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(arguments: &[String]) -> Result<(), String> {
    let (path, flags) = arguments.split_last().ok_or(USAGE)?;
    let mut settings = Settings::default();
    for flag in flags {
        match flag.as_str() {
            "--interpret" => settings.interprets = true,
            "--stress" => settings.stress = true,
            _ => return Err(USAGE.into()),
        }
    }
    let outcome = std::fs::read_to_string(path).map_err(|error| error.to_string()).and_then(|source| {
        Machine::run(&bytecode::translate(&syntax::parse(&source)?)?, settings, &|line| println!("{line}"))
    });
    let counts = outcome.map_err(|message| format!("{path}: error: {message}"))?;
    eprintln!("{counts:?}");
    Ok(())
}
