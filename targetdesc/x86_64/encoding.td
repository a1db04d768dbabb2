// The shapes of encodings. The two operands of a ModR/M byte are always called $r and $rm.

// An operand size, and what goes with it.
class Size<int width, string suffix, RegClass regs, Imm imm, Calc wrap, Op loads, Op stores> {
  int Width = width;
  string Suffix = suffix;
  Type Ty = !if(!eq(width, 64), i64, i32);
  RegClass Regs = regs;
  RegClass Accumulator = !if(!eq(width, 64), RAX64, EAX);
  Imm Immediate = imm;
  Calc Wrap = wrap;                                         // Makes any constant fit Immediate.
  Op Stores = stores;
  dag Loaded = (Ty (loads $rm));
  dag LoadedInPat = (Ty (loads Mem:$rm));
  int Prefix = !if(!eq(width, 16), 0x66, 0);
  int RexW = !if(!eq(width, 64), 1, 0);
  int OpcodeBit = !if(!eq(width, 8), 0, 1);                 // Most opcodes come in pairs, the first for bytes.
  dag ImmediateField = !cond(!eq(width, 8): (u8 $i), !eq(width, 16): (u16 $i), true: (u32 $i));
}
def S8 : Size<8, "b", GR8, simm8, low_byte, zload8, store8>;
def S16 : Size<16, "w", GR16, simm16, low_word, zload16, store16>;
def S32 : Size<32, "l", GR32, simm32, low_long, load, store>;
def S64 : Size<64, "q", GR64, simm32, low_long, load, store>;
defvar AllSizes = [S8, S16, S32, S64];
defvar ValueSizes = [S32, S64];

// Up to three bytes as the manuals write them, such as 0x0F3800.
class Bytes<int value> {
  defvar last = !and(value, 0xFF);
  defvar middle = !and(!srl(value, 8), 0xFF);
  dag Body = !cond(!gt(value, 0xFFFF): (seq !srl(value, 16), middle, last), !gt(value, 0xFF): (seq middle, last),
                   true: (seq last));
  dag Unless0 = !if(value, Body, (seq));
}

class ModRM<int prefix, int w, int opcode, dag rexR, dag reg, dag needsRex> {
  defvar rex = (cat (u1 w), rexR, (rex_x $rm), (rex_b $rm));
  dag Body = (seq Bytes<prefix>.Unless0, (when (cat rex, needsRex, (rex_needed $rm)), (cat 0b0100, rex)),
                  Bytes<opcode>.Body, (cat (mod $rm), reg, (r_m $rm)), (tail $rm));
}
// "/r" in the manuals.
class SlashR<int prefix, int w, int opcode> : ModRM<prefix, w, opcode, (rex_b $r), (r_m $r), (rex_needed $r)>;
class RM<Size s, int opcode> : SlashR<s.Prefix, s.RexW, opcode>;
class SizedRM<Size s, int opcode> : RM<s, !add(opcode, s.OpcodeBit)>;
// "/0" to "/7": a digit extends the opcode.
class SlashDigit<int prefix, int w, int opcode, int digit> : ModRM<prefix, w, opcode, Clear, (u3 digit), Clear>;
class M<Size s, int opcode, int digit> : SlashDigit<s.Prefix, s.RexW, opcode, digit>;
class SizedM<Size s, int opcode, int digit> : M<s, !add(opcode, s.OpcodeBit), digit>;

// "+r": $r is in the opcode's low bits.
class PlusR<int w, int escape, int opcode> {
  defvar rex = (cat (u1 w), 0b00, (rex_b $r));
  dag Body = (seq (when rex, (cat 0b0100, rex)), Bytes<escape>.Unless0, (cat (cut opcode, 7, 3), (r_m $r)));
}

// An immediate with the accumulator needs no ModR/M byte.
class AccumulatorForm<Size s, int opcode, dag otherwise> {
  defvar prefix = !if(!eq(s.Width, 64), 0x48, s.Prefix);
  dag Body = (when EAX:$rm, (seq Bytes<prefix>.Unless0, !add(opcode, s.OpcodeBit), s.ImmediateField), otherwise);
}

// The three-byte VEX prefix, whose register bits are inverted. `extra` is the number of a third register.
class Vex<int prefix, int w, int opcode, dag extra = (u4 (complement $v)), dag rexR = (rex_b $r), dag reg = (r_m $r)> {
  defvar map = !cond(!eq(!srl(opcode, 8), 0x0F): 1, !eq(!srl(opcode, 8), 0x0F38): 2, true: 3);
  defvar implied = !cond(!eq(prefix, 0x66): 1, !eq(prefix, 0xF3): 2, !eq(prefix, 0xF2): 3, true: 0);
  dag Body = (seq 0xC4,
                  (cat (when rexR, 0b0, 0b1), (when (rex_x $rm), 0b0, 0b1), (when (rex_b $rm), 0b0, 0b1), (u5 map)),
                  (cat (u1 w), extra, 0b0, (u2 implied)),
                  !and(opcode, 0xFF), (cat (mod $rm), reg, (r_m $rm)), (tail $rm));
}

// The instruction of a family that has a size: `Of<"ADD", S32, "rr">.I` is ADD32rr.
class Of<string family, Size s, string form = ""> { Inst I = !cast<Inst>(family # s.Width # form); }
