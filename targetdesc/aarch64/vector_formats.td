// The arrangements of a vector register, and the layouts of NEON instructions.

// `scalar` holds one lane.
class Lanes<Type type, int size, RegClass scalar> {
  Type Ty = type;
  int Size = size;
  RegClass Scalar = scalar;
  RegClass R = RegClass<[type], 5, VectorOrder>;
  int Count = !srl(16, size);
  int Bits = !shl(8, size);
  string Letter = !substr("bhsd", size, 1);
  string Whole = "." # Count # Letter;
  string Half = "." # !div(Count, 2) # Letter;
  Imm Number = Between<0, !sub(Count, 1)>;
  Imm Shift = Between<1, !sub(Bits, 1)>;
}
def B16 : Lanes<v16i8, 0, GPR32>;
def H8 : Lanes<v8i16, 1, GPR32>;
def S4 : Lanes<v4i32, 2, GPR32>;
def D2 : Lanes<v2i64, 3, GPR64>;
def F4 : Lanes<v4f32, 2, FPR32>;
def F2 : Lanes<v2f64, 3, FPR64>;
defvar NarrowLanes = [B16, H8, S4];
defvar IntegerLanes = [B16, H8, S4, D2];
defvar FloatLanes = [F4, F2];
defvar AllLanes = !listconcat(IntegerLanes, FloatLanes);

def AnyVector : RegClass<VectorTypes, 5, VectorOrder>;

// The instruction whose name is `stem` and the arrangement's name.
class On<string stem, Lanes l> { Inst I = !cast<Inst>(stem # "_" # l); }

// `variant` is bit 29, which mostly means unsigned. `fields` are bits 23 to 10. `whole` is 0 for the low half alone.
class Neon<dag outputs, dag inputs, string asm, int variant, dag fields, dag pattern, int whole = 1,
           int group = 0b01110>
  : Inst<outputs, inputs, asm, (cat 0b0, (u1 whole), (u1 variant), (u5 group), fields, (u5 $n), (u5 $d)), pattern>;

class Text<string name, string d, string n, string m = ""> {
  string Asm = name # " $d" # d # ", $n" # n # !if(!empty(m), "", ", $m" # m);
}

// `kept` is an input that arrives in the result's register.
class ThreeSame<string name, Lanes l, int variant, int opcode, dag pattern, int size = l.Size, dag kept = (ins),
                RegClass regs = l.R>
  : Neon<(outs regs:$d), !con(kept, (ins regs:$n, regs:$m)), Text<name, l.Whole, l.Whole, l.Whole>.Asm, variant,
         (cat (u2 size), 0b1, (u5 $m), (u5 opcode), 0b1), pattern>;

class TwoRegisterFields<int size, int opcode> { dag Bits = (cat (u2 size), 0b10000, (u5 opcode), 0b10); }
class TwoSame<string name, Lanes l, int variant, int opcode, dag pattern, int size = l.Size, RegClass source = l.R,
              RegClass result = l.R>
  : Neon<(outs result:$d), (ins source:$n), Text<name, l.Whole, l.Whole>.Asm, variant,
         TwoRegisterFields<size, opcode>.Bits, pattern>;

// `amount` is the field that holds both the size of a lane and the distance $k.
class ShiftByConstant<string asm, RegClass result, dag inputs, int variant, int opcode, dag amount, dag pattern,
                      int whole = 1>
  : Neon<(outs result:$d), inputs, asm, variant, (cat 0b0, (u7 amount), (u5 opcode), 0b1), pattern, whole, 0b01111>;

defvar Accumulator = (ins (tied $a, $d));
