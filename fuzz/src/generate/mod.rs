//! Makes a valid function out of any bytes: each byte is a choice, so a small change to them is a small change to it.

mod flow;
mod statements;
mod types;

use types::*;

const DECLARATIONS: &str = r#"
@data = external global [4096 x i8]
declare i32 @personality(...)
declare void @callee()
define void @gc.safepoint_poll() {
  call void @callee()
  ret void
}
"#;

/// A module with one function. It has safepoints, unless the bytes choose otherwise.
pub fn module(bytes: &[u8]) -> String {
    let mut generator = Generator { bytes: bytes.iter(), ..Generator::default() };
    generator.palette = vec![LONG, REFERENCE];
    for _ in 0..generator.below(6) {
        let ty = generator.new_type();
        generator.palette.push(ty);
    }
    format!("{DECLARATIONS}{}", generator.function())
}

#[derive(Default)]
struct Generator<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// The few types that most values have, so that results find uses.
    palette: Vec<Type>,
    /// The values that dominate the current place.
    visible: Vec<(Type, String)>,
    value_count: usize,
    text: String,
}

impl Generator<'_> {
    /// Zero once the bytes have run out.
    fn below(&mut self, count: usize) -> usize {
        self.bytes.next().map_or(0, |&byte| usize::from(byte) % count)
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn word<'w>(&mut self, words: &'w str) -> &'w str {
        self.one_of(&words.split(' ').collect::<Vec<_>>())
    }

    fn new_scalar(&mut self) -> Scalar {
        match self.below(8) {
            0..3 => Scalar::Int(self.one_of(&[32, 64, 8, 16, 1, 128])),
            3 => Scalar::Int(self.one_of(&[2, 7, 9, 24, 31, 33, 48, 63, 65, 96, 129, 200])),
            4 | 5 => Scalar::Float(self.one_of(&[64, 32, 64, 32, 16, 128])),
            6 => Scalar::Pointer,
            _ => Scalar::Reference,
        }
    }

    fn new_type(&mut self) -> Type {
        let lanes = (self.below(3) == 2).then(|| self.one_of(&[4, 2, 4, 2, 8, 16, 1, 3, 5]));
        Type { scalar: self.new_scalar(), lanes }
    }

    fn usual_type(&mut self) -> Type {
        let index = self.below(self.palette.len());
        self.palette[index]
    }

    fn usual_types(&mut self, most: usize) -> Vec<Type> {
        (0..self.below(most + 1)).map(|_| self.usual_type()).collect()
    }

    fn constant(&mut self, ty: Type) -> String {
        match (ty.lanes, ty.scalar, self.below(16)) {
            (_, _, 15) => self.word("undef poison").to_owned(),
            (_, _, 0) | (_, Scalar::Reference | Scalar::Float(128), _) => "zeroinitializer".to_owned(),
            (Some(_), _, 1..8) => format!("splat ({} {})", Type::of(ty.scalar), self.constant(Type::of(ty.scalar))),
            (Some(lanes), ..) => {
                let lane = Type::of(ty.scalar);
                format!("<{}>", join((0..lanes).map(|_| format!("{lane} {}", self.constant(lane)))))
            }
            (None, Scalar::Int(bits), kind) => {
                let power = 1u128 << self.below(bits.min(128) as usize);
                let number = [self.below(256) as u128, power, power - 1, power + 1, power.wrapping_neg()][kind % 5];
                (number & (u128::MAX >> (128 - bits.min(128)))).to_string()
            }
            (None, Scalar::Float(_), _) => self.word("1.0 -0.0 0.5 -2.0 1024.0 0x7FF0000000000000").to_owned(),
            (None, Scalar::Pointer, _) => self.word("@data @callee null").to_owned(),
        }
    }

    /// A visible value of the type, the latest for choice, or else a constant.
    fn value(&mut self, ty: Type) -> String {
        let count = self.visible.iter().filter(|value| value.0 == ty).count();
        let age = self.below(count + 1 + count / 6);
        let found = self.visible.iter().rev().filter(|value| value.0 == ty).nth(age).map(|value| value.1.clone());
        found.unwrap_or_else(|| self.constant(ty))
    }

    /// Operands, each after its type.
    fn typed(&mut self, types: &[Type]) -> String {
        join(types.iter().map(|&ty| format!("{ty} {}", self.value(ty))))
    }

    fn line(&mut self, line: &str) {
        self.text.extend(["  ", line, "\n"]);
    }

    /// A value that no later statement will pick.
    fn temporary(&mut self, expression: &str) -> String {
        self.value_count += 1;
        let name = format!("%v{}", self.value_count);
        self.line(&format!("{name} = {expression}"));
        name
    }

    fn define(&mut self, ty: Type, expression: &str) -> String {
        let name = self.temporary(expression);
        self.visible.push((ty, name.clone()));
        name
    }
}

fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
