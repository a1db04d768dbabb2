//! Random overlapping loads, stores, copies and fills of allocas, against a model of the bytes.

use std::fmt::Write;

use fastrand::Rng;

use super::optimise;
use crate::support::for_each_target;

const SEEDS: u64 = 60;
const SIZE: usize = 48;
/// The last is the function's argument, which it overwrites with the first when it is done.
const OBJECTS: usize = 4;
const TYPES: [(&str, usize); 10] = [
    ("i8", 1),
    ("i16", 2),
    ("i24", 3),
    ("i32", 4),
    ("i64", 8),
    ("ptr", 8),
    ("double", 8),
    ("<4 x i32>", 16),
    ("{ i32, i16, i16 }", 8),
    ("<8 x i32>", 32),
];

struct Generator {
    random: Rng,
    text: String,
    bytes: [[u8; SIZE]; OBJECTS],
}

impl Generator {
    /// Defines `%name` as the address of `size` random bytes.
    fn place(&mut self, name: &str, size: usize) -> (usize, usize) {
        let (object, granule) = (self.random.usize(..OBJECTS), 1 << self.random.u32(..4));
        let offset = self.random.usize(..=SIZE - size) / granule * granule;
        writeln!(self.text, "%{name} = getelementptr i8, ptr %object{object}, i64 {offset}").unwrap();
        (object, offset)
    }

    fn step(&mut self, number: u32) {
        let ((ty, typed_size), kind) = (TYPES[self.random.usize(..TYPES.len())], self.random.u32(..6));
        let size = if kind < 2 { self.random.usize(..=SIZE / 2) } else { typed_size };
        let (from, start) = self.place(&format!("from{number}"), size);
        let (to, offset) = self.place(&format!("to{number}"), size);
        let source = self.bytes[from];
        let target = &mut self.bytes[to][offset..offset + size];
        let load = |ty| format!("%value{number} = load {ty}, ptr %from{number}, align 1");
        target.copy_from_slice(&source[start..start + size]);
        let code = match kind {
            0 if size > 0 => {
                target.fill(source[start]);
                format!(
                    "{}\ncall void @llvm.memset.p0.i64(ptr %to{number}, i8 %value{number}, i64 {size}, i1 false)",
                    load("i8")
                )
            }
            0 | 1 => {
                format!("call void @llvm.memmove.p0.p0.i64(ptr %to{number}, ptr %from{number}, i64 {size}, i1 false)")
            }
            _ => format!("{}\nstore {ty} %value{number}, ptr %to{number}, align 1", load(ty)),
        };
        writeln!(self.text, "{code}\nbr label %after{number}\nafter{number}:").unwrap();
    }

    fn copy(&mut self, to: usize, from: usize) {
        self.bytes[to] = self.bytes[from];
        writeln!(
            self.text,
            "call void @llvm.memcpy.p0.p0.i64(ptr %object{to}, ptr %object{from}, i64 {SIZE}, i1 false)"
        )
        .unwrap();
    }

    fn function(&mut self, seed: u64) {
        let (argument, escape) = (OBJECTS - 1, |bytes: [u8; SIZE]| bytes.map(|byte| format!("\\{byte:02x}")).concat());
        self.random.seed(seed);
        self.random.fill(&mut self.bytes[argument]);
        writeln!(self.text, "@data{seed} = global [{SIZE} x i8] c\"{}\"", escape(self.bytes[argument])).unwrap();
        writeln!(self.text, "define void @f{seed}(ptr %object{argument}) {{").unwrap();
        for object in 0..argument {
            writeln!(self.text, "%object{object} = alloca [{SIZE} x i8]").unwrap();
            self.copy(object, argument);
        }
        (0..self.random.u32(2..14)).for_each(|number| self.step(number));
        self.copy(argument, 0);
        writeln!(
            self.text,
            "ret void\n}}\n@wanted{seed} = constant [{SIZE} x i8] c\"{}\"",
            escape(self.bytes[argument])
        )
        .unwrap();
    }
}

/// Prints 0 for each seed whose bytes come out right.
fn program() -> String {
    let mut generator = Generator { random: Rng::with_seed(0), text: String::new(), bytes: [[0; SIZE]; OBJECTS] };
    (0..SEEDS).for_each(|seed| generator.function(seed));
    let mut text = generator.text;
    text += "@format = constant [4 x i8] c\"%d\\0A\\00\"\n";
    text += "declare i32 @printf(ptr, ...)\ndeclare i32 @memcmp(ptr, ptr, i64)\n";
    text += "define i32 @main() {\n";
    for seed in 0..SEEDS {
        writeln!(text, "call void @f{seed}(ptr @data{seed})").unwrap();
        writeln!(text, "%order{seed} = call i32 @memcmp(ptr @data{seed}, ptr @wanted{seed}, i64 {SIZE})").unwrap();
        writeln!(text, "call i32 (ptr, ...) @printf(ptr @format, i32 %order{seed})").unwrap();
    }
    text + "ret i32 0\n}\n"
}

#[test]
fn pieces_of_allocas_hold_the_same_bytes() {
    let (source, all_equal) = (program(), "0\n".repeat(SEEDS as usize));
    for_each_target(|workspace| {
        assert_eq!(workspace.run(&source, &["-O2"]), all_equal);
        let promoted = optimise(workspace, &source, "sroa");
        assert!(promoted.matches("alloca").count() * 3 < source.matches("alloca").count());
        let demoted = optimise(workspace, &promoted, "reg2mem");
        assert!(!demoted.contains(" phi "));
        assert_eq!(workspace.run(&demoted, &["-O0"]), all_equal);
    });
}

/// Recursion would overflow the stack here, and a stored dominance frontier would have 200 million entries.
#[test]
fn a_deep_nest_of_loops_gets_one_phi_each() {
    const DEPTH: usize = 20_000;
    let mut text = String::from("define void @f(i64 %limit) {\n");
    for level in 0..DEPTH {
        writeln!(
            text,
            "%count{level} = alloca i64\nstore i64 0, ptr %count{level}\nbr label %head{level}\nhead{level}:"
        )
        .unwrap();
    }
    for level in (0..DEPTH).rev() {
        writeln!(text, "%old{level} = load i64, ptr %count{level}\n%new{level} = add i64 %old{level}, 1").unwrap();
        writeln!(text, "store i64 %new{level}, ptr %count{level}\n%more{level} = icmp ult i64 %new{level}, %limit")
            .unwrap();
        writeln!(text, "br i1 %more{level}, label %head{level}, label %done{level}\ndone{level}:").unwrap();
    }
    let mut module = cairn::llvm::read_module(text + "ret void\n}\n").unwrap();
    let promoted = cairn::run_ir_passes(&mut module, &["mem2reg"], None).unwrap();
    assert_eq!(promoted.matches(" = phi ").count(), DEPTH);
}
