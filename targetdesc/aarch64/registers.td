// Registers and their classes. X16 is never allocated: macros and far stack addresses use it as a temporary.

foreach n = 0...30 in
  def X#n : Reg<n, n, ["w"#n, "x"#n]>;
// The instruction decides which of these two the number 31 means.
def SP : Reg<31, 31, ["wsp", "sp"]>;
def XZR : Reg<31, -1, ["wzr", "xzr"]>;

foreach n = 0...31 in
  def V#n : Reg<n, !add(64, n), ["b"#n, "h"#n, "s"#n, "d"#n, "q"#n, "v"#n]>;

// Registers that carry no argument come first, and those that a callee saves come last.
defvar IntegerOrder = !listconcat(Span<"X", 8, 18>.Regs, Span<"X", 0, 7>.Regs, Span<"X", 19, 30>.Regs);
defvar VectorOrder = !listconcat(Span<"V", 0, 7>.Regs, Span<"V", 16, 31>.Regs, Span<"V", 8, 15>.Regs);

class WRegs<list<Type> types, Reg last> : RegClass<types, 0, !listconcat(IntegerOrder, [last])> {
  let ClearsUpperBits = true;
}
class XRegs<list<Type> types, Reg last> : RegClass<types, 1, !listconcat(IntegerOrder, [last])>;

def GPR32 : WRegs<[i32], XZR>;
def GPR64 : XRegs<[i64], XZR>;
def GPR32sp : WRegs<[i32], SP>;
def GPR64sp : XRegs<[i64], SP>;
// Where only the low bits count, or the upper ones are cleared, a register holds either type under either name.
def AnyW : WRegs<[i32, i64], XZR>;
def AnyX : XRegs<[i64, i32], XZR>;

def FPR32 : RegClass<[f32], 2, VectorOrder>;
def FPR64 : RegClass<[f64], 3, VectorOrder>;
def FPR128 : RegClass<QuadTypes, 4, VectorOrder>;
def VPR : RegClass<QuadTypes, 5, VectorOrder>;
