; `a && b` as a front end writes it becomes two branches.
; opt: --passes=mem2reg,early-cse,adce,simplifycfg
; check: br i1 %v0
; check: load i8
; check: br i1
; not: phi
; not: zext
; not: mul

define i32 @both(i1 %a, ptr %b) {
entry:
  %scale = alloca i32
  store i32 6, ptr %scale
  br i1 %a, label %right, label %join
right:
  %byte = load i8, ptr %b
  %wide = zext i8 %byte to i32
  %is.set = icmp ne i32 %wide, 0
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %is.set, %right ]
  br i1 %both, label %yes, label %no
yes:
  %factor = load i32, ptr %scale
  %product = mul i32 %factor, 7
  ret i32 %product
no:
  ret i32 0
}
