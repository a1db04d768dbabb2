// A built-in target, with one more instruction and one more calling convention.

include "x86_64/target.td"

let Cost = 0 in
def MY_EXTEND : Inst<(outs Only<GR64, RAX>:$d), (ins Only<GR32, RAX>:$a), "cltq # mine", (seq 0x48, 0x98), (sext $a)>;

def Mine : Convention<["intel_ocl_bicc"], [ArgumentRule<[i32, i64], [R14, R15]>],
                      [ArgumentRule<[i32, i64], [R13]>], []>;
