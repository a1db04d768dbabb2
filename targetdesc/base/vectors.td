// Operations on 128-bit vectors. Lane 0 is the one at the lowest address.
//
// The legaliser splits wider vectors, and keeps a shorter one in the low lanes of a register. A target with no Storage
// for v4i32 gets scalars only. One that has it has it for all six types, and must give, as a pattern or an Expand:
//   load, store, select, and, or, xor, splat, insert_lane, extract_lane, zip_low, zip_high   for every type
//   add, sub, lanes_equal, lanes_greater, shl_all, lshr_all, ashr_all, unzip_even            for the integer types
//   lanes_equal, lanes_greater, lanes_at_least                                               for the float types
// Everything else is optional: `vector_expansions.td` or the legaliser makes it from these, or lane by lane.
//
// Scalar operations apply to each lane: mul, smin, abs, popcount, shl, fadd, fma, fneg, ffloor and so on. A conversion
// between types with different numbers of lanes (fpext, fptrunc, sitofp, fptosi) reads and writes the low two.
// A constant whose halves are equal is first offered as `(fconst bits)`, so complement is (xor $x, (fconst -1)).

defvar IntegerVectors = [v2i64, v4i32, v8i16, v16i8];
defvar FloatVectors = [v4f32, v2f64];
defvar VectorTypes = !listconcat(IntegerVectors, FloatVectors);
// All that a vector register holds, where f128 lives in one.
defvar QuadTypes = !listconcat([f128], VectorTypes);

// Lanes of 8 and 16 bits are i32 scalars, and come out zero-extended. A lane's number is a constant.
def splat : ConversionOp;
// (scalar): the other lanes are undefined. Short vectors are loaded as an f32 or f64 lane.
def first_lane : ConversionOp;
def insert_lane : TypedOp<own_type, [own_type, other_type, a_number]>;  // (vector, scalar, number)
def extract_lane : TypedOp<own_type, [other_type, a_number]>;  // (vector, number)

// (vector, i32 amount), where the amount is less than a lane's width.
def shl_all : TypedOp<own_type, [own_type, i32]>;
def lshr_all : TypedOp<own_type, [own_type, i32]>;
def ashr_all : TypedOp<own_type, [own_type, i32]>;

def sadd_sat : Commutative;
def uadd_sat : Commutative;
def ssub_sat : Op<2>;
def usub_sat : Op<2>;

// On v2i64: the whole products of the low halves of the lanes.
def smul_halves : Commutative;
def umul_halves : Commutative;
// On v4i32: in each lane, the sum of the products of its two signed halves.
def mul_add_halves : Commutative;

// These give a mask, each of whose lanes is all ones or all zeros. It has the type of the operands, even for floats.
def lanes_equal : Commutative;
def lanes_greater : Op<2>;  // Signed, or ordered.
def lanes_at_least : Op<2>; // Ordered; only for floats.
def lanes_above : Op<2>;    // Unsigned.
def select_lanes : Op<3>;   // (mask, if set, if clear), all of one type.
def lane_signs : ConversionOp<other_type, i32>;  // The i32 whose bit n is the top bit of lane n.
def sum_lanes : ConversionOp;  // A scalar. Above a narrow lane's width, its bits are undefined.

// From half of the lanes, to the integer type whose lanes are twice as wide.
def sext_low : ConversionOp;
def sext_high : ConversionOp;
def zext_low : ConversionOp;
def zext_high : ConversionOp;
// Two masks as one with lanes half as wide, those of the first operand first.
def narrow_masks : TypedOp<own_type, [other_type, other_type]>;
// The same for any signed lanes, each clamped to the signed or the unsigned range of a narrow one. Where these exist,
// they also truncate lanes that are known to fit.
def pack_signed : TypedOp<own_type, [other_type, other_type]>;
def pack_unsigned : TypedOp<own_type, [other_type, other_type]>;

def zip_low : Op<2>;        // a0 b0 a1 b1 ...
def zip_high : Op<2>;       // The same, from the upper halves.
def unzip_even : Op<2>;     // a0 a2 ... b0 b2 ...
def unzip_odd : Op<2>;
// (a, b, n) on v16i8: the bytes of a from the nth on, then those of b. 0 < n < 16.
def slide_bytes : TypedOp<own_type, [own_type, own_type, a_number]>;
// The last operand is an i64 constant, whose nth group of four bits says which lane becomes lane n. An immediate kind
// picks the orders that an instruction can make.
def permute : TypedOp<own_type, [own_type, a_number]>;  // (a, order)
// (a, b, order), where the lanes of b follow those of a. Not for v16i8.
def shuffle : TypedOp<own_type, [own_type, own_type, a_number]>;
// For a target whose loads and stores exchange the two halves of a register. It has both of these, and a pattern for
// a `store` of `swap_halves`. The swap after a load moves past lanewise operations, and may cancel that before a store.
def load_swapped : Load;
def swap_halves : Op<1>;
def lookup_bytes : Op<2>;   // (table, indices) on v16i8. Every index is below 16.
def lookup_either : Op<3>;  // (table, more table, indices) on v16i8. Every index is below 32.

// A function that LLVM has for one target, without the "llvm." before its name. Its arguments are the inputs of the
// instruction, which are registers and immediates, and its results are the first outputs. On vectors of several
// registers, the instruction is repeated for each, unless it has an input for each. The target lists these in
// `Intrinsics`, where the first of a name counts whose instruction the features allow.
class Intrinsic<string name, Inst instruction> {
  string Name = name;
  Inst Instruction = instruction;
}
