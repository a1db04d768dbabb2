// Atomic accesses: loops of exclusive loads and stores, or single instructions where LSE is there.

def DMB_ISHLD : BareWord<"dmb ishld", 0xd50339bf, (fence acquire)>;
def DMB_ISH : BareWord<"dmb ish", 0xd5033bbf>;
def : Pat<(fence imm64:$order), (DMB_ISH)>;

// `opcode` is bits 29 to 21, and `more` is bits 15 to 10.
class Ordered<int bytes, int opcode, int more, dag outputs, dag inputs, string asm, dag second, dag pattern = (none)>
  : Inst<outputs, inputs, asm#", [$n]", (cat (u2 !logtwo(bytes)), (u9 opcode), second, (u6 more), (u5 $n), (u5 $t)),
         pattern>;

// Gives the old value in $t. `update` leaves the new one in X16.
class ExclusiveLoop<int bytes, Size s, Op op, dag update>
  : Macro<(outs (early s.R:$t), (early GPR32:$failed)), (ins GPR64sp:$n, s.R:$value), (seq
      (label $retry),
      (!cast<Inst>("LDAXR"#bytes) $t, $n),
      update,
      (!cast<Inst>("STLXR"#bytes) $failed, X16, $n),
      (CBW_near ne, $failed, $retry)),
    (op bytes, $n, $value)>;

class Update<string name, int bytes, Size s, int more, dag pattern>
  : Ordered<bytes, 0b111000111, more, (outs s.R:$t), (ins GPR64sp:$n, s.R:$value), name#" $value, $t", (u5 $value),
            pattern> {
  let Needs = [LSE];
}

multiclass Atomics<int bytes, string suffix, Size s> {
  defvar Unused = (u5 31);
  def LDAR#bytes : Ordered<bytes, 0b001000110, 63, (outs s.R:$t), (ins GPR64sp:$n), "ldar"#suffix#" $t", Unused>;
  def STLR#bytes : Ordered<bytes, 0b001000100, 63, (outs), (ins GPR64sp:$n, s.R:$t), "stlr"#suffix#" $t", Unused>;
  def : Pat<(atomic_load bytes, imm64:$order, GPR64:$n), (!cast<Inst>("LDAR"#bytes) $n)>;
  def : Pat<(atomic_store bytes, imm64:$order, GPR64:$n, s.R:$t), (!cast<Inst>("STLR"#bytes) $n, $t)>;

  def LDAXR#bytes : Ordered<bytes, 0b001000010, 63, (outs s.R:$t), (ins GPR64sp:$n), "ldaxr"#suffix#" $t", Unused>;
  def STLXR#bytes : Ordered<bytes, 0b001000000, 63, (outs (early GPR32:$failed)), (ins s.R:$t, GPR64sp:$n),
                            "stlxr"#suffix#" $failed, $t", (u5 $failed)>;
  def LOOP_SWAP#bytes : ExclusiveLoop<bytes, s, atomic_swap, (Sized<"MOV", s>.I X16, $value)>;
  def LOOP_ADD#bytes : ExclusiveLoop<bytes, s, atomic_add, (Sized<"ADD", s>.I X16, $t, $value)>;
  def LOOP_AND#bytes : ExclusiveLoop<bytes, s, atomic_and, (Sized<"AND", s>.I X16, $t, $value)>;
  def LOOP_OR#bytes : ExclusiveLoop<bytes, s, atomic_or, (Sized<"ORR", s>.I X16, $t, $value)>;
  def LOOP_XOR#bytes : ExclusiveLoop<bytes, s, atomic_xor, (Sized<"EOR", s>.I X16, $t, $value)>;
  def LOOP_CAS#bytes : Macro<(outs (early s.R:$t)), (ins GPR64sp:$n, s.R:$expected, s.R:$new), (seq
      (label $retry),
      (!cast<Inst>("LDAXR"#bytes) $t, $n),
      (Sized<"EOR", s>.I X16, $t, $expected),
      (CBX_near ne, X16, $done),
      (!cast<Inst>("STLXR"#bytes) X16, $new, $n),
      (CBW_near ne, X16, $retry),
      (label $done)),
    (atomic_cas bytes, $n, $expected, $new)>;

  def LDADDAL#bytes : Update<"ldaddal"#suffix, bytes, s, 0, (atomic_add bytes, $n, $value)>;
  def LDCLRAL#bytes : Update<"ldclral"#suffix, bytes, s, 4, (none)>;
  def LDEORAL#bytes : Update<"ldeoral"#suffix, bytes, s, 8, (atomic_xor bytes, $n, $value)>;
  def LDSETAL#bytes : Update<"ldsetal"#suffix, bytes, s, 12, (atomic_or bytes, $n, $value)>;
  def SWPAL#bytes : Update<"swpal"#suffix, bytes, s, 32, (atomic_swap bytes, $n, $value)>;
  let Needs = [LSE] in {
    def : Pat<(atomic_and bytes, GPR64:$n, s.R:$value), (!cast<Inst>("LDCLRAL"#bytes) $n, (Sized<"MVN", s>.I $value))>;
    def CASAL#bytes : Ordered<bytes, 0b001000111, 63, (outs s.R:$old), (ins GPR64sp:$n, (tied $expected, $old), s.R:$t),
                              "casal"#suffix#" $old, $t", (u5 $old), (atomic_cas bytes, $n, $expected, $t)>;
  }
}
defm "" : Atomics<1, "b", W>;
defm "" : Atomics<2, "h", W>;
defm "" : Atomics<4, "", W>;
defm "" : Atomics<8, "", X>;

foreach ordered = [0, 1] in {
  defvar Fields = (cat (u1 ordered), (u5 $u), (u5 $n), (u5 $t));
  def LOAD_EXCLUSIVE_PAIR#ordered : Inst<(outs GPR64:$t, GPR64:$u), (ins GPR64sp:$n),
    !if(ordered, "ldaxp", "ldxp") # " $t, $u, [$n]", (cat 0b1100100001111111, Fields)>;
  def STORE_EXCLUSIVE_PAIR#ordered : Inst<(outs (early GPR32:$failed)), (ins GPR64:$t, GPR64:$u, GPR64sp:$n),
    !if(ordered, "stlxp", "stxp") # " $failed, $t, $u, [$n]", (cat 0b11001000001, (u5 $failed), Fields)>;
}
// The two words were read at once only if a store succeeds, so those that differ are written back.
def LOOP_CAS_PAIR : Macro<(outs (early GPR64:$low), (early GPR64:$high)),
                          (ins GPR64sp:$n, GPR64:$if_low, GPR64:$if_high, GPR64:$new_low, GPR64:$new_high), (seq
    (label $retry),
    (LOAD_EXCLUSIVE_PAIR1 $low, $high, $n),
    (EORX X16, $low, $if_low),
    (CBX_near ne, X16, $differs),
    (EORX X16, $high, $if_high),
    (CBX_near ne, X16, $differs),
    (STORE_EXCLUSIVE_PAIR1 X16, $new_low, $new_high, $n),
    (CBW_near ne, X16, $retry),
    (CBW_near eq, X16, $done),
    (label $differs),
    (STORE_EXCLUSIVE_PAIR1 X16, $low, $high, $n),
    (CBW_near ne, X16, $retry),
    (label $done))>;
