//! `cairn td`: tools for people who describe a target. None of them needs a rebuild.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use cairn_targetdesc::{Description, Embedded};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::Failure;
use crate::files::Destination;

/// An installed command has no sources to read these from.
const BUILT_IN: Embedded = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub fn command() -> Command {
    let path = Arg::new("path").value_name("PATH").required(true).value_parser(value_parser!(PathBuf));
    let description = path.clone().help("A description's folder, or its root file");
    let json = Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the records as llvm-tblgen does");
    Command::new("td").about("Start, check and inspect target descriptions").subcommand_required(true).subcommands([
        Command::new("new")
            .about("Write a commented skeleton")
            .arg(path.value_name("NAME").help("The folder to make, such as targetdesc/NAME; it names the target")),
        Command::new("check").about("Report mistakes, and what is still missing").arg(description.clone()),
        Command::new("dump").about("Show the records, the folds and what is legal").args([description, json]),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<(), Failure> {
    let (name, matches) = matches.subcommand().expect("clap requires a subcommand");
    let path = matches.get_one::<PathBuf>("path").expect("clap requires a path");
    if name == "new" {
        return write_skeleton(path);
    }
    let text = Description::read_with(path, BUILT_IN).and_then(|description| match name {
        "check" => description.check(),
        _ if matches.get_flag("json") => Ok(format!("{}\n", description.to_json())),
        _ => description.dump(),
    });
    Destination::StandardOutput.write(text.map_err(|report| report.to_string())?.as_bytes())
}

fn write_skeleton(folder: &Path) -> Result<(), Failure> {
    let is_valid = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
    };
    let Some(name) = folder.file_name().and_then(|name| name.to_str()).filter(is_valid) else {
        let rule = "a target's name is a lower-case letter, and then letters, digits and underscores";
        return Err(format!("{}: error: {rule}", folder.display()));
    };
    let path = folder.join("target.td");
    fs::create_dir_all(folder)
        .and_then(|()| File::create_new(&path)?.write_all(cairn_targetdesc::skeleton(name).as_bytes()))
        .map_err(|error| format!("{}: error: cannot write the skeleton: {error}", path.display()))
}
