//! A location is right or absent: gdb prints the variables of random programs, which can also print them themselves.

use std::fmt::Write;

use fastrand::Rng;

use super::{LEVELS, gdb, host, translate};
use crate::support::*;

const SEEDS: u64 = 2;
/// The first leaves promotion to cairn. All of `-O2` would not do: it makes records that are wrong themselves.
const PIPELINES: [&str; 2] = ["verify", "function(declare-to-assign,sroa),cgscc(inline),function(early-cse,dse,adce)"];
const FUNCTIONS: usize = 5;
const TYPES: [&str; 6] = ["unsigned long", "unsigned long", "unsigned", "unsigned short", "unsigned long", "unsigned"];

/// With `REPORT`, `HERE` and `BELOW` print what is in scope. Otherwise gdb stops in their line, or in a callee.
const PRELUDE: &str = r#"
#include <stdio.h>
volatile unsigned long source = 1;
volatile int next_stop;
#define NEXT (source = source * 6364136223846793005 + 1442695040888963407, source >> 9)
__attribute__((noinline)) void callee(void) { source += 0; }
__attribute__((noinline)) void change(unsigned long *place) { *place += NEXT; }
#ifdef REPORT
#define SHOW(name) printf(#name " = %lu\n", (unsigned long)name);
#define HERE(all) printf("stop\n"); all
#define BELOW(all) HERE(all)
#else
#define HERE(all) __asm__ volatile("nop");
#define BELOW(all) callee();
#endif
"#;

struct Program {
    rng: Rng,
    text: String,
    /// The variables that are in scope.
    names: Vec<String>,
    count: usize,
}

impl Program {
    fn any(&mut self) -> String {
        self.names[self.rng.usize(..self.names.len())].clone()
    }

    fn expression(&mut self) -> String {
        let (a, b, number) = (self.any(), self.any(), self.rng.u32(1..9));
        match self.rng.u32(..9) {
            0 => format!("{a} + {number}"),
            1 => format!("{a} + 4ul * {b}"),
            2 => format!("({a} ^ {b}) >> {number}"),
            3 => format!("(unsigned long){a} - {b}"),
            4 => a,
            5 => number.to_string(),
            _ => "NEXT".to_owned(),
        }
    }

    fn line(&mut self, line: String) {
        let _ = writeln!(self.text, "{line}");
    }

    fn declare(&mut self) {
        let (ty, value, name) = (TYPES[self.rng.usize(..TYPES.len())], self.expression(), format!("v{}", self.count));
        self.line(format!("{ty} {name} = {value};"));
        self.names.push(name);
        self.count += 1;
    }

    fn block(&mut self, function: usize, depth: u32, statements: u32) {
        let outer = self.names.len();
        (0..statements).for_each(|_| self.statement(function, depth));
        for name in self.names.split_off(outer) {
            if self.rng.u32(..3) > 0 {
                self.line(format!("source ^= {name};"));
            }
        }
    }

    fn statement(&mut self, function: usize, depth: u32) {
        let (name, value) = (self.any(), self.expression());
        match self.rng.u32(..16) {
            0..4 => self.declare(),
            4..7 => self.line(format!("{name} = {value};")),
            7..11 => {
                let all: String = self.names.iter().map(|name| format!("SHOW({name}) ")).collect();
                let place = if self.rng.bool() { "HERE" } else { "BELOW" };
                self.line(format!("next_stop = __LINE__ + 1;\n{place}({all})"));
            }
            11 if function > 0 && depth > 0 => {
                let (callee, other) = (self.rng.usize(..function), self.any());
                self.line(format!("{name} = f{callee}({name}, {other}, 7);"));
            }
            12 | 13 if depth > 0 => {
                self.line(format!("if ({name} & 4) {{"));
                self.block(function, depth - 1, 5);
                self.line("} else {".to_owned());
                self.block(function, depth - 1, 2);
                self.line("}".to_owned());
            }
            14 if depth > 0 => {
                self.line("for (int round = NEXT & 1; round < 2; round++) {".to_owned());
                self.block(function, depth - 1, 7);
                self.line("}".to_owned());
            }
            _ => self.line("change(&exposed);".to_owned()),
        }
    }

    fn generate(seed: u64) -> String {
        let mut this = Program { rng: Rng::with_seed(seed), text: PRELUDE.to_owned(), names: Vec::new(), count: 0 };
        for function in 0..FUNCTIONS {
            let kind = if function % 2 == 0 { "__attribute__((noinline))" } else { "static inline" };
            this.line(format!("{kind} unsigned long f{function}(unsigned long a, unsigned b, unsigned long c) {{"));
            this.line("unsigned long exposed = a;".to_owned());
            this.names = ["a", "b", "c", "exposed"].map(String::from).into();
            (0..4 * function + 2).for_each(|_| this.declare());
            this.block(function, if function < 2 { 1 } else { 2 }, 8 + 3 * function as u32);
            let sum = this.names.iter().skip(2).cloned().collect::<Vec<_>>().join(" + 1ul * ");
            this.line(format!("return {sum};\n}}"));
        }
        let calls: String =
            (0..FUNCTIONS).map(|function| format!("source += f{function}(first, 5, NEXT);\n")).collect();
        this.text + &format!("int main(void) {{\nunsigned long first = NEXT;\n{calls}source += first;\n}}\n")
    }
}

/// A breakpoint in a line that has lost its code slides on to another, so each checks that its turn has come.
fn commands(source: &str) -> String {
    let report = "set var next_stop = 0\necho stop\\n\ninfo args\ninfo locals\ncontinue\nend\n";
    let lines = source.lines().zip(1..).filter(|(line, _)| line.starts_with("HERE("));
    let breaks: String = lines
        .map(|(_, line)| format!("break random.c:{line} if next_stop == {line}\ncommands\nsilent\n{report}"))
        .collect();
    format!("{breaks}break callee\ncommands\nsilent\nup-silently\n{report}run\n")
}

#[test]
fn gdb_never_shows_a_wrong_value() {
    let seeds = std::env::var("CAIRN_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    check_all(&Vec::from_iter(0..seeds), ToString::to_string, |&seed| {
        let (workspace, source) = (host(), Program::generate(seed));
        workspace.write("random.c", &source);
        workspace.link(["-DREPORT", "-O0", "random.c"], "reporter");
        let reported = workspace.program("reporter").succeed();
        translate(&workspace, &workspace.path("random.c"), LEVELS[1]);
        for passes in PIPELINES {
            workspace.tool("opt-22").args([&format!("-passes={passes}"), "in.bc", "-o", "passed.bc"]).succeed();
            let shown = gdb(&workspace, "passed.bc", &commands(&source));
            let [reported, shown] = [&reported, &shown].map(|text| Vec::from_iter(text.split("stop\n").skip(1)));
            assert_eq!(reported.len(), shown.len(), "{passes}");
            let (mut all, mut known) = (0, 0);
            for (stop, (reported, shown)) in reported.iter().zip(shown).enumerate() {
                for (name, value) in reported.lines().filter_map(|line| line.split_once(" = ")) {
                    let seen = shown.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(" = "));
                    let seen = seen.filter(|&seen| seen != "<optimized out>");
                    assert!(
                        seen.is_none_or(|it| it == value),
                        "{passes}, stop {stop}: {name} is {value}, not {seen:?}"
                    );
                    (all, known) = (all + 1, known + usize::from(seen.is_some()));
                }
            }
            assert!(2 * known > all, "{passes}: only {known} of {all} values are shown");
        }
    });
}
