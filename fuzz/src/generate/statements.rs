//! The instructions between a block's phis and its terminator.

use std::cmp::Ordering;

use super::types::*;
use super::{Generator, join};

impl Generator<'_> {
    pub(super) fn statement(&mut self) {
        // Half the time, go on from the type of the latest value.
        let latest = self.visible.last().map(|value| value.0).filter(|_| self.below(2) == 0);
        let ty = latest.unwrap_or_else(|| self.usual_type());
        match self.below(24) {
            0..5 => self.arithmetic(ty),
            5 | 6 => self.intrinsic(ty),
            7..10 => self.conversion(ty),
            10 => self.selection(ty),
            11 | 12 => self.lanes(ty),
            13 | 14 => self.load(ty),
            15 | 16 => self.store(ty),
            17 => self.atomic(),
            18..21 => {
                let (marker, call) = (self.one_of(&["", "tail "]), self.call(&ty.to_string()));
                self.define(ty, &format!("{marker}call {call}"));
            }
            21 => self.aggregate(ty),
            22 => self.site(),
            _ => self.block_operation(),
        }
    }

    fn arithmetic(&mut self, ty: Type) {
        let operation = match ty.scalar {
            Scalar::Int(_) => self.word("add sub and or xor mul shl lshr ashr udiv sdiv urem srem"),
            Scalar::Float(_) => self.word("fadd fsub fmul fdiv frem"),
            Scalar::Pointer | Scalar::Reference => {
                let (element, operands) = (self.word("i8 i64 i32 {i64,i8,i64}"), self.typed(&[ty, LONG]));
                self.define(ty, &format!("getelementptr {element}, {operands}"));
                return;
            }
        };
        let (left, right) = (self.typed(&[ty]), self.value(ty));
        self.define(ty, &format!("{operation} {left}, {right}"));
    }

    fn intrinsic(&mut self, ty: Type) {
        let (names, arity, flag) = match (ty.scalar, self.below(5)) {
            (Scalar::Int(_), 0) => ("ctpop bitreverse", 1, ""),
            (Scalar::Int(_), 1) => ("ctlz cttz abs", 1, ", i1 false"),
            (Scalar::Int(_), 2) => ("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat ushl.sat", 2, ""),
            (Scalar::Int(_), 3) => ("fshl fshr", 3, ""),
            (Scalar::Int(_), _) => return self.checked_arithmetic(ty),
            (Scalar::Float(_), 0 | 1) => ("fabs sqrt floor ceil trunc rint round", 1, ""),
            (Scalar::Float(_), 2 | 3) => ("copysign minnum maxnum minimum maximum", 2, ""),
            (Scalar::Float(_), _) => ("fma fmuladd", 3, ""),
            _ => return self.arithmetic(ty),
        };
        let (name, operands) = (self.word(names), self.typed(&vec![ty; arity]));
        self.define(ty, &format!("call {ty} @llvm.{name}{}({operands}{flag})", suffix(ty)));
    }

    fn checked_arithmetic(&mut self, ty: Type) {
        let (name, flag) = (self.word("sadd uadd ssub usub smul umul"), ty.with(BOOL.scalar));
        let (pair, operands) = (format!("{{{ty}, {flag}}}"), self.typed(&[ty, ty]));
        let both = self.temporary(&format!("call {pair} @llvm.{name}.with.overflow{}({operands})", suffix(ty)));
        self.define(flag, &format!("extractvalue {pair} {both}, 1"));
        self.define(ty, &format!("extractvalue {pair} {both}, 0"));
    }

    fn conversion(&mut self, from: Type) {
        let to = from.with(if self.below(2) == 0 { self.usual_type().scalar } else { self.new_scalar() });
        let (operation, to) = match (from.scalar, to.scalar) {
            (Scalar::Int(old), Scalar::Int(new)) if old < new => (self.word("zext sext"), to),
            (Scalar::Int(old), Scalar::Int(new)) if old > new => ("trunc", to),
            (Scalar::Float(old), Scalar::Float(new)) => match old.cmp(&new) {
                Ordering::Less => ("fpext", to),
                Ordering::Greater => ("fptrunc", to),
                Ordering::Equal => return self.reinterpretation(from),
            },
            (Scalar::Int(_), Scalar::Float(_)) => (self.word("sitofp uitofp"), to),
            (Scalar::Float(_), Scalar::Int(_)) => (self.word("fptosi fptoui"), to),
            (Scalar::Int(_), Scalar::Pointer | Scalar::Reference) => ("inttoptr", to),
            (Scalar::Pointer | Scalar::Reference, Scalar::Int(_)) => ("ptrtoint", to),
            _ => return self.reinterpretation(from),
        };
        let operand = self.typed(&[from]);
        self.define(to, &format!("{operation} {operand} to {to}"));
    }

    fn reinterpretation(&mut self, from: Type) {
        let (operand, lanes) = (self.typed(&[from]), self.one_of(&[1, 2, 4, 8, 16]));
        match from.bits().filter(|bits| bits % lanes == 0 && bits / lanes <= 256) {
            Some(bits) => {
                let to = Type { scalar: Scalar::Int(bits / lanes), lanes: (lanes > 1).then_some(lanes) };
                self.define(to, &format!("bitcast {operand} to {to}"))
            }
            None => self.define(from, &format!("freeze {operand}")),
        };
    }

    /// An `i1`, or a vector of them.
    pub(super) fn comparison(&mut self, lanes: Option<u32>) -> String {
        let ty = Type { lanes, ..self.usual_type() };
        let operation = match (self.below(4), ty.scalar) {
            (3, _) => return self.value(ty.with(BOOL.scalar)),
            (_, Scalar::Float(_)) => format!("fcmp {}", self.word("oeq one olt oge ord uno ueq une ugt ule")),
            _ => format!("icmp {}", self.word("eq ne slt sle sgt sge ult ule ugt uge")),
        };
        let (left, right) = (self.typed(&[ty]), self.value(ty));
        self.define(ty.with(BOOL.scalar), &format!("{operation} {left}, {right}"))
    }

    fn selection(&mut self, ty: Type) {
        let lanes = self.one_of(&[ty.lanes, None]);
        let (condition, operands) = (self.comparison(lanes), self.typed(&[ty, ty]));
        self.define(ty, &format!("select {} {condition}, {operands}", Type { lanes, ..BOOL }));
    }

    fn lanes(&mut self, ty: Type) {
        let (count, lane) = (ty.lanes.unwrap_or(2), Type::of(ty.scalar));
        let vector = Type { lanes: Some(count), ..ty };
        let index =
            if self.below(4) == 3 { self.typed(&[LONG]) } else { format!("i32 {}", self.below(count as usize)) };
        let (ty, expression) = match (self.below(4), ty.scalar) {
            (0, _) => (vector, format!("insertelement {}, {index}", self.typed(&[vector, lane]))),
            (1, _) => {
                let length = self.one_of(&[count, count, count.div_ceil(2), 16.min(count * 2)]);
                let mask = join((0..length).map(|_| format!("i32 {}", self.below(2 * count as usize))));
                let operands = self.typed(&[vector, vector]);
                (Type { lanes: Some(length), ..ty }, format!("shufflevector {operands}, <{length} x i32> <{mask}>"))
            }
            (2, Scalar::Int(_)) => {
                let name =
                    format!("llvm.vector.reduce.{}{}", self.word("add mul and or xor smax umin"), suffix(vector));
                (lane, format!("call {lane} @{name}({})", self.typed(&[vector])))
            }
            _ => (lane, format!("extractelement {}, {index}", self.typed(&[vector]))),
        };
        self.define(ty, &expression);
    }

    fn address(&mut self) -> String {
        let ty = self.one_of(&[POINTER, REFERENCE]);
        let base = self.typed(&[ty]);
        match self.word("0 8 16 -24 4 2047 32768 4294967296") {
            "0" => base,
            offset => format!("{ty} {}", self.temporary(&format!("getelementptr i8, {base}, i64 {offset}"))),
        }
    }

    fn load(&mut self, ty: Type) {
        let (address, marker, align) = (self.address(), self.one_of(&["", "", "volatile "]), self.word("8 1 16"));
        self.define(ty, &format!("load {marker}{ty}, {address}, align {align}"));
    }

    fn store(&mut self, ty: Type) {
        // Another pointer could be to a stack object that has no place for references.
        let address = if ty.scalar == Scalar::Reference { self.typed(&[REFERENCE]) } else { self.address() };
        let (value, align) = (self.typed(&[ty]), self.word("8 1 16"));
        self.line(&format!("store {value}, {address}, align {align}"));
    }

    fn atomic(&mut self) {
        let ty = Type::of(Scalar::Int(self.one_of(&[64, 32, 16, 8])));
        let (address, value, order) = (self.address(), self.typed(&[ty]), self.word("seq_cst monotonic acquire"));
        let expression = match self.word("cmpxchg load add sub xchg and nand or umax min") {
            "cmpxchg" => {
                let new = self.typed(&[ty]);
                let pair = self.temporary(&format!("cmpxchg {address}, {value}, {new} {order} monotonic"));
                self.define(BOOL, &format!("extractvalue {{{ty}, i1}} {pair}, 1"));
                format!("extractvalue {{{ty}, i1}} {pair}, 0")
            }
            "load" => format!("load atomic {ty}, {address} {order}, align 8"),
            operation => format!("atomicrmw {operation} {address}, {value} {order}"),
        };
        self.define(ty, &expression);
    }

    /// What follows `call` or `invoke`. In a function with a collector, most calls are safepoints.
    pub(super) fn call(&mut self, result: &str) -> String {
        let (convention, types) = (self.word("ccc ccc fastcc tailcc"), self.usual_types(10));
        let callee = if self.below(4) == 3 { self.value(POINTER) } else { "@callee".to_owned() };
        let (arguments, state) = (self.typed(&types), self.usual_types(6));
        let ending = match self.below(4) {
            0 | 1 => String::new(),
            2 => format!(r#"[ "deopt"({}) ]"#, self.typed(&state)),
            _ => r#""gc-leaf-function""#.to_owned(),
        };
        format!("{convention} {result} {callee}({arguments}) {ending}")
    }

    fn aggregate(&mut self, first: Type) {
        let second = self.usual_type();
        let ty = format!("{{{first}, [2 x {second}]}}");
        let source = if self.below(2) == 0 {
            format!("load {ty}, {}", self.address())
        } else {
            format!("call {}", self.call(&ty))
        };
        let (whole, field) = (self.temporary(&source), self.typed(&[second]));
        let changed = self.temporary(&format!("insertvalue {ty} {whole}, {field}, 1, 0"));
        self.line(&format!("call void @callee({ty} {changed})"));
        self.define(first, &format!("extractvalue {ty} {changed}, 0"));
        self.define(second, &format!("extractvalue {ty} {whole}, 1, 1"));
    }

    fn site(&mut self) {
        let types = [vec![LONG, DOUBLE], self.usual_types(12)].concat();
        let values = self.typed(&types);
        match self.word("stackmap ccc anyregcc") {
            "stackmap" => {
                self.line(&format!("call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 8, {values})"));
            }
            convention => {
                let (name, target) = ("llvm.experimental.patchpoint.i64", self.word("null @callee"));
                let operands = format!("i64 2, i32 48, ptr {target}, i32 {}, {values}", self.below(3));
                self.define(LONG, &format!("call {convention} i64 (i64, i32, ptr, i32, ...) @{name}({operands})"));
            }
        }
    }

    fn block_operation(&mut self) {
        let (to, length) = (self.typed(&[POINTER]), self.typed(&[LONG]));
        match self.word("memcpy.p0 memmove.p0 memset alloca") {
            "alloca" => _ = self.define(POINTER, &format!("alloca i8, i64 %a2, align {}", 1 << (self.value_count % 7))),
            "memset" => self.line(&format!("call void @llvm.memset.p0.i64({to}, i8 0, {length}, i1 false)")),
            name => {
                let from = self.typed(&[POINTER]);
                self.line(&format!("call void @llvm.{name}.p0.i64({to}, {from}, {length}, i1 false)"));
            }
        }
    }
}

/// The end of the name of an intrinsic that is overloaded on a type of numbers.
fn suffix(ty: Type) -> String {
    let lanes = ty.lanes.map(|lanes| format!("v{lanes}")).unwrap_or_default();
    match ty.scalar {
        Scalar::Float(bits) => format!(".{lanes}f{bits}"),
        _ => format!(".{lanes}{}", Type::of(ty.scalar)),
    }
}
