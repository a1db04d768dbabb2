// Registers and their classes. A general register has four views: 64, 32, 16 and 8 bits.

class Legacy<int encoding, int dwarf, string word, string byte>
    : Reg<encoding, dwarf, ["%r"#word, "%e"#word, "%"#word, "%"#byte]>;
def RAX : Legacy<0, 0, "ax", "al">;
def RCX : Legacy<1, 2, "cx", "cl">;
def RDX : Legacy<2, 1, "dx", "dl">;
def RBX : Legacy<3, 3, "bx", "bl">;
def RSP : Legacy<4, 7, "sp", "spl">;
def RBP : Legacy<5, 6, "bp", "bpl">;
def RSI : Legacy<6, 4, "si", "sil">;
def RDI : Legacy<7, 5, "di", "dil">;
foreach n = 8...15 in def R#n : Reg<n, n, ["%r"#n, "%r"#n#"d", "%r"#n#"w", "%r"#n#"b"]>;
foreach n = 0...15 in def XMM#n : Reg<n, !add(n, 17), ["%xmm"#n]>;
def RIP : Reg<0, 16, ["%rip"]>;

// Whatever can stand in the r/m position supplies these parts, be it a register or an address.
def rex_x : Part;
def rex_b : Part;
def rex_needed : Part;  // Without a REX prefix, the number would mean %ah, %ch, %dh or %bh.
def mod : Part;
def r_m : Part;
def tail : Part;        // The SIB byte and the displacement.

class Direct<list<Type> types, int view, list<Reg> regs, dag needsRex = (cat 0b0)> : RegClass<types, view, regs> {
  let Parts = (parts (rex_x 0b0), (rex_b (cut $self, 3, 3)), (rex_needed needsRex), (mod 0b11), (r_m (u3 $self)),
                     (tail (seq)));
}

// R12 and R13 come last, since an address on them takes one more byte.
defvar AllButStackPointer = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13];
defvar General = !listconcat(AllButStackPointer, [RSP]);
def NewByteRegister : RegClass<[i32], 3, [RSP, RBP, RSI, RDI]>;

def GR64 : Direct<[i64], 0, General>;
let ClearsUpperBits = true in def GR32 : Direct<[i32], 1, General>;
def GR16 : Direct<[i32, i64], 2, General>;
def GR8 : Direct<[i32, i64], 3, General, (cat NewByteRegister:$self)>;
// An i64 that is written through its low half.
def Zeroed64 : Direct<[i64], 1, General>;

def RAX64 : Only<GR64, RAX>;
def RDX64 : Only<GR64, RDX>;
def EAX : Only<GR32, RAX>;
def EDX : Only<GR32, RDX>;
def CL : Only<GR8, RCX>;

defvar Xmms = Span<"XMM", 0, 15>.Regs;
def FR32 : Direct<[f32], 0, Xmms>;
def FR64 : Direct<[f64], 0, Xmms>;
def VR : Direct<!listconcat(VectorTypes, [f128]), 0, Xmms>;
// For instructions that don't care what the bits mean.
def XR : Direct<!listconcat(VR.Types, [f80, f64, f32]), 0, Xmms>;
