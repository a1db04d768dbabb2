; Constant expressions, in initialisers and in code.

@target = global [8 x i32] zeroinitializer
@inside = global ptr getelementptr (i8, ptr @target, i64 -12)
@far = global ptr getelementptr (i8, ptr @target, i64 4294967296)
@relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @target to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@cast = global ptr addrspace(1) addrspacecast (ptr @target to ptr addrspace(1))

define i64 @tagged() {
  store <2 x ptr> <ptr @target, ptr getelementptr (i8, ptr @target, i64 4)>, ptr inttoptr (i64 8 to ptr)
  ret i64 add (i64 ptrtoint (ptr @target to i64), i64 1)
}
