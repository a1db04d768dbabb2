; Atomics of two words may go through libatomic. PowerPC's never finishes under qemu 7, whose `stqcx.` always fails.
; targets: x86_64 riscv64
; link: -latomic
; expect: 1 0

@wide = global i128 18446744073709551615, align 16
@format = private constant [7 x i8] c"%x %x\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  atomicrmw add ptr @wide, i128 1 seq_cst
  %sum = load atomic i128, ptr @wide seq_cst, align 16
  %upper = lshr i128 %sum, 64
  %high = trunc i128 %upper to i32
  %low = trunc i128 %sum to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %high, i32 %low)
  ret i32 0
}
