// Immediates, fixups, addresses and conditions.

def one : Between<1, 1>;
def scale : Imm<[{ matches!(v, 1 | 2 | 4 | 8) }], [{ v.trailing_zeros().into() }]>;

// An immediate is written as a signed number of its operand's size.
def low_byte : Calc<[{ (v as i8).into() }]>;
def low_word : Calc<[{ (v as i16).into() }]>;
def low_long : Calc<[{ (v as i32).into() }]>;
def power_of_two : Calc<[{ 1i64.wrapping_shl(v as u32) }]>;

class Rel32<int elf, string asm> : Fixup<elf, asm, inst_end, simm32.Fits, [{ v & 0xFFFF_FFFF }]>;
def pc32 : Rel32<2, "$sym">;
def plt32 : Rel32<4, "$sym@PLT">;
def near32 : Rel32<4, "$sym">;
let Bytes = 1 in def pc8 : Fixup<15, "$sym", inst_end, simm8.Fits, [{ v & 0xFF }]>;
let RefersTo = its_got_entry in def gotpcrel : Rel32<42, "$sym@GOTPCREL">;
let RefersTo = its_got_entry in def gotpcrel_no_rex : Rel32<41, "$sym@GOTPCREL">;
let RefersTo = known_to_linker in {
  def tlsgd : Rel32<19, "$sym@TLSGD">;
  def gottpoff : Rel32<22, "$sym@GOTTPOFF">;
  def tpoff : Fixup<23, "$sym@TPOFF", absolute>;
  let Bytes = 8 in def dtpoff64 : Fixup<17, "$sym@DTPOFF", absolute>;
}
def abs32 : Fixup<10, "$sym", absolute, uimm32.Fits>;
def data_pc32 : Fixup<2, "$sym", inst_start, simm32.Fits, pc32.Patch>;
let Bytes = 8 in {
  def abs64 : Fixup<1, "$sym", absolute>;
  def data_pc64 : Fixup<24, "$sym", inst_start>;
}

// `leal` makes addresses of i32 values too.
def Base : RegClass<[i64, i32], 0, General>;
def Index : RegClass<[i64, i32], 0, AllButStackPointer>;
def BaseNeedsSib : RegClass<[i64], 0, [RSP, R12]>;
def BaseNeedsDisplacement : RegClass<[i64], 0, [RBP, R13]>;

class Address<dag operands, string asm, dag x, dag b, dag form, dag place, dag rest> : Mode<operands, asm> {
  let Parts = (parts (rex_x x), (rex_b b), (rex_needed 0b0), (mod form), (r_m place), (tail rest));
}
defvar Clear = (cat 0b0);
defvar HighBase = (cut $base, 3, 3);
defvar HighIndex = (cut $index, 3, 3);
defvar HasDisplacement = (cat nonzero:$disp, BaseNeedsDisplacement:$base);
defvar DisplacementForm = (when HasDisplacement, (when simm8:$disp, 0b01, 0b10), 0b00);
defvar Displacement = (when HasDisplacement, (when simm8:$disp, (u8 $disp), (u32 $disp)));
defvar SibForBase = (when BaseNeedsSib:$base, 0x24);

def Based : Address<(ins Base:$base, simm32:$disp), "$disp($base)",
  Clear, HighBase, DisplacementForm, (u3 $base), (seq SibForBase, Displacement)>;
def Indexed : Address<(ins Base:$base, Index:$index, scale:$scale, simm32:$disp), "$disp($base,$index,$scale)",
  HighIndex, HighBase, DisplacementForm, (u3 4), (seq (cat (u2 $scale), (u3 $index), (u3 $base)), Displacement)>;
def Scaled : Address<(ins Index:$index, scale:$scale, simm32:$disp), "$disp(,$index,$scale)",
  HighIndex, Clear, (u2 0), (u3 4), (seq (cat (u2 $scale), (u3 $index), 0b101), (u32 $disp))>;
def RipRelative : Address<(ins pc32:$sym), "$sym(%rip)", Clear, Clear, (u2 0), (u3 5), (seq (fixup), (u32 $sym))>;
def ThreadRelative : Address<(ins Base:$base, tpoff:$sym), "$sym($base)",
  Clear, HighBase, (u2 2), (u3 $base), (seq SibForBase, (fixup), (u32 $sym))>;
def Mem : OneOf<[Based, Indexed, Scaled, RipRelative, ThreadRelative]>;

// `ucomisd` sets the flags of an unsigned comparison, and for a NaN all of zero, parity and carry.
def Cond : Choices<[
  Choice<overflow, "o", 0>, Choice<no_overflow, "no", 1>,
  Choice<ult, "b", 2>, Choice<uge, "ae", 3>,
  Choice<eq, "e", 4>, Choice<ne, "ne", 5>,
  Choice<ule, "be", 6>, Choice<ugt, "a", 7>,
  Choice<slt, "l", 12>, Choice<sge, "ge", 13>,
  Choice<sle, "le", 14>, Choice<sgt, "g", 15>,
  Choice<fult, "c", 2>, Choice<foge, "nc", 3>,
  Choice<fueq, "z", 4>, Choice<fone, "nz", 5>,
  Choice<fule, "na", 6>, Choice<fogt, "nbe", 7>,
  Choice<funo, "p", 10>, Choice<ford, "np", 11>,
]>;
// These two depend on both the zero and the parity flag, which no one instruction tests.
def OrderedEqual : Choices<[Choice<foeq, "eq", 0>]>;
def TwoFlagCond : Choices<!listconcat(OrderedEqual.Members, [Choice<fune, "neq", 1>])>;
def AnyCond : Choices<!listconcat(Cond.Members, TwoFlagCond.Members)>;
