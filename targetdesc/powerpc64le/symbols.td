// The addresses of symbols, of thread-local variables and of a jump table's targets. R2 is the TOC pointer, and R13
// the thread pointer.

class FromBase<Reg base, Fixup high, dag finish, dag pattern, RegClass result = Base>
  : Macro<(outs result:$d), (ins high:$sym), !con((seq (ADDIS $d, base, (high $sym))), finish), pattern>;

def ADD_THREAD_POINTER : Inst<(outs GPR64:$d), (ins GPR64:$a, tls_marker:$sym), "add $d, $a, $sym",
                              XForm<31, RD, RA, (same 13), 266>.Bits>;

let Remat = true in {
  def ADDRESS : FromBase<R2, toc_high, (seq (ADDI $d, $d, (toc_low $sym))), (local_symbol $sym)>;
  def GOT_ENTRY : FromBase<R2, got_high, (seq (LD_near $d, (InToc4 $d, (got_low $sym)))), (extern_symbol $sym)>;
  def LOCAL_EXEC : FromBase<R13, tprel_high, (seq (ADDI $d, $d, (tprel_low $sym))), (tls_local_exec $sym)>;
}
def INITIAL_EXEC : FromBase<R2, got_tprel_high,
  (seq (LD_near $d, (InToc4 $d, (got_tprel_low $sym))), (ADD_THREAD_POINTER $d, $d, (tls_marker $sym))),
  (tls_initial_exec $sym)>;

let IsCall = true in {
  // It also tells the linker which variable the call is for.
  def BL_TLS : Inst<(outs), (ins tlsgd_marker:$sym, tls_lookup:$target), "bl $target($sym)", BL.Body>;
  def GENERAL_DYNAMIC : FromBase<R2, got_tlsgd_high,
    (seq (ADDI $d, $d, (got_tlsgd_low $sym)), (BL_TLS (tlsgd_marker $sym), (tls_lookup Sym<"__tls_get_addr">)), (NOP)),
    (tls_dynamic $sym), Only<Base, R3>>;
}

def : Pat<(br_table GPR64:$index, toc_high:$sym),
          (JUMP_TO (ADD (ADDRESS $sym):$table, (LWAX (Indexed $table, (RLDICR $index, 2, 61)))))>;
