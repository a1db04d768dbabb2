//! Writes a function that takes a value through a random chain of operations, none of which can give poison.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use super::shape::{Shape, pick, random_lanes};

pub const INPUT_BYTES: u32 = 1024;
pub const OUTPUT_BYTES: u32 = 4096;
const STEPS: u32 = 6;

#[derive(Clone)]
struct Value {
    shape: Shape,
    text: String,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.shape, self.text)
    }
}

pub struct Chain<'a> {
    rng: &'a mut Rng,
    /// The declarations and definitions of what the function calls.
    callees: &'a mut BTreeSet<String>,
    body: String,
    values: Vec<Value>,
    stored_bytes: u32,
}

impl Chain<'_> {
    /// The body of a function of `ptr %in` and `ptr %out`.
    pub fn write(rng: &mut Rng, callees: &mut BTreeSet<String>, of_vectors: bool) -> String {
        let shape = Shape { lanes: of_vectors.then(|| random_lanes(rng)), ..Shape::I32 };
        let shape = if rng.u32(..5) == 0 { shape.random_floats(rng) } else { shape.random_integers(rng) };
        let mut chain = Chain { rng, callees, body: String::new(), values: Vec::new(), stored_bytes: 0 };
        let mut value = chain.input(shape);
        for step in 1..=STEPS {
            value = chain.step(&value);
            // What is stored has two uses, which keeps patterns from taking it in.
            if step == STEPS || chain.rng.u32(..3) == 0 {
                chain.output(&value);
            }
        }
        chain.body + "  ret void\n"
    }

    fn line(&mut self, text: &str) {
        writeln!(self.body, "  {text}").unwrap();
    }

    fn emit(&mut self, shape: Shape, instruction: String) -> Value {
        let value = Value { shape, text: format!("%v{}", self.values.len()) };
        self.line(&format!("{} = {instruction}", value.text));
        self.values.push(value.clone());
        value
    }

    fn binary(&mut self, operation: &str, left: &Value, right: &str) -> Value {
        self.emit(left.shape, format!("{operation} {left}, {right}"))
    }

    fn cast(&mut self, operation: &str, value: &Value, to: Shape) -> Value {
        if value.shape == to { value.clone() } else { self.emit(to, format!("{operation} {value} to {to}")) }
    }

    fn select(&mut self, condition: &Value, if_true: &Value, if_false: &Value) -> Value {
        self.emit(if_true.shape, format!("select {condition}, {if_true}, {if_false}"))
    }

    fn intrinsic(&mut self, name: &str, result: Shape, operands: &[&Value]) -> Value {
        let name = format!("@llvm.{name}.{}", operands[0].shape.suffix());
        let types: Vec<_> = operands.iter().map(|operand| operand.shape.to_string()).collect();
        self.callees.insert(format!("declare {result} {name}({})\n", types.join(", ")));
        let operands: Vec<_> = operands.iter().map(ToString::to_string).collect();
        self.emit(result, format!("call {result} {name}({})", operands.join(", ")))
    }

    fn input(&mut self, shape: Shape) -> Value {
        if shape.is_float {
            return self.float_input(shape);
        }
        let stored = shape.in_memory();
        let offset = self.rng.u32(..(INPUT_BYTES - stored.count() * stored.bits / 8) / 8) * 8;
        let address = format!("%in{}", self.values.len());
        self.line(&format!("{address} = getelementptr i8, ptr %in, i64 {offset}"));
        let loaded = self.emit(stored, format!("load {stored}, ptr {address}, align 1"));
        self.cast("trunc", &loaded, shape)
    }

    /// Small numbers, and a NaN in place of one of them.
    fn float_input(&mut self, shape: Shape) -> Value {
        let integer = self.input(shape.integers(16));
        let whole = self.cast("sitofp", &integer, shape);
        let number = self.binary("fmul", &whole, &shape.splat("0.375"));
        let is_special = self.emit(shape.integers(1), format!("icmp eq {integer}, {}", shape.integers(16).splat(257)));
        self.select(&is_special, &Value { shape, text: shape.splat("0x7FF8000000000000") }, &number)
    }

    fn output(&mut self, value: &Value) {
        let shape = value.shape;
        let stored = if shape.is_float {
            // Machines differ in the bits of a NaN.
            let is_nan = self.emit(shape.integers(1), format!("fcmp uno {value}, {}", value.text));
            self.select(&is_nan, &Value { shape, text: shape.splat("42.0") }, value)
        } else {
            let extension = pick(self.rng, &["zext", "sext"]);
            self.cast(extension, value, shape.in_memory())
        };
        let address = format!("%out{}", self.stored_bytes);
        self.line(&format!("{address} = getelementptr i8, ptr %out, i64 {}", self.stored_bytes));
        self.line(&format!("store {stored}, ptr {address}, align 1"));
        // The gap shows a store that is too wide.
        self.stored_bytes += stored.shape.count() * stored.shape.bits / 8 + 3;
    }

    fn number(rng: &mut Rng, shape: Shape) -> String {
        if shape.is_float {
            return pick(rng, &["0.0", "-0.0", "1.0", "-2.5", "96.375"]).to_owned();
        }
        let power = 1i128 << rng.u32(..shape.bits.min(127));
        let choices = [0, 1, -1, rng.i128(2..13), 255, 65535, power, power - 1, -power, !power, rng.i128(..)];
        let spare = 128 - shape.bits.min(128);
        (pick(rng, &choices) << spare >> spare).to_string()
    }

    /// A second operand: a constant, an earlier value or an input.
    fn other(&mut self, shape: Shape) -> Value {
        let earlier: Vec<_> = self.values.iter().filter(|value| value.shape == shape).collect();
        match self.rng.u32(..7) {
            0 | 1 => Value { shape, text: shape.splat(Self::number(self.rng, shape)) },
            2 => Value { shape, text: shape.constant(|| Self::number(self.rng, shape)) },
            3 if !earlier.is_empty() => pick(self.rng, &earlier).clone(),
            4 if shape.lanes.is_some() => self.everywhere(shape, Self::input),
            _ => self.input(shape),
        }
    }

    fn everywhere(&mut self, shape: Shape, scalar: fn(&mut Self, Shape) -> Value) -> Value {
        let scalar = scalar(self, shape.scalar());
        // Its other lanes are poison, so it must not be among the values to choose from.
        let first = Value { shape, text: format!("%first{}", self.values.len()) };
        self.line(&format!("{} = insertelement {shape} poison, {scalar}, i32 0", first.text));
        let mask = Shape::I32.with_lanes(shape.count());
        self.emit(shape, format!("shufflevector {first}, {shape} poison, {mask} zeroinitializer"))
    }

    fn step(&mut self, value: &Value) -> Value {
        match self.rng.u32(..16) {
            0 | 1 => self.compare(value),
            2 => self.across_blocks(value),
            3 => self.through_call(value),
            4..8 if value.shape.lanes.is_some() => self.rearrange(value),
            8..11 if value.shape.lanes.is_some() && !value.shape.is_float && matches!(value.shape.bits, 8 | 16) => {
                self.in_wider_lanes(value)
            }
            _ if value.shape.is_float => self.float_step(value),
            _ => self.integer_step(value),
        }
    }

    fn compare(&mut self, value: &Value) -> Value {
        let (shape, other) = (value.shape, self.other(value.shape));
        let test = if shape.is_float {
            let tests =
                ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
            format!("fcmp {}", pick(self.rng, &tests))
        } else {
            format!("icmp {}", pick(self.rng, &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]))
        };
        let outcome = self.emit(shape.integers(1), format!("{test} {value}, {}", other.text));
        match self.rng.u32(..4) {
            0 => outcome,
            1 => self.select(&outcome, value, &other),
            2 => self.select(&outcome, &other, value),
            _ => {
                let chosen =
                    if self.rng.bool() { shape.random_floats(self.rng) } else { shape.random_integers(self.rng) };
                let [if_true, if_false] = [(); 2].map(|()| self.other(chosen));
                self.select(&outcome, &if_true, &if_false)
            }
        }
    }

    fn across_blocks(&mut self, value: &Value) -> Value {
        let (condition, other) = (self.input(Shape::I32.integers(1)), self.other(value.shape));
        if self.rng.bool() {
            return self.select(&condition, value, &other);
        }
        let n = self.values.len();
        self.line(&format!("br {condition}, label %yes{n}, label %no{n}"));
        writeln!(self.body, "yes{n}:\n  br label %join{n}\nno{n}:\n  br label %join{n}\njoin{n}:").unwrap();
        self.emit(value.shape, format!("phi {} [{}, %yes{n}], [{}, %no{n}]", value.shape, value.text, other.text))
    }

    fn through_call(&mut self, value: &Value) -> Value {
        let (shape, other) = (value.shape, self.other(value.shape));
        let name = format!("@second.{}", shape.suffix());
        self.callees.insert(format!(
            "define internal {shape} {name}({shape} %a, {shape} %b) noinline {{\n  ret {shape} %b\n}}\n"
        ));
        self.emit(shape, format!("call {shape} {name}({other}, {value})"))
    }

    fn integer_step(&mut self, value: &Value) -> Value {
        let shape = value.shape;
        match self.rng.u32(..16) {
            0..5 => {
                let (operation, other) =
                    (pick(self.rng, &["add", "sub", "mul", "and", "or", "xor"]), self.other(shape));
                if self.rng.u32(..4) == 0 {
                    return self.binary(operation, &other, &value.text);
                }
                self.binary(operation, value, &other.text)
            }
            5..8 if shape.bits > 1 => {
                let (operation, amount) = (pick(self.rng, &["shl", "lshr", "ashr"]), self.amount(shape));
                self.binary(operation, value, &amount.text)
            }
            8 if (3..=128).contains(&shape.bits) => self.divide(value),
            9 | 10 if shape.bits > 1 => self.integer_intrinsic(value),
            11 if (2..=64).contains(&shape.bits) => {
                let (operation, to) = (pick(self.rng, &["sitofp", "uitofp"]), shape.random_floats(self.rng));
                self.cast(operation, value, to)
            }
            12 if shape.lanes.is_some() => self.reinterpret(value),
            _ => {
                let to = shape.random_integers(self.rng);
                let operation = if to.bits < shape.bits { "trunc" } else { pick(self.rng, &["zext", "sext"]) };
                self.cast(operation, value, to)
            }
        }
    }

    /// What C makes of arithmetic on small integers: it extends them, computes, and maybe clamps the result again.
    fn in_wider_lanes(&mut self, value: &Value) -> Value {
        let (narrow, other) = (value.shape, self.other(value.shape));
        let (wide, extension) = (narrow.integers(narrow.bits << self.rng.u32(1..3)), pick(self.rng, &["zext", "sext"]));
        let [mut result, mut other] = [value, &other].map(|operand| self.cast(extension, operand, wide));
        for _ in 0..self.rng.u32(1..4) {
            result = match pick(self.rng, &["add", "sub", "sub", "mul", "mul", "smin", "umax", "abs", "ashr"]) {
                name @ ("smin" | "umax") => self.intrinsic(name, wide, &[&result, &other]),
                "abs" => self.intrinsic(
                    "abs",
                    wide,
                    &[&result, &Value { shape: Shape::I32.integers(1), text: "false".into() }],
                ),
                "ashr" => self.binary("ashr", &result, &wide.splat(narrow.bits - 1)),
                operation => self.binary(operation, &result, &other.text),
            };
            if self.rng.bool() {
                other = Value {
                    shape: wide,
                    text: wide.splat(
                        pick(self.rng, &[-32768, -3, 77, 32767, 32768, 65535]) / if wide.bits == 16 { 4 } else { 1 },
                    ),
                };
            }
        }
        let half = 1i64 << (narrow.bits - 1);
        let signed = [("smax", -half), ("smin", half - 1)];
        let limits = [
            signed,
            [signed[1], signed[0]],
            [("smax", 0), ("umin", 2 * half - 1)],
            [("smin", 2 * half - 1), ("smax", 0)],
        ];
        if self.rng.u32(..3) == 0 {
            return result;
        }
        for (name, bound) in pick(self.rng, &limits) {
            result = self.intrinsic(name, wide, &[&result, &Value { shape: wide, text: wide.splat(bound) }]);
        }
        self.cast("trunc", &result, narrow)
    }

    fn amount(&mut self, shape: Shape) -> Value {
        match self.rng.u32(..6) {
            0..3 => Value { shape, text: shape.splat(self.rng.u32(..shape.bits)) },
            3 => Value { shape, text: shape.constant(|| self.rng.u32(..shape.bits).to_string()) },
            4 if shape.lanes.is_some() => self.everywhere(shape, Self::amount),
            _ => {
                let any = self.input(shape);
                self.binary("and", &any, &shape.splat((1 << shape.bits.ilog2()) - 1))
            }
        }
    }

    fn divide(&mut self, value: &Value) -> Value {
        let (shape, operation) = (value.shape, pick(self.rng, &["udiv", "sdiv", "urem", "srem"]));
        let constant = Self::number(self.rng, shape);
        if self.rng.bool() && constant != "0" && constant != "-1" {
            return self.binary(operation, value, &shape.splat(constant));
        }
        let any = self.input(shape);
        let not_zero = self.binary("or", &any, &shape.splat(1));
        let not_minus_one = self.binary("and", &not_zero, &shape.splat(-3));
        self.binary(operation, value, &not_minus_one.text)
    }

    fn integer_intrinsic(&mut self, value: &Value) -> Value {
        let (shape, other) = (value.shape, self.other(value.shape));
        let defined = Value { shape: Shape::I32.integers(1), text: "false".to_owned() };
        let (names, operands): (&[_], _) = match self.rng.u32(..8) {
            0..4 => (&["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"], vec![other]),
            4 => (&["abs", "ctlz", "cttz"], vec![defined]),
            5 if shape.bits % 16 == 0 => (&["bswap"], vec![]),
            6 if shape.bits <= 128 => {
                (&["fshl", "fshr"], vec![if self.rng.bool() { other } else { value.clone() }, self.other(shape)])
            }
            _ => (&["ctpop", "bitreverse"], vec![]),
        };
        let name = pick(self.rng, names);
        self.intrinsic(name, shape, &[value].into_iter().chain(&operands).collect::<Vec<_>>())
    }

    fn reinterpret(&mut self, value: &Value) -> Value {
        let total = value.shape.count() * value.shape.bits;
        let bits = pick(self.rng, &[1, 8, 16, 32, 64]);
        if total.is_multiple_of(bits) && total / bits <= 32 && self.rng.bool() {
            return self.cast("bitcast", value, value.shape.integers(bits).with_lanes(total / bits));
        }
        if total > 256 {
            return value.clone();
        }
        let whole = self.cast("bitcast", value, Shape::I32.integers(total));
        let other = self.input(whole.shape);
        let changed = self.binary("add", &whole, &other.text);
        self.cast("bitcast", &changed, value.shape)
    }

    fn float_step(&mut self, value: &Value) -> Value {
        let shape = value.shape;
        match self.rng.u32(..8) {
            0..3 => {
                let (operation, other) = (pick(self.rng, &["fadd", "fsub", "fmul", "fdiv"]), self.other(shape));
                self.binary(operation, value, &other.text)
            }
            3 => {
                let name = pick(self.rng, &["fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint"]);
                self.intrinsic(name, shape, &[value])
            }
            4 => {
                let (negated, sign) = (self.emit(shape, format!("fneg {value}")), self.input(shape));
                if self.rng.bool() { negated } else { self.intrinsic("copysign", shape, &[&negated, &sign]) }
            }
            5 => {
                let operation = if shape.bits == 32 { "fpext" } else { "fptrunc" };
                self.cast(operation, value, Shape { bits: 96 - shape.bits, ..shape })
            }
            _ => self.integers_from(value),
        }
    }

    fn integers_from(&mut self, value: &Value) -> Value {
        let (shape, bits, is_signed) = (value.shape, pick(self.rng, &[8, 16, 32, 64]), self.rng.bool());
        let magnitude = self.intrinsic("fabs", shape, &[value]);
        let limit = shape.splat(format!("{}.0", 1u128 << (bits - u32::from(is_signed))));
        let fits = self.emit(shape.integers(1), format!("fcmp olt {magnitude}, {limit}"));
        let source = if is_signed { value } else { &magnitude };
        let safe = self.select(&fits, source, &Value { shape, text: shape.splat("1.0") });
        self.cast(if is_signed { "fptosi" } else { "fptoui" }, &safe, shape.integers(bits))
    }

    fn rearrange(&mut self, value: &Value) -> Value {
        let shape = value.shape;
        let scalar = match self.rng.u32(..8) {
            0..5 => return self.shuffle(value),
            5 if !shape.is_float => {
                let name = pick(self.rng, &["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
                self.intrinsic(&format!("vector.reduce.{name}"), shape.scalar(), &[value])
            }
            6 => self.other(shape.scalar()),
            _ => {
                let lane = self.lane(shape);
                self.emit(shape.scalar(), format!("extractelement {value}, {lane}"))
            }
        };
        let lane = self.lane(shape);
        self.emit(shape, format!("insertelement {value}, {scalar}, {lane}"))
    }

    fn lane(&mut self, vector: Shape) -> Value {
        if self.rng.u32(..4) > 0 {
            return Value { shape: Shape::I32, text: self.rng.u32(..vector.count()).to_string() };
        }
        let any = self.input(Shape::I32);
        self.binary("urem", &any, &vector.count().to_string())
    }

    fn shuffle(&mut self, value: &Value) -> Value {
        let (count, other) = (value.shape.count(), self.other(value.shape));
        let lanes = if self.rng.bool() { count } else { random_lanes(self.rng) };
        let (kind, start, span) = (self.rng.u32(..11), self.rng.u32(..2 * count), pick(self.rng, &[count, 2 * count]));
        let stride = self.rng.u32(2..5);
        let mut sources = (0..lanes).map(|lane| match kind {
            0 => start,
            1 => start + lane,
            2 => start % 2 + 2 * lane,
            3 => start % 2 * count / 2 + lane / 2 + lane % 2 * count,
            4 => lanes - 1 - lane,
            5 => lane % count + self.rng.u32(..2) * count,
            6 => start % stride + stride * lane,
            7 => lane / stride + lane % stride * (span / stride),
            8 => lane ^ start,
            _ => self.rng.u32(..span),
        });
        let mask = Shape::I32.with_lanes(lanes);
        let order = mask.constant(|| (sources.next().unwrap() % span).to_string());
        self.emit(value.shape.with_lanes(lanes), format!("shufflevector {value}, {other}, {mask} {order}"))
    }
}
