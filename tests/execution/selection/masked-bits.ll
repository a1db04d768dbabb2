; Deposits, extracts and carry-less products.
; expect: 0 1072
; expect: 0 66
; expect: 0 18fe
; expect: 0 1432048
; expect: 0 5a3a
; expect: 0 713be4da
; expect: 0 0
; expect: 0 0
; expect: 0 0
; expect: 0 a85a828a18028048
; expect: 0 75f7a7c52
; expect: 0 f625d44f85237fd4
; expect: c92600fa1 a000008f00545024
; expect: 0 2497fb8cbd0e66
; expect: 8fe411499 cbdda23fd7192efe

@format = private constant [11 x i8] c"%llx %llx\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i128 %value) {
  %shifted = lshr i128 %value, 64
  %high = trunc i128 %shifted to i64
  %low = trunc i128 %value to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %high, i64 %low)
  ret void
}

define void @of13(i13 %a, i13 %b) {
  %pdep = call i13 @llvm.pdep.i13(i13 %a, i13 %b)
  %pdep.wide = zext i13 %pdep to i128
  call void @show(i128 %pdep.wide)
  %pext = call i13 @llvm.pext.i13(i13 %a, i13 %b)
  %pext.wide = zext i13 %pext to i128
  call void @show(i128 %pext.wide)
  %clmul = call i13 @llvm.clmul.i13(i13 %a, i13 %b)
  %clmul.wide = zext i13 %clmul to i128
  call void @show(i128 %clmul.wide)
  ret void
}

define void @of32(i32 %a, i32 %b) {
  %pdep = call i32 @llvm.pdep.i32(i32 %a, i32 %b)
  %pdep.wide = zext i32 %pdep to i128
  call void @show(i128 %pdep.wide)
  %pext = call i32 @llvm.pext.i32(i32 %a, i32 %b)
  %pext.wide = zext i32 %pext to i128
  call void @show(i128 %pext.wide)
  %clmul = call i32 @llvm.clmul.i32(i32 %a, i32 %b)
  %clmul.wide = zext i32 %clmul to i128
  call void @show(i128 %clmul.wide)
  ret void
}

define void @of64(i64 %a, i64 %b) {
  %pdep = call i64 @llvm.pdep.i64(i64 %a, i64 %b)
  %pdep.wide = zext i64 %pdep to i128
  call void @show(i128 %pdep.wide)
  %pext = call i64 @llvm.pext.i64(i64 %a, i64 %b)
  %pext.wide = zext i64 %pext to i128
  call void @show(i128 %pext.wide)
  %clmul = call i64 @llvm.clmul.i64(i64 %a, i64 %b)
  %clmul.wide = zext i64 %clmul to i128
  call void @show(i128 %clmul.wide)
  ret void
}

define void @of100(i100 %a, i100 %b) {
  %pdep = call i100 @llvm.pdep.i100(i100 %a, i100 %b)
  %pdep.wide = zext i100 %pdep to i128
  call void @show(i128 %pdep.wide)
  %pext = call i100 @llvm.pext.i100(i100 %a, i100 %b)
  %pext.wide = zext i100 %pext to i128
  call void @show(i128 %pext.wide)
  %clmul = call i100 @llvm.clmul.i100(i100 %a, i100 %b)
  %clmul.wide = zext i100 %clmul to i128
  call void @show(i128 %clmul.wide)
  ret void
}

define i32 @main() {
  call void @of13(i13 1949, i13 -3338)
  call void @of32(i32 -1957520566, i32 -1587322007)
  call void @of32(i32 -1957520566, i32 0)
  call void @of64(i64 -1550544537284943452, i64 -478627725488520963)
  call void @of100(i100 -549405406376223527175782976346, i100 -12877026071454668439964157403)
  ret i32 0
}
