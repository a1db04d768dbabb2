//! Runs cairn on each file in `tests/files/`, and looks for text in what it prints.
//!
//! ```text
//! ; compile: FLAGS     compile for each target, to assembly text unless the flags say otherwise
//! ; inspect: COMMAND   compile to an object, with the flags of any `; flags:`, and run a tool on it
//! ; opt: FLAGS         run `cairn opt`
//! ; refuse: FLAGS      compile, expecting exit status 1 and a message
//! ; check: TEXT        the output has this next, after the last match; runs of blanks count as one
//! ; not: TEXT          the output doesn't have this anywhere
//! ; stats: COUNTER     `-O2 --stats` counts this at least once
//! ; targets: NAMES     only for these
//! ```
//!
//! Checks apply to the command before them.

use crate::support::{Case, Run, Workspace, for_each_case};

fn output_of(key: &str, words: &[&str], case: &Case, workspace: &Workspace) -> Option<String> {
    Some(match key {
        "compile" => workspace.compiler().args(words).args(["case.ll", "-o", "-"]).succeed(),
        "refuse" => workspace.compiler().args(words).args(["case.ll", "-o", "case.o"]).fail(),
        "opt" => workspace.cairn().arg("opt").args(words).arg("case.ll").succeed(),
        "inspect" => {
            workspace.compile(&case.source, &case.words("flags").collect::<Vec<_>>(), "case.o");
            let mut tool = if words[0] == "cairn" { workspace.cairn() } else { workspace.tool(words[0]) };
            tool.args(&words[1..]).arg("case.o").succeed()
        }
        _ => return None,
    })
}

fn squeeze(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn print_what_they_should() {
    for_each_case("tests/files", |case, workspace| {
        workspace.write("case.ll", &case.source);
        assert!(case.values("check").next().is_some(), "the case checks nothing");
        let (mut output, mut position) = (String::new(), 0);
        for (key, value) in case.directives() {
            let wanted = squeeze(value);
            if let Some(next) = output_of(key, &value.split_whitespace().collect::<Vec<_>>(), case, workspace) {
                (output, position) = (squeeze(&next), 0);
            } else if key == "check" {
                let found = output[position..].find(&wanted);
                position += wanted.len() + found.unwrap_or_else(|| panic!("`{wanted}` doesn't come next in\n{output}"));
            } else if key == "stats" {
                let run = workspace.compiler().args(["-O2", "--stats", "case.ll", "-o", "case.o"]).finish();
                let counts = squeeze(&String::from_utf8_lossy(&run.stderr));
                let count = counts.lines().find_map(|line| line.strip_suffix(&wanted)?.trim().parse::<u64>().ok());
                assert!(count > Some(0), "`{wanted}` is not counted in\n{counts}");
            } else if key == "not" {
                assert!(!output.contains(&wanted), "`{wanted}` is in\n{output}");
            }
        }
    });
}
