// The addresses of symbols, of thread-local variables and of a jump table's targets.

def ADD_HIGH : Inst<(outs GPR64sp:$d), (ins GPR64sp:$n, tprel_high:$sym), "add $d, $n, $sym",
                    (cat 0b1001000101, (u12 0), (u5 $n), (u5 $d))>;
def ADD_LOW : Inst<(outs GPR64sp:$d), (ins GPR64sp:$n, low:$sym), "add $d, $n, $sym",
                   (cat 0b1001000100, (u12 0), (u5 $n), (u5 $d))>;

class FromTable<Fixup tablePage, Fixup entry, dag pattern = (none)>
  : Macro<(outs GPR64:$d), (ins tablePage:$sym),
          (seq (ADRP $d, (tablePage $sym)), (LDRX $d, (InPage8 $d, (entry $sym)))), pattern>;
let Remat = true in {
  def ADDRESS : Macro<(outs GPR64:$d), (ins page:$sym), (seq (ADRP $d, $sym), (ADD_LOW $d, $d, (low $sym))),
                      (local_symbol $sym)>;
  def GOT_ENTRY : FromTable<got_page, got_low, (extern_symbol $sym)>;
  def THREAD_OFFSET : FromTable<tprel_got_page, tprel_got_low>;
}

def VENEER : Macro<(outs), (ins got_page:$sym), (seq (GOT_ENTRY X16, $sym), (BR X16))>;
def InMemory : Linking<[call26, jump26], VENEER, B, FlushedBy<"__clear_cache">>;

def : Pat<(br_table GPR64:$index, page:$sym), (BR (ADDX (ADDRESS $sym):$table, (LDRSW (Indexed4 $table, $index, 4))))>;

def THREAD_POINTER : Inst<(outs GPR64:$d), (ins), "mrs $d, tpidr_el0", (cat (cut 0xd53bd040, 31, 5), (u5 $d))>;

def : Pat<(tls_local_exec tprel_high:$sym), (ADD_LOW (ADD_HIGH (THREAD_POINTER), $sym), (tprel_low $sym))>;
def : Pat<(tls_initial_exec tprel_got_page:$sym), (ADDX (THREAD_POINTER), (THREAD_OFFSET $sym))>;

// Linkers rewrite these four instructions as a whole, and expect these registers.
let IsCall = true in {
  def CALL_DESCRIPTOR : Inst<(outs), (ins descriptor_call:$sym), ".tlsdesccall $sym; blr x1", (u32 0xd63f0020)>;
  def DYNAMIC_THREAD_OFFSET : Macro<(outs Only<GPR64, X0>:$d), (ins descriptor_page:$sym), (seq
    (ADRP X0, (descriptor_page $sym)),
    (LDRX X1, (InPage8 X0, (descriptor_load $sym))),
    (ADD_LOW X0, X0, (descriptor_low $sym)),
    (CALL_DESCRIPTOR (descriptor_call $sym)))>;
}
def : Pat<(tls_dynamic descriptor_page:$sym), (ADDX (DYNAMIC_THREAD_OFFSET $sym), (THREAD_POINTER))>;
