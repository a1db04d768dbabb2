// The addresses of symbols, jump tables and thread-local variables.

let Remat = true in {
  def LOCAL_ADDRESS : Macro<(outs GR64:$d), (ins pc32:$s), (LEA64 $d, (RipRelative $s)), (local_symbol $s)>;
  def GOT_ADDRESS : Macro<(outs GR64:$d), (ins gotpcrel:$s), (MOV64rm $d, (RipRelative (gotpcrel $s))),
                          (extern_symbol $s)>;
  def THREAD_POINTER : Inst<(outs GR64:$r), (ins), "movq %fs:0, $r",
    (seq 0x64, (cat 0b01001, (rex_b $r), 0b00), 0x8B, (cat 0b00, (r_m $r), 0b100), 0x25, (u32 0))>;
}

def VENEER : Macro<(outs), (ins gotpcrel_no_rex:$s), (JMPm (RipRelative (gotpcrel_no_rex $s)))>;
def InMemory : Linking<[plt32], VENEER, TAIL_JMP, CoherentCaches>;

def : Pat<(br_table $i, pc32:$table),
          (JMPr (ADD64rr (LOCAL_ADDRESS $table):$start, (MOVSLQrm (Indexed $start, $i, 4, 0))))>;

def : Pat<(tls_local_exec tpoff:$s), (LEA64 (ThreadRelative (THREAD_POINTER), $s))>;
def : Pat<(tls_initial_exec gottpoff:$s), (ADD64rm (THREAD_POINTER), (RipRelative (gottpoff $s)))>;

// The linker may overwrite these 16 bytes with a cheaper model; the prefixes only pad them to that size.
def DATA16 : Bare<"data16", (seq 0x66)>;
def REX64 : Bare<"rex64", (seq 0x48)>;
let IsCall = true in
def TLS_GENERAL_DYNAMIC : Macro<(outs RAX64:$d), (ins tlsgd:$s),
  (seq (DATA16), (LEA64 RDI, (RipRelative (tlsgd $s))), (DATA16), (DATA16), (REX64), (CALL Sym<"__tls_get_addr">)),
  (tls_dynamic $s)>;
