// Branches, calls and traps.

def NOP : BareWord<"nop", 0xd503201f>;
def RET : BareWord<"ret", 0xd65f03c0>;
def TRAP : BareWord<"brk #1", 0xd4200020, (trap)>;
def DEBUG_TRAP : BareWord<"brk #0xf000", 0xd43e0000, (debug_trap)>;

class Direct<string name, int links, Fixup target, dag pattern>
  : Inst<(outs), (ins target:$target), name#" $target", (cat (u1 links), 0b00101, (u20 0), (u6 0)), pattern>;
class Indirect<string name, int links, RegClass regs, Op op>
  : Inst<(outs), (ins regs:$n), name#" $n", (cat 0b1101011000, (u1 links), 0b11111000000, (u5 $n), 0b00000), (op $n)>;

def B : Direct<"b", 0, jump26, (none)>;
def BR : Indirect<"br", 0, GPR64, br_indirect>;
def TAIL_B : Direct<"b", 0, jump26, (tail_call $target)>;
def TAIL_BR : Indirect<"br", 0, Only<GPR64, X17>, tail_call>;
let IsCall = true in {
  def BL : Direct<"bl", 1, call26, (call $target)>;
  def BLR : Indirect<"blr", 1, GPR64, call>;

  // Always 16 bytes for a 48-bit address, which is what a runtime that patches the call counts on.
  def CALL_ADDRESS : Macro<(outs), (ins imm64:$address), (seq
    (MOVZX X16, (cut $address, 47, 32), 32),
    (MOVKX X16, X16, (cut $address, 31, 16), 16),
    (MOVKX X16, X16, (cut $address, 15, 0), 0),
    (when (cut $address, 63, 48), (MOVKX X16, X16, (cut $address, 63, 48), 48)),
    (BLR X16))>;
}

let ReadsFlags = true in
  defm BCOND : RelaxedBranch<Cond, (ins), branch19, B, "b.$c $target", (cat 0b01010100, (u20 0), (u4 $c)),
                             (br_if $c, flags:$f, $target)>;

def IfZero : Choices<[Choice<eq, "z", 0>, Choice<ne, "nz", 1>]>;
defm TB : RelaxedBranch<IfZero, (ins AnyX:$t, uimm6:$k), branch14, B, "tb$c $t, #$k, $target",
                        (cat (cut $k, 5, 5), 0b011011, (u1 $c), (u5 $k), (u14 0), (u5 $t))>;
foreach s = Sizes in {
  defm CB#s : RelaxedBranch<IfZero, (ins s.R:$t), branch19, B, "cb$c $t, $target",
                            (cat s.Sf, 0b011010, (u1 $c), (u16 0), 0b000, (u5 $t)),
                            (br_if $c, (cmp_equal $t, 0), $target)>;
  def : Pat<(br_if IfZero:$c, (cmp_equal (and s.R:$t, single_bit:$mask), 0), branch14:$target),
            (TB $c, $t, (lowest_one $mask), $target)>;
  def : Pat<(br_if slt, (cmp_signed s.R:$t, 0), branch14:$target), (TB ne, $t, s.Last, $target)>;
  def : Pat<(br_if sge, (cmp_signed s.R:$t, 0), branch14:$target), (TB eq, $t, s.Last, $target)>;
  def : Pat<(br_if sgt, (cmp_signed s.R:$t, -1), branch14:$target), (TB eq, $t, s.Last, $target)>;
  def : Pat<(br_if sle, (cmp_signed s.R:$t, -1), branch14:$target), (TB ne, $t, s.Last, $target)>;
}
