// The intrinsics on integers, and those that ask the processor for something.

foreach s = ValueSizes in {
  defvar inputs = (ins s.Regs:$v, s.Regs:$rm);
  defvar operands = s.Suffix # " $rm, $v, $r";
  let Needs = [BMI2] in {
    def PDEP#s.Width : Inst<(outs s.Regs:$r), inputs, "pdep"#operands, Vex<0xF2, s.RexW, 0x0F38F5>.Body>;
    def PEXT#s.Width : Inst<(outs s.Regs:$r), inputs, "pext"#operands, Vex<0xF3, s.RexW, 0x0F38F5>.Body>;
    def : Pat<(s.Ty (deposit_bits $a, $mask)), (Of<"PDEP", s>.I $a, $mask)>;
    def : Pat<(s.Ty (extract_bits $a, $mask)), (Of<"PEXT", s>.I $a, $mask)>;
  }
  let WritesFlags = true in {
    let Needs = [BMI] in
    def EXTRACT_FIELD#s.Width : Inst<(outs s.Regs:$r), (ins s.Regs:$rm, s.Regs:$v), "bextr"#s.Suffix#" $v, $rm, $r",
                                     Vex<0, s.RexW, 0x0F38F7>.Body>;
    // The carry comes and goes as a byte, which counts unless it is zero.
    foreach name = ["ADC", "SBB"] in
      def name#s.Width#_BY_BYTE : Macro<(outs GR32:$carry, s.Regs:$d),
        (ins (tied $c, $carry), (tied $a, $d), s.Regs:$b),
        (seq (CMP8ri $carry, 1), (CMC), (Of<name, s, "rr">.I $d, $d, $b), (SET $carry, ult))>;
    foreach source = [["RDRAND", "rdrand"], ["RDSEED", "rdseed"]] in let Needs = [!cast<Feature>(source[0])] in {
      def source[0]#s.Width : Inst<(outs s.Regs:$rm), (ins), source[1]#s.Suffix#" $rm",
                                   M<s, 0x0FC7, !if(!eq(source[1], "rdrand"), 6, 7)>.Body>;
      def TRY_#source[0]#s.Width : Macro<(outs s.Regs:$d, GR32:$valid), (ins),
                                         (seq (Of<source[0], s>.I $d), (SET $valid, ult))>;
    }
  }
}

def ECX : Only<GR32, RCX>;
defvar JoinHalves = (seq (SHL64ri RDX, RDX, 32), (OR64rr RAX, RAX, RDX));
let WritesFlags = true, Clobbers = [RDX] in {
  def READ_CONTROL_REGISTER : Macro<(outs RAX64:$d), (ins ECX:$number), (seq (XGETBV), JoinHalves)>;
  def READ_TIME_STAMP : Macro<(outs RAX64:$d), (ins), (seq (RDTSC), JoinHalves)>;
  def READ_TIME_AND_CORE : Macro<(outs RAX64:$d, ECX:$core), (ins), (seq (RDTSCP), JoinHalves)>;
}

foreach name = ["LDMXCSR", "STMXCSR", "FLUSH_LINE"] in
  def name#_AT : Macro<(outs), (ins GR64:$p), (!cast<Inst>(name) (Based $p, 0))>;

defvar ScalarIntrinsics = !listconcat(!listflatten(!foreach(s, ValueSizes, [
  X86<"bmi.bextr." # s.Width, Of<"EXTRACT_FIELD", s>.I>,
  X86<"bmi.bzhi." # s.Width, Of<"BZHI", s>.I>,
  X86<"bmi.pdep." # s.Width, Of<"PDEP", s>.I>,
  X86<"bmi.pext." # s.Width, Of<"PEXT", s>.I>,
  X86<"addcarry." # s.Width, Of<"ADC", s, "_BY_BYTE">.I>,
  X86<"subborrow." # s.Width, Of<"SBB", s, "_BY_BYTE">.I>,
  X86<"rdrand." # s.Width, Of<"TRY_RDRAND", s>.I>,
  X86<"rdseed." # s.Width, Of<"TRY_RDSEED", s>.I>])), [
  X86<"sse.ldmxcsr", LDMXCSR_AT>,
  X86<"sse.stmxcsr", STMXCSR_AT>,
  X86<"sse.sfence", SFENCE>,
  X86<"sse2.clflush", FLUSH_LINE_AT>,
  X86<"sse2.lfence", LFENCE>,
  X86<"sse2.mfence", MFENCE>,
  X86<"sse2.pause", PAUSE>,
  X86<"rdtsc", READ_TIME_STAMP>,
  X86<"rdtscp", READ_TIME_AND_CORE>,
  X86<"xgetbv", READ_CONTROL_REGISTER>,
]);
