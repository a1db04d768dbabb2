//! The command line. Flags that llc has keep its spelling, with one dash or two.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use cairn::transform::Pass;
use cairn::{FileType, FramePointer, GcRoots, Options, RelocationModel, StackMapFormat};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::files::{Destination, STANDARD_STREAM};

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<ArgMatches, clap::Error> {
    let mut flags_ended = false;
    command().try_get_matches_from(arguments.map(|argument| {
        flags_ended |= argument == "--";
        if flags_ended { argument } else { with_two_dashes(argument) }
    }))
}

/// Spells a long flag with two dashes, which is all that clap knows. As for llc, only `-O` takes its value unspaced.
fn with_two_dashes(argument: OsString) -> OsString {
    match argument.as_encoded_bytes() {
        [b'-', b'a'..=b'z', second, ..] if *second != b'=' => [OsString::from("-"), argument].into_iter().collect(),
        _ => argument,
    }
}

fn command() -> Command {
    let passes = Pass::ALL.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.description()));
    let passes =
        valued("passes", "A,B", "The passes, under LLVM's names").value_parser(PossibleValuesParser::new(passes));
    let opt = Command::new("opt").about("Run IR passes and print LLVM text").args([
        input_argument(),
        output_flag("Where the text goes [default: standard output]"),
        passes.value_delimiter(',').action(ArgAction::Append),
        threads_flag(),
        Arg::new("text").short('S').action(ArgAction::SetTrue).help("Print text, as is always done"),
    ]);
    let stackmap = Command::new("stackmap").about("Show the stack maps of an object, executable or library").args([
        input_argument().value_name("FILE").help("An ELF file"),
        switch("json", "Print JSON in place of a table"),
    ]);
    let explain = Command::new("explain").about("Write a web page that shows how functions are compiled").args([
        input_argument(),
        output_flag("Where the page goes [default: standard output]"),
        valued("function", "NAME", "Show only this function"),
    ]);
    Command::new("cairn")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Compile LLVM IR to an object file or assembly text")
        .args([input_argument(), output_flag("Where the output goes [default: INPUT with .s or .o]")])
        .args(llc_flags())
        .args(own_flags())
        .subcommand(explain.args(llc_flags()).args(own_flags()))
        .subcommands([run_command(), opt, stackmap, crate::td::command()])
        .args_conflicts_with_subcommands(true)
        .subcommand_negates_reqs(true)
        .args_override_self(true)
}

fn run_command() -> Command {
    let program = Arg::new("program").value_names(["INPUT", "ARGS"]).help("LLVM text or bitcode, and its arguments");
    let load = valued("load", "LIBRARY", "A shared library whose symbols the program may use");
    let applies = ["level", "mcpu", "mattr", "frame-pointer", "pin", "gc-roots", "threads", "verify", "print-after"];
    Command::new("run")
        .about("Compile a module in memory and run its main")
        .arg(program.required(true).num_args(1..).trailing_var_arg(true).value_parser(value_parser!(OsString)))
        .arg(switch("gdb", "Show the code to gdb, with any debug information"))
        .arg(switch("perf-map", "List the functions in /tmp/perf-PID.map"))
        .arg(load.action(ArgAction::Append).value_parser(value_parser!(OsString)))
        .args(llc_flags().chain(own_flags()).filter(|flag| applies.contains(&flag.get_id().as_str())))
}

fn llc_flags() -> impl Iterator<Item = Arg> {
    let level = Arg::new("level").short('O').value_name("LEVEL").value_parser(["0", "1", "2", "3"]);
    let file_types = &[("asm", FileType::Assembly), ("obj", FileType::Object), ("null", FileType::Null)];
    let models = &[("pic", RelocationModel::Pic), ("static", RelocationModel::Static)];
    let frame_pointers =
        &[("all", FramePointer::All), ("non-leaf", FramePointer::NonLeaf), ("none", FramePointer::None)];
    [
        level.help("0 leaves the optional passes out; the others are alike [default: 2]"),
        valued("mtriple", "TRIPLE", "The target [default: the module's, else the host]"),
        valued("march", "NAME", "The architecture, in place of the triple's"),
        valued("mcpu", "NAME", "The processor, for functions that name none"),
        valued("mattr", "+A,-B", "Features to turn on and off").allow_hyphen_values(true).action(ArgAction::Append),
        choice("filetype", file_types, "What to write [default: obj if the output ends in .o, else asm]"),
        choice("relocation-model", models, "Where the code may be loaded [default: pic]"),
        choice("code-model", &[("small", ())], "Code and data within 2 GiB"),
        choice("frame-pointer", frame_pointers, "Which functions keep one, if they don't say"),
        switch("function-sections", "Give each function its own section"),
        switch("data-sections", "Give each variable its own section"),
    ]
    .into_iter()
}

fn own_flags() -> [Arg; 8] {
    let roots = &[("stack", GcRoots::Stack), ("registers", GcRoots::Registers)];
    let formats = &[("llvm", StackMapFormat::Llvm), ("compact", StackMapFormat::Compact)];
    let passes = PossibleValuesParser::new(cairn::pass_names().chain(["all"]));
    let print_after = valued("print-after", "PASS", "Print each function after these passes").value_parser(passes);
    [
        choice("gc-roots", roots, "Where references may be at a safepoint [default: stack]"),
        choice("stackmap-format", formats, "The layout of the stack maps [default: llvm]"),
        valued("pin", "A,B", "Registers that no function allocates").value_delimiter(',').action(ArgAction::Append),
        threads_flag(),
        switch("verify", "Check each function after every pass"),
        switch("stats", "Print counts"),
        switch("time-passes", "Print the time that each pass takes"),
        print_after.value_delimiter(',').action(ArgAction::Append),
    ]
}

fn input_argument() -> Arg {
    let input = Arg::new("input").value_name("INPUT").required(true).value_parser(value_parser!(PathBuf));
    input.help("LLVM text or bitcode; - is standard input")
}

fn output_flag(help: &'static str) -> Arg {
    Arg::new("output").short('o').value_name("FILE").value_parser(value_parser!(PathBuf)).help(help)
}

fn threads_flag() -> Arg {
    valued("threads", "N", "How many to use [default: one for each core]").value_parser(value_parser!(NonZeroUsize))
}

fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

/// A flag that, like llc's, may also be given as `=true` or `=false`.
fn switch(name: &'static str, help: &'static str) -> Arg {
    let flag = Arg::new(name).long(name).help(help).action(ArgAction::SetTrue).value_name("BOOL");
    flag.num_args(0..=1)
        .require_equals(true)
        .value_parser(clap::builder::BoolishValueParser::new())
        .hide_possible_values(true)
}

fn choice<T: Copy + Send + Sync>(name: &'static str, choices: &'static [(&str, T)], help: &'static str) -> Arg {
    let value_of = |name: String| choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or(name);
    valued(name, "CHOICE", help)
        .value_parser(PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(value_of))
}

fn strings<'a>(matches: &'a ArgMatches, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    matches.get_many::<String>(name).into_iter().flatten().map(String::as_str)
}

pub fn input(matches: &ArgMatches) -> &Path {
    matches.get_one::<PathBuf>("input").expect("clap requires the input")
}

pub fn output(matches: &ArgMatches) -> Option<Destination> {
    matches.get_one::<PathBuf>("output").map(|path| Destination::new(path))
}

/// Where a compilation's result goes, if it has one.
pub fn destination(matches: &ArgMatches, file_type: FileType) -> Option<Destination> {
    let extension = match file_type {
        FileType::Assembly => ".s",
        FileType::Object => ".o",
        FileType::Null => return None,
    };
    let input = input(matches);
    if input == Path::new(STANDARD_STREAM) {
        return output(matches).or(Some(Destination::StandardOutput));
    }
    // Any other extension stays, so that the output never takes the input's name.
    let is_ir = input.extension().is_some_and(|extension| extension == "ll" || extension == "bc");
    let mut name = if is_ir { input.with_extension("") } else { input.to_owned() }.into_os_string();
    name.push(extension);
    output(matches).or(Some(Destination::File(name.into())))
}

pub fn passes(matches: &ArgMatches) -> Vec<&str> {
    strings(matches, "passes").collect()
}

pub fn threads(matches: &ArgMatches) -> Option<NonZeroUsize> {
    matches.get_one("threads").copied()
}

/// The input of `cairn run` and its arguments, without the dashes that [`parse`] may have added.
pub fn program_command(matches: &ArgMatches) -> Vec<OsString> {
    let (count, all) = (matches.get_raw("program").map_or(0, |values| values.len()), std::env::args_os());
    let first = all.len() - count;
    all.skip(first).collect()
}

/// The options that apply to code in memory as well as to files.
pub fn run_options(matches: &ArgMatches) -> Options {
    let defaults = Options::default();
    Options {
        cpu: matches.get_one("mcpu").cloned(),
        features: strings(matches, "mattr").collect::<Vec<_>>().join(","),
        optimise: strings(matches, "level").all(|level| level != "0"),
        frame_pointer: matches.get_one("frame-pointer").copied(),
        pinned_registers: strings(matches, "pin").map(str::to_owned).collect(),
        gc_roots: matches.get_one("gc-roots").copied().unwrap_or(defaults.gc_roots),
        verify: matches.get_flag("verify"),
        print_after: strings(matches, "print-after").map(str::to_owned).collect(),
        threads: threads(matches),
        ..defaults
    }
}

pub fn options(matches: &ArgMatches) -> Options {
    let common = run_options(matches);
    let names_object = matches.get_one::<PathBuf>("output").is_some_and(|path| path.extension() == Some("o".as_ref()));
    let implied_type = if names_object { FileType::Object } else { FileType::Assembly };
    Options {
        triple: matches.get_one("mtriple").cloned(),
        architecture: matches.get_one("march").cloned(),
        file_type: matches.get_one("filetype").copied().unwrap_or(implied_type),
        relocation_model: matches.get_one("relocation-model").copied().unwrap_or(common.relocation_model),
        function_sections: matches.get_flag("function-sections"),
        data_sections: matches.get_flag("data-sections"),
        stack_map_format: matches.get_one("stackmap-format").copied().unwrap_or(common.stack_map_format),
        stats: matches.get_flag("stats"),
        time_passes: matches.get_flag("time-passes"),
        ..common
    }
}
