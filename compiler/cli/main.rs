//! The `cairn` command.

mod arguments;
mod files;
mod heap;
mod run;
mod stackmap;
mod td;

use std::process::ExitCode;

use cairn::ir::Module;
use clap::ArgMatches;
use files::{Destination, Input};

/// A message for standard error, with its place.
type Failure = String;

fn main() -> ExitCode {
    let outcome = match arguments::parse(std::env::args_os()) {
        Ok(matches) => match matches.subcommand() {
            Some(("explain", matches)) => explain(matches),
            Some(("opt", matches)) => opt(matches),
            Some(("run", matches)) => run::run(matches),
            Some(("stackmap", matches)) => show_stack_maps(matches),
            Some(("td", matches)) => td::run(matches),
            _ => compile(&matches),
        },
        Err(error) if error.use_stderr() => Err(error.to_string().trim_end().to_owned()),
        Err(help) => Destination::StandardOutput.write(help.to_string().as_bytes()),
    };
    outcome.inspect_err(|failure| eprintln!("{failure}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Reads the input's module and hands it to `process`.
fn with_module<T>(input: &Input, process: impl FnOnce(&mut Module) -> cairn::Result<T>) -> Result<T, Failure> {
    heap::reserve();
    // The process is about to end, which frees the module faster than dropping it would.
    let outcome = cairn::llvm::read_module(input.bytes).and_then(|module| process(Box::leak(Box::new(module))));
    outcome.map_err(|error| error.render(&input.name, input.bytes))
}

fn compile(matches: &ArgMatches) -> Result<(), Failure> {
    let options = arguments::options(matches);
    let input = Input::open(arguments::input(matches))?;
    let output = with_module(&input, |module| cairn::compile(module, &options))?;
    eprint!("{}", output.report);
    arguments::destination(matches, options.file_type).map_or(Ok(()), |destination| destination.write(&output.bytes))
}

fn explain(matches: &ArgMatches) -> Result<(), Failure> {
    let (options, function) = (arguments::options(matches), matches.get_one::<String>("function"));
    let input = Input::open(arguments::input(matches))?;
    let page = with_module(&input, |module| cairn::explain(module, &options, function.map(String::as_str)))?;
    arguments::output(matches).unwrap_or(Destination::StandardOutput).write(page.as_bytes())
}

fn opt(matches: &ArgMatches) -> Result<(), Failure> {
    let (passes, threads) = (arguments::passes(matches), arguments::threads(matches));
    let input = Input::open(arguments::input(matches))?;
    let text = with_module(&input, |module| cairn::run_ir_passes(module, &passes, threads))?;
    arguments::output(matches).unwrap_or(Destination::StandardOutput).write(text.as_bytes())
}

fn show_stack_maps(matches: &ArgMatches) -> Result<(), Failure> {
    let input = Input::open(arguments::input(matches))?;
    let text = stackmap::show(input.bytes, matches.get_flag("json"));
    Destination::StandardOutput.write(text.map_err(|error| format!("{}: error: {error}", input.name))?.as_bytes())
}
