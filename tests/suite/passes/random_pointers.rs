//! Random managed functions, often irreducible, together with what they must print.
//!
//! Each of a few variables holds a pointer at some distance from a cell, and an integer beside it holds that distance.
//! The variables are scalars, lanes of a vector or fields of a struct.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

const REFERENCE: &str = "ptr addrspace(1)";
const VECTOR: &str = "<2 x ptr addrspace(1)>";
const STRUCT: &str = "{ i8, [2 x ptr addrspace(1)] }";
const VARIABLES: usize = 7;
const BLOCKS: usize = 8;
const TRIPS: u64 = 24;

#[derive(Clone, Copy)]
enum Step {
    Allocate {
        to: usize,
        value: u64,
    },
    Displace {
        to: usize,
        from: usize,
        by: i64,
    },
    /// Displaces by the number of the trip.
    Index {
        to: usize,
        from: usize,
    },
    /// Takes the first on odd trips.
    Select {
        to: usize,
        from: [usize; 2],
    },
    Show(usize),
}

struct Block {
    steps: Vec<Step>,
    /// On trip `n`, control goes to `targets[n % 3]`.
    targets: [usize; 3],
}

fn random_block(random: &mut Rng) -> Block {
    let step = |random: &mut Rng| {
        let [to, from, other] = [(); 3].map(|()| random.usize(..VARIABLES));
        match random.u32(..5) {
            0 => Step::Allocate { to, value: random.u64(..1000) },
            1 => Step::Displace { to, from, by: random.i64(-500..500) },
            2 => Step::Index { to, from },
            3 => Step::Select { to, from: [from, other] },
            _ => Step::Show(from),
        }
    };
    Block {
        steps: (0..random.u32(..6)).map(|_| step(random)).collect(),
        targets: [(); 3].map(|()| random.usize(1..BLOCKS)),
    }
}

fn interpret(blocks: &[Block], shown: &mut Vec<String>) {
    let (mut values, mut block) = ([0; VARIABLES], 0);
    for trip in 0..TRIPS {
        for &step in &blocks[block].steps {
            match step {
                Step::Allocate { to, value } => values[to] = value,
                Step::Displace { to, from, .. } | Step::Index { to, from } => values[to] = values[from],
                Step::Select { to, from } => values[to] = values[from[usize::from(trip % 2 == 0)]],
                Step::Show(from) => shown.push(values[from].to_string()),
            }
        }
        block = blocks[block].targets[trip as usize % 3];
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    names: u32,
}

impl Writer {
    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn value(&mut self, definition: String) -> String {
        self.names += 1;
        self.line(format!("%t{} = {definition}", self.names));
        format!("%t{}", self.names)
    }

    /// A variable's pointer and distance.
    fn get(&mut self, variable: usize) -> [String; 2] {
        let pointer = match variable {
            0 | 1 => {
                let whole = self.value(format!("load {VECTOR}, ptr %vector"));
                self.value(format!("extractelement {VECTOR} {whole}, i32 {variable}"))
            }
            2 | 3 => {
                let whole = self.value(format!("load {STRUCT}, ptr %struct"));
                self.value(format!("extractvalue {STRUCT} {whole}, 1, {}", variable - 2))
            }
            _ => self.value(format!("load {REFERENCE}, ptr %pointer{variable}")),
        };
        [pointer, self.value(format!("load i64, ptr %distance{variable}"))]
    }

    fn set(&mut self, variable: usize, pointer: &str, distance: &str) {
        self.line(format!("store i64 {distance}, ptr %distance{variable}"));
        let (ty, slot, operation, index) = match variable {
            0 | 1 => (VECTOR, "%vector", "insertelement", format!("i32 {variable}")),
            2 | 3 => (STRUCT, "%struct", "insertvalue", format!("1, {}", variable - 2)),
            _ => return self.line(format!("store {REFERENCE} {pointer}, ptr %pointer{variable}")),
        };
        let old = self.value(format!("load {ty}, ptr {slot}"));
        let new = self.value(format!("{operation} {ty} {old}, {REFERENCE} {pointer}, {index}"));
        self.line(format!("store {ty} {new}, ptr {slot}"));
    }

    fn displace(&mut self, to: usize, from: usize, by: &str) {
        let [pointer, distance] = self.get(from);
        let pointer = self.value(format!("getelementptr [3 x i8], {REFERENCE} {pointer}, i64 {by}"));
        let bytes = self.value(format!("mul i64 {by}, 3"));
        let distance = self.value(format!("add i64 {distance}, {bytes}"));
        self.set(to, &pointer, &distance);
    }

    fn step(&mut self, step: Step, trip: &str) {
        match step {
            Step::Allocate { to, value } => {
                let cell = self.value(format!("call {REFERENCE} @allocate(i64 {value})"));
                self.set(to, &cell, "0");
            }
            Step::Displace { to, from, by } => self.displace(to, from, &by.to_string()),
            Step::Index { to, from } => self.displace(to, from, trip),
            Step::Select { to, from } => {
                let ([one, other], is_odd) =
                    (from.map(|from| self.get(from)), self.value(format!("trunc i64 {trip} to i1")));
                let pointer =
                    self.value(format!("select i1 {is_odd}, {REFERENCE} {}, {REFERENCE} {}", one[0], other[0]));
                let distance = self.value(format!("select i1 {is_odd}, i64 {}, i64 {}", one[1], other[1]));
                self.set(to, &pointer, &distance);
            }
            Step::Show(from) => {
                let [pointer, distance] = self.get(from);
                self.line(format!("call void @show({REFERENCE} {pointer}, i64 {distance})"));
            }
        }
    }

    fn function(&mut self, seed: u64, blocks: &[Block]) {
        self.line(format!("define void @f{seed}() gc \"statepoint-example\" {{\n%trip = alloca i64"));
        self.line(format!("%vector = alloca {VECTOR}\n%struct = alloca {STRUCT}\nstore i64 0, ptr %trip"));
        (0..VARIABLES).for_each(|index| {
            self.line(format!("%pointer{index} = alloca {REFERENCE}\n%distance{index} = alloca i64"))
        });
        (0..VARIABLES).for_each(|to| self.step(Step::Allocate { to, value: 0 }, ""));
        self.line("br label %b0\ndone:\nret void".to_owned());
        for (index, Block { steps, targets: [first, second, third] }) in blocks.iter().enumerate() {
            self.line(format!("b{index}:"));
            let trip = self.value("load i64, ptr %trip".to_owned());
            steps.iter().for_each(|&step| self.step(step, &trip));
            let (next, way) = (self.value(format!("add i64 {trip}, 1")), self.value(format!("urem i64 {trip}, 3")));
            self.line(format!("store i64 {next}, ptr %trip"));
            let is_last = self.value(format!("icmp eq i64 {next}, {TRIPS}"));
            let way = self.value(format!("select i1 {is_last}, i64 3, i64 {way}"));
            self.line(format!(
                "switch i64 {way}, label %done [i64 0, label %b{first} i64 1, label %b{second} i64 2, label %b{third}]"
            ));
        }
        self.line("}".to_owned());
    }
}

/// A function for each seed and a `run` that calls them, and the words that it prints.
pub fn program(seeds: Range<u64>) -> (String, String) {
    let (mut writer, mut shown) = (Writer::default(), Vec::new());
    for seed in seeds.clone() {
        let mut random = Rng::with_seed(seed);
        let blocks: Vec<Block> = (0..BLOCKS).map(|_| random_block(&mut random)).collect();
        writer.function(seed, &blocks);
        interpret(&blocks, &mut shown);
    }
    writer.line("define void @run() gc \"statepoint-example\" {".to_owned());
    seeds.for_each(|seed| writer.line(format!("call void @f{seed}()")));
    writer.line("ret void\n}".to_owned());
    (writer.text, shown.join(" "))
}
