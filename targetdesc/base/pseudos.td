// Instructions that every target has, under the same numbers. The compiler gives them their operands.

class Pseudo : Inst<(outs), (ins), "", (seq)>;

def COPY : Pseudo;          // output, input
def UNDEFINED : Pseudo;     // An output that holds nothing in particular.
def INCOMING : Pseudo;      // First in the entry block or a landing pad: outputs in the registers where they arrive.
def JUMP : Pseudo;          // block
def RETURN : Pseudo;        // Inputs in the registers of the results.
def UNREACHABLE : Pseudo;
def BARRIER : Pseudo;       // No code; its inputs are needed up to here.
def ASSEMBLY : Pseudo;      // The number of a piece of inline assembly, then its outputs and its inputs.
def STACKMAP : Pseudo;      // The recorded values.
def PATCHPOINT : Pseudo;    // The callee (a symbol, an address or zero), then a call's operands.
def STATEPOINT : Pseudo;    // A safepoint that has patch bytes in place of its call: a call's operands.

// The target's part of STACKMAP and PATCHPOINT.
class PatchRules<list<Reg> scratch, Inst callAddress, Inst callSymbol> {
  list<Reg> Scratch = scratch;      // Hold no live value there, even under anyregcc, so that a patch can use them.
  Inst CallAddress = callAddress;   // (ins imm64:$address)
  Inst CallSymbol = callSymbol;     // (ins FIXUP:$symbol)
}

// How instructions that were written as data reach the processors.
class Caches {
  string Function = ?;  // Of the C library or libgcc: (start, end, 0). libgcc's `__clear_cache` is empty on most targets.
  Inst Routine = ?;     // (ins): a whole C function that flushes the block whose address is its argument.
  int BlockBytes = 0;
}
def CoherentCaches : Caches;
class FlushedBy<string function> : Caches { let Function = function; }
class FlushedInBlocks<Inst routine, int bytes> : Caches { let Routine = routine; let BlockBytes = bytes; }

// What the JIT needs to link code in memory, and to patch it. A target that defines none has no JIT.
class Linking<list<Fixup> branches, Inst veneer, Inst jump, Caches caches> {
  list<Fixup> Branches = branches;  // Those of calls and tail calls. To another module, they go through a veneer.
  Inst Veneer = veneer;             // (ins FIXUP:$symbol): jumps through its GOT entry, using only a patch's scratch.
  Inst Jump = jump;                 // (ins FIXUP:$symbol): has the reach of a call.
  Caches Caches = caches;
  Inst AfterCall = ?;               // Replaces the instruction to which a call through a veneer returns.
  string GlobalPointerSymbol = "";  // Stands for the `toc_pointer`.
}
