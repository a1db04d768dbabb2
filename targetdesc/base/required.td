// The operations that the compiler cannot make from others. `cairn td check` lists those that a target lacks.

// Each operation is needed at each of the types that the target has a Storage for, or just once if none are listed.
// A pattern, an Expand or a LibCall provides it.
class Required<list<Op> ops, list<Type> types = []> {
  list<Op> Ops = ops;
  list<Type> Types = types;
}

def : Required<[constant, add, sub, mul, sdiv, udiv, and, or, xor, shl, lshr, ashr], [i32, i64]>;
def : Required<[cmp_equal, cmp_signed, cmp_unsigned, atomic_load, atomic_store, atomic_cas], [i32, i64]>;
def : Required<[load, store, select], [i32, i64, f32, f64]>;
def : Required<[fadd, fsub, fmul, fdiv, fcmp, sitofp], [f32, f64]>;
def : Required<[zload8, zload16, store8, store16, sext, zext, trunc, fence]>;
def : Required<[set, br_if, br_table, br_indirect, call, tail_call, trap, stack_pointer, set_stack_pointer]>;
def : Required<[local_symbol, extern_symbol, tls_local_exec, tls_initial_exec, tls_dynamic]>;
