//! Random C types, and values of them.

use fastrand::Rng;

const INTEGERS: [&str; 9] =
    ["_Bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "__int128"];
const FLOATS: [&str; 3] = ["float", "double", "long double"];
/// The type of a lane, and how many there are.
const VECTORS: [(&str, usize); 7] =
    [("float", 4), ("double", 2), ("int", 4), ("short", 8), ("signed char", 16), ("float", 2), ("short", 4)];

#[derive(Clone)]
pub enum Type {
    Scalar(&'static str),
    Vector(&'static str, usize),
    /// Each field, with its length if it is an array.
    Struct(Vec<(Type, Option<usize>)>),
}

/// Which types a signature has most of, so that each kind of register runs out in some.
#[derive(Clone, Copy)]
pub enum Mix {
    Integers,
    Floats,
    Vectors,
    Structs,
}

impl Mix {
    pub fn random(rng: &mut Rng) -> Mix {
        rng.choice([Mix::Integers, Mix::Floats, Mix::Vectors, Mix::Structs]).unwrap()
    }
}

impl Type {
    /// `depth` is how many structs may still nest.
    pub fn random(rng: &mut Rng, mix: Mix, depth: u32) -> Type {
        match if rng.u8(..3) == 0 { Mix::random(rng) } else { mix } {
            Mix::Floats => Type::Scalar(rng.choice(FLOATS).unwrap()),
            Mix::Vectors => rng.choice(VECTORS).map(|(lane, count)| Type::Vector(lane, count)).unwrap(),
            Mix::Structs if depth > 0 => Type::random_struct(rng, depth - 1),
            _ => Type::Scalar(rng.choice(INTEGERS).unwrap()),
        }
    }

    /// Conventions treat a struct of one float or vector type apart, so half of them have just one type.
    fn random_struct(rng: &mut Rng, depth: u32) -> Type {
        let mix = Mix::random(rng);
        let only = rng.bool().then(|| Type::random(rng, mix, 0));
        let field = |rng: &mut Rng| {
            let ty = only.clone().unwrap_or_else(|| Type::random(rng, mix, depth));
            (ty, (rng.u8(..4) == 0).then(|| rng.usize(1..5)))
        };
        Type::Struct((0..rng.usize(1..5)).map(|_| field(rng)).collect())
    }

    /// The type that this becomes in the variadic part of a call.
    pub fn promoted(self) -> Type {
        match self {
            Type::Scalar("float") => Type::Scalar("double"),
            Type::Scalar(name) if INTEGERS[..5].contains(&name) => Type::Scalar("int"),
            other => other,
        }
    }

    pub fn spelling(&self) -> String {
        match self {
            Type::Scalar(name) => (*name).to_owned(),
            Type::Vector(lane, count) => format!("{lane} __attribute__((vector_size({count} * sizeof({lane}))))"),
            Type::Struct(fields) => {
                let field = |(index, (ty, length)): (usize, &(Type, Option<usize>))| {
                    format!("{} m{index}{}; ", ty.spelling(), length.map_or_else(String::new, |n| format!("[{n}]")))
                };
                format!("struct {{ {}}}", fields.iter().enumerate().map(field).collect::<String>())
            }
        }
    }

    /// Each scalar inside the variable `place`, with a random constant for it.
    pub fn random_value(&self, rng: &mut Rng, place: &str) -> Vec<(String, String)> {
        let elements = |rng: &mut Rng, ty: &Type, place: &str, count: usize| -> Vec<_> {
            (0..count).flat_map(|index| ty.random_value(rng, &format!("{place}[{index}]"))).collect()
        };
        match self {
            Type::Scalar(name) => vec![(place.to_owned(), format!("({name})({})", random_constant(rng, name)))],
            Type::Vector(lane, count) => elements(rng, &Type::Scalar(lane), place, *count),
            Type::Struct(fields) => {
                let field = |(index, (ty, length)): (usize, &(Type, Option<usize>))| match *length {
                    Some(length) => elements(rng, ty, &format!("{place}.m{index}"), length),
                    None => ty.random_value(rng, &format!("{place}.m{index}")),
                };
                fields.iter().enumerate().flat_map(field).collect()
            }
        }
    }
}

fn random_constant(rng: &mut Rng, ty: &str) -> String {
    match ty {
        "_Bool" => rng.u8(..2).to_string(),
        "__int128" => format!("(unsigned __int128){}u << 64 | {}u", rng.u64(..), rng.u64(..)),
        // More bits than a double has, and few enough to be exact in every long double.
        "long double" => format!("{}.0L", rng.i64(..) >> 1),
        "float" | "double" => format!("{}.25", rng.i16(..)),
        _ => format!("{}u", rng.u64(..)),
    }
}
