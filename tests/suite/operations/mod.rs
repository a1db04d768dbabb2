//! Random chains of operations on integers of odd widths, floats and vectors must compute what they do under `lli`.

mod chain;
mod idioms;
mod intrinsics;
mod program;
mod shape;

use crate::support::{Run, Workspace, check_all};
use program::Subject;

const SEEDS: std::ops::Range<u64> = 1..4;

/// The flags that turn on every feature of a target.
fn all_features(workspace: &Workspace) -> String {
    let names: Vec<_> = workspace.target.features.iter().map(|feature| format!("+{}", feature.0)).collect();
    format!("-mattr={}", names.join(","))
}

fn agree_with_lli(subject: Subject) {
    for seed in SEEDS {
        let (source, functions) = program::program(seed, subject);
        let oracle = Workspace::new(cairn::targets()[0]);
        oracle.write("program.ll", &source);
        let expected = oracle.tool("lli-22").args(["-O0", "-mcpu=generic", "program.ll"]).succeed();
        check_all(
            cairn::targets(),
            |target| format!("seed {seed} on {}", target.facts.triple),
            |target| {
                let workspace = Workspace::new(target);
                let flag = [String::from("-O0"), String::from("-O2"), all_features(&workspace)];
                let printed = workspace.run(&source, &[&flag[seed as usize % flag.len()]]);
                assert_eq!(printed.lines().count(), functions.len());
                for ((printed, expected), function) in printed.lines().zip(expected.lines()).zip(&functions) {
                    assert!(printed == expected, "this computes something else:\n{function}");
                }
            },
        );
    }
}

#[test]
fn scalars() {
    agree_with_lli(Subject::Scalars);
}

#[test]
fn vectors() {
    agree_with_lli(Subject::Vectors);
}

#[test]
fn idioms() {
    agree_with_lli(Subject::Idioms);
}
