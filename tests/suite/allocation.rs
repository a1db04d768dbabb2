//! Seeded random functions under high register pressure. `--verify` proves each allocation on symbols.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::for_each_target;

const FUNCTIONS: u64 = 40;

const DECLARATIONS: &str = r#"
declare i64 @mix(i64, double, i32, i64)
declare ptr addrspace(1) @allocate(ptr addrspace(1), i64)
declare i64 @leaf(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) "gc-leaf-function"
declare i32 @personality(...)
declare void @llvm.experimental.stackmap(i64, i32, ...)
declare i64 @llvm.experimental.patchpoint.i64(i64, i32, ptr, i32, ...)
"#;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Long,
    Int,
    Double,
    Vector,
    Reference,
}

const KINDS: [Kind; 5] = [Kind::Long, Kind::Int, Kind::Double, Kind::Vector, Kind::Reference];

impl Kind {
    fn ty(self) -> &'static str {
        ["i64", "i32", "double", "<2 x i64>", "ptr addrspace(1)"][self as usize]
    }

    fn constant(self) -> &'static str {
        ["81985529216486895", "0", "1.5", "zeroinitializer", "null"][self as usize]
    }
}

/// A random flow graph. Every block has a parameter for each carried variable, and sees the entry's values.
struct Generator {
    random: Rng,
    carried: Vec<Kind>,
    /// The values that the current block may use.
    visible: Vec<(Kind, String)>,
    count: usize,
    text: String,
    /// For each block and carried variable, the operands of its phi.
    incoming: Vec<Vec<Vec<String>>>,
}

impl Generator {
    fn pick(&mut self, kind: Kind) -> String {
        let fitting: Vec<_> = self.visible.iter().filter(|value| value.0 == kind).collect();
        match self.random.choice(fitting) {
            Some(value) if self.random.u8(..12) != 0 => value.1.clone(),
            _ => kind.constant().to_owned(),
        }
    }

    fn typed(&mut self, kinds: &[Kind]) -> String {
        kinds.iter().map(|&kind| format!("{} {}", kind.ty(), self.pick(kind))).collect::<Vec<_>>().join(", ")
    }

    fn any_kinds(&mut self, most: usize) -> Vec<Kind> {
        (0..self.random.usize(1..most)).map(|_| KINDS[self.random.usize(..KINDS.len())]).collect()
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn temporary(&mut self, expression: &str) -> String {
        self.count += 1;
        self.line(&format!("%t{} = {expression}", self.count));
        format!("%t{}", self.count)
    }

    fn define(&mut self, kind: Kind, expression: &str) {
        let name = self.temporary(expression);
        self.visible.push((kind, name));
    }

    fn condition(&mut self) -> String {
        let (left, right) = (self.typed(&[Kind::Long]), self.pick(Kind::Long));
        self.temporary(&format!("icmp slt {left}, {right}"))
    }

    fn allocation(&mut self) -> String {
        let kinds = self.any_kinds(5);
        let state = if self.random.bool() { format!(r#" [ "deopt"({}) ]"#, self.typed(&kinds)) } else { String::new() };
        format!("ptr addrspace(1) @allocate({}){state}", self.typed(&[Kind::Reference, Kind::Long]))
    }

    fn statement(&mut self) {
        use Kind::*;
        let kind = KINDS[self.random.usize(..KINDS.len())];
        let (kind, expression) = match self.random.u8(..24) {
            0 => (Long, format!("call i64 @mix({})", self.typed(&[Long, Double, Int, Long]))),
            1 => (Reference, format!("call {}", self.allocation())),
            2 => (Long, format!("call i64 @leaf({})", self.typed(&[Long; 10]))),
            3 => {
                let values = self.typed(&[Long, Long, Int, Double]);
                let header = "@llvm.experimental.patchpoint.i64(i64 1, i32 16, ptr null, i32 2";
                (Long, format!("call anyregcc i64 (i64, i32, ptr, i32, ...) {header}, {values})"))
            }
            4 => {
                let kinds = self.any_kinds(8);
                let values = self.typed(&kinds);
                return self
                    .line(&format!("call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 0, {values})"));
            }
            5 | 6 => (kind, format!("select i1 {}, {}", self.condition(), self.typed(&[kind, kind]))),
            7 => (Int, format!("trunc {} to i32", self.typed(&[Long]))),
            8 => (Long, format!("zext {} to i64", self.typed(&[Int]))),
            9 => (Long, format!("ptrtoint {} to i64", self.typed(&[Reference]))),
            10 | 11 => (kind, format!("load volatile {}, {}", kind.ty(), self.typed(&[Reference]))),
            12..16 => {
                let operands = self.typed(&[kind, Reference]);
                return self.line(&format!("store volatile {operands}"));
            }
            _ => {
                let (kind, operations): (_, &[&str]) = match kind {
                    Double => (kind, &["fadd", "fsub", "fmul"]),
                    Vector => (kind, &["add", "sub", "xor"]),
                    Int => (kind, &["add", "sub", "and", "lshr"]),
                    Long | Reference => (Long, &["add", "sub", "mul", "xor", "shl", "udiv"]),
                };
                let operation = operations[self.random.usize(..operations.len())];
                (kind, format!("{operation} {}, {}", self.typed(&[kind]), self.pick(kind)))
            }
        };
        self.define(kind, &expression);
    }

    /// Most variables keep their values, and the rest get others, which makes cycles of moves.
    fn edge(&mut self, from: &str, block: usize, to: usize) {
        for index in 0..self.carried.len() {
            let keeps = block > 0 && self.random.u8(..3) != 0;
            let value = if keeps { format!("%p{block}.{index}") } else { self.pick(self.carried[index]) };
            self.incoming[to][index].push(format!("[ {value}, %{from} ]"));
        }
    }

    /// Each block leads to the next, so that all are reached.
    fn terminator(&mut self, block: usize) {
        let (name, last) = (format!("b{block}"), self.incoming.len() - 1);
        let mut others: Vec<usize> = (1..=last).filter(|&other| other != block + 1).collect();
        self.random.shuffle(&mut others);
        others.truncate([0, 1, 1, 1, 6][self.random.usize(..5)]);
        let next = block + 1;
        match others[..] {
            [] => self.line(&format!("br label %b{next}")),
            [other] if self.random.u8(..4) == 0 => {
                let call = format!("invoke {} to label %b{next} unwind label %pad{block}", self.allocation());
                let visible = self.visible.clone();
                self.define(Kind::Reference, &call);
                self.edge(&name, block, next);
                self.visible = visible;
                writeln!(self.text, "pad{block}:\n  landingpad {{ ptr, i32 }} cleanup\n  br label %b{other}").unwrap();
                return self.edge(&format!("pad{block}"), block, other);
            }
            [other] => {
                let condition = self.condition();
                self.line(&format!("br i1 {condition}, label %b{other}, label %b{next}"));
            }
            _ => {
                let cases: String =
                    others.iter().enumerate().map(|(key, to)| format!(" i32 {key}, label %b{to}")).collect();
                let key = self.typed(&[Kind::Int]);
                self.line(&format!("switch {key}, label %b{next} [{cases} ]"));
            }
        }
        others.into_iter().chain([next]).for_each(|to| self.edge(&name, block, to));
    }

    /// The code of a block, without its phis.
    fn block(&mut self, block: usize) -> String {
        let (shared, is_last) = (self.visible.len(), block + 1 == self.incoming.len());
        if block > 0 {
            self.visible
                .extend(self.carried.iter().enumerate().map(|(index, &kind)| (kind, format!("%p{block}.{index}"))));
        }
        (0..self.random.usize(..if block == 0 { 60 } else { 16 })).for_each(|_| self.statement());
        let from_entry = self.visible.len();
        if is_last {
            for (kind, value) in self.visible.clone() {
                self.line(&format!("store volatile {} {value}, ptr addrspace(1) %object", kind.ty()));
            }
            self.line("ret void");
        } else {
            self.terminator(block);
        }
        self.visible.truncate(if block == 0 { from_entry } else { shared });
        std::mem::take(&mut self.text)
    }
}

fn random_function(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let carried: Vec<Kind> = (0..random.usize(..40)).map(|_| KINDS[random.usize(..8) % KINDS.len()]).collect();
    let incoming = vec![vec![Vec::new(); carried.len()]; random.usize(2..24)];
    let mut visible: Vec<_> = (0..10).map(|index| (Kind::Long, format!("%a{index}"))).collect();
    visible.push((Kind::Reference, "%object".to_owned()));
    let params: Vec<String> = visible.iter().map(|(kind, name)| format!("{} {name}", kind.ty())).collect();
    let mut generator = Generator { random, carried, visible, count: 0, text: String::new(), incoming };
    let bodies: Vec<String> = (0..generator.incoming.len()).map(|block| generator.block(block)).collect();

    let mut text = format!("define void @f{seed}({})", params.join(", "));
    text += " gc \"statepoint-example\" personality ptr @personality {\n";
    for (block, body) in bodies.iter().enumerate() {
        writeln!(text, "b{block}:").unwrap();
        for (index, operands) in generator.incoming[block].iter().enumerate().filter(|_| block > 0) {
            writeln!(text, "  %p{block}.{index} = phi {} {}", generator.carried[index].ty(), operands.join(", "))
                .unwrap();
        }
        text += body;
    }
    text + "}\n"
}

/// `CAIRN_SEED` picks other functions.
#[test]
fn random_functions_pass_the_checker() {
    let first = std::env::var("CAIRN_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap() * FUNCTIONS);
    let source = DECLARATIONS.to_owned() + &(first..first + FUNCTIONS).map(random_function).collect::<String>();
    for_each_target(|workspace| {
        for flags in [["-O2", "--gc-roots=stack"], ["-O2", "--gc-roots=registers"], ["-O0", "--gc-roots=registers"]] {
            workspace.compile(&source, &[&["--verify"][..], &flags].concat(), "random.o");
            assert!(!workspace.read("random.o").is_empty());
        }
    });
}
