; targets: riscv64
; refuse:
; check: the ABI `lp64` is not supported

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64"}
