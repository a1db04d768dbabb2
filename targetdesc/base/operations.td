// The types and operations that patterns match. The legaliser reduces LLVM IR to these.

// What an operation takes or gives: a Type, or one of these. Patterns are checked against them.
class ValueSort;
def own_type : ValueSort;        // Any type, but the same wherever one operation says so.
def other_type : ValueSort;      // A second such type.
def a_number : ValueSort;        // Always a constant: a size, an order or a condition.
def a_symbol : ValueSort;        // A symbol or a block.
def an_address : ValueSort;
def anything : ValueSort;

// A type that fits one register. Pointers are i64. Narrower integers are widened to i32, and wider ones split.
class Type<int bytes> : ValueSort { int Bytes = bytes; }
def i32 : Type<4>;
def i64 : Type<8>;
def f32 : Type<4>;
def f64 : Type<8>;
def f80 : Type<16>;
def f128 : Type<16>;
def v16i8 : Type<16>;
def v8i16 : Type<16>;
def v4i32 : Type<16>;
def v2i64 : Type<16>;
def v4f32 : Type<16>;
def v2f64 : Type<16>;
// What a comparison leaves behind. It takes no register: the producer is always emitted right before its one user.
def flags : Type<0>;
// The type of an operation without a result.
def void : Type<0>;

// A name for a number. It can stand wherever a number can.
class Named<int value> { int Value = value; }

// What to ask of flags. Flipping the lowest bit gives the opposite condition.
class Condition<int value> : Named<value>;
def eq : Condition<0>;
def ne : Condition<1>;
def slt : Condition<2>;
def sge : Condition<3>;
def sgt : Condition<4>;
def sle : Condition<5>;
def ult : Condition<6>;
def uge : Condition<7>;
def ugt : Condition<8>;
def ule : Condition<9>;
def overflow : Condition<10>;
def no_overflow : Condition<11>;
// After `fcmp`. Those with an `o` fail on a NaN, and those with a `u` hold.
def foeq : Condition<12>;
def fune : Condition<13>;
def folt : Condition<14>;
def fuge : Condition<15>;
def fogt : Condition<16>;
def fule : Condition<17>;
def fole : Condition<18>;
def fugt : Condition<19>;
def foge : Condition<20>;
def fult : Condition<21>;
def fone : Condition<22>;
def fueq : Condition<23>;
def ford : Condition<24>;
def funo : Condition<25>;

// Memory orders. Relaxed loads and stores arrive as plain ones.
class Order<int value> : Named<value>;
def acquire : Order<0>;
def release : Order<1>;
def acq_rel : Order<2>;
def seq_cst : Order<3>;

class Op<int arity> {
  int Arity = arity;
  ValueSort Result = own_type;
  list<ValueSort> Operands = !listsplat(own_type, arity);
  bit Commutes = false;     // The first two operands may swap. A constant is always the second.
  bit ReadsMemory = false;
  bit HasEffect = false;    // Is neither removed nor moved.
}
let Commutes = true in class Commutative : Op<2>;
class TypedOp<ValueSort result, list<ValueSort> operands> : Op<!size(operands)> {
  let Result = result;
  let Operands = operands;
}
class ConversionOp<ValueSort from = other_type, ValueSort to = own_type> : TypedOp<to, [from]>;
class ComparisonOp : TypedOp<flags, [other_type, other_type]>;
let ReadsMemory = true in class Load : TypedOp<own_type, [an_address]>;
let HasEffect = true in class Effect<list<ValueSort> operands, ValueSort result = void> : TypedOp<result, operands>;

// In a pattern, stands for each of several operations.
class AnyOf<list<Op> ops> { list<Op> Ops = ops; }

// Leaves. An immediate operand matches a `constant`, whose i32 values are sign-extended. A fixup operand matches a
// `symbol` or a `block`. A pattern that puts a constant in a register is written `(constant Kind:$value)`.
def constant : Op<0>;
def symbol : Op<0>;
def block : Op<0>;
// The compiler selects these itself; no pattern names them.
def given : Op<0>;          // A parameter or the result of a call.
def undefined : Op<0>;
def stack_address : Op<0>;
def opaque_copy : Op<1>;    // A copy that nothing looks through.
let HasEffect = true in def pseudo : Op<0>;

// (bits): a floating-point constant. Those that no pattern takes are loaded from memory.
def fconst : ConversionOp<a_number>;

// (symbol): its address. Constant pools, jump tables and block addresses are local symbols too.
def local_symbol : ConversionOp<a_symbol, i64>;
// May be defined in another module, so it is found through the GOT. It has no offset.
def extern_symbol : ConversionOp<a_symbol, i64>;
def tls_local_exec : ConversionOp<a_symbol, i64>;
def tls_initial_exec : ConversionOp<a_symbol, i64>;
def tls_dynamic : Effect<[a_symbol], i64>;

def add : Commutative;
def sub : Op<2>;            // Negation is (sub 0, $x). Subtracting a constant arrives as an addition.
def mul : Commutative;
def smulhi : Commutative;
def umulhi : Commutative;
def sdiv : Op<2>;
def udiv : Op<2>;
def srem : Op<2>;
def urem : Op<2>;
// (high, low, other high, other low): the high word of a sum or a difference of two-word numbers. Optional. Its pattern
// is one instruction, whose second output is the low word.
def add_wide : TypedOp<i64, [i64, i64, i64, i64]>;
def sub_wide : TypedOp<i64, [i64, i64, i64, i64]>;
// The remainder of a division, or the low half of what `smulhi` or `umulhi` multiplies. A pattern for it says that the
// instruction for that operation has this as its second output, so the two are never computed apart.
def by_product : Op<1>;
def and : Commutative;      // Zero extension from 8 or 16 bits is (and $x, 255) or (and $x, 65535).
def or : Commutative;
def xor : Commutative;      // Complement is (xor $x, -1).
def smin : Commutative;
def smax : Commutative;
def umin : Commutative;
def umax : Commutative;
def abs : Op<1>;

// The amount has the type of the value. A shift by the width or more may give anything; a rotation wraps around.
def shl : Op<2>;
def lshr : Op<2>;
def ashr : Op<2>;
def rotl : Op<2>;           // A constant rotation always arrives as a left one.
def rotr : Op<2>;
def fshl : Op<3>;           // (high, low, amount): only with a constant amount that isn't zero.

def clz : Op<1>;
def ctz : Op<1>;
def clz_nonzero : Op<1>;    // May give anything for zero.
def ctz_nonzero : Op<1>;
def popcount : Op<1>;
def bswap : Op<1>;
def bitreverse : Op<1>;
def deposit_bits : Op<2>;   // (value, mask): spreads the value's low bits over the bits that are set in the mask.
def extract_bits : Op<2>;   // (value, mask): the other way round.

def sext8 : Op<1>;          // From the low bits of a value of the result's type.
def sext16 : Op<1>;
def sext : ConversionOp<i32, i64>;  // From i32 to i64.
def zext : ConversionOp<i32, i64>;
def trunc : ConversionOp<i64, i32>;  // From i64 to i32.
def bitcast : ConversionOp;

def fadd : Commutative;
def fsub : Op<2>;
def fmul : Commutative;
def fdiv : Op<2>;
def frem : Op<2>;
let Commutes = true in def fma : Op<3>;
// Optional, for a target whose `fma` overwrites the addend: the same, chosen where the first factor is better to lose.
def fma_over_factor : Op<3>;
def fneg : Op<1>;
def fabs : Op<1>;
def fsqrt : Op<1>;
def fcopysign : Op<2>;
def fminnum : Commutative;
def fmaxnum : Commutative;
def ffloor : Op<1>;
def fceil : Op<1>;
def ftrunc : Op<1>;
def fround : Op<1>;         // Halves go away from zero.
def froundeven : Op<1>;
def frint : Op<1>;
def fnearbyint : Op<1>;
def fpext : ConversionOp;
def fptrunc : ConversionOp;
def sitofp : ConversionOp;
def uitofp : ConversionOp;
def fptosi : ConversionOp;
def fptoui : ConversionOp;

// These give flags. Each is asked only the conditions of its own sort.
let Commutes = true in def cmp_equal : ComparisonOp;
def cmp_signed : ComparisonOp;
def cmp_unsigned : ComparisonOp;
def fcmp : ComparisonOp;
let Commutes = true in def sadd_overflows : ComparisonOp;
def ssub_overflows : ComparisonOp;
let Commutes = true in def smul_overflows : ComparisonOp;
let Commutes = true in def umul_overflows : ComparisonOp;
def cmp : AnyOf<[cmp_equal, cmp_signed, cmp_unsigned]>;

def set : TypedOp<i32, [a_number, flags]>;  // (condition, flags): the i32 1 or 0.
// (condition, flags, if true, if false). Every type that has a Storage needs it.
def select : TypedOp<own_type, [a_number, flags, own_type, own_type]>;
def br_if : Effect<[a_number, flags, a_symbol]>;  // (condition, flags, block)
def br_table : Effect<[i64, a_symbol]>;  // (i64 index, the table's symbol)
def br_indirect : Effect<[i64]>;
// (symbol or i64). The calling convention adds arguments, results and clobbers.
def call : Effect<[anything], anything>;
// Follows the epilogue, so its register must be neither preserved nor an argument.
def tail_call : Effect<[anything], anything>;
// Only as the operand of a `tail_call`: an address, in a function that is itself called only through pointers. A target
// whose other tail calls can't leave the module may match it, as such a caller restores whatever another module changes.
def passed_on : Op<1>;
def trap : Effect<[]>;
def debug_trap : Effect<[]>;

// (address). The narrow ones extend to i32 or i64, with zeros or with the sign.
def load : Load;
def zload8 : Load;
def zload16 : Load;
def zload32 : Load;
def sload8 : Load;
def sload16 : Load;
def sload32 : Load;
// (value, address). The narrow ones take the low bytes of an i32.
def store : Effect<[other_type, an_address]>;
def store8 : Effect<[i32, an_address]>;
def store16 : Effect<[i32, an_address]>;
def prefetch : Effect<[an_address]>;

// The first operand is the size in bytes; values of fewer than 8 are i32, and their results are zero-extended.
def atomic_load : Effect<[a_number, a_number, an_address], own_type>;  // (size, order, address)
def atomic_store : Effect<[a_number, a_number, an_address, other_type]>;  // (size, order, address, value)
def fence : Effect<[a_number]>;  // (order)
class AtomicUpdate : Effect<[a_number, an_address, own_type], own_type>;
// These are sequentially consistent, and give the old value. Those without a pattern become a loop on `atomic_cas`.
// (size, address, expected and zero-extended, new)
def atomic_cas : Effect<[a_number, an_address, own_type, own_type], own_type>;
def atomic_swap : AtomicUpdate;   // (size, address, value)
def atomic_add : AtomicUpdate;
def atomic_and : AtomicUpdate;
def atomic_or : AtomicUpdate;
def atomic_xor : AtomicUpdate;

def stack_pointer : Effect<[], i64>;
def set_stack_pointer : Effect<[i64]>;
def probe_stack : Effect<[i64]>;  // The same, touching every page on the way down.
def stack_guard : Effect<[], i64>;  // The stack protector's secret.

// A type that has patterns for these is returned on a stack of registers, whatever the convention's rules say.
def put_result : Effect<[own_type]>;
def take_result : Effect<[], own_type>;
