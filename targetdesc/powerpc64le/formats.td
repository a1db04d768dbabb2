// The layouts of instructions. Each has a six-bit primary opcode, and most have three five-bit fields after it.

class DForm<int primary, dag first, dag second, dag immediate> {
  dag Bits = (cat (u6 primary), (u5 first), (u5 second), (u16 immediate));
}
// `records` is the bit that makes an instruction compare its result with zero.
class XForm<int primary, dag first, dag second, dag third, int extended, int records = 0> {
  dag Bits = (cat (u6 primary), (u5 first), (u5 second), (u5 third), (u10 extended), (u1 records));
}
// VSX keeps the sixth bit of each register's number at the end.
class XXForm<dag a, dag b, int extended> {
  dag Bits = (cat (u6 60), (u5 $d), (u5 a), (u5 b), (u8 extended), (cut a, 5, 5), (cut b, 5, 5), (cut $d, 5, 5));
}

// The fields that operands of these names fill, and one that is not used.
defvar RD = (same $d);
defvar RA = (same $a);
defvar RB = (same $b);
defvar IMM = (same $k);
defvar Unused = (same 0);

// An instruction without operands.

// The upper half of a word, which a signed lower half is added to.
def high_adjusted : Calc<[{ i64::from((v.wrapping_add(0x8000) >> 16) as i16) }]>;
def signed_half : Calc<[{ i64::from(v as i16) }]>;
// A signed or an unsigned halfword, shifted left by 16.
def signed_high : Imm<[{ v & 0xffff == 0 && i32::try_from(v).is_ok() }]>;
def unsigned_high : Imm<[{ v & !0xffff_0000 == 0 }]>;
