// The NEON intrinsics that clang and rustc don't express as ordinary vector operations.

multiclass SignedAndUnsigned<string name, int opcode, Lanes l> {
  def S#NAME#_#l : ThreeSame<"s"#name, l, 0, opcode, (none)>;
  def U#NAME#_#l : ThreeSame<"u"#name, l, 1, opcode, (none)>;
}
foreach l = NarrowLanes in {
  defm HADD : SignedAndUnsigned<"hadd", 0, l>;
  defm RHADD : SignedAndUnsigned<"rhadd", 2, l>;
  defm ABD : SignedAndUnsigned<"abd", 14, l>;
  defm MAXP : SignedAndUnsigned<"maxp", 20, l>;
  defm MINP : SignedAndUnsigned<"minp", 21, l>;
}

// Interleaved structures lie in consecutive registers.
class Structures<Lanes l, int count, int loads, dag outputs, dag inputs> : Inst<outputs, inputs, "", (seq)> {
  let Asm = !if(loads, "ld", "st") # count # " {" # !interleave(!foreach(n, !range(count), "$t" # n # l.Whole), ", ")
            # "}, [$n]";
  let Body = (cat 0b010011000, (u1 loads), 0b000000, (u2 !sub(4, count)), 0b00, (u2 l.Size), (u5 $n), (u5 $t0));
}
class Consecutive<Word direction, Lanes l, int count> {
  dag Operands = !dag(direction, !foreach(reg, Span<"V", 16, !add(15, count)>.Regs, Only<l.R, reg>),
                      !foreach(n, !range(count), "t" # n));
}

foreach l = AllLanes in
  foreach count = [2, 3, 4] in {
    def LD#count#_#l : Structures<l, count, 1, Consecutive<outs, l, count>.Operands, (ins GPR64sp:$n)>;
    def ST#count#_#l : Structures<l, count, 0, (outs), !con(Consecutive<ins, l, count>.Operands, (ins GPR64sp:$n))>;
  }

// So do the parts of a table of more than 16 bytes.
foreach count = [2, 3, 4] in
  def TBL#count : Inst<(outs B16.R:$d), !con(Consecutive<ins, B16, count>.Operands, (ins B16.R:$m)),
                       "tbl $d.16b, {" # !interleave(!foreach(n, !range(count), "$t" # n # ".16b"), ", ") # "}, $m.16b",
                       (cat 0b01001110000, (u5 $m), 0b0, (u2 !sub(count, 1)), 0b000, (u5 $t0), (u5 $d))>;

foreach l = IntegerLanes in {
  def ADDP_#l : ThreeSame<"addp", l, 0, 23, (none)>;
  defvar Operands = Text<"", l.Whole, l.Whole>.Asm # ", #$k";
  def SLI_#l : ShiftByConstant<"sli"#Operands, l.R, (ins (tied $a, $d), l.R:$n, Between<0, !sub(l.Bits, 1)>:$k), 1, 10,
                               (sum l.Bits, $k), (none)>;
  def SRI_#l : ShiftByConstant<"sri"#Operands, l.R, (ins (tied $a, $d), l.R:$n, Between<1, l.Bits>:$k), 1, 8,
                               (difference !mul(l.Bits, 2), $k), (none)>;
}

// Each is named after its instruction. One that works lane by lane also serves vectors of half the length.
class Family<list<string> names, list<Lanes> lanes, bit byLane, string prefix = "", string suffix = ""> {
  defvar Counts = !if(byLane, [1, 2], [1]);
  list<Intrinsic> All = !listflatten(!listflatten(!foreach(name, names, !foreach(l, lanes, !foreach(divisor, Counts,
    Intrinsic<"aarch64.neon." # prefix # name # ".v" # !div(l.Count, divisor)
              # !substr(""#l.Ty, !size("v"#l.Count)) # suffix, On<!toupper(name), l>.I>)))));
}
defvar NeonIntrinsics = !listconcat(
  Family<["smax", "umax", "smin", "umin", "sabd", "uabd", "shadd", "uhadd", "srhadd", "urhadd"], NarrowLanes, true>.All,
  Family<["sqadd", "uqadd", "sqsub", "uqsub", "sshl", "ushl", "abs"], IntegerLanes, true>.All,
  Family<["sli", "sri"], IntegerLanes, true, "v">.All,
  Family<["smaxp", "umaxp", "sminp", "uminp"], NarrowLanes, false>.All,
  Family<["addp"], IntegerLanes, false>.All,
  Family<["ld2", "ld3", "ld4", "st2", "st3", "st4"], AllLanes, false, "", ".p0">.All,
  [Intrinsic<"aarch64.neon.tbl1.v16i8", TBL>],
  !foreach(count, [2, 3, 4], Intrinsic<"aarch64.neon.tbl" # count # ".v16i8", !cast<Inst>("TBL" # count)>));
