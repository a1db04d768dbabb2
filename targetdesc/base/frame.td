// Stack frames. The compiler lays a frame out and writes its unwind rows; the target gives the steps.
//
// From the top: stack arguments, Linkage, the CFA (the caller's stack pointer), what the call pushed, the return
// address and frame pointer, other saved registers, slots, outgoing arguments, Linkage.
class Frame<Reg sp, Reg fp, Reg bp, Reg ra> {
  Reg StackPointer = sp;
  Reg FramePointer = fp;
  Reg BasePointer = bp;       // Addresses the slots of a frame that is both realigned and dynamic.
  Reg ReturnAddress = ra;     // Its DWARF number is the return address column.
  Reg Scratch = ?;            // A reserved register, for addresses that are out of an instruction's range.
  int Align = 16;
  int RedZone = 0;
  int PushedByCall = 0;
  int Linkage = 0;
  // From the CFA:
  int ReturnAddressAt = -8;
  int SavedFramePointerAt = -16;
  int FramePointerAt = -16;   // Where the frame pointer points.

  // Required. None may write flags but Grow, Shrink and Realign. So that unwind rows hold at every instruction, Grow
  // and Shrink move the stack pointer just once, and last.
  Inst AddOffset;             // (outs register), (ins address), for any 32-bit $disp. Either may be the stack pointer.
  Inst Grow;                  // (ins imm64:$bytes): lowers the stack pointer.
  Inst Shrink;                // (ins imm64:$bytes)
  Inst Realign;               // (ins imm64:$alignment): rounds the stack pointer down.
  Inst Return;
  Hardening Hardened;

  Inst Push = ?;              // (ins register). If given, integer registers are saved with it.
  Inst Pop = ?;               // (outs register)
  Inst PushPair = ?;          // (ins register, register, imm:$bytes): lowers the stack pointer, and stores them there.
  Inst PopPair = ?;           // (outs register, register), (ins imm:$bytes)
  // For a return address that isn't in an ordinary register. They run while the stack pointer is the CFA.
  Inst SaveReturnAddress = ?;
  Inst RestoreReturnAddress = ?;

  // A function that calls, or reads GlobalPointer, starts with this: (ins FIXUP:$function). Local calls skip it.
  Inst EntryStub = ?;
  Reg GlobalPointer = ?;
  int EntryStubSymbolBits = 0;      // What such a function's symbol has in st_other.
  string EntryStubDirective = "";   // How assembly text says so. $sym is the function.
}
