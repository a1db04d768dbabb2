// What the JIT needs to link, patch and flush code in memory.

// A callee in another module has a TOC of its own.
def VENEER : Macro<(outs), (ins got_high:$sym), (seq (STD_near SavedToc, R2), (GOT_ENTRY R12, $sym), (JUMP_TO R12))>;
def RELOAD_TOC : Macro<(outs), (ins), (LD_near R2, SavedToc)>;

class CacheBlock<string name, int extended>
  : Inst<(outs), (ins GPR64:$b), name#" 0, $b", XForm<31, Unused, Unused, RB, extended>.Bits>;
def DCBST : CacheBlock<"dcbst", 54>;
def ICBI : CacheBlock<"icbi", 982>;
def ISYNC : BareWord<"isync", 0x4c00012c>;
// The second `sync` waits for the other processors to drop their copies.
def FLUSH_BLOCK : Macro<(outs), (ins), (seq (DCBST R3), (SYNC), (ICBI R3), (SYNC), (ISYNC), (BLR))>;

def InMemory : Linking<[rel24, local_rel24], VENEER, B, FlushedInBlocks<FLUSH_BLOCK, 128>> {
  let AfterCall = RELOAD_TOC;
  let GlobalPointerSymbol = ".TOC.";
}
