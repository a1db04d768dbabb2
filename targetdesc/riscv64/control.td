// Jumps, branches, calls and traps. A jump or a branch starts in its shortest form, and grows until it reaches.

def NOP : Bare<"nop", (u16 0x0001)>;
def RET : Bare<"ret", (u16 0x8082)>;
def UNIMP : Bare<"unimp", (u16 0), (trap)>;
def EBREAK : Bare<"ebreak", (u16 0x9002), (debug_trap)>;

// An `auipc` that sets `temporary`, and a `jalr` through it.
class FarJump<string asm, Reg temporary, Reg link, dag pattern = (none)>
  : Inst<(outs), (ins call32:$target), asm,
         (seq (cat (u20 0), (u5 temporary), 0b0010111), (cat (u12 0), (u5 temporary), 0b000, (u5 link), 0b1100111)),
         pattern>;
class Indirect<string name, int links, RegClass regs, dag pattern>
  : Inst<(outs), (ins regs:$a), name#" $a", CRFormat<!add(8, links), (same $a), (same 0)>.Bits, pattern>;

def J_far : FarJump<"jump $target, t1", T1, ZERO>;
let Relaxed = J_far in def J : Inst<(outs), (ins jump21:$target), "j $target", (u32 0x6f)>;
let Relaxed = J in def J_short : Inst<(outs), (ins jump12:$target), "j $target", (u16 0xa001)>;
def JR : Indirect<"jr", 0, JumpTarget, (br_indirect $a)>;

def TAIL : FarJump<"tail $target", T1, ZERO, (tail_call $target)>;
def TAIL_JR : Indirect<"jr", 0, Only<GPR64, T3>, (tail_call $a)>;
let IsCall = true in {
  def CALL : FarJump<"call $target", RA, RA, (call $target)>;
  def JALR : Indirect<"jalr", 1, JumpTarget, (call $a)>;
  def JALR_RA : Bare<"jalr ra", (u16 0x9082)>;
  def CALL_ADDRESS : Macro<(outs), (ins imm64:$address), (seq (LI64 RA, $address), (JALR_RA))>;
}

// The low three bits are funct3. Those from 8 up are written with their registers exchanged.
def Cond : Choices<[Choice<eq, "eq", 0>, Choice<ne, "ne", 1>,
                    Choice<slt, "lt", 4>, Choice<sge, "ge", 5>, Choice<ult, "ltu", 6>, Choice<uge, "geu", 7>,
                    Choice<sgt, "gt", 12>, Choice<sle, "le", 13>, Choice<ugt, "gtu", 14>, Choice<ule, "leu", 15>]>;
def Equality : Choices<[Choice<eq, "eq", 0>, Choice<ne, "ne", 1>]>;

class FullBranch : Inst<(outs), (ins Cond:$c, GPR:$a, GPRz:$b, branch13:$target), "b$c $a, $b, $target",
  (cat (u7 0), (when (cut $c, 3, 3), (cat (u5 $a), (u5 $b)), (cat (u5 $b), (u5 $a))), (u3 $c), (u5 0), 0b1100011)>;
class ShortBranch : Inst<(outs), (ins Equality:$c, Short:$a, Only<GPRz, ZERO>:$b, branch9:$target),
                         "b${c}z $a, $target", (cat 0b11, (u1 $c), 0b000, (u3 $a), 0b0000001)>;
class Branch<dag body, Fixup range = branch9, dag pattern = (none)>
  : Macro<(outs), (ins Cond:$c, Extended:$a, Extendedz:$b, range:$target), body, pattern>;
class EitherBranch<Inst short, Inst full, dag pattern = (none)>
  : Branch<(when (all Equality:$c, Short:$a, ZERO:$b), (short $c, $a, $b, $target), (full $c, $a, $b, $target)),
           branch9, pattern>;

// These don't grow, so they are for a macro's own labels.
def B_near : FullBranch;
def BZ_near : ShortBranch;
def BRANCH_near : EitherBranch<BZ_near, B_near>;

class AroundJump<Inst jump, Fixup range>
  : Branch<(seq (BRANCH_near (opposite $c), $a, $b, $skip), (jump $target), (label $skip)), range>;
def B_farthest : AroundJump<J_far, call32>;
let Relaxed = B_farthest in def B_far : AroundJump<J, jump21>;
let Relaxed = B_far in def B : FullBranch;
let Relaxed = B in def BZ : ShortBranch;
def BRANCH : EitherBranch<BZ, B, (br_if $c, (cmp $a, $b), $target)>;
