//! Takes a module through the compiler with every check on.

use std::num::NonZeroUsize;

use cairn::transform::Pass;
use cairn::{Error, FileType, GcRoots, Options, RelocationModel, StackMapFormat};

/// One way to run cairn, read off the digits of a number.
struct Job {
    options: Options,
    command: Command,
}

#[derive(Clone, Copy)]
enum Command {
    Compile,
    Explain,
    Opt(Pass),
}

/// Takes the lowest digit off `number`, in the base of as many as there are `choices`.
fn choose<T: Copy>(number: &mut usize, choices: &[T]) -> T {
    let digit = *number % choices.len();
    *number /= choices.len();
    choices[digit]
}

impl Job {
    fn new(mut number: usize) -> Job {
        let pass = Pass::ALL[number % Pass::ALL.len()];
        let number = &mut number;
        let triple = Some(choose(number, cairn::targets()).facts.triple.to_owned());
        let (command, file_type, optimise) = choose(
            number,
            &[
                (Command::Compile, FileType::Object, true),
                (Command::Compile, FileType::Object, true),
                (Command::Compile, FileType::Assembly, true),
                (Command::Compile, FileType::Object, false),
                (Command::Compile, FileType::Assembly, false),
                (Command::Explain, FileType::Assembly, true),
                (Command::Opt(pass), FileType::Null, true),
            ],
        );
        let (gc_roots, stack_map_format, relocation_model) = choose(
            number,
            &[
                (GcRoots::Stack, StackMapFormat::Llvm, RelocationModel::Pic),
                (GcRoots::Registers, StackMapFormat::Compact, RelocationModel::Pic),
                (GcRoots::Registers, StackMapFormat::Llvm, RelocationModel::Static),
            ],
        );
        let checked = Options { triple, verify: true, threads: Some(NonZeroUsize::MIN), ..Options::default() };
        Job {
            options: Options { file_type, optimise, gc_roots, stack_map_format, relocation_model, ..checked },
            command,
        }
    }

    fn run(&self, input: &[u8]) -> Result<(), Error> {
        let module = &mut cairn::llvm::read_module(input.to_vec())?;
        match self.command {
            Command::Compile => cairn::compile(module, &self.options).map(drop),
            Command::Explain => cairn::explain(module, &self.options, None).map(drop),
            Command::Opt(pass) => cairn::run_ir_passes(module, &[pass.name()], self.options.threads).map(drop),
        }
    }

    fn check(&self, input: &[u8], may_refuse: bool) {
        let Err(error) = self.run(input) else { return };
        let shown = error.render("input", input);
        let is_bug = shown.contains("\nhelp: this is a bug in cairn") || error.message().starts_with("internal error");
        let text = str::from_utf8(input).unwrap_or_default();
        assert!(may_refuse && !is_bug, "{}\ncairn {}\n{shown}\n{text}", error.message(), self.arguments());
    }

    /// The same job, as arguments of the command.
    fn arguments(&self) -> String {
        let Options { triple, optimise, file_type, gc_roots, stack_map_format, relocation_model, .. } = &self.options;
        let (triple, level) = (triple.as_deref().unwrap_or_default(), if *optimise { 2 } else { 0 });
        let flags = format!(
            "--verify -mtriple={triple} -O{level} {}",
            format!(
                "--gc-roots={gc_roots:?} --stackmap-format={stack_map_format:?} -relocation-model={relocation_model:?}"
            )
            .to_lowercase()
        );
        match self.command {
            Command::Compile if *file_type == FileType::Object => format!("{flags} -filetype=obj"),
            Command::Compile => flags,
            Command::Explain => format!("explain {flags}"),
            Command::Opt(pass) => format!("opt '--passes={}'", pass.name()),
        }
    }
}

/// The input may be refused, but what the readers let in must pass every later check.
///
/// Its length picks the target and the options, so that a finding is a plain file.
pub fn compile_anything(input: &[u8]) {
    Job::new(input.len()).check(input, true);
}

/// The module must compile, under the target and the options that `choice` picks.
pub fn compile_valid(text: &str, choice: u8) {
    let job = Job::new(choice.into());
    // Explicit statepoints can't express everything that compiles.
    job.check(text.as_bytes(), matches!(job.command, Command::Opt(Pass::RewriteStatepoints)));
}
