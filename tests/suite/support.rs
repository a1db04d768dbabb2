//! Runs cairn and the tools around it. A missing tool fails the test that needs it.
//!
//! `CAIRN_TEST=word` limits the tests that read folders to the files whose names contain `word`.

use std::ffi::OsStr;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use cairn::target::{Features, Target};
use rayon::prelude::*;

/// Ends a compiled program that hangs.
const RUN_LIMIT_SECONDS: &str = "30";

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The `cairn` command.
pub fn cairn() -> Command {
    Command::new(env!("CARGO_BIN_EXE_cairn"))
}

/// Ways to run a command and state how it must end.
pub trait Run {
    fn finish(&mut self) -> Output;

    /// The standard output of a command that must succeed.
    fn succeed(&mut self) -> String;

    /// The standard error of a command that must exit with 1.
    fn fail(&mut self) -> String;
}

impl Run for Command {
    fn finish(&mut self) -> Output {
        self.output().unwrap_or_else(|error| panic!("cannot run {self:?}: {error}"))
    }

    fn succeed(&mut self) -> String {
        text(&expect_status(self, 0).stdout)
    }

    fn fail(&mut self) -> String {
        text(&expect_status(self, 1).stderr)
    }
}

fn expect_status(command: &mut Command, code: i32) -> Output {
    let output = command.finish();
    let (status, stdout, stderr) = (output.status, text(&output.stdout), text(&output.stderr));
    assert!(status.code() == Some(code), "{command:?}\nended with {status}, not {code}\n{stdout}{stderr}");
    output
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A temporary folder in which programs are built and run for one target. File names are relative to it.
pub struct Workspace {
    pub target: &'static Target,
    folder: tempfile::TempDir,
}

impl Workspace {
    pub fn new(target: &'static Target) -> Self {
        Workspace { target, folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// A program that starts in the folder.
    pub fn tool(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path());
        command
    }

    /// `cairn`, with no flags.
    pub fn cairn(&self) -> Command {
        self.tool(cairn().get_program())
    }

    /// `cairn` for the target, with every check on.
    pub fn compiler(&self) -> Command {
        let mut command = self.cairn();
        command.args(["--verify", &format!("-mtriple={}", self.target.facts.triple)]);
        command
    }

    /// Compiles LLVM text to the object `name`. With `-filetype=asm` among the flags, `llvm-mc` makes the object.
    pub fn compile(&self, source: &str, flags: &[&str], name: &str) {
        let (input, assembly) = (format!("{name}.ll"), format!("{name}.s"));
        self.write(&input, source);
        if flags.contains(&"-filetype=asm") {
            self.compiler().args(flags).args([&input, "-o", &assembly]).succeed();
            let triple = format!("-triple={}", self.target.facts.triple);
            let features = feature_flag(self.target, Features::default());
            self.tool("llvm-mc-22").args([&triple, &features, "-filetype=obj", &assembly, "-o", name]).succeed();
        } else {
            self.compiler().args(flags).args([&input, "-filetype=obj", "-o", name]).succeed();
        }
    }

    /// `llc` for the target, set to write position-independent objects.
    pub fn llc(&self) -> Command {
        let mut command = self.tool("llc-22");
        command
            .arg(format!("-mtriple={}", self.target.facts.triple))
            .arg(feature_flag(self.target, Features::default()));
        command.args(["-relocation-model=pic", "-filetype=obj"]);
        command
    }

    /// One of the target's GNU tools, such as `gcc`.
    pub fn gnu(&self, tool: &str) -> Command {
        self.tool(format!("{}-{tool}", self.target.facts.triple))
    }

    /// Links `inputs`, which may hold C or C++ files and flags, into the file `name`. A linker's warning is an error.
    pub fn link<S: AsRef<OsStr>>(&self, inputs: impl IntoIterator<Item = S>, name: &str) {
        let inputs: Vec<S> = inputs.into_iter().collect();
        let has_cpp = inputs.iter().any(|input| Path::new(input).extension() == Some("cpp".as_ref()));
        let mut linker = self.gnu(if has_cpp { "g++" } else { "gcc" });
        linker.args(["-O1", "-Wl,--fatal-warnings", "-o", name]).args(inputs).arg("-lm").succeed();
    }

    /// A linked program, under the target's emulator unless the host can run it.
    pub fn program(&self, name: &str) -> Command {
        let facts = &self.target.facts;
        let mut command = self.tool("timeout");
        command.arg(RUN_LIMIT_SECONDS);
        if !facts.triple.starts_with(std::env::consts::ARCH) {
            command.args([facts.emulator, "-L", &format!("/usr/{}", facts.triple)]);
        }
        command.arg(self.path(name));
        command
    }

    /// Compiles, links and runs a whole program, which must succeed, and gives what it printed.
    pub fn run(&self, source: &str, flags: &[&str]) -> String {
        self.compile(source, flags, "program.o");
        self.link(["program.o"], "program");
        self.program("program").succeed()
    }
}

/// The flag that gives LLVM's tools the target's default features, and `more`.
pub fn feature_flag(target: &Target, more: Features) -> String {
    let enabled = Features(more.0 | target.facts.default_features.0);
    let features = target.features.iter().filter(|(_, set)| enabled.includes(*set)).map(|(name, _)| format!("+{name}"));
    format!("-mattr={}", features.collect::<Vec<_>>().join(","))
}

/// The flags that make `gcc` link with lld.
pub fn lld_flags() -> [String; 2] {
    let folder = Command::new("llvm-config-22").arg("--bindir").succeed();
    [format!("-B{}", folder.trim()), "-fuse-ld=lld".to_owned()]
}

/// Runs `test` on every item, in parallel, and fails with the names of all that failed.
pub fn check_all<T: Sync>(items: &[T], name: impl Fn(&T) -> String + Sync, test: impl Fn(&T) + Sync) {
    assert!(!items.is_empty(), "there is nothing to test");
    let failures: Vec<String> = items
        .par_iter()
        .filter_map(|item| {
            let panic = catch_unwind(AssertUnwindSafe(|| test(item))).err()?;
            Some(format!("--- {}\n{}", name(item), panic.downcast_ref::<String>().map_or("", String::as_str)))
        })
        .collect();
    assert!(failures.is_empty(), "{} of {} failed\n{}", failures.len(), items.len(), failures.join("\n"));
}

/// Runs `test` once for each described target, in a fresh workspace.
pub fn for_each_target(test: impl Fn(&Workspace) + Sync) {
    check_all(cairn::targets(), |target| target.facts.triple.to_owned(), |target| test(&Workspace::new(target)));
}

/// An `.ll` file whose comments say what is expected of it, as `; key: value`.
pub struct Case {
    pub path: PathBuf,
    pub source: String,
}

impl Case {
    /// Every key and value, in order.
    pub fn directives(&self) -> impl Iterator<Item = (&str, &str)> {
        let comments = self.source.lines().filter_map(|line| line.trim_start().strip_prefix("; "));
        comments.filter_map(|comment| comment.split_once(':')).map(|(key, value)| (key, value.trim()))
    }

    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.directives().filter(move |directive| directive.0 == key).map(|directive| directive.1)
    }

    pub fn words<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.values(key).flat_map(str::split_whitespace)
    }

    /// A case is for every target, unless `; targets:` names some.
    fn is_for(&self, target: &Target) -> bool {
        self.words("targets").next().is_none() || self.words("targets").any(|name| target.facts.names.contains(&name))
    }
}

/// Runs `test` for each `.ll` file in a folder of the repository and below, on each target that the file is for.
pub fn for_each_case(folder: &str, test: impl Fn(&Case, &Workspace) + Sync) {
    let filter = std::env::var("CAIRN_TEST").unwrap_or_default();
    let (mut cases, mut folders) = (Vec::new(), vec![repository(folder)]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension() == Some("ll".as_ref()) && path.to_string_lossy().contains(&filter) {
                cases.push(Case { source: fs::read_to_string(&path).unwrap(), path });
            }
        }
    }
    let pairs = cases.iter().flat_map(|case| cairn::targets().iter().map(move |&target| (case, target)));
    let pairs: Vec<_> = pairs.filter(|(case, target)| case.is_for(target)).collect();
    let name = |(case, target): &(&Case, &Target)| format!("{} on {}", case.path.display(), target.facts.triple);
    check_all(&pairs, name, |(case, target)| test(case, &Workspace::new(target)));
}
