//! Enums with a tag, with a niche and with a negative discriminant.

#![no_std]
#![no_main]

#[repr(i8)]
pub enum Shape {
    Dot = -2,
    Line(u32) = 3,
}

#[unsafe(no_mangle)]
pub static SHAPES: [Shape; 2] = [Shape::Dot, Shape::Line(7)];
#[unsafe(no_mangle)]
pub static ANSWERS: [Option<bool>; 2] = [Some(true), None];

#[unsafe(no_mangle)]
pub extern "C" fn main() -> i32 {
    0
}
