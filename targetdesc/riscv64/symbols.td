// The addresses of symbols, of thread-local variables and of a jump table's targets.

// The second instruction's relocation names the first, from which the distance is measured.
class NearAddress<Fixup high, dag pattern = (none)>
  : Macro<(outs GPR64:$d), (ins high:$sym),
          (seq (label $here), (AUIPC $d, (high $sym)), (ADDI $d, $d, (pcrel_low $here))), pattern>;
class FromTable<Fixup high, dag pattern = (none)>
  : Macro<(outs GPR64:$d), (ins high:$sym),
          (seq (label $here), (AUIPC $d, (high $sym)), (LD $d, (Based $d, (pcrel_low $here)))), pattern>;

let Remat = true in {
  def ADDRESS : NearAddress<pcrel_high, (local_symbol $sym)>;
  def GOT_ENTRY : FromTable<got_high, (extern_symbol $sym)>;
  def THREAD_OFFSET : FromTable<tls_got_high>;
  def THREAD_INDEX : NearAddress<tls_index_high>;
}

def : Pat<(br_table GPR64:$index, pcrel_high:$sym),
          (JR (ADD (ADDRESS $sym):$table, (LW64 (Based (ADD (SLLI $index, 2), $table), 0))))>;

def THREAD_LOCAL : Macro<(outs GPR64:$d), (ins tprel_high:$sym),
  (seq (LUI $d, (tprel_high $sym)), (ADD $d, $d, TP), (ADDI $d, $d, (tprel_low $sym))), (tls_local_exec $sym)>;
def : Pat<(tls_initial_exec tls_got_high:$sym), (ADD (THREAD_OFFSET $sym), TP)>;
let IsCall = true in
  def THREAD_LOOKUP : Macro<(outs Only<GPR64, A0>:$d), (ins tls_index_high:$sym),
                            (seq (THREAD_INDEX $d, $sym), (CALL Sym<"__tls_get_addr">)), (tls_dynamic $sym)>;

def VENEER : Macro<(outs), (ins got_high:$sym), (seq (GOT_ENTRY T1, $sym), (JR T1))>;
// `fence.i` reaches only the hart that runs it, so the kernel has to help.
def InMemory : Linking<[call32], VENEER, TAIL, FlushedBy<"__riscv_flush_icache">>;
