// Padding, and instructions that only inline assembly and intrinsics ask for.

// An assembler would drop a displacement of zero, so these have another.
def NOP1 : Bare<"nop", (seq 0x90)>;
def NOP2 : Bare<"xchgw %ax, %ax", (seq 0x66, 0x90)>;
def NOP3 : Bare<"nopl (%rax)", (seq 0x0F, 0x1F, 0x00)>;
def NOP4 : Bare<"nopl 1(%rax)", (seq 0x0F, 0x1F, 0x40, 1)>;
def NOP5 : Bare<"nopl 1(%rax,%rax)", (seq 0x0F, 0x1F, 0x44, 0x00, 1)>;
def NOP6 : Bare<"nopw 1(%rax,%rax)", (seq 0x66, NOP5.Body)>;
def NOP7 : Bare<"nopl 256(%rax)", (seq 0x0F, 0x1F, 0x80, (u32 256))>;
def NOP8 : Bare<"nopl 256(%rax,%rax)", (seq 0x0F, 0x1F, 0x84, 0x00, (u32 256))>;
def NOP9 : Bare<"nopw 256(%rax,%rax)", (seq 0x66, NOP8.Body)>;

def PAUSE : Bare<"pause", (seq 0xF3, 0x90)>;
def CPUID : Bare<"cpuid", (seq 0x0F, 0xA2)>;
def RDTSC : Bare<"rdtsc", (seq 0x0F, 0x31)>;
def XGETBV : Bare<"xgetbv", (seq 0x0F, 0x01, 0xD0)>;
def RDTSCP : Bare<"rdtscp", (seq 0x0F, 0x01, 0xF9)>;
let ReadsFlags = true, WritesFlags = true in def CMC : Bare<"cmc", (seq 0xF5)>;
def SYSCALL : Bare<"syscall", (seq 0x0F, 0x05)>;
def LFENCE : Bare<"lfence", (seq 0x0F, 0xAE, 0xE8)>;
def MFENCE : Bare<"mfence", (seq 0x0F, 0xAE, 0xF0)>;
def SFENCE : Bare<"sfence", (seq 0x0F, 0xAE, 0xF8)>;

class OnMemory<string name, int w, int opcode, int digit>
    : Inst<(outs), (ins Mem:$rm), name#" $rm", SlashDigit<0, w, opcode, digit>.Body>;
def LDMXCSR : OnMemory<"ldmxcsr", 0, 0x0FAE, 2>;
def STMXCSR : OnMemory<"stmxcsr", 0, 0x0FAE, 3>;
def FLUSH_LINE : OnMemory<"clflush", 0, 0x0FAE, 7>;

foreach s = ValueSizes in {
  // With the accumulator there is a short form, which is a plain `nop` if the other register is the same.
  defvar rex = (cat (u1 s.RexW), 0b00, (rex_b $rm));
  defvar withFirst = (seq (when rex, (cat 0b0100, rex)), (cat 0b10010, (r_m $rm)));
  defvar withItself = !if(s.RexW, NOP1.Body, RM<s, 0x87>.Body);
  def XCHG#s.Width#rr : Inst<(outs s.Regs:$r, s.Regs:$rm), (ins (tied $a, $r), (tied $b, $rm)),
    "xchg"#s.Suffix#" $rm, $r",
    (when EAX:$r, (when EAX:$rm, withItself, withFirst),
                  (when EAX:$rm, PlusR<s.RexW, 0, 0x90>.Body, RM<s, 0x87>.Body))>;
}

// The new low word belongs in RBX, which may be the base pointer, so it is only lent.
defvar LendRbx = (XCHG64rr $new_low, RBX, $new_low, RBX);
let Needs = [CX16], WritesFlags = true in {
  def EXCHANGE_PAIR : OnMemory<"cmpxchg16b", 1, 0x0FC7, 1>;
  def ATOMIC_CAS_PAIR : Macro<(outs RAX64:$low, RDX64:$high),
    (ins Only<GR64, RDI>:$p, RAX64:$if_low, RDX64:$if_high, Only<GR64, RSI>:$new_low, Only<GR64, RCX>:$new_high),
    (seq LendRbx, (LOCK), (EXCHANGE_PAIR (Based $p, 0)), LendRbx)>;
}
