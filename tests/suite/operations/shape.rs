//! The types of random values.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// `None` for a scalar.
    pub lanes: Option<u32>,
    pub bits: u32,
    pub is_float: bool,
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn random_lanes(rng: &mut Rng) -> u32 {
    pick(rng, &[1, 2, 2, 2, 3, 4, 4, 4, 4, 7, 8, 8, 8, 12, 16, 16, 32])
}

impl Shape {
    pub const I32: Shape = Shape { lanes: None, bits: 32, is_float: false };

    /// Integers of a random width, in as many lanes.
    pub fn random_integers(self, rng: &mut Rng) -> Shape {
        let odd: &[u32] =
            if self.lanes.is_some() { &[1, 1, 5, 24] } else { &[1, 3, 17, 24, 33, 59, 65, 128, 128, 200] };
        let usual = rng.u32(..10) < if self.lanes.is_some() { 9 } else { 6 };
        self.integers(if usual { pick(rng, &[8, 16, 32, 64]) } else { pick(rng, odd) })
    }

    pub fn random_floats(self, rng: &mut Rng) -> Shape {
        Shape { bits: pick(rng, &[32, 64]), is_float: true, ..self }
    }

    pub fn integers(self, bits: u32) -> Shape {
        Shape { bits, is_float: false, ..self }
    }

    pub fn with_lanes(self, lanes: u32) -> Shape {
        Shape { lanes: Some(lanes), ..self }
    }

    pub fn scalar(self) -> Shape {
        Shape { lanes: None, ..self }
    }

    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    /// The same lanes, as wide as what memory holds without padding.
    pub fn in_memory(self) -> Shape {
        Shape { bits: self.bits.next_power_of_two().max(8), ..self }
    }

    /// How the name of an intrinsic spells it.
    pub fn suffix(self) -> String {
        let lanes = self.lanes.map(|lanes| format!("v{lanes}")).unwrap_or_default();
        format!("{lanes}{}{}", if self.is_float { 'f' } else { 'i' }, self.bits)
    }

    /// The constant whose lanes `lane` spells.
    pub fn constant(self, mut lane: impl FnMut() -> String) -> String {
        let Some(lanes) = self.lanes else { return lane() };
        let members: Vec<_> = (0..lanes).map(|_| format!("{} {}", self.scalar(), lane())).collect();
        format!("<{}>", members.join(", "))
    }

    pub fn splat(self, lane: impl fmt::Display) -> String {
        self.constant(|| lane.to_string())
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.is_float, self.bits) {
            (Some(lanes), ..) => write!(f, "<{lanes} x {}>", self.scalar()),
            (None, true, 32) => f.write_str("float"),
            (None, true, _) => f.write_str("double"),
            (None, false, bits) => write!(f, "i{bits}"),
        }
    }
}
