// Branches, calls and traps.

def NOP : BareWord<"nop", 0x60000000>;
def BLR : BareWord<"blr", 0x4e800020>;
def BCTR : BareWord<"bctr", 0x4e800420>;
def BCTRL : BareWord<"bctrl", 0x4e800421>;
def TRAP : BareWord<"trap", 0x7fe00008, (trap)>;
def : Pat<(debug_trap), (TRAP)>;

class ToSpecial<string name, int number>
  : Inst<(outs), (ins GPR64:$a), "mt"#name#" $a", XForm<31, RA, (same number), Unused, 467>.Bits>;
def MTLR : ToSpecial<"lr", 8>;
def MTCTR : ToSpecial<"ctr", 9>;
def MFLR : Inst<(outs GPR64:$d), (ins), "mflr $d", XForm<31, RD, (same 8), Unused, 339>.Bits>;

class Direct<string name, int links, Fixup target, dag pattern = (none)>
  : Inst<(outs), (ins target:$target), name#" $target", (cat (u6 18), (u20 0), (u5 0), (u1 links)), pattern>;
def B : Direct<"b", 0, rel24>;
def JUMP_TO : Macro<(outs), (ins GPR64:$a), (seq (MTCTR $a), (BCTR)), (br_indirect $a)>;

let ReadsFlags = true in
  defm BC : RelaxedBranch<Cond, (ins), rel14, B, "b$c 0, $target",
                          (cat (u6 16), 0b0, (cut $c, 2, 2), 0b100, 0b000, (u2 $c), (u16 0)),
                          (br_if $c, flags:$f, $target)>;

// Any other callee may change the TOC pointer, which only a caller that gets control back can restore.
def TAIL_B : Direct<"b", 0, local_rel24, (tail_call $target)>;
// A call through a pointer does restore it.
def TAIL_POINTER : Macro<(outs), (ins Only<GPR64, R11>:$a), (seq (MR R12, $a), (MTCTR R12), (BCTR)),
                         (tail_call (passed_on $a))>;

defvar SavedToc = (Based4 R1, 24);
let IsCall = true in {
  def BL : Direct<"bl", 1, local_rel24, (call $target)>;
  // The linker turns the `nop` into a reload of the TOC pointer where one is needed.
  def CALL_EXTERN : Macro<(outs), (ins rel24:$target), (seq (BL (rel24 $target)), (return_address), (NOP)),
                          (call $target)>;

  // A callee finds its TOC from its own address in R12.
  defvar CallR12 = (seq (STD_near SavedToc, R2), (MTCTR R12), (BCTRL), (return_address), (LD_near R2, SavedToc));
  def CALL_POINTER : Macro<(outs), (ins GPR64:$a), !con((seq (MR R12, $a)), CallR12), (call $a)>;

  // Always 32 bytes for a 48-bit address, which is what a runtime that patches the call counts on.
  def CALL_ADDRESS : Macro<(outs), (ins imm64:$address), !con((seq
    (when (cut $address, 63, 48),
      (seq (WORD_CONSTANT R12, (shifted_right $address, 32)), (RLDICR R12, R12, 32, 31)),
      (seq (ADDI R12, ZERO, (signed_half (shifted_right $address, 32))), (RLDIC R12, R12, 32, 16))),
    (ORIS R12, R12, (cut $address, 31, 16)),
    (ORI R12, R12, (cut $address, 15, 0))), CallR12)>;
}
